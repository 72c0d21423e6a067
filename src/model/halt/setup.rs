//! Why hooks, manual pages or completions cannot be installed, removed or run, or a named fork cannot be removed.

use std::path::PathBuf;

use super::wording::Wording;
use crate::model::hooks::HookOwner;
use crate::model::path::RepoPath;
use crate::model::text::{count, list};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SetupHalt {
    LogTooLong,
    HooksTurnedOff {
        dir: PathBuf,
    },
    /// Another hook has overwritten the shim, and the hook from before the shim is still kept beside it.
    ShimReplaced {
        hook: PathBuf,
        kept: PathBuf,
    },
    ShimEdited {
        path: PathBuf,
    },
    HookHasOwner {
        hook: &'static str,
        owner: HookOwner,
    },
    /// `verb` is the git command that ran the hook.
    HookBlocked {
        verb: &'static str,
    },
    UnreadableInstalledList {
        path: PathBuf,
    },
    ForkHoldsWork {
        name: String,
        path: PathBuf,
        work: UnsavedWork,
    },
}

impl SetupHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::LogTooLong => Wording::new(
                "more events to show than the limit of 3,000,000",
                "show fewer runs with -n, or read fix/audit.jsonl in the git directory",
            ),
            Self::HooksTurnedOff { dir } => Wording::new(
                format!("hooks are turned off: {} is not a directory", dir.display()),
                "unset core.hooksPath, or point it at a directory",
            ),
            Self::ShimReplaced { hook, kept } => Wording::new(
                format!("{} has replaced the shim, and {} is still kept", hook.display(), kept.display()),
                "merge the two or remove one, then run the command again",
            ),
            Self::ShimEdited { path } => Wording::new(
                format!("{} was edited, or is from another version", path.display()),
                "pass --force to discard it",
            ),
            Self::HookHasOwner { hook, owner } => Wording::new(
                format!("{hook} not installed: {}", owner.claim()),
                "add the lines above, or pass --force to install the shim there anyway",
            ),
            Self::HookBlocked { verb } => Wording::new(
                format!("git fix blocked the {verb}"),
                format!("mend the cause, or skip this check with `git {verb} --no-verify`"),
            ),
            Self::UnreadableInstalledList { path } => Wording::new(
                format!("{} is damaged, or from a later version", path.display()),
                "remove it, then run git fix setup again",
            ),
            Self::ForkHoldsWork { name, path, work } => {
                let how_to_keep = match work.unfetched.first() {
                    Some(submodule) => {
                        format!("in your {submodule}, fetch them from {}", path.join(submodule).display())
                    }
                    None => format!("commit and pick it with `git fix pick {name}`"),
                };
                Wording::new(format!("fork {name} holds {work}"), format!("{how_to_keep}, or pass --force to drop it"))
            }
        }
    }
}

/// What the removal of a named fork would lose.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnsavedWork {
    pub uncommitted: Vec<RepoPath>,
    /// The ids of the commits that have not been picked.
    pub unpicked: Vec<String>,
    /// The submodules that have commits in the fork alone.
    pub unfetched: Vec<String>,
}

impl UnsavedWork {
    pub fn is_empty(&self) -> bool {
        self.uncommitted.is_empty() && self.unpicked.is_empty() && self.unfetched.is_empty()
    }
}

impl std::fmt::Display for UnsavedWork {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut parts = Vec::new();
        if !self.unpicked.is_empty() {
            parts.push(count(self.unpicked.len(), "unpicked commit"));
        }
        if !self.uncommitted.is_empty() {
            parts.push(format!("uncommitted changes to {}", list(&self.uncommitted)));
        }
        if !self.unfetched.is_empty() {
            parts.push(format!("unfetched commits in the submodule {}", list(&self.unfetched)));
        }
        f.write_str(&parts.join(" and "))
    }
}
