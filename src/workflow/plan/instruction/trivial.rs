//! Tells a trivial item: a one-line edit, an import order, a comment, or a rename, all within one file.

use std::collections::BTreeSet;

use similar::{ChangeTag, TextDiff};

use super::markdown::{prose, says, words};
use super::steps::Step;

/// By its edit when it has one, and otherwise by its title.
pub fn is_trivial(title: &str, files: &[String], steps: Option<&[Step]>) -> bool {
    files.len() == 1 && steps.map_or_else(|| sounds_trivial(&prose(title)), is_small)
}

fn sounds_trivial(title: &str) -> bool {
    let said = words(title);
    let is_one_of = |word: Option<&String>, choices: &[&str]| word.is_some_and(|word| choices.contains(&&**word));
    let comments = ["comment", "comments", "docstring"];
    let is_about_a_comment = is_one_of(said.last(), &["comment"])
        || (says(title, &comments) && says(title, &["stale", "outdated", "misleading", "wrong", "obsolete", "reword"]));
    let is_import_order = says(title, &["import", "imports"]) && says(title, &["order", "reorder", "sort", "unsorted"]);
    let is_simple = is_about_a_comment
        || is_import_order
        || is_one_of(said.first(), &["rename"])
        || says(title, &["typo", "one line", "one liner"]);
    // A title with "and" names more than one change.
    is_simple && !says(title, &["and"])
}

fn is_small(steps: &[Step]) -> bool {
    let mut removed = Vec::new();
    let mut added = Vec::new();
    for step in steps {
        let Some(before) = &step.before else { return false };
        for change in TextDiff::from_lines(before, &step.after).iter_all_changes() {
            let line = change.to_string_lossy().trim_end().to_owned();
            match change.tag() {
                ChangeTag::Delete if !line.is_empty() => removed.push(line),
                ChangeTag::Insert if !line.is_empty() => added.push(line),
                _ => {}
            }
        }
    }
    let all_start = |starts: &[&str]| {
        let starts_so = |line: &String| starts.iter().any(|start| format!("{} ", line.trim()).starts_with(start));
        removed.iter().chain(&added).all(starts_so)
    };
    let is_reordered = removed.iter().collect::<BTreeSet<_>>() == added.iter().collect();
    let is_one_line = removed.len() <= 1 && added.len() <= 1;
    let is_only_comments = all_start(&["# ", "//", "/*", "* ", "*/", "-- ", "<!--"]);
    let is_import_order = is_reordered && all_start(&["import ", "from ", "use ", "using ", "#include", "require"]);
    is_one_line || is_only_comments || is_import_order || is_rename(&removed.join("\n"), &added.join("\n"))
}

/// Whether the texts differ only in that one name stands for another.
fn is_rename(old: &str, new: &str) -> bool {
    let is_mark = |c: char| !c.is_alphanumeric() && c != '_';
    let swaps: BTreeSet<(&str, &str)> = old.split(is_mark).zip(new.split(is_mark)).filter(|(a, b)| a != b).collect();
    let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '_');
    old.matches(is_mark).eq(new.matches(is_mark))
        && swaps.len() == 1
        && swaps.iter().all(|(a, b)| is_name(a) && is_name(b))
}
