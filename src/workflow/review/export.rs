//! A pull request's threads as a finding list that `git fix apply` reads.

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use super::pull::{ForgePull, LookupError};
use super::threads::{ThreadFinding, read_review};
use crate::forge::Target;
use crate::model::{Finding, Fix, Op, Source};
use crate::pipeline::Context;
use crate::repo::Id;
use crate::workflow::export::edit_keys;

#[derive(Serialize)]
pub struct FindingList {
    source: Source,
    pr: u64,
    url: String,
    base: String,
    findings: Vec<ExportedFinding>,
    /// The threads that there is nothing to do for, each with the reason.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

#[derive(Serialize)]
struct ExportedFinding {
    id: Option<String>,
    file: Option<String>,
    line: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix_hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
    /// Any other kind of edit.
    #[serde(flatten)]
    edit: Map<String, Value>,
    reviewer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    co_author: Option<String>,
    comment_id: Option<String>,
}

/// Changes nothing, so the pull request need not be open or checked out.
pub fn export(context: Context<'_>, target: Option<&Target>) -> Result<FindingList> {
    let Context { repo, settings, ui, .. } = context;
    let pr = ForgePull::find(repo, settings, ui, target).map_err(LookupError::into_halt)?;
    let head = repo.refs().commit_named("HEAD")?.context("no commit to build on")?;
    let mut findings = Vec::new();
    let mut left_out = Vec::new();
    for ThreadFinding { finding, verdict } in read_review(context, &pr, head, None)?.findings {
        let withheld = if let Fix::Withheld(reason) = &finding.fix { Some(reason.to_string()) } else { None };
        if let Some(reason) = verdict.and_then(|verdict| verdict.detail()).or(withheld) {
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            left_out.push(format!("left out {}{line}: {reason}", finding.file.or(finding.id).unwrap_or_default()));
        } else {
            findings.push(ExportedFinding::new(finding, head));
        }
    }
    let pull = pr.pull;
    Ok(FindingList { source: Source::Pr, pr: pull.number, url: pull.url, base: pull.base, findings, left_out })
}

impl ExportedFinding {
    fn new(finding: Finding, head: Id) -> Self {
        let suggestion = finding.fix.edits().iter().find_map(|edit| match &edit.op {
            Op::Lines { new, .. } => Some(new.clone()),
            _ => None,
        });
        let mut edit = match finding.fix.edits() {
            edits @ [_, ..] if suggestion.is_none() => edit_keys(&finding, edits, None).unwrap_or_default(),
            _ => Map::new(),
        };
        edit.retain(|key, _| !["file", "line", "fix_hint"].contains(&key.as_str()));
        let line = match finding.line {
            Some(lines) if lines.first == lines.last => lines.first.into(),
            Some(lines) => lines.to_string().into(),
            None => Value::Null,
        };
        // `at` names the commit that the line numbers refer to, so it is left out where there are none.
        let at = if finding.line.is_some() { Some(finding.at.unwrap_or_else(|| head.to_string())) } else { None };
        Self {
            id: finding.id,
            file: finding.file,
            line,
            at,
            summary: finding.summary,
            why: finding.why,
            fix_hint: finding.hint,
            suggestion,
            edit,
            reviewer: finding.reviewer,
            co_author: finding.co_author,
            comment_id: finding.comment_id,
        }
    }
}
