//! The fork as it is before a tool runs, so that what `fix.setup` and `fix.copy` put there is not taken for its work.

use std::collections::HashSet;

use anyhow::Result;

use crate::model::RepoPath;
use crate::repo::{Fork, Id};

pub struct Baseline {
    /// The tracked files.
    pub tree: Id,
    pub changed_by_setup: Vec<RepoPath>,
    untracked: HashSet<RepoPath>,
}

impl Baseline {
    /// `fork` has just been prepared with `tree`.
    pub fn of(fork: &Fork<'_>, tree: Id) -> Result<Self> {
        let changed_by_setup = fork.paths_unlike(tree)?;
        let tree = if changed_by_setup.is_empty() { tree } else { fork.snapshot(tree, |_| false)? };
        Ok(Self { tree, changed_by_setup, untracked: fork.strays()?.into_iter().collect() })
    }

    /// The tracked files as the fork has them now.
    pub fn snapshot(&self, fork: &Fork<'_>) -> Result<Id> {
        fork.snapshot(self.tree, |_| false)
    }

    /// Takes back what a tool did to the tracked files, and the new files of the latest snapshot.
    pub fn restore(&self, fork: &Fork<'_>) -> Result<()> {
        fork.put_back(self.tree)
    }

    /// The fork's files, with the new ones that git does not ignore.
    pub fn snapshot_with_new_files(&self, fork: &Fork<'_>) -> Result<Id> {
        fork.snapshot(self.tree, |path| !self.untracked.contains(path) && !is_cache(path))
    }
}

/// What tools leave behind in a project that does not ignore it.
fn is_cache(path: &RepoPath) -> bool {
    const NAMES: [&str; 7] = [
        "__pycache__",
        "node_modules",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".eslintcache",
        ".stylelintcache",
    ];
    let is_cache = |path: RepoPath| NAMES.contains(&path.name()) || path.name().starts_with(".aider.");
    is_cache(path.clone()) || path.ancestors().any(is_cache)
}
