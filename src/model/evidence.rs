//! What is known of whether the tests ran a fix.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::path::RepoPath;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Evidence {
    /// The tests ran every statement that the fix changed.
    Executed,
    /// The tests read or compile each of its files, and its statements cannot be traced.
    Loaded,
    /// Its files are loaded, but a changed statement never ran.
    NotExecuted,
    NotLoaded,
    /// Only comments, blank lines or documentation changed.
    NoCode {
        is_loaded: bool,
    },
    /// The suite passes, or fails only as on a red base, and the user wants no more than that to be found out.
    NotGathered {
        is_red: bool,
    },
    NoSuite,
    Inconclusive(Doubt),
}

/// Why the evidence says neither yes nor no.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Doubt {
    /// Each has the log of the run that was to give the evidence.
    TimedOut(PathBuf),
    Failed(PathBuf),
    LostTests,
    NoAccessTimes,
    BuiltBySetup(RepoPath),
    NotAFile(RepoPath),
    Unparsed(RepoPath),
    Conditional(RepoPath),
}

/// [`Evidence`] as the report names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Exercised {
    Executed,
    Loaded,
    NotExecuted,
    NotLoaded,
    NoCode,
    Unknown,
}

impl Evidence {
    pub fn exercised(&self) -> Exercised {
        match self {
            Self::Executed => Exercised::Executed,
            Self::Loaded => Exercised::Loaded,
            Self::NotExecuted => Exercised::NotExecuted,
            Self::NotLoaded => Exercised::NotLoaded,
            Self::NoCode { .. } => Exercised::NoCode,
            Self::NotGathered { .. } | Self::NoSuite | Self::Inconclusive(_) => Exercised::Unknown,
        }
    }

    /// Whether a passing suite gives the fix tier 3.
    pub fn is_tested(&self) -> bool {
        matches!(self, Self::Executed | Self::Loaded | Self::NoCode { is_loaded: true } | Self::NotGathered { .. })
    }

    /// Whether `--require-test` lets the fix land.
    pub fn meets_requirement(&self) -> bool {
        self.is_tested() || matches!(self, Self::NoCode { .. })
    }

    pub fn doubt(&self) -> Option<&Doubt> {
        match self {
            Self::Inconclusive(doubt) => Some(doubt),
            _ => None,
        }
    }

    /// As a clause about the fix.
    pub fn words(&self) -> &'static str {
        match self {
            Self::Executed => "the tests run it",
            Self::Loaded => "the tests load it, but its statements cannot be traced",
            Self::NotExecuted => "no test runs it",
            Self::NotLoaded => "no test loads it",
            Self::NoCode { .. } => "it changes no code",
            Self::NotGathered { .. } => "no evidence was gathered",
            Self::NoSuite => "no suite ran",
            Self::Inconclusive(_) => "the evidence is inconclusive",
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inconclusive(doubt) => doubt.fmt(f),
            other => f.write_str(other.words()),
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(log) => write!(f, "the run for evidence timed out, see {}", log.display()),
            Self::Failed(log) => {
                write!(f, "the run for evidence failed, by a flaky test or by its probes, see {}", log.display())
            }
            Self::LostTests => f.write_str("tests that passed before no longer run with it"),
            Self::NoAccessTimes => {
                f.write_str("the fork's disk keeps no access times; set fix.forkDir to a directory on one that does")
            }
            Self::BuiltBySetup(path) => {
                write!(f, "only fix.setup reads {path}; build it in the test command, or set fix.coverage")
            }
            Self::NotAFile(path) => write!(f, "{path} is a link or a submodule"),
            Self::Unparsed(path) => write!(f, "{path} has syntax in which no probe can be placed"),
            Self::Conditional(path) => write!(f, "a declaration in {path} is under a `cfg` that may be off"),
        }
    }
}

/// All that speaks for a fix that no test has failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Support {
    pub evidence: Evidence,
    /// Its `verify_cmd` passes on the final tree.
    pub own_check: bool,
    /// Set where a fixer changed a test along with the code, and that test has been run without the code change.
    pub test_fails_without_fix: Option<bool>,
}

impl Support {
    pub const NONE: Self = Self { evidence: Evidence::NoSuite, own_check: false, test_fails_without_fix: None };

    pub fn is_tested(&self) -> bool {
        self.own_check || self.evidence.is_tested()
    }

    pub fn meets_requirement(&self) -> bool {
        self.own_check || self.evidence.meets_requirement()
    }

    /// As in "140 run by tests, 20 not run". `None` if no evidence was gathered.
    pub fn headline<'s>(all: impl IntoIterator<Item = &'s Self>) -> Option<String> {
        let mut counts = BTreeMap::<_, usize>::new();
        for kind in all.into_iter().filter_map(Self::kind) {
            *counts.entry(kind).or_default() += 1;
        }
        let parts: Vec<String> = counts.iter().map(|((_, words), seen)| format!("{seen} {words}")).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// Its place in the headline, and its words there.
    fn kind(&self) -> Option<(u8, &'static str)> {
        Some(match &self.evidence {
            Evidence::NoSuite | Evidence::NotGathered { .. } => return None,
            Evidence::Executed => (0, "run by tests"),
            _ if self.own_check => (2, "with an own check"),
            Evidence::Loaded => (1, "loaded by tests"),
            Evidence::NotExecuted => (3, "not run"),
            Evidence::NotLoaded => (4, "in files that no test loads"),
            Evidence::Inconclusive(_) => (5, "with inconclusive evidence"),
            Evidence::NoCode { .. } => (6, "with no change to code"),
        })
    }
}
