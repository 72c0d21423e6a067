//! Why the changes of a command that rewrites files are not taken.

use std::path::PathBuf;

use super::wording::Wording;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandHalt {
    NothingCommitted { dir: PathBuf },
    Failed { program: String, failure: CommandFailure, log: PathBuf, output: String },
    TooMuchChanged { most_changes: usize, most_bytes: usize },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommandFailure {
    TimedOut,
    Signal,
    /// A status by which a shell says that a program could not start, or was killed.
    Abnormal(i32),
    /// A status other than 0, with every file as it was.
    NoChange(i32),
}

impl CommandHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::NothingCommitted { dir } => Wording::new(
                format!("nothing is committed in {}", dir.display()),
                "commit it, or run the command from another directory",
            ),
            Self::Failed { program, failure, log, output } => failure.wording(program).see(log).showing(output),
            Self::TooMuchChanged { most_changes, most_bytes } => Wording::new(
                format!("the changes pass the limit of {most_changes} files or hunks, or of {} MiB", most_bytes >> 20),
                "run the command on fewer files, or have git ignore what it builds",
            ),
        }
    }
}

impl CommandFailure {
    fn wording(self, program: &str) -> Wording {
        let in_fork = "make it work on the committed files; fix.copy and fix.setup prepare its fork";
        match self {
            Self::TimedOut => Wording::new(format!("{program} timed out"), "raise fix.testTimeout"),
            Self::Signal => Wording::new(format!("{program} was ended by a signal"), in_fork),
            Self::Abnormal(status @ (126 | 127)) => Wording::new(
                format!("{program} could not run: exit status {status}"),
                "name a program that is installed; for shell syntax, write: git fix run -- sh -c '…'",
            ),
            Self::Abnormal(status) => Wording::new(format!("{program} broke off: exit status {status}"), in_fork),
            Self::NoChange(status) => {
                Wording::new(format!("{program} failed with exit status {status}, and changed no file"), in_fork)
            }
        }
    }
}
