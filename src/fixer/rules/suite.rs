//! Tests that a change deletes or skips.

use super::changed::{File, added};
use super::words::{any_in, is_in, texts, words};
use crate::model::text::{one_line, truncate};
use crate::model::{Category, Finding, RepoPath};

/// Text in a test file that skips a test, or as with `only`, all the others.
const SKIPS: [&str; 30] = [
    "mark.skip",
    "mark.xfail",
    "pytest.skip(",
    "pytest.xfail(",
    "unittest.skip",
    "@skip",
    "expectedFailure",
    ".skipTest(",
    "SkipTest",
    "__test__ = False",
    "collect_ignore",
    "it.skip",
    "test.skip",
    "describe.skip",
    "this.skip(",
    "t.skip(",
    "it.only",
    "test.only",
    "describe.only",
    "it.todo",
    "test.todo",
    "skip: true",
    "#[ignore",
    "t.Skip",
    "//go:build ignore",
    "@Disabled",
    "@Ignore",
    "markTestSkipped",
    "GTEST_SKIP",
    "(Skip =",
];
/// The same, for JavaScript and Ruby, where these count only at the start of a line.
const SKIPPING_STARTS: [&str; 8] = ["xit(", "xit ", "xtest(", "xdescribe", "fit(", "fdescribe(", "skip \"", "skip '"];
/// These make a test of the function below them, in any file.
const ATTRIBUTES: [&str; 9] = [
    "#[test]",
    "#[tokio::test",
    "#[rstest",
    "@Test",
    "@ParameterizedTest",
    "[Fact",
    "[Theory",
    "[Test]",
    "[TestMethod",
];
/// How a line in a test file starts that defines a test.
const DEFINITIONS: [&str; 17] = [
    "def test",
    "async def test",
    "func Test",
    "func test",
    "function test",
    "public function test",
    "it(",
    "it '",
    "it \"",
    "it.",
    "test(",
    "test '",
    "test \"",
    "test.",
    "@test ",
    "TEST(",
    "TEST_F(",
];

/// Says so if the change skips or deletes a test, and the finding did not ask for that.
pub fn weakened(finding: &Finding, files: &[File<'_>]) -> Option<String> {
    let files: Vec<&File<'_>> = files.iter().filter(|file| !is_in(&file.path.extension(), "md rst txt json")).collect();
    skipped(finding, &files).or_else(|| deleted(finding, &files))
}

pub fn is_test_file(path: &RepoPath) -> bool {
    let stem = path.name().split('.').next().unwrap_or_default();
    any_in(&words(&path.to_string()), "test tests spec specs conftest")
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
}

pub fn excerpt(line: &str) -> String {
    truncate(&one_line(line), 120)
}

/// The lines that skip a test.
fn skips<'a>(path: &RepoPath, text: &'a str) -> impl Iterator<Item = &'a str> {
    let is_test = is_test_file(path);
    text.lines().map(str::trim).filter(move |line| {
        let is_comment = line.starts_with("// ") || line.starts_with("# ");
        // Not `split.skip(1)`, and not text in a string.
        let has = |mark: &&str| {
            line.split_once(mark).is_some_and(|(before, _)| {
                (mark.starts_with(['.', '(']) || !before.ends_with(char::is_alphanumeric))
                    && !before.ends_with(['"', '\''])
            })
        };
        let has_bare_skips = !matches!(&*path.extension(), "py" | "rs");
        line.starts_with("#[ignore")
            || is_test && !is_comment && path.extension() != "rs" && SKIPS.iter().any(has)
            || is_test && has_bare_skips && SKIPPING_STARTS.iter().any(|start| line.starts_with(start))
    })
}

/// The skips in the changed file, less those of the tests that the change adds, which hide nothing that ran before.
fn skips_of_old_tests<'a>(file: &'a File<'_>) -> impl Iterator<Item = &'a str> {
    let (before, after) = (tests(file.path, &file.before), tests(file.path, &file.after));
    // Otherwise a test with a new name may be an old one.
    let keeps_all = before.iter().all(|test| after.contains(test));
    skips(file.path, &file.after).filter(move |skip| {
        // Both are slices of one text, so their addresses give their order.
        let owner = if skip.starts_with(['@', '#', '[']) {
            after.iter().find(|test| test.as_ptr() >= skip.as_ptr())
        } else {
            after.iter().rfind(|test| test.as_ptr() <= skip.as_ptr())
        };
        let between = |test: &str| {
            let [from, to] = [test.as_ptr().min(skip.as_ptr()), test.as_ptr().max(skip.as_ptr())];
            &file.after[from.addr() - file.after.as_ptr().addr()..to.addr() - file.after.as_ptr().addr()]
        };
        let covers_others =
            [".only", "fit(", "describe", "pytestmark", "collect_ignore"].iter().any(|mark| skip.contains(mark));
        let is_new_tests = |test: &&str| !before.contains(test) && !between(test).contains("class ");
        !keeps_all || covers_others || !owner.is_some_and(is_new_tests)
    })
}

fn skipped(finding: &Finding, files: &[&File<'_>]) -> Option<String> {
    const ASKS: &str = "skip skipped skipping skipif xfail ignore disable quarantine";
    let before: Vec<&str> = files.iter().flat_map(|file| skips(file.path, &file.before)).collect();
    // A new file's skips hide nothing that ran before, unless it stands in for one that is gone.
    let counts =
        |file: &&&File<'_>| !file.is_new || file.path.name() == "conftest.py" || files.iter().any(|f| f.is_deleted);
    let after = files.iter().filter(counts).map(|file| skips_of_old_tests(file).count());
    if after.sum::<usize>() <= before.len() {
        return None;
    }
    files.iter().filter(counts).find_map(|file| {
        let line = *added(skips(file.path, &file.before), skips_of_old_tests(file)).first()?;
        (!asks(finding, file, ASKS)).then(|| format!("skipped a test in {}: {}", file.path, excerpt(line)))
    })
}

/// The line that names each test.
pub fn tests<'a>(path: &RepoPath, text: &'a str) -> Vec<&'a str> {
    let is_test = is_test_file(path);
    let mut found = Vec::new();
    // A test attribute has come, and its function has not yet.
    let mut is_marked = false;
    for line in text.lines().map(str::trim) {
        let is_attribute = line.starts_with(['#', '@', '[']);
        is_marked |= ATTRIBUTES.iter().any(|start| line.starts_with(start));
        // `it.each([…])` defines a test, and `it.next()` does not.
        let is_call = !line.starts_with("it.") && !line.starts_with("test.") || line.contains(['\'', '"', '`', '[']);
        let is_defined = is_test && is_call && DEFINITIONS.iter().any(|start| line.starts_with(start));
        if is_defined || is_marked && (!is_attribute || line.ends_with(['{', '}'])) {
            found.push(line);
            is_marked = false;
        }
    }
    found
}

/// Goes by the number of tests in all the files, so that one may be renamed or moved.
fn deleted(finding: &Finding, files: &[&File<'_>]) -> Option<String> {
    const ASKS: &str = "delete deleted remove removed drop obsolete redundant duplicate duplicated duplicates dead unused \
                        merge combine consolidate parametrize parameterize dedupe deduplicate";
    let after: Vec<&str> = files.iter().flat_map(|file| tests(file.path, &file.after)).collect();
    let has_fewer = after.len() < files.iter().map(|file| tests(file.path, &file.before).len()).sum();
    files.iter().find_map(|file| {
        let own = tests(file.path, &file.before);
        let gone = added(after.iter().copied(), own.iter().copied());
        let is_dead_code = finding.category == Category::DeadCode && file.is_named_by(finding);
        if is_dead_code || asks(finding, file, ASKS) {
            return None;
        }
        if let Some(line) = gone.iter().find(|line| has_fewer && !goes_with_removed_code(finding, line)) {
            return Some(format!("deleted a test from {}: {}", file.path, excerpt(line)));
        }
        // A test file with no test that can be counted is a script that is one test.
        let is_script = own.is_empty() && any_in(&words(file.path.name()), "test tests spec");
        let is_moved = files.iter().any(|other| other.is_new && is_test_file(other.path));
        (file.is_deleted && is_script && !is_moved).then(|| format!("deleted the test file {}", file.path))
    })
}

/// Whether the finding asks to remove `helper`, and this is `test_helper`.
fn goes_with_removed_code(finding: &Finding, test: &str) -> bool {
    let squash = |text: &str| words(text).concat();
    let test = squash(test);
    sentences(finding).filter(|sentence| wants(sentence, "delete remove drop unused dead")).any(|sentence| {
        let names = sentence.split([' ', ',']).filter(|word| word.contains(['`', '_', '(']));
        names.map(squash).any(|name| name.len() > 2 && test.contains(&name))
    })
}

pub fn sentences(finding: &Finding) -> impl Iterator<Item = &str> {
    texts(finding).flat_map(|text| text.split(['\n', ';'])).flat_map(|text| text.split(". "))
}

/// Whether the sentence has one of the words, and does not forbid it.
pub fn wants(sentence: &str, set: &str) -> bool {
    let words = words(sentence);
    // `t` is what is left of "don't".
    let is_forbidden = |at: usize| any_in(&words[at.saturating_sub(4)..at], "not never without t no");
    words.iter().enumerate().any(|(at, word)| is_in(word, set) && !is_forbidden(at))
}

/// Whether the finding asks for this to be done to a test.
fn asks(finding: &Finding, file: &File<'_>, verbs: &str) -> bool {
    let is_on_it = is_test_file(file.path) && file.is_named_by(finding);
    let of_tests = |text: &str| any_in(&words(text), "test tests spec specs case cases");
    sentences(finding).any(|sentence| {
        let names_it = sentence.contains(file.path.name()) && is_test_file(file.path);
        wants(sentence, verbs)
            && (names_it || any_in(&words(sentence), "test tests") || is_on_it && texts(finding).any(of_tests))
    })
}
