//! What tier 3 needs of the machine. The stages see only this, so their unit tests start no process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::log;
use super::runner::{Checks, Results, Suite, SuiteKind};
use super::step::{Reach, Step};
use crate::model::{RepoPath, RunCounts, SearchNews};
use crate::repo::Id;

pub trait Testbed {
    /// The checks that the files of `tree` and the settings call for. `named` is the user's test command.
    fn detect(&self, tree: Id, named: Option<&str>) -> Result<Checks>;

    fn changed_paths(&self, before: Id, after: Id) -> Result<Vec<RepoPath>>;

    /// Whether `suite` can run just these tests.
    fn can_choose(&self, suite: &Suite, tests: &[String]) -> bool;

    /// The job's result. Fails with [`OutOfTime`] at the job's deadline.
    fn run(&mut self, job: &Job<'_>) -> Result<TestRun>;

    /// How near the job's tests come to each of `steps`, which its tree holds. It may cost a run, and is empty
    /// where the testbed has no way to tell.
    fn reach(&mut self, _job: &Job<'_>, _steps: &[&Step]) -> Result<Vec<Reach>> {
        Ok(Vec::new())
    }

    /// How many jobs can run at once.
    fn width(&self) -> usize;

    /// Whether [`Self::run`] would answer without running anything.
    fn has_result(&mut self, job: &Job<'_>) -> Result<bool>;

    /// Runs the first jobs that have no result, as many at once as it can, and keeps each result for [`Self::run`].
    fn run_ahead(&mut self, jobs: &[Job<'_>]) -> Result<()>;

    /// Says that these jobs come next. Where a result is long in coming, they can then be waited for together.
    fn expect(&mut self, _jobs: &[Job<'_>]) -> Result<()> {
        Ok(())
    }

    /// From now on, an interrupted command leaves its results for the same command to go on from.
    fn begin_search(&mut self);

    /// Leaves the results for the same command also if this one comes to its end, since its search has not.
    fn keep_trials(&mut self);

    fn announce(&self, news: SearchNews);

    /// If the user has interrupted the search, shows what is `known` and ends the process.
    fn end_search(&mut self, known: SearchNews);

    fn counts(&self) -> &RunCounts;
}

/// A command that judges a tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Check {
    Suite(Box<Suite>),
    /// A finding's `verify_cmd`, or another command of which only the exit status counts.
    Own(String),
}

impl From<Suite> for Check {
    fn from(suite: Suite) -> Self {
        Self::Suite(Box::new(suite))
    }
}

impl Check {
    pub fn suite(&self) -> Option<&Suite> {
        match self {
            Self::Suite(suite) => Some(suite),
            Self::Own(_) => None,
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.suite().is_some_and(|suite| suite.kind == SuiteKind::Tests)
    }

    /// As a person would type it at the repository's root.
    pub fn command(&self) -> String {
        match self {
            Self::Own(command) => command.clone(),
            Self::Suite(suite) => suite.command_from_root(),
        }
    }

    /// One command that runs those of `checks` that are test suites.
    pub fn test_command<'c>(checks: impl IntoIterator<Item = &'c Self>) -> Option<String> {
        let commands: Vec<String> = checks.into_iter().filter(|check| check.runs_tests()).map(Self::command).collect();
        (!commands.is_empty()).then(|| commands.join(" && "))
    }

    /// Equal for checks whose results stand in for each other.
    pub fn key(&self) -> String {
        format!("{}: {}", if self.runs_tests() { "tests" } else { "check" }, self.command())
    }
}

/// One run of a check.
#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    pub check: &'a Check,
    pub tree: Id,
    /// The tests to run, if not all.
    pub only: Option<&'a [String]>,
    pub trust: Trust,
    pub limit: Limit,
    pub deadline: Option<Instant>,
    /// For the screen and the audit log.
    pub purpose: &'a str,
}

impl<'a> Job<'a> {
    pub fn new(check: &'a Check, tree: Id, purpose: &'a str) -> Self {
        Self { check, tree, only: None, trust: Trust::Cache, limit: Limit::Setting, deadline: None, purpose }
    }
}

/// Which earlier pass may stand in for a job. A result that was run ahead, or that an interrupted search left, is
/// not an earlier one: it answers the first job that asks for it, pass or failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Cache,
    /// The machine may have changed since an earlier command.
    ThisRun,
    Nothing,
}

/// How long a job may take. Each is `fix.testTimeout` if the user has set that, or if no base has been timed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Setting,
    /// The setting, for a run of the base. Its time is noted for the limits below.
    Base,
    /// A few times the base's slowest run.
    Usual,
    /// Three times the usual limit.
    Long,
}

#[derive(Debug, thiserror::Error)]
#[error("the time that --max-time allows is over")]
pub struct OutOfTime;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// The serialised form is stored in the cache, whose version must change with it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TestRun {
    pub outcome: TestOutcome,
    pub log: PathBuf,
    /// What became of each test, if the suite tells.
    pub results: Option<Results>,
    pub took: Duration,
}

impl TestRun {
    pub fn passed(&self) -> bool {
        self.outcome == TestOutcome::Passed
    }

    pub fn timed_out(&self) -> bool {
        self.outcome == TestOutcome::TimedOut
    }

    /// The lines of its log that show the failure best.
    pub fn evidence(&self) -> String {
        let text = log::read(&self.log);
        if self.timed_out() { log::tail(&text) } else { log::evidence(&text) }
    }
}
