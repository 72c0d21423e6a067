//! Why the repository cannot be read or changed.

use std::path::{Path, PathBuf};

use super::wording::Wording;
use crate::model::path::RepoPath;
use crate::model::text::{list, short};

/// A `cause` is what git or the system said.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RepoHalt {
    // Locks.
    AnotherRunHoldsLock,
    IndexLocked {
        lock: PathBuf,
    },

    // Making commits.
    UnknownIdentity {
        cause: String,
    },
    CannotSign {
        cause: String,
    },
    CannotCommitUncommitted {
        cause: String,
    },

    // Landing.
    HeadMoved,
    WouldOverwrite {
        paths: Vec<RepoPath>,
    },
    ChangedDuringRun {
        paths: Vec<RepoPath>,
    },
    UnwritableDirectory {
        dir: PathBuf,
    },
    ObjectsMissing {
        cause: String,
    },
    CannotMoveBranch {
        cause: String,
    },
    LandingStoppedHalfway {
        cause: String,
        rollback_cause: String,
    },

    // Giving back the user's stashed work.
    StashNotApplied {
        stash: String,
        id: String,
        cause: String,
    },
    /// `not_restaged` are the files whose staged version is only in the stash.
    StashPartlyApplied {
        stash: String,
        id: String,
        conflicts: Vec<RepoPath>,
        not_restaged: Vec<RepoPath>,
    },

    // Forks.
    /// `fix.forkDir` cannot be written, belongs to somebody else or is inside the checkout.
    UnusableForkDir {
        dir: PathBuf,
    },
    ForkExists {
        name: String,
        path: PathBuf,
    },
    /// The directory is there, but this repository has no record of it.
    ForkLeftByEarlierClone {
        name: String,
        path: PathBuf,
    },
    ForkLostLink {
        name: String,
        cause: String,
    },
}

impl RepoHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::AnotherRunHoldsLock => {
                Wording::new("another git fix run holds the lock", "wait for it to end, then run the command again")
            }
            Self::IndexLocked { lock } => Wording::new(
                "another git command holds index.lock",
                format!("wait for it to end; if none is running, remove {}", lock.display()),
            ),
            Self::UnknownIdentity { cause } => {
                Wording::new("git does not know who you are", "set user.name and user.email with `git config`")
                    .showing(cause)
            }
            Self::CannotSign { cause } => Wording::new(
                "cannot sign the commits",
                "check user.signingKey and gpg.format, or turn commit.gpgSign off",
            )
            .showing(cause),
            Self::CannotCommitUncommitted { cause } => {
                Wording::new("cannot commit your uncommitted changes", "commit them yourself, or pass --dirty=stash")
                    .showing(cause)
            }
            Self::HeadMoved => Wording::new("HEAD moved during the run", "run the command again"),
            Self::WouldOverwrite { paths } => Wording::new(
                format!("uncommitted work in {} would be lost", list(paths)),
                "commit, stash or move it, then run the command again",
            ),
            Self::ChangedDuringRun { paths } => Wording::new(
                format!("{} changed during the run, so no fix was written", list(paths)),
                "run the command again, on top of your changes",
            ),
            Self::UnwritableDirectory { dir } => Wording::new(
                format!("cannot write in {}", dir.display()),
                "mend its owner or permissions, then run the command again",
            ),
            Self::ObjectsMissing { cause } => Wording::new(
                "the repository lacks objects that the new commits need",
                "run the command again; if it fails the same way, run `git fsck`",
            )
            .showing(cause),
            Self::CannotMoveBranch { cause } => {
                Wording::new("cannot move the branch", "run the command again once no other git command is running")
                    .showing(cause)
            }
            Self::LandingStoppedHalfway { cause, rollback_cause } => {
                Wording::new(format!("landing stopped halfway: {cause}"), "mend the cause, then run `git fix recover`")
                    .showing(rollback_cause)
            }
            Self::StashNotApplied { stash, id, cause } => {
                Wording::new(kept_in(stash, id), format!("see `git stash show -p -u {stash}`")).showing(cause)
            }
            Self::StashPartlyApplied { stash, id, conflicts, not_restaged } => {
                let mut steps = Vec::new();
                if !conflicts.is_empty() {
                    steps.push(format!("resolve the conflicts in {}", list(conflicts)));
                }
                if !not_restaged.is_empty() {
                    steps.push(format!("take what you had staged in {} from `git show {stash}^2`", list(not_restaged)));
                }
                Wording::new(kept_in(stash, id), format!("{}, then run `git stash drop`", steps.join(", ")))
            }
            Self::UnusableForkDir { dir } => Wording::new(
                format!("forks cannot be kept in {}", dir.display()),
                "set fix.forkDir to the full path of a directory that you can write, outside the checkout",
            ),
            Self::ForkExists { name, path } => Wording::new(
                fork_exists(name, path),
                format!("use another name, or remove it with `git fix fork --remove {name}`"),
            ),
            Self::ForkLeftByEarlierClone { name, path } => Wording::new(
                fork_exists(name, path),
                "use another name, or move that directory away; an earlier clone left it",
            ),
            Self::ForkLostLink { name, cause } => Wording::new(
                format!("fork {name} has lost its link to the repository"),
                "if the repository has moved, run `git worktree repair`",
            )
            .showing(cause),
        }
    }
}

fn kept_in(stash: &str, id: &str) -> String {
    format!("your uncommitted changes clash with the fixes, and are kept in {stash} ({})", short(id))
}

fn fork_exists(name: &str, path: &Path) -> String {
    format!("fork {name} already exists, at {}", path.display())
}
