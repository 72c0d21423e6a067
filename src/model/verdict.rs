//! What became of a finding.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::deferral::Deferral;
use super::evidence::{Evidence, Support};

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

/// What tiers 1 and 2 have established about a change that failed neither.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Inspected {
    /// Every file that it writes still parses.
    Parses,
    /// Tier 2 could not judge it, for this reason.
    Unchecked(String),
}

impl Inspected {
    pub fn tier(&self) -> Tier {
        match self {
            Self::Parses => Tier::Syntax,
            Self::Unchecked(_) => Tier::Reread,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Verified {
        inspected: Inspected,
        support: Support,
    },
    Deferred(Deferral),
    /// The code has the fix already.
    AlreadyThere,
    /// The code that the finding is about is gone, as this evidence shows.
    Stale(String),
    Failed(Failure),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    pub failed: Tier,
    /// The highest tier that really passed.
    pub passed: Option<Tier>,
    pub evidence: String,
    /// The full output behind the evidence.
    pub log: Option<PathBuf>,
    pub failed_tests: Vec<String>,
}

impl Failure {
    pub fn reread(evidence: impl Into<String>) -> Self {
        Self { failed: Tier::Reread, passed: None, evidence: evidence.into(), log: None, failed_tests: Vec::new() }
    }

    pub fn syntax(evidence: impl Into<String>) -> Self {
        Self { failed: Tier::Syntax, passed: Some(Tier::Reread), ..Self::reread(evidence) }
    }

    pub fn tests(passed: Tier, evidence: impl Into<String>, log: PathBuf, failed_tests: Vec<String>) -> Self {
        Self { failed: Tier::Tests, passed: Some(passed), evidence: evidence.into(), log: Some(log), failed_tests }
    }

    pub fn status(&self) -> Status {
        match self.failed {
            Tier::Reread => Status::VerifyFail,
            Tier::Syntax => Status::SyntaxFail,
            Tier::Tests => Status::FallbackFail,
        }
    }
}

impl Verdict {
    /// For a change that no test has run.
    pub fn untested(inspected: Inspected) -> Self {
        Self::Verified { inspected, support: Support::NONE }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Verified { .. } => Status::Verified,
            Self::Deferred(_) => Status::Deferred,
            Self::AlreadyThere | Self::Stale(_) => Status::Stale,
            Self::Failed(failure) => failure.status(),
        }
    }

    /// The highest tier that really passed.
    pub fn tier(&self) -> Option<Tier> {
        match self {
            Self::Verified { support, .. } if support.is_tested() => Some(Tier::Tests),
            Self::Verified { inspected, .. } => Some(inspected.tier()),
            Self::Failed(failure) => failure.passed,
            Self::Deferred(_) | Self::AlreadyThere | Self::Stale(_) => None,
        }
    }

    pub fn support(&self) -> Option<&Support> {
        match self {
            Self::Verified { support, .. } => Some(support),
            _ => None,
        }
    }

    /// What is known of whether the tests ran the fix.
    pub fn evidence(&self) -> Option<&Evidence> {
        match self {
            Self::Verified { support, .. } => Some(&support.evidence),
            Self::Deferred(Deferral::Untested(evidence) | Deferral::UnsafeUntested(evidence)) => Some(evidence),
            _ => None,
        }
    }

    /// The reason for a deferral, or the evidence of a failure or of staleness.
    pub fn detail(&self) -> Option<String> {
        match self {
            Self::Verified { .. } => None,
            Self::Deferred(reason) => Some(reason.to_string()),
            Self::AlreadyThere => Some(Deferral::AlreadyThere.to_string()),
            Self::Stale(evidence) | Self::Failed(Failure { evidence, .. }) => Some(evidence.clone()),
        }
    }

    /// Whether nothing is left to do: the fix is in, or the user does not want it.
    pub fn is_settled(&self) -> bool {
        match self {
            Self::Verified { .. } | Self::AlreadyThere => true,
            Self::Deferred(reason) => reason.is_settled(),
            Self::Stale(_) | Self::Failed(_) => false,
        }
    }
}

impl From<Deferral> for Verdict {
    fn from(reason: Deferral) -> Self {
        Self::Deferred(reason)
    }
}

impl From<Failure> for Verdict {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}
