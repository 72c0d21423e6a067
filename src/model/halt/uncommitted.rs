//! Why fixes cannot go into uncommitted work or into HEAD, or cannot be taken out again.

use super::wording::Wording;
use crate::model::path::RepoPath;
use crate::model::text::{list, short};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum UncommittedHalt {
    AmendsMerge {
        commit: String,
    },
    AmendsBase {
        commit: String,
        base: String,
    },
    StagedDuringRun(Vec<RepoPath>),
    /// The fixes were all that the user had staged.
    NothingLeftToCommit,

    /// An undo finds that the index no longer has these files as the run left them.
    StagedSince {
        run: String,
        paths: Vec<RepoPath>,
    },
    EditedSince {
        run: String,
        paths: Vec<RepoPath>,
    },
    HeadMovedSince {
        run: String,
    },
    /// `before` is the commit that the run amended.
    MovedSinceAmend {
        run: String,
        before: String,
        after: String,
    },
}

impl UncommittedHalt {
    pub(super) fn wording(&self) -> Wording {
        const NO_AMEND: &str = "leave out --amend, to land the fixes as commits of their own";
        match self {
            Self::AmendsMerge { commit } => {
                Wording::new(format!("cannot amend {}: it is a merge", short(commit)), NO_AMEND)
            }
            Self::AmendsBase { commit, base } => {
                Wording::new(format!("cannot amend {}: the base branch {base} has it", short(commit)), NO_AMEND)
            }
            Self::StagedDuringRun(paths) => Wording::new(
                format!("what is staged of {} changed during the run, so no fix was written", list(paths)),
                "run the command again",
            ),
            Self::NothingLeftToCommit => Wording::new(
                "with the fixes, what is staged is the same as HEAD",
                "commit again if that is what you want, or take the fixes back with `git fix undo`",
            ),
            Self::StagedSince { run, paths } => Wording::new(
                format!("what is staged of {} has changed since run {run}", list(paths)),
                "take the fixes back by hand",
            ),
            Self::EditedSince { run, paths } => Wording::new(
                format!("the lines that run {run} fixed in {} have been edited since", list(paths)),
                "take the fixes back by hand, or move those edits away and undo again",
            ),
            Self::HeadMovedSince { run } => Wording::new(
                format!("HEAD has moved since run {run} fixed your uncommitted work"),
                "if you committed its fixes, `git reset --soft` to the commit before, then undo",
            ),
            Self::MovedSinceAmend { run, before, after } => Wording::new(
                format!("the branch has moved since run {run}; undoing it would lose later work"),
                format!(
                    "to keep the later work and take the fixes back, run `git rebase --onto {} {}`",
                    short(before),
                    short(after)
                ),
            ),
        }
    }
}
