//! Tells a change's tests from its other code, where both are in one file, as in Rust.

use super::diff::hunks;
use super::languages::{grammar_of, lineage};
use super::source::{Source, Syntax};
use crate::model::RepoPath;

/// `before` with only the changes that `after` makes to the file's tests. `None` if it makes none.
pub fn with_changed_tests(path: &RepoPath, before: &[u8], after: &[u8]) -> Option<Vec<u8>> {
    let grammar = grammar_of(path, after).filter(|grammar| grammar.has_inline_tests())?;
    let old = Source::new(path, Some(grammar), before.to_vec());
    let new = Source::new(path, Some(grammar), after.to_vec());
    let mut text = before.to_vec();
    // From the last to the first, so that the offsets hold.
    for hunk in hunks(before, after).into_iter().rev() {
        let (removed, added) = (test_lines(&old, hunk.old.clone()), test_lines(&new, hunk.new.clone()));
        if removed.iter().chain(&added).all(|(_, is_test)| !is_test) {
            continue;
        }
        let lines = removed.iter().filter(|(_, is_test)| !is_test).chain(added.iter().filter(|(_, is_test)| *is_test));
        text.splice(hunk.old, lines.flat_map(|(line, _)| line.iter().copied()));
    }
    (text != before).then_some(text)
}

/// Each line in `range`, and whether it is part of a test.
fn test_lines(source: &Source, range: std::ops::Range<usize>) -> Vec<(&[u8], bool)> {
    let Syntax::Parsed(parsed) = &source.syntax else { return Vec::new() };
    let mut start = range.start;
    let mut lines = Vec::new();
    for line in source.text[range].split_inclusive(|&byte| byte == b'\n') {
        let first = start + line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let node = parsed.tree.root_node().descendant_for_byte_range(first, first + 1);
        let is_test = node.into_iter().flat_map(lineage).any(|holder| parsed.grammar.is_test(holder, &source.text));
        lines.push((line, is_test));
        start += line.len();
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(before: &str, after: &str) -> Option<String> {
        let text = with_changed_tests(&RepoPath::new("lib.rs").unwrap(), before.as_bytes(), after.as_bytes());
        text.map(|text| String::from_utf8(text).unwrap())
    }

    #[test]
    fn keeps_a_new_test_and_leaves_the_code_as_it_was() {
        let tests =
            "#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n\n        assert_eq!(super::f(), 2);\n    }\n}\n";
        let (old, new) = ("fn f() -> u8 { 1 }\n", "fn f() -> u8 { 2 }\n");
        assert_eq!(split(old, &format!("{new}{tests}")), Some(format!("{old}{tests}")));
        assert_eq!(split(&format!("{old}{tests}"), &format!("{new}{tests}")), None);
    }
}
