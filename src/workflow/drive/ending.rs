//! The ways in which the work on an issue, or on the whole target, can end.

use super::read::references::IssueName;
use crate::model::Halt;
use crate::workflow::report::Outcome;

#[derive(Debug)]
pub enum Ending {
    /// The issue is closed, and `evidence` says what proves the fix.
    Closed {
        evidence: String,
    },
    /// A pull request that closes no issue is merged. Holds the line to show.
    Merged(String),
    /// There was nothing to do. Holds the line to show.
    NotOpen(String),
    /// The issue is not ready to be fixed, and the comment at `url` says why.
    Investigated {
        url: String,
    },
    /// The issue is a parent with no open child, and the comment at `url` lists its references.
    NoOpenChild {
        url: String,
    },
    /// `reason` is the word for it in the terminal line, and `url` is the target's.
    Refused {
        reason: &'static str,
        url: String,
        halt: Halt,
    },
    /// A parent has children that are not closed. Holds the line to show.
    LeftOpen(String),
    Blocked(Halt),
    /// A dry run has listed its steps.
    Planned,
}

impl Ending {
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Closed { .. } | Self::Merged(_) => Outcome::Done,
            Self::NotOpen(_) => Outcome::NotOpen,
            Self::Investigated { .. } | Self::NoOpenChild { .. } => Outcome::Reported,
            Self::Refused { .. } => Outcome::Refused,
            Self::LeftOpen(_) => Outcome::LeftOpen,
            Self::Blocked(_) => Outcome::Halted,
            Self::Planned => Outcome::Planned,
        }
    }

    /// The terminal line, which tells a tool that runs `drive` in a loop that another try is pointless.
    pub fn terminal(&self) -> Option<String> {
        let (kind, reason, url) = match self {
            Self::Investigated { url } => ("investigation-report-posted", "intake-failed", url),
            Self::NoOpenChild { url } => ("empty-children-report-posted", "parent-roadmap-unfiled", url),
            Self::Refused { reason, url, .. } => ("unreachable-scope-refused", *reason, url),
            _ => return None,
        };
        let url: String = url.chars().filter(|c| !c.is_whitespace() && !c.is_control() && *c != '>').collect();
        Some(format!("<clud-fix:terminal kind={kind} reason={reason} url={url}>"))
    }

    /// The end of the report of a run that made this many writes to the forge.
    pub fn last_line(&self, writes: usize) -> String {
        match self {
            Self::Closed { evidence } => format!("closed, validated by {evidence}"),
            Self::Merged(line) | Self::NotOpen(line) | Self::LeftOpen(line) => line.clone(),
            Self::Investigated { .. } => "not ready to fix: the investigation report is the result".to_owned(),
            Self::NoOpenChild { .. } => "no open child: the report of its references is the result".to_owned(),
            Self::Refused { .. } => "refused".to_owned(),
            Self::Blocked(_) if writes == 0 => "halted, nothing written to the forge".to_owned(),
            Self::Blocked(_) => "stopped; the next run goes on from here".to_owned(),
            Self::Planned => "dry run: nothing was run or written".to_owned(),
        }
    }

    /// Why the issue is still open, if it is.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Self::Investigated { url } => Some(format!("not ready, see {url}")),
            Self::NoOpenChild { url } => Some(format!("a parent with no open child, see {url}")),
            Self::Refused { halt, .. } | Self::Blocked(halt) => Some(halt.to_string()),
            Self::LeftOpen(why) => Some(why.clone()),
            Self::Closed { .. } | Self::Merged(_) | Self::NotOpen(_) | Self::Planned => None,
        }
    }
}

/// An error that ends the work on one issue, and lets a parent go on with the others.
/// A halt that is not wrapped in this ends the whole run.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Blocked(Halt);

pub fn blocked(halt: impl Into<Halt>) -> anyhow::Error {
    Blocked(halt.into()).into()
}

/// Somebody has closed the issue while it was being worked on.
#[derive(Debug, thiserror::Error)]
#[error("{0} was closed meanwhile, nothing more to drive")]
pub struct ClosedMeanwhile(pub IssueName);

pub fn halt_of(error: anyhow::Error) -> Halt {
    match error.downcast::<Blocked>() {
        Ok(Blocked(halt)) => halt,
        Err(error) => error.into(),
    }
}
