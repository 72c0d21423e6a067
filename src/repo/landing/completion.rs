//! The last steps of a move, which landing and recovery share.

use anyhow::Result;

use super::journal::{BranchMove, Journal};
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;

pub struct Completion<'a> {
    repo: &'a Plumbing,
}

impl<'a> Completion<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// The steps that follow the move of the ref. Each can be repeated.
    pub(in crate::repo) fn complete(&self, step: &BranchMove) -> Result<()> {
        if step.undoes.is_some() {
            self.leave_created_branch(step, step.new)?;
        }
        Journal::new(self.repo).close_pending(step)
    }

    /// Returns to where `--branch` started, and deletes that branch, if both are still at `start`.
    pub(in crate::repo) fn leave_created_branch(&self, step: &BranchMove, start: Id) -> Result<()> {
        let (Some(switch), Some(created)) = (&step.switch, &step.branch) else { return Ok(()) };
        let can_return = match &switch.from {
            Some(from) => Refs::new(self.repo).branch_tip(from)? == Some(start),
            None => true,
        };
        if !can_return || Refs::new(self.repo).branch_tip(created)? != Some(start) {
            return Ok(());
        }
        if Refs::new(self.repo).current_branch()? == step.branch {
            // Another worktree may have taken the branch meanwhile.
            if let Some(from) = &switch.from
                && Refs::new(self.repo).is_checked_out(from)?
            {
                return Ok(());
            }
            Refs::new(self.repo).point_head(switch.from.as_deref(), start)?;
        }
        self.repo.git(["update-ref", "-d", &format!("refs/heads/{created}"), &start.to_string()]).run()
    }
}
