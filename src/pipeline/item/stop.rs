//! The two ways in which work on one item ends early.

use crate::model::{Deferral, Failure, Verdict};

pub enum Stop {
    /// The item gets this verdict, and the run goes on.
    Verdict(Verdict),
    /// The whole run ends.
    Error(anyhow::Error),
}

impl Stop {
    /// Takes the run's error out, for `?`, and leaves the verdict.
    pub fn verdict(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Verdict(verdict) => Ok(verdict),
            Self::Error(error) => Err(error),
        }
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

impl From<Verdict> for Stop {
    fn from(verdict: Verdict) -> Self {
        Self::Verdict(verdict)
    }
}

impl From<Deferral> for Stop {
    fn from(reason: Deferral) -> Self {
        Self::Verdict(reason.into())
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Verdict(failure.into())
    }
}
