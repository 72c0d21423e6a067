//! A pull request's threads as a finding list that `git fix apply` reads.

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::pull::{Miss, OnForge};
use super::threads::{self, Ask};
use crate::forge::Target;
use crate::model::{Fix, Op, Source};
use crate::pipeline::Context;

#[derive(Serialize)]
pub struct List {
    source: Source,
    pr: u64,
    url: String,
    base: String,
    findings: Vec<Entry>,
    /// The threads that there is nothing to do for, each with the reason.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    id: Option<String>,
    file: Option<String>,
    line: serde_json::Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix_hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<String>,
    reviewer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    co_author: Option<String>,
    comment_id: Option<String>,
}

/// Changes nothing, so the pull request need not be open or checked out.
pub fn export(context: Context<'_>, target: Option<&Target>) -> Result<List> {
    let on = OnForge::find(context, target).map_err(Miss::into_halt)?;
    let head = context.repo.refs().commit_named("HEAD")?.context("no commit to build on")?;
    let (mut findings, mut left_out) = (Vec::new(), Vec::new());
    for Ask { finding, verdict } in threads::read(context.repo, &on, head, None)? {
        let withheld = if let Fix::Withheld(reason) = &finding.fix { Some(reason.clone()) } else { None };
        if let Some(reason) = verdict.and_then(|verdict| verdict.detail).or(withheld) {
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            left_out.push(format!("left out {}{line}: {reason}", finding.file.or(finding.id).unwrap_or_default()));
            continue;
        }
        findings.push(Entry {
            suggestion: finding.fix.edits().iter().find_map(|edit| match &edit.op {
                Op::Lines { new, .. } => Some(new.clone()),
                _ => None,
            }),
            line: match finding.line {
                Some(lines) if lines.first == lines.last => lines.first.into(),
                lines => lines.map(|lines| lines.to_string()).into(),
            },
            at: finding.at.or(Some(head.to_string())).filter(|_| finding.line.is_some()),
            id: finding.id,
            file: finding.file,
            summary: finding.summary,
            why: finding.why,
            fix_hint: finding.hint,
            reviewer: finding.reviewer,
            co_author: finding.co_author,
            comment_id: finding.comment_id,
        });
    }
    Ok(List { source: Source::Pr, pr: on.pull.number, url: on.pull.url, base: on.pull.base, findings, left_out })
}
