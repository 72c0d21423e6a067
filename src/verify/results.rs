//! Which tests of a red run failed, read from the runner's output or from JUnit XML.
//!
//! Output that is cut short, or whose totals do not match the tests that it names, gives `None`.

use std::collections::BTreeSet;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Results {
    /// Never empty.
    pub failed: BTreeSet<String>,
    /// How many tests failed, since names may repeat.
    failures: usize,
    passes: usize,
}

impl Results {
    /// Whether no new test fails. Fewer passes count as worse too, because tests have then gone missing.
    pub fn is_no_worse_than(&self, base: &Self) -> bool {
        self.failed.is_subset(&base.failed) && self.failures <= base.failures && self.passes >= base.passes
    }

    pub fn from_output(output: &str) -> Option<Self> {
        let mut all = Self::default();
        for read in [pytest, cargo, go, tap] {
            read(output, &mut all)?;
        }
        (!all.failed.is_empty()).then_some(all)
    }

    pub fn from_junit(xml: &str) -> Option<Self> {
        let document = roxmltree::Document::parse(xml).ok()?;
        let mut all = Self::default();
        for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
            let has = |tag: &str| case.children().any(|child| child.has_tag_name(tag));
            if has("failure") || has("error") {
                all.fail(&["classname", "name"].map(|key| case.attribute(key).unwrap_or_default()).join(" "));
            } else if !has("skipped") {
                all.passes += 1;
            }
        }
        (!all.failed.is_empty()).then_some(all)
    }

    fn fail(&mut self, name: &str) {
        self.failed.insert(name.trim().to_owned());
        self.failures += 1;
    }
}

/// The number in front of `word`, in a line such as `2 failed, 3 passed in 1s`.
fn number_before(line: &str, word: &str) -> usize {
    let words: Vec<&str> = line.split([' ', ',', ';']).collect();
    words.windows(2).find_map(|pair| pair[0].parse().ok().filter(|_| pair[1].starts_with(word))).unwrap_or(0)
}

/// Adds up every pytest session in the output, since a command such as tox runs several.
///
/// Like the readers below, it adds nothing for another runner's output, and gives `None` for its own if incomplete.
fn pytest(output: &str, all: &mut Results) -> Option<()> {
    let mut is_in_summary = false;
    // The failures that the totals count, less those that the summary names.
    let mut unnamed = 0;
    for line in output.lines() {
        if is_in_summary && let Some(entry) = line.strip_prefix("FAILED ").or(line.strip_prefix("ERROR ")) {
            all.fail(pytest_id(entry));
            unnamed -= 1;
        } else if line.contains("= short test summary info =") {
            is_in_summary = true;
        } else if is_in_summary && line.starts_with("!!!") {
            // pytest stopped early, as in `!!! stopping after 1 failures !!!`.
            return None;
        } else if is_pytest_totals(line) {
            all.passes += number_before(line, "passed");
            unnamed += (number_before(line, "failed") + number_before(line, "error")).cast_signed();
            is_in_summary = false;
        }
    }
    (unnamed == 0 && !is_in_summary).then_some(())
}

/// The test's id in `test_a.py::test[1 - 2] - message`. Its parameters may hold the separator too.
fn pytest_id(entry: &str) -> &str {
    let Some(separator) = entry.find(" - ") else { return entry };
    let has_bracket_after = entry.find('[').is_some_and(|bracket| bracket > separator);
    match entry.find("] - ") {
        Some(end_of_parameters) if !has_bracket_after => &entry[..=end_of_parameters],
        _ => &entry[..separator],
    }
}

/// `1 failed, 2 passed in 0.12s`, perhaps between runs of `=`.
fn is_pytest_totals(line: &str) -> bool {
    let Some((counts, time)) = line.trim_matches(['=', ' ']).rsplit_once(" in ") else { return false };
    [counts, time].iter().all(|part| part.starts_with(|c: char| c.is_ascii_digit())) && time.ends_with(['s', ')'])
}

fn cargo(output: &str, all: &mut Results) -> Option<()> {
    let mut target = "";
    // The test binaries that have started and printed no result.
    let mut unfinished = 0;
    // The failures that the totals count, less those that are named.
    let mut unnamed = 0;
    for line in output.lines().map(str::trim) {
        if let Some(name) = line.strip_prefix("Running ").or(line.strip_prefix("Doc-tests ")) {
            target = name.split(" (").next().unwrap_or(name);
        } else if line.starts_with("running ") && (line.ends_with(" tests") || line.ends_with(" test")) {
            unfinished += 1;
        } else if line.starts_with("test result: ") {
            unfinished -= 1;
            unnamed += number_before(line, "failed").cast_signed();
            all.passes += number_before(line, "passed");
        } else if let Some(name) = line.strip_suffix(" ... FAILED").or(line.strip_suffix(" --- FAILED")) {
            let name = name.strip_prefix("test ").unwrap_or(name);
            // A doc test is named after its line, which any fix may move.
            all.fail(&format!("{target} {}", name.split(" (line ").next().unwrap_or(name)));
            unnamed -= 1;
        } else if line.starts_with("error: could not compile") {
            return None;
        }
    }
    // cargo stops at the first red target. With --no-fail-fast it runs them all, and ends with `N targets failed:`.
    let has_stopped = output.contains("test failed, to rerun pass")
        && !(output.contains(" target failed:") || output.contains(" targets failed:"));
    (unfinished == 0 && unnamed == 0 && !has_stopped).then_some(())
}

fn go(output: &str, all: &mut Results) -> Option<()> {
    // The failed tests of a package come before the line that names it.
    let mut names = Vec::new();
    let mut has_ended = false;
    for line in output.lines() {
        if let Some(name) = line.trim_start().strip_prefix("--- FAIL: ") {
            names.push(name.rsplit_once(" (").map_or(name, |(name, _)| name));
            has_ended = false;
        } else if line == "FAIL" {
            has_ended = true;
        } else if let Some(rest) = line.strip_prefix("FAIL\t") {
            // A package that fails with no failed test, or without the closing `FAIL`, did not build or has crashed.
            if names.is_empty() || !has_ended {
                return None;
            }
            let package = rest.split(['\t', ' ']).next()?;
            for name in names.drain(..) {
                all.fail(&format!("{package} {name}"));
            }
        } else if line.starts_with("panic: ") {
            return None;
        }
        if line.trim_start().starts_with("--- PASS: ") || line.starts_with("ok  \t") {
            all.passes += 1;
        }
    }
    names.is_empty().then_some(())
}

fn tap(output: &str, all: &mut Results) -> Option<()> {
    let mut planned = 0;
    let mut seen = 0;
    // `ok` before a tab is Go's line for a package that passed.
    for line in output.lines().filter(|line| !line.starts_with("ok  \t")) {
        let text = line.trim_start();
        if text.starts_with("Bail out!") {
            return None;
        }
        planned += line.strip_prefix("1..").and_then(|rest| rest.split(' ').next()?.parse::<usize>().ok()).unwrap_or(0);
        let Some(rest) = text.strip_prefix("not ").unwrap_or(text).strip_prefix("ok ") else { continue };
        // The plan does not count subtests, which are indented.
        if text.len() == line.len() {
            seen += 1;
        }
        let (name, directive) = rest.split_once(" # ").unwrap_or((rest, ""));
        // Numbers shift when a test is added, so they name only a test that has no other name.
        let words = name.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches([' ', '-']);
        match directive.get(..4).map(str::to_ascii_lowercase).as_deref() {
            Some("todo" | "skip") => {}
            _ if text.starts_with("not ") => all.fail(if words.is_empty() { name } else { words }),
            _ => all.passes += 1,
        }
    }
    (planned == seen).then_some(())
}
