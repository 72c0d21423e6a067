//! One fix, as probes see it.

use anyhow::Result;

use crate::model::RepoPath;
use crate::repo::{Id, Repo};

/// One fix, as the trees without and with it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub before: Id,
    pub after: Id,
    /// The paths that the fix changes, each once.
    pub paths: Vec<RepoPath>,
}

impl Step {
    pub fn between(repo: &Repo, before: Id, after: Id) -> Result<Self> {
        Ok(Self { before, after, paths: repo.trees().changed_paths(before, after)? })
    }
}

/// How near a run of tests came to a fix. It guides the search, and is no evidence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Missed,
    /// It ran as its file was loaded, or nothing would show whether it ran.
    Loaded,
    /// A statement of it ran inside a function.
    Called,
}
