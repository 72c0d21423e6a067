//! Locks that the system releases when their holder dies, so none is ever stale.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::files::try_lock;
use super::plumbing::Plumbing;
use crate::model::halt::RepoHalt;
use crate::model::text::digest;

pub struct Lock(File);

impl Lock {
    /// `None` while another process holds it.
    pub(super) fn try_take(path: &Path) -> Result<Option<Self>> {
        Ok(try_lock(path)?.map(Self))
    }

    /// A second handle to give to a child, so that the lock holds while that runs even if we are killed.
    pub(super) fn share(&self) -> Result<File> {
        Ok(self.0.try_clone()?)
    }
}

pub struct Locks<'a> {
    repo: &'a Plumbing,
}

impl<'a> Locks<'a> {
    pub(super) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Takes the lock that a run needs to move this worktree's branch.
    pub fn lock_worktree(&self) -> Result<Lock> {
        // A killed run's last git command may still be finishing.
        let deadline = Instant::now() + Duration::from_millis(500);
        loop {
            if let Some(lock) = self.try_lock_worktree()? {
                return Ok(lock);
            }
            if Instant::now() > deadline {
                return Err(RepoHalt::AnotherRunHoldsLock.into());
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    /// `None` while another run has it.
    pub fn try_lock_worktree(&self) -> Result<Option<Lock>> {
        Lock::try_take(&self.repo.state_dir().join("locks").join(self.repo.worktree_key()))
    }

    /// Takes the lock on an issue or pull request, which all worktrees share. `None` while another process has it.
    pub fn try_lock_subject(&self, name: &str) -> Result<Option<Lock>> {
        Lock::try_take(&self.repo.state_dir().join("locks").join(format!("drive-{}", digest([name]))))
    }
}
