//! What tier 3 needs of the machine. The stages see only this, so their unit tests start no process.

use std::path::PathBuf;

use anyhow::Result;

use super::detect::Detection;
use super::log;
use super::results::Results;
use crate::repo::Id;

pub trait Testbed {
    /// The test command that the files of `tree` call for.
    fn detect(&self, tree: Id) -> Result<Detection>;

    /// Runs `check` on `tree`, unless that has passed before. `purpose` is for the screen and the audit log.
    fn test(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<TestRun>;

    /// Like [`Self::test`], but trusts no earlier run: the machine may have changed since.
    fn test_today(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<TestRun>;

    /// The canary: `after`, with the files that differ from `before` broken. `None` if all were deleted.
    fn break_changes(&self, before: Id, after: Id) -> Result<Option<Id>>;

    /// Whether `check` notices that `broken` is broken.
    fn notices(&mut self, check: &Check, broken: Id) -> Result<bool>;

    /// How often the project's test command has run.
    fn suite_runs(&self) -> usize;
}

/// A command that judges a tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Check {
    Suite {
        command: String,
        detected: bool,
    },
    /// One finding's `verify_cmd`.
    Own(String),
}

impl Check {
    pub fn command(&self) -> &str {
        match self {
            Self::Suite { command, .. } | Self::Own(command) => command,
        }
    }

    pub fn is_suite(&self) -> bool {
        matches!(self, Self::Suite { .. })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TestOutcome {
    Passed,
    Failed,
    TimedOut,
    /// With the exit status, since a later stage of the command may have failed.
    NoTests(i32),
    RunnerMissing,
}

impl TestOutcome {
    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut)
    }
}

#[derive(Debug, Clone)]
pub struct TestRun {
    pub outcome: TestOutcome,
    /// Empty for a pass that an earlier run cached.
    pub log: PathBuf,
    /// Which tests failed, if a failed suite tells.
    pub results: Option<Results>,
}

impl TestRun {
    pub fn passed(&self) -> bool {
        self.outcome == TestOutcome::Passed
    }

    /// The lines of its log that show the failure best.
    pub fn evidence(&self) -> String {
        let text = log::read(&self.log);
        if self.outcome == TestOutcome::TimedOut { log::tail(&text) } else { log::evidence(&text) }
    }
}
