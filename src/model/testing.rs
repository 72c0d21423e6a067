//! What became of a run's tests.

use serde::Serialize;

use super::text::count;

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
    pub command: Option<String>,
    pub runs: usize,
}

impl TestSummary {
    /// Whether the run ended before any test was thought of.
    pub fn is_blank(&self) -> bool {
        self.status == TestsStatus::NotRun && self.reason.is_none() && self.command.is_none()
    }

    /// One line for people.
    pub fn describe(&self) -> String {
        let is_cached = self.runs == 0 && self.status != TestsStatus::NotRun;
        let runs = if is_cached { "cached".to_owned() } else { count(self.runs, "run") };
        let how = self.command.as_ref().map(|command| format!(" (`{command}`, {runs})")).unwrap_or_default();
        let why = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("tests {}{how}{why}", self.status.words())
    }
}
