//! Translates between the findings of a pull request and the pipeline's items.

use anyhow::Result;

use super::history::FixCommits;
use super::replies::FixedFinding;
use super::threads::id_prefix;
use crate::model::{Deferral, Finding, Verdict};
use crate::pipeline::{Item, Run, message};
use crate::repo::Id;
use crate::workflow::report::Reply;

/// The findings whose fix is on the branch, whether this run made it or an earlier one.
pub fn fixed_findings(run: &Run<'_>, fixes: &FixCommits, pull: u64) -> Result<Vec<FixedFinding>> {
    let repo = run.context().repo;
    let mut fixed = Vec::new();
    for item in run.items() {
        let commit = match item.commit {
            Some(commit) => Some(commit),
            None if item.verdict() != Some(&Verdict::AlreadyThere) => None,
            None if item.finding_id.starts_with(&id_prefix(pull)) => fixes.find(repo, &item.finding_id)?,
            // Unlike a comment's id, one such as F1 is used again by every review, so the message must fit too.
            None => fixes.find_where(repo, &item.finding_id, |message| message::describes(message, item))?,
        };
        if let Some(commit) = commit {
            fixed.push(FixedFinding {
                item: item.id,
                finding: item.finding.clone(),
                commit,
                reply: Reply::among(run.items(), item, commit),
            });
        }
    }
    Ok(fixed)
}

/// Whether the item is a reviewer's request that was not taken up. One whose code has changed is overtaken.
pub fn is_open_comment(item: &Item) -> bool {
    let is_dealt_with = |verdict: &Verdict| verdict.is_settled() || matches!(verdict, Verdict::Stale(_));
    let is_left_out = matches!(item.deferral(), Some(Deferral::LeftOut(_)));
    item.finding.comment_id.is_some() && (is_left_out || !item.verdict().is_some_and(is_dealt_with))
}

/// Has the report name the commit of each of these findings, even where an earlier run made it.
pub fn show_commits(run: &mut Run<'_>, findings: &[FixedFinding]) {
    for fixed in findings {
        run.credit(fixed.item, fixed.commit);
    }
}

/// The reply that says that `commit` fixes the finding. `left` are its comment's other findings that are not fixed.
pub fn reply_for(finding: &Finding, commit: Id, left: &[&Finding]) -> Reply {
    Reply::new(&item_of(finding), commit, left)
}

/// The finding's place as the report shows it.
pub fn location_of(finding: &Finding) -> String {
    item_of(finding).location()
}

fn item_of(finding: &Finding) -> Item {
    Item::new(finding.id.clone().unwrap_or_default(), finding.clone())
}
