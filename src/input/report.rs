//! Gathers a linter's diagnostics, notes and failures, and turns them into findings.

use std::collections::HashSet;

use super::error::{Error, Result};
use super::limits::{self, MAX_FINDINGS, MAX_NAME_BYTES};
use super::node::Node;
use crate::model::text::{digest, one_line, truncate};
use crate::model::{Batch, Finding, Fix, LineSpan};

#[derive(Default)]
pub struct Diagnostic<'a> {
    pub tool: &'a str,
    pub file: Option<String>,
    pub line: Option<LineSpan>,
    /// The byte that it is about, from a tool that gives no line.
    pub offset: Option<usize>,
    /// What tells it from another on its line, such as `column 7`.
    pub spot: Option<String>,
    pub rule: Option<String>,
    pub message: String,
    /// What the tool says that its fix does.
    pub hint: Option<String>,
    pub fix: Fix,
}

/// Lines as tools state them, where 0 means none.
pub fn lines(first: Option<u32>, last: Option<u32>) -> Option<LineSpan> {
    let first = first.filter(|&first| first > 0)?;
    Some(LineSpan { first: first as usize, last: last.unwrap_or(first).max(first) as usize })
}

pub fn column(column: Option<u32>) -> Option<String> {
    column.filter(|&column| column > 0).map(|column| format!("column {column}"))
}

fn non_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

#[derive(Default)]
pub struct LinterReport {
    findings: Vec<Finding>,
    notes: Vec<String>,
    failures: Vec<String>,
    /// Digests of what [`Self::add_once`] was given.
    seen: HashSet<String>,
}

impl LinterReport {
    pub fn len(&self) -> usize {
        self.findings.len()
    }

    /// If the diagnostic passes a limit, the error names `node`'s line.
    pub fn add(&mut self, node: &Node, diagnostic: Diagnostic) -> Result<()> {
        self.push(diagnostic).map_err(|error| node.blame(error))
    }

    /// For a tool that repeats itself for each target or translation unit.
    pub fn add_once(&mut self, node: &Node, diagnostic: Diagnostic) -> Result<()> {
        let Diagnostic { file, line, spot, rule, message, fix, .. } = &diagnostic;
        let is_new = self.seen.insert(digest(serde_json::to_vec(&(file, line, spot, rule, message, fix))));
        if is_new { self.add(node, diagnostic) } else { Ok(()) }
    }

    pub fn push(&mut self, diagnostic: Diagnostic) -> Result<()> {
        let Diagnostic { tool, file, line, offset, spot, rule, message, hint, fix } = diagnostic;
        let paths = file.iter().chain(fix.edits().iter().map(|edit| &edit.file));
        if paths.chain(&rule).map(String::len).chain([tool.len()]).any(|length| length > MAX_NAME_BYTES) {
            return Err(limits::too_long("a path or a name"));
        }
        if self.findings.len() == MAX_FINDINGS {
            return Err(limits::too_many());
        }
        let file = non_blank(file);
        let rule = non_blank(rule);
        let hint = non_blank(hint);
        // An edit has its own position.
        let spot = if fix.edits().is_empty() { spot } else { None };
        let (first_line, more) = message.trim().split_once('\n').unwrap_or((message.trim(), ""));
        let why = [rule.as_deref(), Some(more.trim()), hint.as_deref(), spot.as_deref()];
        let why: Vec<&str> = why.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        let summary = match first_line.trim_end() {
            "" => rule.as_deref().unwrap_or("finding with no message"),
            line => line,
        };
        self.findings.push(Finding {
            file: file.or_else(|| fix.edits().first().map(|edit| edit.file.clone())),
            line,
            offset,
            summary: summary.to_owned(),
            why: non_blank(Some(why.join(", "))),
            hint,
            reviewer: non_blank(Some(tool.to_owned())),
            rule,
            from_linter: true,
            fix,
            ..Finding::default()
        });
        Ok(())
    }

    pub fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.to_owned());
        }
    }

    /// For a format that does not pass on which of its tool's fixes are safe. `better` is the option for one that does.
    pub fn note_unknown_safety(&mut self, tool: &str, format: &str, better: &str) {
        self.note(&format!(
            "{tool}'s {format} does not say which fixes are safe, so all need --unsafe; {better} keeps that"
        ));
    }

    /// The tool says that it did not do all of its work.
    pub fn failed(&mut self, tool: &str, cause: &str) {
        self.failures.push(one_line(&truncate(&format!("{tool} failed: {cause}"), 300)));
    }

    pub fn has_failed(&self) -> bool {
        !self.failures.is_empty()
    }

    /// A failure with no findings is an error, so that it is not mistaken for a clean result.
    pub fn finish(self) -> Result<Batch> {
        let Self { findings, mut notes, failures, .. } = self;
        if let Some(first) = failures.first() {
            let more = if failures.len() > 1 { format!(" (and {} more)", failures.len() - 1) } else { String::new() };
            if findings.is_empty() {
                return Err(Error::new(format!("{first}{more}"), "mend that and run it again"));
            }
            notes.push(format!("{first}{more}; its report may be incomplete"));
        }
        Ok(Batch { findings, notes, ..Batch::default() })
    }
}
