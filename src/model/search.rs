//! What the search for the bad fixes tells the user while it works.

use std::fmt;
use std::time::Duration;

use super::text::{count, list};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SearchNews {
    /// `time_left` supposes that no further culprit turns up.
    Trial {
        number: usize,
        suspects: usize,
        time_left: Duration,
    },
    Found(FoundCulprit),
    RuleSetAside {
        rule: String,
        fixes: usize,
    },
    /// One tree has given two results.
    Flake,
    Interrupted {
        found: Vec<FoundCulprit>,
        cleared: usize,
        total: usize,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundCulprit {
    pub location: String,
    pub failed_tests: Vec<String>,
    pub has_timed_out: bool,
}

impl fmt::Display for SearchNews {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trial { number, suspects, time_left } => {
                write!(f, "search run {number}: {} left, about {}", count(*suspects, "suspect"), roughly(*time_left))
            }
            Self::Found(culprit) => write!(f, "found: {culprit}"),
            Self::RuleSetAside { rule, fixes } => {
                write!(f, "{rule} fails too often; going on without {} of it", count(*fixes, "more fix"))
            }
            Self::Flake => f.write_str("one tree gave two results; finding out whether the suite or a fix is flaky"),
            Self::Interrupted { found, cleared, total } => {
                writeln!(f, "interrupted, nothing landed; {cleared} of {} cleared so far", count(*total, "fix"))?;
                for culprit in found {
                    writeln!(f, "{culprit}")?;
                }
                f.write_str("run the same command to go on; finished trials are not repeated")
            }
        }
    }
}

impl fmt::Display for FoundCulprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.failed_tests.as_slice() {
            _ if self.has_timed_out => write!(f, "the fix at {} makes the tests time out", self.location),
            [] => write!(f, "the fix at {} fails", self.location),
            tests => write!(f, "the fix at {} fails {}", self.location, list(tests)),
        }
    }
}

fn roughly(time: Duration) -> String {
    match time.as_secs() + 1 {
        seconds @ ..90 => format!("{seconds} s"),
        seconds => format!("{} min", seconds.div_ceil(60)),
    }
}
