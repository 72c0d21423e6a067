//! Plans and makes the commits.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::model::{Observer, Verdict};
use crate::pipeline::context::Context;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::message;
use crate::pipeline::stack::Stack;
use crate::repo::{Fate, Id, Repo};

#[derive(Debug)]
pub struct PlannedCommit {
    pub tree: Id,
    pub message: String,
    /// The author line of a commit that is picked.
    pub author: Option<Vec<u8>>,
    pub passed_hooks: bool,
    /// The items that it fixes.
    pub items: Vec<ItemId>,
}

impl PlannedCommit {
    pub fn subject(&self) -> &str {
        message::subject(&self.message)
    }
}

pub fn plan_commits(context: Context<'_>, stack: &Stack, items: &[Item]) -> Vec<PlannedCommit> {
    let mut planned = Vec::new();
    for steps in stack.commits(items, context.options.grouping) {
        let Some(last) = steps.last() else { continue };
        let ids: Vec<ItemId> = steps.iter().flat_map(|step| step.items.iter().copied()).collect();
        let fixed: Vec<&Item> = ids.iter().map(|&id| &items[id]).collect();
        let message = message::for_items(context, &fixed, steps.len() == 1);
        planned.push(PlannedCommit { tree: last.tree, message, author: None, passed_hooks: false, items: ids });
    }
    planned
}

/// Makes the commits on top of `start`, signed if the user signs. No ref moves.
pub fn make_commits(
    repo: &Repo,
    observer: &dyn Observer,
    start: Option<Id>,
    plan: &[PlannedCommit],
) -> Result<Vec<Id>> {
    let committer = repo.commits().committer()?;
    let mut commits = Vec::new();
    for planned in plan {
        observer.progress("committing", Some((commits.len(), plan.len())));
        let parent = commits.last().copied().or(start);
        commits.push(committer.commit(planned.tree, parent, planned.author.as_deref(), &planned.message)?);
    }
    Ok(commits)
}

/// What the journal keeps of the findings, by fingerprint, so that a later run can place them again.
pub fn fates(items: &[Item]) -> BTreeMap<String, Fate> {
    let mut fates = BTreeMap::new();
    for item in items {
        let fate = match item.verdict() {
            Some(Verdict::Verified { .. }) => Fate::Landed,
            // Without edits whose positions count in this run's start, there is nothing to carry forward.
            _ if !item.read_at_start || item.finding.fix.edits().is_empty() => continue,
            _ if item.has_lost_overlap() => Fate::Overlapped,
            _ => Fate::LeftOut,
        };
        let known = fates.entry(item.fingerprint.clone()).or_insert(fate);
        *known = fate.max(*known);
    }
    fates
}
