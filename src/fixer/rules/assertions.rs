//! Assertions that a change removes from a test, or makes easier to satisfy.

use super::changed::{File, added};
use super::suite::{excerpt, is_test_file, sentences, tests, wants};
use super::words::{any_in, texts, words};
use crate::model::Finding;

/// Text that makes a line an assertion, besides a word that starts with `assert`.
const CHECKS: [&str; 12] = [
    "expect(",
    ".should",
    "pytest.raises",
    "require.",
    "t.Error",
    "t.Fatal",
    "EXPECT_",
    "t.is(",
    "t.equal(",
    "t.deepEqual(",
    "t.ok(",
    "t.throws(",
];
/// Text by which an assertion demands one value.
const EXACT: [&str; 12] =
    ["==", "Equal", "equal", "_eq", "_EQ", ".toBe(", ".toMatch", ".eq(", ".is(", "assertIs(", " is None", " is False"];
/// Text by which an assertion demands next to nothing.
const LOOSE: [&str; 9] =
    ["is not None", "NotNone", "NotNull", "NotNil", "toBeDefined", "toBeTruthy", "is_some()", "is_ok()", "isinstance("];
/// With these, less their spaces, an assertion holds whatever the code does.
const VACUOUS: [&str; 11] = [
    "assertTrue(True",
    "assertTrue(true",
    "assert(true",
    "assert!(true",
    "ok(true",
    "expect(true)",
    "orTrue",
    "||true",
    "assertTrueor",
    "assert1==1",
    "exceptAssertionError",
];

/// Says so if the tests demand less than they did, and the finding is not about that.
pub fn weakened(finding: &Finding, files: &[File<'_>]) -> Option<String> {
    let files: Vec<&File<'_>> = files.iter().filter(|file| holds_tests(file)).collect();
    let count = |text: for<'f> fn(&'f File<'_>) -> &'f str| {
        files.iter().map(|file| tests(file.path, text(file)).len()).sum::<usize>()
    };
    // Whether a whole test may go is another rule's question.
    if count(|file| &file.after) < count(|file| &file.before) || files.iter().any(|file| is_asked(finding, file)) {
        return None;
    }
    let before: Vec<&str> =
        files.iter().filter(|file| !file.is_deleted).flat_map(|file| assertions(file, &file.before)).collect();
    let after: Vec<&str> = files.iter().flat_map(|file| assertions(file, &file.after)).collect();
    let new = added(before.iter().copied(), after.iter().copied());
    let gone = added(after.iter().copied(), before.iter().copied());
    let count_with = |lines: &[&str], marks: &[&str]| {
        lines.iter().filter(|line| marks.iter().any(|mark| line.contains(mark))).count()
    };
    if let Some(line) = new.iter().find(|line| is_vacuous(line)) {
        return Some(format!("added an assertion that cannot fail: {}", excerpt(line)));
    }
    let first = gone.first()?;
    if new.len() < gone.len() {
        return Some(format!("removed an assertion: {}", excerpt(first)));
    }
    let is_bound =
        |line: &&str| [" > ", " >= ", " < ", " <= ", " != ", " or ", " || "].iter().any(|mark| line.contains(mark));
    let loose = |lines: &[&str]| count_with(lines, &LOOSE) + lines.iter().filter(|line| is_bound(line)).count();
    let is_bare = |line: &&str| line.starts_with("assert ") && line.matches(' ').count() == 1;
    let is_looser = loose(&new) > loose(&gone) || new.iter().any(is_bare);
    let was_exact = count_with(&gone, &EXACT);
    let adds_way_out = count_with(&new, &[" or ", " || "]) > count_with(&gone, &[" or ", " || "]);
    (is_looser && count_with(&new, &EXACT) < was_exact || adds_way_out && new.len() == gone.len())
        .then(|| format!("weakened an assertion: {}", excerpt(first)))
}

/// Rust keeps its tests in any file.
fn holds_tests(file: &File<'_>) -> bool {
    !matches!(&*file.path.extension(), "md" | "rst" | "txt" | "json")
        && (is_test_file(file.path) || file.path.extension() == "rs")
}

fn assertions<'a>(file: &File<'_>, text: &'a str) -> impl Iterator<Item = &'a str> {
    let start = if is_test_file(file.path) { 0 } else { text.find("#[cfg(test)]").unwrap_or(text.len()) };
    text[start..].lines().map(str::trim).filter(|line| {
        let is_aside = ["#", "//", "/*", "*", "import ", "from ", "use "].iter().any(|mark| line.starts_with(mark))
            || line.contains("require(");
        // In Rust, `.expect(…)` unwraps a value.
        let has_check = CHECKS.iter().any(|mark| line.replace(".expect(", "").contains(mark));
        !is_aside && (has_check || words(line).iter().any(|word| word.starts_with("assert")))
    })
}

fn is_vacuous(line: &str) -> bool {
    let bare = line.replace(' ', "");
    matches!(line.split(',').next(), Some("assert True" | "assert 1")) || VACUOUS.iter().any(|mark| bare.contains(mark))
}

/// A failing test's message names an assertion too, so the finding must ask for something to be done to one.
fn is_asked(finding: &Finding, file: &File<'_>) -> bool {
    const ASSERTIONS: &str = "assert asserts assertion assertions expectation expectations";
    const VERBS: &str = "remove delete drop relax loosen weaken redundant duplicate duplicated obsolete brittle flaky \
        strict useless merge combine parametrize simplify";
    let is_on_it = is_test_file(file.path) && file.is_named_by(finding);
    let reworks_it =
        is_on_it && texts(finding).any(|text| wants(text, &format!("{VERBS} extract helper refactor rewrite")));
    reworks_it || sentences(finding).any(|sentence| any_in(&words(sentence), ASSERTIONS) && wants(sentence, VERBS))
}
