//! One finding of a packet or a finding list.

use super::error::Result;
use super::fields::Fields;
use super::location::{self, Location};
use super::node::{MapEntry, Node, Value};
use super::{fix, hint, keys};
use crate::model::{Category, Edit, Finding, Fix, Severity};

/// What a finding takes from the document around it.
#[derive(Default)]
pub struct Defaults {
    /// A packet's section, which outranks the finding's own `severity`.
    pub section: Option<Severity>,
    pub reviewer: Option<String>,
}

/// The keys that may also be written under `fix:`.
const UNDER_FIX: [&str; 8] = ["file", "line", "old", "new", "replace_all", "suggestion", "patch", "edits"];

pub fn read(node: &Node, defaults: &Defaults) -> Result<Finding> {
    let mut finding = match (node.open()?, defaults.section) {
        (Value::Map(entries), _) => from_map(node, &entries, defaults)?,
        (Value::Text(text), Some(severity)) => from_sentence(text.trim(), severity),
        _ => return Err(node.error("a finding is not a map", "write it as keys: `file`, `line`, `summary`")),
    };
    finding.reviewer = finding.reviewer.or_else(|| defaults.reviewer.clone());
    if finding.fix == Fix::Prose {
        finding.fix = hint::edit(&finding);
    }
    if let (None, Fix::Edits(edits)) = (&finding.file, &finding.fix) {
        finding.file = edits.first().map(|edit| edit.file.clone());
    }
    if finding.summary.is_empty() {
        finding.summary = stand_in_summary(&finding)
            .ok_or_else(|| node.error("a finding has no `summary`, hint or edit", "add a `summary`"))?;
    }
    Ok(finding)
}

/// A finding that is one line of text, such as `a.py:3 is too long`.
fn from_sentence(text: &str, severity: Severity) -> Finding {
    let (Location { file, line }, rest) = location::leading(text);
    let summary = if rest.is_empty() { text } else { rest }.to_owned();
    Finding { file, line, severity, summary, ..Finding::default() }
}

fn from_map<'a>(node: &Node<'a>, entries: &[MapEntry<'a>], defaults: &Defaults) -> Result<Finding> {
    let mut fields = Fields::new(node, entries);
    let mut hint_under_fix = None;
    if let Some(fix) = fields.get("fix")?.cloned() {
        match fix.open()? {
            Value::Map(nested) => fields.absorb(&nested, &UNDER_FIX),
            Value::List(_) => fields.absorb(&[MapEntry::new("edits".into(), fix)], &UNDER_FIX),
            _ => hint_under_fix = fields.prose("fix")?,
        }
    }
    let location = location::read(&fields)?;
    let mut description = fields.prose("description")?;
    let summary = fields.prose("summary")?.or_else(|| description.take());
    let severity = match defaults.section {
        Some(section) => section,
        None => fields.parsed("severity", "HIGH, MEDIUM or LOW", severity)?.unwrap_or_default(),
    };
    Ok(Finding {
        id: fields.name("id")?,
        fix: fix::read(&fields, &location)?,
        file: location.file,
        line: location.line,
        severity,
        category: fields.name("category")?.map(|name| category(&name)).unwrap_or_default(),
        summary: summary.unwrap_or_default(),
        why: fields.prose("why")?.or(description),
        hint: fields.prose("fix_hint")?.or(hint_under_fix),
        reviewer: fields.name("reviewer")?,
        rule: fields.name("rule")?,
        verify_cmd: fields.prose("verify_cmd")?,
        tags: fields.names("tags")?,
        comment_id: fields.name("comment_id")?,
        co_author: fields.name("co_author")?,
        at: fields.parsed("at", "the id of the commit that the finding's lines count in", commit_id)?,
        ..Finding::default()
    })
}

fn commit_id(text: &str) -> Option<String> {
    ((7..=64).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit())).then(|| text.to_ascii_lowercase())
}

/// A summary for a finding that states none.
fn stand_in_summary(finding: &Finding) -> Option<String> {
    match &finding.fix {
        Fix::Edits(edits) | Fix::Unsafe(edits) => edits.first().map(Edit::describe),
        Fix::Withheld(_) => Some("apply patch".to_owned()),
        Fix::Prose => finding.hint.as_ref().or(finding.why.as_ref())?.lines().next().map(str::to_owned),
    }
}

fn severity(name: &str) -> Option<Severity> {
    Some(match &*keys::fold(name) {
        "mustfix" => Severity::MustFix,
        "shouldfix" => Severity::ShouldFix,
        "high" | "critical" | "blocker" | "blocking" | "major" | "severe" | "error" => Severity::High,
        "medium" | "med" | "moderate" | "normal" | "warning" | "warn" => Severity::Medium,
        "consider" | "suggestion" => Severity::Consider,
        "low" | "minor" | "trivial" | "info" | "note" => Severity::Low,
        "nit" | "nitpick" => Severity::Nit,
        _ => return None,
    })
}

fn category(name: &str) -> Category {
    let name = keys::fold(name);
    match name.strip_suffix('s').unwrap_or(&name) {
        _ if name.contains("logic") => Category::LogicBug,
        "typo" => Category::Typo,
        "deadcode" => Category::DeadCode,
        "style" => Category::Style,
        "unusedimport" => Category::UnusedImport,
        "missingawait" => Category::MissingAwait,
        "nullcheck" => Category::NullCheck,
        _ => Category::Other,
    }
}
