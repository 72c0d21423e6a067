//! Finds the findings in a document that lists them under any key, or groups them by file or by severity.

use super::error::{Result, excerpt};
use super::finding::{self, Defaults};
use super::keys::fold;
use super::limits::{self, MAX_FINDINGS};
use super::names::{self, Meaning};
use super::node::{MapEntry, Node, Value};
use super::prose::is_among;
use super::review;
use crate::model::Batch;
use crate::model::text::list;

/// A list whose key has one of these holds findings, even if they have no place.
const LISTS: &str = "findings issues problems comments bugs vulnerabilities violations offenses diagnostics concerns \
    defects suggestions recommendations blockers warnings errors nits nitpicks";
/// A list whose key has one of these holds none, even if its entries have places.
const ASIDES: &str = "positive strengths praise resolved fixed dismissed rejected refuted excluded filtered skipped \
    reviewed changed walkthrough evidence";
/// How far below the top a list of findings is looked for.
const MOST_DEPTH: usize = 4;

/// Reads an entry of a list of findings, which is one finding or a group of them.
pub fn read_entry(node: &Node, defaults: &Defaults, batch: &mut Batch) -> Result<()> {
    let value = node.open()?;
    let is_group = match &value {
        Value::Map(entries) if !has(entries, &[Meaning::Line]) => read(entries, defaults, batch)?,
        _ => false,
    };
    if !is_group {
        batch.findings.push(finding::read(node, &value, defaults)?);
    }
    if batch.findings.len() > MAX_FINDINGS { Err(limits::too_many()) } else { Ok(()) }
}

/// Reads the lists of findings in a map, and notes the other lists. `false` if it has no list of findings.
pub fn read(entries: &[MapEntry], defaults: &Defaults, batch: &mut Batch) -> Result<bool> {
    let mut search = Search { batch, passed_over: Vec::new(), has_list: false };
    search.visit(entries, defaults, 0)?;
    let Search { passed_over, has_list, .. } = search;
    let note = format!("not read as findings: {}", list(&passed_over));
    if has_list && !passed_over.is_empty() && !batch.notes.contains(&note) {
        batch.notes.push(note);
    }
    Ok(has_list)
}

/// Whether the map names a file and says something about it.
pub fn is_placed_finding(entries: &[MapEntry]) -> bool {
    has(entries, &[Meaning::File]) && has_words(entries)
}

/// Whether a value is a list with such a map in it.
pub fn lists_placed_findings(node: &Node) -> bool {
    let is_one = |item: &Node| matches!(item.open(), Ok(Value::Map(entries)) if is_placed_finding(&entries));
    matches!(node.open(), Ok(Value::List(items)) if items.iter().any(is_one))
}

fn has(entries: &[MapEntry], wanted: &[Meaning]) -> bool {
    entries.iter().any(|entry| names::meaning(&entry.key).is_some_and(|meaning| wanted.contains(&meaning)))
}

fn has_words(entries: &[MapEntry]) -> bool {
    has(entries, &[Meaning::Title, Meaning::Text, Meaning::Advice, Meaning::Before])
}

/// Whether the key is, starts with or ends in one of the words.
fn is_named(key: &str, words: &str) -> bool {
    let key = fold(key);
    words.split(' ').any(|word| key.starts_with(word) || key.ends_with(word))
}

struct Search<'a> {
    batch: &'a mut Batch,
    passed_over: Vec<String>,
    has_list: bool,
}

impl Search<'_> {
    fn visit(&mut self, entries: &[MapEntry], outer: &Defaults, depth: usize) -> Result<()> {
        let is_file = |entry: &&MapEntry| names::meaning(&entry.key) == Some(Meaning::File);
        let own_file = entries.iter().filter(is_file).find_map(|entry| entry.node.scalar());
        // The lists of a finding, such as its `suggestions`, explain it.
        let is_finding = has_words(entries) && (own_file.is_some() || outer.is_listed);
        for MapEntry { key, field, node } in entries {
            if node.scalar().is_some() || matches!(field, Some("edits" | "fix" | "tags" | "cycle")) {
                continue;
            }
            let file = review::first_place(key).and_then(|place| place.file).filter(|file| **file == **key);
            let severity = review::severity_in(key).filter(|_| file.is_none() && !is_among(&fold(key), "errors notes"));
            let names_list = is_named(key, LISTS) || severity.is_some() || file.is_some();
            let defaults = Defaults {
                file: file.or_else(|| own_file.as_deref().map(str::to_owned)).or_else(|| outer.file.clone()),
                severity: severity.or(outer.severity),
                is_foreign: true,
                is_listed: true,
                ..outer.clone()
            };
            let is_aside = is_named(key, ASIDES) && !fold(key).starts_with("un");
            match node.open()? {
                Value::List(items) if !is_aside && holds_findings(&items, names_list, is_finding, key)? => {
                    self.has_list = true;
                    for item in items.iter() {
                        read_entry(item, &defaults, self.batch)?;
                    }
                }
                Value::List(items) if !items.is_empty() => self.passed_over.push(format!("`{}`", excerpt(key))),
                Value::Map(inner) if !is_finding && !is_aside && depth < MOST_DEPTH => {
                    if is_placed_finding(&inner) && !inner.iter().any(|entry| is_named(&entry.key, LISTS)) {
                        self.has_list = true;
                        read_entry(node, &defaults, self.batch)?;
                    } else {
                        self.visit(&inner, &Defaults { is_listed: false, ..defaults }, depth + 1)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// `in_finding` says that the map around the list could be a finding itself.
fn holds_findings(items: &[Node], names_list: bool, in_finding: bool, key: &str) -> Result<bool> {
    let explains_finding = !is_named(key, LISTS) || is_named(key, "suggestions recommendations");
    match items.first().map(Node::open).transpose()? {
        Some(Value::Map(first)) => {
            let has_lists = first.iter().any(|entry| is_named(&entry.key, LISTS) && entry.node.scalar().is_none());
            let is_described = has_words(&first) && (names_list || has(&first, &[Meaning::File]));
            Ok(if in_finding { is_described && !explains_finding } else { is_described || has_lists })
        }
        Some(Value::List(_)) => Ok(false),
        _ => Ok(names_list && !in_finding),
    }
}
