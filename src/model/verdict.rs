//! What became of a finding, and of a run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    Verified,
    Deferred,
    Stale,
    VerifyFail,
    SyntaxFail,
    FallbackFail,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::VerifyFail | Self::SyntaxFail | Self::FallbackFail)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "VERIFIED",
            Self::Deferred => "DEFERRED",
            Self::Stale => "STALE",
            Self::VerifyFail => "VERIFY_FAIL",
            Self::SyntaxFail => "SYNTAX_FAIL",
            Self::FallbackFail => "FALLBACK_FAIL",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Reread = 1,
    Syntax = 2,
    Tests = 3,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    pub status: Status,
    /// The highest tier that really passed.
    pub tier: Option<Tier>,
    /// The reason for a deferral, or the evidence of a failure or of staleness.
    pub detail: Option<String>,
    /// The full output behind the evidence.
    pub log: Option<PathBuf>,
    /// Why tier 2 could not judge this fix.
    pub unchecked: Option<String>,
    /// Nothing is left to do: the fix is in, or the user skipped it.
    pub settled: bool,
}

impl Verdict {
    fn new(status: Status, tier: Option<Tier>, detail: Option<String>) -> Self {
        Self { status, tier, detail, log: None, unchecked: None, settled: false }
    }

    pub fn verified(tier: Tier) -> Self {
        Self::new(Status::Verified, Some(tier), None).settled()
    }

    pub fn deferred(reason: impl Into<String>) -> Self {
        Self::new(Status::Deferred, None, Some(reason.into()))
    }

    pub fn stale(evidence: impl Into<String>) -> Self {
        Self::new(Status::Stale, None, Some(evidence.into()))
    }

    pub fn already_there() -> Self {
        Self::stale("fix already there").settled()
    }

    pub fn verify_fail(evidence: impl Into<String>) -> Self {
        Self::new(Status::VerifyFail, None, Some(evidence.into()))
    }

    pub fn syntax_fail(evidence: impl Into<String>) -> Self {
        Self::new(Status::SyntaxFail, Some(Tier::Reread), Some(evidence.into()))
    }

    pub fn tests_fail(passed: Tier, evidence: impl Into<String>, log: PathBuf) -> Self {
        Self { log: Some(log), ..Self::new(Status::FallbackFail, Some(passed), Some(evidence.into())) }
    }

    pub fn settled(self) -> Self {
        Self { settled: true, ..self }
    }
}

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
    pub fn name(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::NotRun => "not_run",
            Self::NotExercised => "not_exercised",
            Self::NoNewFailures => "no_new_failures",
        }
    }
}
