//! One issue on its way, and the states that it goes through.

use std::cell::OnceCell;

use anyhow::Result;

use super::discussion::Discussion;
use super::inquiry::Inquiry;
use crate::forge::Issue;
use crate::workflow::drive::ending::Ending;
use crate::workflow::drive::read::references::{IssueName, Promise};
use crate::workflow::drive::shared::{Reproduction, Services};

/// The next step for an issue. A number is a pull request's.
#[derive(Debug)]
pub enum State {
    /// Is it open, may we push, and is it a parent?
    Classify,
    /// Is the fault in this repository's own code?
    CheckReach,
    /// Does it say enough to be fixed?
    Intake,
    /// Post a report of what it lacks, and stop.
    Investigate(Inquiry),
    /// Which pull requests claim it?
    Survey,
    /// See a reproduction fail, have the fixer fix it, and open a pull request.
    Fix,
    /// Take the pull request to its merge.
    Drive(u64, Promise),
    /// Validate the other issues that the merge has closed, before this one.
    Merged(u64),
    /// Run the reproduction on the default branch, and close the issue if it passes.
    Validate(u64),
    /// File what the pull request has left undone as sub-issues.
    Expand(u64),
    /// Drive its children.
    Parent,
    Ended(Ending),
}

pub struct Job {
    pub name: IssueName,
    pub issue: Issue,
    /// The parents that this run came down through.
    pub parents: Vec<IssueName>,
    /// The issue whose cap on pull requests applies: its own, or for a slice that of the issue it was cut from.
    pub capped_with: u64,
    /// What `--repro` gave, in this run or an earlier one.
    pub given: Option<String>,
    /// The reproduction, once this run has seen it fail.
    pub proof: Option<Reproduction>,
    discussion: OnceCell<Discussion>,
    /// The merged pull requests after which the reproduction still failed.
    pub disproven: Vec<u64>,
    pub failed_validations: usize,
}

impl Job {
    pub fn new(issue: Issue, parents: Vec<IssueName>) -> Self {
        Self {
            name: IssueName::here(issue.number),
            capped_with: issue.number,
            given: None,
            proof: None,
            discussion: OnceCell::new(),
            issue,
            parents,
            disproven: Vec::new(),
            failed_validations: 0,
        }
    }

    /// Read once, so that an edit of the issue cannot swap a command after the user has agreed to run it.
    pub fn discussion(&self, services: Services<'_>) -> Result<&Discussion> {
        if let Some(discussion) = self.discussion.get() {
            return Ok(discussion);
        }
        let discussion = Discussion::read(services, &self.issue)?;
        Ok(self.discussion.get_or_init(|| discussion))
    }
}
