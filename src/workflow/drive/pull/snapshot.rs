//! A pull request as it is at one moment.

use anyhow::Result;

use crate::forge::{Check, CheckState, Pull};
use crate::model::halt::DriveHalt;
use crate::repo::{Id, Merged, Remote};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::shared::Services;
use crate::workflow::review;

pub struct PullSnapshot {
    pub pull: Pull,
    /// Such as `PR #12`.
    pub name: String,
    /// The remote that has its branch, if one does.
    pub source: Option<Remote>,
    pub head: Id,
    pub base: Id,
    /// The merge of `head` and `base`. The local tiers and reproductions run on this.
    pub merged: Merged,
    /// False while the forge still shows an earlier head. There are no `checks` then.
    pub is_current: bool,
    pub checks: Vec<Check>,
}

impl PullSnapshot {
    /// Fetches the pull request's branch and base, and reads its checks.
    pub fn take(services: Services<'_>, pull: Pull) -> Result<Self> {
        let Services { repo, settings, connection, .. } = services;
        let name = connection.project.pull_name(pull.number);
        let source = review::source_remote(repo, settings, &connection.project, &pull)?;
        let mut head = match &source {
            Some(remote) => repo.remotes().fetch_branch(remote, &pull.branch)?,
            None => None,
        };
        if head.is_none() {
            head = repo.remotes().fetch_commit(&connection.project.remote, &pull.head)?;
        }
        let Some(head) = head else { return Err(blocked(DriveHalt::HeadUnreachable { pull: name })) };
        let is_current = !pull.head.is_empty() && head.to_string().starts_with(&pull.head);
        let checks = if is_current { connection.forge.checks(&pull)? } else { Vec::new() };
        let base = connection.fetch(&pull.base)?;
        let merged = repo.trees().try_merge(head, base)?;
        Ok(Self { pull, name, source, head, base, merged, is_current, checks })
    }

    pub fn checks_that(&self, state: CheckState) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(move |check| check.state == state)
    }
}
