//! Says in a few words what a commit does.

use std::collections::{BTreeMap, BTreeSet};

use super::prose::{self, GAP};
use crate::fixer::rules::is_empty_subject;
use crate::model::text::{count, list, one_line, truncate};
use crate::model::{CommandLine, Origin};
use crate::pipeline::item::Item;

/// Of a linter's message, no more than this is compared with the others.
const MOST_COMPARED: usize = 300;
/// A phrase that ends in one of these lacks its object.
const DANGLING: &[&str] = &[
    "of",
    "to",
    "with",
    "by",
    "from",
    "in",
    "for",
    "as",
    "and",
    "or",
    "be",
    "it",
    "this",
    "instead",
    "try",
    "redundant",
    "unnecessary",
    "unused",
];

pub fn of(items: &[&Item], is_one_change: bool) -> String {
    let first = items[0];
    let is_patch = |item: &&Item| item.finding.brief.origin == Origin::Patch { has_subject: false };
    if let Origin::Command(command) = &first.finding.brief.origin {
        return of_command(command);
    }
    if items.iter().all(is_patch) && !is_one_change {
        let files: BTreeSet<&str> = items.iter().filter_map(|item| item.finding.file.as_deref()).collect();
        let whereto = if files.len() == 1 { list(&files) } else { count(files.len(), "file") };
        return format!("apply a patch to {}", one_line(&whereto));
    }
    if is_one_change {
        return of_item(first);
    }
    let texts: Vec<String> = items.iter().map(|item| of_item(item)).collect();
    let rules: BTreeSet<Option<&str>> = items.iter().map(|item| item.finding.rule.as_deref()).collect();
    if texts.iter().all(|text| *text == texts[0]) {
        return texts[0].clone();
    }
    if rules.contains(&None) {
        return format!("{}, and more", prose::without_full_stop(&texts[0]));
    }
    let common = if rules.len() == 1 { in_common(&texts) } else { None };
    common.unwrap_or_else(|| format!("satisfy {}", one_line(&list(rules.into_iter().flatten()))))
}

/// The whole command if it is short, else the words ahead of its options.
fn of_command(command: &CommandLine) -> String {
    let whole = one_line(&prose::quoted(&command.words).join(" "));
    if whole.len() <= 50 && !whole.contains('`') {
        return format!("run `{whole}`");
    }
    let is_name = |word: &&String| word.starts_with(char::is_alphabetic) && !word.contains([' ', '`', '\n']);
    let names = command.words.iter().skip(1).take_while(is_name).take(2).map(String::as_str);
    let words: Vec<&str> = [command.program()].into_iter().chain(names).collect();
    format!("run `{}`", one_line(&words.join(" ")))
}

/// What the fixer or the linter says that its change does, unless that says nothing; else what the finding says.
fn of_item(item: &Item) -> String {
    if let Some(job) = &item.job {
        return match job.work.subject.as_deref() {
            Some(subject) if !is_empty_subject(subject) => one_line(without_type(subject)),
            _ => one_line(&item.finding.summary),
        };
    }
    match item.finding.hint.as_deref() {
        Some(hint) if item.finding.from_linter && stands_alone(hint) => one_line(hint),
        _ => one_line(&item.finding.summary),
    }
}

/// `Remove unused import` does. `try` and `change this to` only lead up to a piece of code.
fn stands_alone(hint: &str) -> bool {
    hint.trim().rsplit_once(' ').is_some_and(|(_, last)| !DANGLING.contains(&last) && !last.ends_with(':'))
}

/// A subject without a leading `type: ` or `type(scope): `.
fn without_type(subject: &str) -> &str {
    let Some((start, rest)) = subject.split_once(": ") else { return subject };
    let kind = start.split('(').next().unwrap_or(start);
    if kind.contains(' ') { subject } else { rest }
}

/// The wording that most of one rule's messages have, without the names and numbers in which they differ.
fn in_common(texts: &[String]) -> Option<String> {
    let texts: Vec<String> = texts.iter().map(|text| truncate(text, MOST_COMPARED)).collect();
    let is_detail = |word: &str| word.contains(|c: char| c.is_ascii_digit() || "`'\"(".contains(c));
    let mut by_wording = BTreeMap::<Vec<&str>, Vec<Vec<&str>>>::new();
    for text in &texts {
        let words = prose::words(text);
        let wording = words.iter().map(|&word| if is_detail(word) { "" } else { word }).collect();
        by_wording.entry(wording).or_default().push(words);
    }
    let alike = by_wording.into_values().max_by_key(Vec::len)?;
    if alike.len() == 1 || 2 * alike.len() < texts.len() {
        return None;
    }
    let mut shared = Vec::new();
    for (at, &word) in alike[0].iter().enumerate() {
        if alike.iter().all(|words| words[at] == word) {
            shared.push(word.to_owned());
        } else {
            let stand_in = if word.starts_with(|c: char| c.is_ascii_digit()) { "N" } else { GAP };
            shared.push(format!("{stand_in}{}", &word[word.trim_end_matches(['.', ',', ':', ';']).len()..]));
        }
    }
    let has_gap = |words: &[String]| words.iter().any(|word| word.starts_with(GAP));
    let mut sentences = shared.split_inclusive(|word| word.ends_with('.'));
    let mut words = sentences.find(|words| !has_gap(words)).unwrap_or(&shared);
    if has_gap(words) {
        while let [rest @ .., last] = words
            && (last.starts_with(GAP) || DANGLING.contains(&last.as_str()))
        {
            words = rest;
        }
    }
    let is_telling = words.iter().filter(|word| !word.starts_with(GAP)).count() >= 2;
    is_telling.then(|| words.join(" ").trim_end_matches([':', ',', ';']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rules_messages_lose_their_details() {
        for (texts, common) in [
            (["Remove unused import: `os`", "Remove unused import: `a b`"], Some("Remove unused import")),
            (
                ["Expected 2 spaces but found 4.", "Expected 2 spaces but found 6."],
                Some("Expected 2 spaces but found N."),
            ),
            (["'a' is not set. Use 'const'.", "'b' is not set. Use 'const'."], Some("Use 'const'.")),
            (["Use `a` and not `b` here", "Use `c` and not `b` here"], Some("Use … and not `b` here")),
            (["teh ==> the", "recieve ==> receive"], None),
            (["Remove unnecessary `else`", "Remove unnecessary `elif`"], None),
            (["Replace with `a`", "Replace with `b`"], None),
        ] {
            assert_eq!(in_common(&texts.map(str::to_owned)).as_deref(), common);
        }
    }
}
