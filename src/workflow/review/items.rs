//! Translates between the findings of a pull request and the pipeline's items.

use std::collections::HashMap;

use anyhow::Result;

use super::history::FixCommits;
use super::replies::FixedFinding;
use super::threads::{ThreadFinding, id_prefix};
use crate::model::{Batch, Finding, Status};
use crate::pipeline::report::Reply;
use crate::pipeline::{Item, Run, message};
use crate::repo::Id;

/// Adds the findings to the run. One that has a verdict already keeps it, and is not tried.
pub fn take(run: &mut Run<'_>, from_threads: Vec<ThreadFinding>) -> Result<()> {
    let mut findings = Vec::new();
    let mut verdicts = HashMap::new();
    for ThreadFinding { finding, verdict } in from_threads {
        if let (Some(id), Some(verdict)) = (&finding.id, verdict) {
            verdicts.insert(id.clone(), verdict);
        }
        findings.push(finding);
    }
    run.take(vec![Batch { findings, ..Batch::default() }])?;
    for item in run.waiting().iter_mut() {
        item.verdict = verdicts.get(&item.id).cloned();
    }
    Ok(())
}

/// The findings whose fix is on the branch, whether this run made it or an earlier one.
pub fn fixed_findings(run: &mut Run<'_>, fixes: &FixCommits, pull: u64) -> Result<Vec<FixedFinding>> {
    let repo = run.context.repo;
    let mut fixed = Vec::new();
    for (index, item) in run.items_mut().iter().enumerate() {
        let is_already_there =
            item.verdict.as_ref().is_some_and(|verdict| verdict.status == Status::Stale && verdict.settled);
        let commit = match item.commit {
            Some(commit) => Some(commit),
            None if !is_already_there => None,
            None if item.id.starts_with(&id_prefix(pull)) => fixes.find(repo, &item.id)?,
            // Unlike a comment's id, one such as F1 is used again by every review, so the message must fit too.
            None => fixes.find_where(repo, &item.id, |message| message::describes(message, item))?,
        };
        if let Some(commit) = commit {
            fixed.push(FixedFinding { index, finding: item.finding.clone(), commit, reply: Reply::new(item, commit) });
        }
    }
    Ok(fixed)
}

/// Has the report name the commit of each of these findings, even where an earlier run made it.
pub fn show_commits(run: &mut Run<'_>, findings: &[FixedFinding]) {
    for fixed in findings {
        run.items_mut()[fixed.index].commit = Some(fixed.commit);
    }
}

/// The reply that says that `commit` fixes the finding.
pub fn reply_for(finding: &Finding, commit: Id) -> Reply {
    Reply::new(&item_of(finding), commit)
}

/// The finding's place as the report shows it.
pub fn location_of(finding: &Finding) -> String {
    item_of(finding).location()
}

fn item_of(finding: &Finding) -> Item {
    Item { id: finding.id.clone().unwrap_or_default(), finding: finding.clone(), ..Item::default() }
}
