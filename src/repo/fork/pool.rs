//! The numbered forks, which runs take turns to use.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::handle::{Fork, ForkKind};
use super::home::ForkHome;
use super::in_place::{Discards, StartingState};
use crate::repo::lock::Lock;
use crate::repo::plumbing::Plumbing;

pub struct Forks<'a> {
    repo: &'a Plumbing,
    /// Set when the run works in place.
    discards: Option<&'a Discards>,
}

impl<'a> Forks<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing, discards: Option<&'a Discards>) -> Self {
        Self { repo, discards }
    }

    /// A fork that nobody else is using. It is kept for the next run.
    /// When the run works in place, this is the user's own worktree.
    pub fn take(&self) -> Result<Fork<'a>> {
        if let Some(discards) = self.discards {
            return Ok(Fork {
                repo: self.repo,
                path: self.repo.root.clone(),
                kind: ForkKind::InPlace(StartingState::record(self.repo, discards)?),
            });
        }
        self.take_numbered()
    }

    /// Like [`Self::take`], but never the user's own worktree.
    pub fn take_numbered(&self) -> Result<Fork<'a>> {
        let home = ForkHome::new(self.repo).dir()?;
        for slot in 0..1024 {
            if let Some(lock) = Lock::try_take(&home.join(format!("{slot}.lock")))? {
                let path = ForkHome::new(self.repo).tree_in(&home.join(slot.to_string()));
                return Ok(Fork { repo: self.repo, path, kind: ForkKind::Slot { _lock: lock } });
            }
        }
        bail!("every fork in {} is in use", home.display())
    }

    /// The directory that holds this repository's forks.
    pub fn dir(&self) -> Result<PathBuf> {
        ForkHome::new(self.repo).dir()
    }

    /// Clears away what a killed run left of a fork that it was making.
    pub fn forget_half_made(&self) -> Result<()> {
        ForkHome::new(self.repo).forget_half_made()
    }

    /// Removes the numbered forks that no run is using, and returns how many.
    pub fn remove_idle(&self) -> Result<usize> {
        let home = ForkHome::new(self.repo);
        let dir = home.dir()?;
        let mut removed = 0;
        for (path, _) in home.worktrees()? {
            if let Some(slot) = slot_number(&dir, &path)
                && let Some(_lock) = Lock::try_take(&dir.join(format!("{slot}.lock")))?
            {
                home.remove_fork(&path)?;
                removed += 1;
            }
        }
        Ok(removed)
    }
}

/// `None` for a worktree that is not a numbered fork.
fn slot_number(forks_dir: &Path, worktree: &Path) -> Option<u32> {
    let first = worktree.strip_prefix(forks_dir).ok()?.iter().next()?;
    first.to_str()?.parse().ok()
}
