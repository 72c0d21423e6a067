//! Why `git fix lint` stops.

use std::fmt;
use std::path::PathBuf;

use super::wording::Wording;
use crate::model::path::RepoPath;
use crate::model::text::list;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LintHalt {
    NoLinterDetected { known: Vec<&'static str> },
    UnknownLinter { name: String, known: Vec<&'static str> },
    NotInstalled { linters: Vec<String> },
    ArgumentsForSeveral { linters: Vec<String> },
    SetupFailed { log: PathBuf, output: String },
    NothingCommitted { dir: PathBuf },
    LinterChangedFiles { linter: String, paths: Vec<RepoPath> },
    LinterFailed { linter: String, failure: LinterFailure, pass: usize, log: PathBuf, output: String },
}

/// How a call of a linter went wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinterFailure {
    TimedOut,
    Signal,
    TooMuchOutput,
    /// A status by which it says that it could not do its work.
    Status(i32),
    /// A status by which it says that it has found something, and an empty report.
    NoFinding(i32),
    UnreadableOutput {
        status: i32,
        cause: String,
    },
}

impl LintHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::NoLinterDetected { known } => Wording::new(
                "no linter detected in the committed files",
                format!("install and name {}, or set fix.linter.<name>.command", one_of(known)),
            ),
            Self::UnknownLinter { name, known } => Wording::new(
                format!("unknown linter `{name}`"),
                format!("name {}, or set fix.linter.{name}.command; paths go after --", one_of(known)),
            ),
            Self::NotInstalled { linters } => Wording::new(
                format!("linter not installed: {}", list(linters)),
                "install it in the project or on PATH, or say how to run it in fix.linter.<name>.command",
            ),
            Self::ArgumentsForSeveral { linters } => Wording::new(
                format!("arguments after -- cannot go to all of {}", list(linters)),
                "name the one that they are for: git fix lint TOOL -- ARGS",
            ),
            Self::SetupFailed { log, output } => {
                Wording::new("fix.setup failed", "mend it, then lint again").see(log).showing(output)
            }
            Self::NothingCommitted { dir } => Wording::new(
                format!("nothing is committed in {}", dir.display()),
                "commit it, or lint from another directory",
            ),
            Self::LinterChangedFiles { linter, paths } => Wording::new(
                format!("{linter} changed {} itself", list(paths)),
                "make it only report: drop its --fix or the like",
            ),
            Self::LinterFailed { linter, failure: failure @ LinterFailure::TooMuchOutput, log, .. } => {
                Wording::new(format!("{linter} failed: {failure}"), "lint fewer files or rules at a time").see(log)
            }
            Self::LinterFailed { linter, failure, pass: 1, log, output } => Wording::new(
                format!("{linter} failed: {failure}"),
                "make it run on the committed files; fix.copy and fix.setup prepare its fork",
            )
            .see(log)
            .showing(output),
            Self::LinterFailed { linter, failure, pass, log, output } => Wording::new(
                format!("{linter} failed after the fixes of pass {}: {failure}", pass - 1),
                "let the tests find the fix at fault, or --skip it",
            )
            .see(log)
            .showing(output),
        }
    }
}

/// "a, b or c".
fn one_of(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

impl fmt::Display for LinterFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut => write!(f, "timed out (fix.testTimeout)"),
            Self::Signal => write!(f, "ended by a signal"),
            Self::TooMuchOutput => write!(f, "output larger than the limit of 256 MiB"),
            Self::Status(status) => write!(f, "exit status {status}"),
            Self::NoFinding(status) => write!(f, "exit status {status}, and no finding"),
            Self::UnreadableOutput { status, cause } => {
                write!(f, "exit status {status}, and unreadable output: {cause}")
            }
        }
    }
}
