//! What every test runner does.

use std::path::Path;

use anyhow::Result;

use super::results::Tally;

/// The variable that holds the scratch directory while a suite runs.
pub const SCRATCH_VARIABLE: &str = "GIT_FIX_RESULTS";

/// The runners that code outside their own has to tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RunnerKind {
    /// Django's runner too, which is built on it.
    Unittest,
    Jest,
    Vitest,
    Mocha,
    Ava,
    NodeTest,
    BunTest,
    Unknown,
}

pub trait Runner: Send + Sync {
    fn kind(&self) -> RunnerKind {
        RunnerKind::Unknown
    }

    /// Shell text that does what `step` does, and leaves what [`Self::read`] needs. Its files go in `scratch`.
    ///
    /// With `only`, it runs those tests and perhaps their neighbours, or is `None` if it cannot choose.
    fn script(&self, step: &str, scratch: &Path, only: Option<&[String]>) -> Result<Option<String>>;

    fn read(&self, run: &FinishedRun) -> Tally;
}

pub struct FinishedRun<'a> {
    pub scratch: &'a Path,
    /// Where the suite ran.
    pub dir: &'a Path,
    pub output: &'a str,
    pub has_passed: bool,
}
