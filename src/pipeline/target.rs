//! What the user wants the fixes added to.

use anyhow::Result;

use crate::model::Placement;
use crate::model::halt::RunHalt;
use crate::repo::{Id, Repo};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Target {
    /// The branch, as new commits.
    #[default]
    Commits,
    /// The commit that HEAD is on.
    Amend,
    Uncommitted(Snapshot),
}

impl Target {
    pub fn placement(self) -> Placement {
        match self {
            Self::Commits => Placement::Commits,
            Self::Amend => Placement::Amend,
            Self::Uncommitted(snapshot) if snapshot.stages => Placement::Staged,
            Self::Uncommitted(_) => Placement::Files,
        }
    }

    pub fn snapshot(self) -> Option<Snapshot> {
        match self {
            Self::Uncommitted(snapshot) => Some(snapshot),
            Self::Commits | Self::Amend => None,
        }
    }
}

/// The uncommitted work that a run builds on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Snapshot {
    /// The work, as a commit on top of `head`.
    pub commit: Id,
    /// HEAD, or before the first commit an empty one that stands in for it.
    pub head: Id,
    /// Whether it was taken of the index, and not of the files.
    pub is_of_index: bool,
    /// Whether the fixes go into the index as well as into the files.
    pub stages: bool,
}

impl Snapshot {
    pub fn of_index(repo: &Repo) -> Result<Self> {
        no_conflicts(repo)?;
        Self::new(repo, repo.staging().staged_tree()?, true)
    }

    /// Of every file that is tracked or not ignored.
    pub fn of_files(repo: &Repo) -> Result<Self> {
        no_conflicts(repo)?;
        Self::new(repo, repo.staging().tree_on_disk()?, false)
    }

    fn new(repo: &Repo, tree: Id, is_of_index: bool) -> Result<Self> {
        let head = repo.commits().head_or_empty()?;
        Ok(Self { commit: repo.commits().scratch_commit(tree, head)?, head, is_of_index, stages: is_of_index })
    }
}

pub(super) fn no_conflicts(repo: &Repo) -> Result<()> {
    let has_commit = repo.refs().commit_named("HEAD")?.is_some();
    let unmerged = if has_commit { repo.worktree().unmerged_paths()? } else { Vec::new() };
    if unmerged.is_empty() { Ok(()) } else { Err(RunHalt::Unmerged(unmerged).into()) }
}
