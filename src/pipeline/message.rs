//! Commit messages. A finding's text is put on single lines, so it cannot add a trailer.

use std::collections::BTreeSet;

use super::item::Item;
use super::options::Grouping;
use crate::fixer::rules::is_empty_subject;
use crate::model::text::{count, one_line, truncate};

const TRAILER: &str = "Fix-Finding: ";
const SUBJECT_WIDTH: usize = 100;

/// The message for one commit. `is_one_change` says that the items all made the same edit.
pub fn for_items(items: &[&Item], is_one_change: bool, grouping: Grouping) -> String {
    let Some(first) = items.first() else { return String::new() };
    let rule = if grouping == Grouping::Rule { first.finding.rule.as_deref() } else { None };
    let place = || rule.map_or_else(|| scope(file(first)), tidy_scope);
    let whole = match &first.finding.brief.subject {
        Some(subject) if is_one_change => one_line(subject),
        _ if is_one_change => format!("fix({}): {}", place(), summary(first)),
        _ => group_subject(first, items),
    };
    let subject = first.fixes_up.as_ref().map_or(truncate(&whole, SUBJECT_WIDTH), |target| format!("fixup! {target}"));
    let in_full = if subject == whole { String::new() } else { format!("{whole}\n\n") };
    let sentences: String = items.iter().map(|item| sentence(item) + "\n").collect();
    let trailers: String = items.iter().map(|item| format!("{TRAILER}{}\n", item.finding_id)).collect();
    let authors: BTreeSet<&str> = items.iter().filter_map(|item| item.finding.co_author.as_deref()).collect();
    let credits: String = authors.into_iter().map(|author| format!("Co-authored-by: {}\n", one_line(author))).collect();
    format!("{subject}\n\n{in_full}{sentences}\n{trailers}{credits}")
}

/// The fixer's own words for its change, unless they say nothing; else the finding's.
fn summary(item: &Item) -> String {
    let offered = item.job.as_ref().and_then(|job| job.work.subject.as_deref());
    match offered {
        Some(subject) if !is_empty_subject(subject) => one_line(without_type(subject)),
        _ => one_line(&item.finding.summary),
    }
}

/// A subject without a leading `type: ` or `type(scope): `.
fn without_type(subject: &str) -> &str {
    let Some((start, rest)) = subject.split_once(": ") else { return subject };
    let kind = start.split('(').next().unwrap_or(start);
    if kind.contains(' ') { subject } else { rest }
}

/// Names what the items have in common.
fn group_subject(first: &Item, items: &[&Item]) -> String {
    let files: BTreeSet<&str> = items.iter().map(|item| file(item)).collect();
    let is_one_rule = items.iter().all(|item| item.finding.rule == first.finding.rule);
    let place = match &first.finding.rule {
        Some(rule) if is_one_rule => tidy_scope(rule),
        _ => scope(if files.len() == 1 { file(first) } else { "" }),
    };
    let amount = format!("{} in {}", count(items.len(), "finding"), count(files.len(), "file"));
    if items.iter().all(|item| item.finding.summary == first.finding.summary) {
        format!("fix({place}): {} ({amount})", one_line(&first.finding.summary))
    } else {
        format!("fix({place}): {amount}")
    }
}

fn file(item: &Item) -> &str {
    item.finding.file.as_deref().unwrap_or_default()
}

fn sentence(item: &Item) -> String {
    let reviewer = item.finding.reviewer.as_deref().map(one_line).filter(|name| !name.is_empty());
    let why = one_line(item.finding.why.as_ref().filter(|why| !why.trim().is_empty()).unwrap_or(&item.finding.summary));
    let stop = if why.ends_with(['.', '?', '!']) { "" } else { "." };
    format!(
        "Addresses {}'s finding at {}: {why}{stop}",
        reviewer.as_deref().unwrap_or("the reviewer"),
        one_line(&item.location())
    )
}

/// The file's name without its extension, or its directory's when the name says nothing.
fn scope(file: &str) -> String {
    let mut names = file.rsplit('/').map(|name| name.trim_start_matches('.').split('.').next().unwrap_or_default());
    let stem = names.next().unwrap_or_default();
    let says_nothing = matches!(stem, "__init__" | "index" | "mod" | "lib" | "main");
    let parent = names.next().filter(|dir| says_nothing && !matches!(*dir, "" | "src"));
    tidy_scope(parent.unwrap_or(stem))
}

fn tidy_scope(name: &str) -> String {
    // The rule `clippy::len_zero` is `len_zero`.
    let name = name.rsplit("::").next().unwrap_or(name);
    let scope: String = name.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).take(40).collect();
    if scope.is_empty() { "repo".to_owned() } else { scope }
}

pub fn subject(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

pub fn finding_ids(message: &str) -> impl Iterator<Item = &str> {
    message.lines().filter_map(|line| line.strip_prefix(TRAILER))
}

/// Whether a commit's message was made for this very finding.
pub fn describes(message: &str, item: &Item) -> bool {
    message.contains(&sentence(item))
}
