//! One issue on its way, and the states that it goes through.

use anyhow::Result;

use crate::forge::Issue;
use crate::model::halt::DriveHalt;
use crate::workflow::drive::ending::{Ending, blocked};
use crate::workflow::drive::read::intake::{self, Gap};
use crate::workflow::drive::read::references::{IssueName, Promise};
use crate::workflow::drive::shared::Services;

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
    Investigate(Vec<Gap>),
    /// Which pull requests claim it?
    Survey,
    /// Have the fixer fix it, and open a pull request.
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
    /// Read once, so that an edit of the issue cannot swap it after the user has agreed to run it.
    pub reproduction: Option<String>,
    /// The merged pull requests after which the reproduction still failed.
    pub disproven: Vec<u64>,
    pub failed_validations: usize,
}

impl Job {
    pub fn new(issue: Issue, parents: Vec<IssueName>) -> Self {
        Self {
            name: IssueName::here(issue.number),
            capped_with: issue.number,
            reproduction: intake::reproduction(&issue.body),
            issue,
            parents,
            disproven: Vec::new(),
            failed_validations: 0,
        }
    }

    /// The reproduction. Fails if there is none, or if it may not run.
    pub fn admitted_reproduction(&self, services: Services<'_>) -> Result<&str> {
        let Some(command) = &self.reproduction else {
            return Err(blocked(DriveHalt::NoReproduction { issue: self.name.to_string() }));
        };
        if !services.is_dry {
            services.consent.admit_command(command, &self.issue)?;
        }
        Ok(command)
    }
}
