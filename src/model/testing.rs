//! What became of a run's tests.

use std::collections::BTreeMap;

use serde::Serialize;

use super::text::{count, list};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestsStatus {
    Green,
    Red,
    #[default]
    NotRun,
    NotExercised,
    NoNewFailures,
}

impl TestsStatus {
    /// As it reads after "tests".
    pub fn words(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::NotRun => "not run",
            Self::NotExercised => "not exercised",
            Self::NoNewFailures => "no new failures",
        }
    }

    pub fn is_pass(self) -> bool {
        matches!(self, Self::Green | Self::NoNewFailures)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TestSummary {
    pub status: TestsStatus,
    /// Why the status is neither green nor red.
    pub reason: Option<String>,
    /// Every test suite's command, as one.
    pub command: Option<String>,
    pub runs: usize,
    pub full_runs: usize,
    pub suites: Vec<SuiteSummary>,
    /// A sentence on each suite that the project has but that could not run.
    pub could_not_run: Vec<String>,
    /// The tests, or else the commands, that gave two results on one tree.
    pub flaky: Vec<String>,
    /// The tests that passed before the fixes, and no longer run.
    pub lost: Vec<String>,
}

/// The serialised form is part of the report.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SuiteSummary {
    pub name: String,
    /// `.` for the root.
    pub dir: String,
    pub command: String,
    pub status: TestsStatus,
    pub runs: usize,
}

/// How often the project's checks have run.
#[derive(Debug, Clone, Default)]
pub struct RunCounts {
    /// Of test suites, whole or in part.
    pub tests: usize,
    pub whole_tests: usize,
    /// By name, type and lint checks too.
    pub by_suite: BTreeMap<String, usize>,
}

impl RunCounts {
    pub fn add(&mut self, suite: &str, runs_tests: bool, is_whole: bool) {
        self.tests += usize::from(runs_tests);
        self.whole_tests += usize::from(runs_tests && is_whole);
        *self.by_suite.entry(suite.to_owned()).or_default() += 1;
    }
}

impl TestSummary {
    /// Whether the run ended before any test was thought of.
    pub fn is_blank(&self) -> bool {
        self.status == TestsStatus::NotRun && self.reason.is_none() && self.command.is_none()
    }

    /// One line for people.
    pub fn describe(&self) -> String {
        let is_cached = self.runs == 0 && self.status != TestsStatus::NotRun;
        let runs = match self.runs - self.full_runs {
            _ if is_cached => "cached".to_owned(),
            0 => count(self.runs, "run"),
            narrowed => format!("{}, and {narrowed} of single tests", count(self.full_runs, "run")),
        };
        let how = self.command.as_ref().map(|command| format!(" (`{command}`, {runs})")).unwrap_or_default();
        let why = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("tests {}{how}{why}", self.status.words())
    }

    /// A line for each suite, where [`Self::describe`] does not tell of them all.
    pub fn describe_suites(&self) -> Vec<String> {
        if self.suites.len() < 2 {
            return Vec::new();
        }
        let line = |suite: &SuiteSummary| format!("{}: {} (`{}`)", suite.name, suite.status.words(), suite.command);
        self.suites.iter().map(line).collect()
    }

    /// What makes a pass worth less than it looks.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines: Vec<String> =
            self.could_not_run.iter().map(|why| format!("some tests could not run: {why}")).collect();
        if !self.flaky.is_empty() {
            lines.push(format!("flaky, with two results on one tree: {}", list(&self.flaky)));
        }
        if !self.lost.is_empty() {
            lines.push(format!("tests that passed before no longer run: {}", list(&self.lost)));
        }
        lines
    }
}
