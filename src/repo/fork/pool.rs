//! The numbered forks, which runs take turns to use.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::git_dir::OwnGitDir;
use super::guard::Guard;
use super::handle::{Fork, ForkKind};
use super::home::ForkHome;
use super::in_place::{Discards, StartingState};
use super::slot::Slot;
use super::usage::{ForkHead, ForkUsage};
use crate::repo::plumbing::Plumbing;

const MOST_FORKS: u32 = 1024;

pub struct Forks<'a> {
    repo: &'a Plumbing,
    usage: &'a ForkUsage,
    /// Set when the run works in place.
    discards: Option<&'a Discards>,
    is_for_worker: bool,
}

impl<'a> Forks<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing, usage: &'a ForkUsage, discards: Option<&'a Discards>) -> Self {
        Self { repo, usage, discards, is_for_worker: false }
    }

    /// A fork that has to be made for a worker goes when the run ends, unless it is the repository's first.
    pub fn for_worker(self) -> Self {
        Self { is_for_worker: true, ..self }
    }

    /// A fork that nobody else is using. It is kept for the next run.
    /// When the run works in place, this is the user's own worktree.
    pub fn take(&self) -> Result<Fork<'a>> {
        let Self { repo, usage, .. } = *self;
        let Some(discards) = self.discards else { return self.take_numbered() };
        let guard = Guard::start(repo, &repo.worktree_key())?;
        let kind = ForkKind::InPlace(Box::new(StartingState::record(repo, discards)?), guard);
        Ok(Fork { repo, usage, path: repo.root.clone(), kind })
    }

    /// Like [`Self::take`], but never the user's own worktree.
    pub fn take_numbered(&self) -> Result<Fork<'a>> {
        let Self { repo, usage, .. } = *self;
        let home = ForkHome::new(repo);
        let dir = home.dir()?;
        let mut used = usage.lock();
        if !used.has_collected {
            home.sign(&dir)?;
            self.remove_unused()?;
            used.has_collected = true;
        }
        for number in 0..MOST_FORKS {
            let slot = Slot::new(&dir, number);
            let Some(lock) = slot.try_lock()? else { continue };
            let is_workers = self.is_for_worker && number > 0 && (slot.is_workers() || !slot.dir.exists());
            slot.mark_used(&lock, is_workers)?;
            let kind = ForkKind::Slot { git_dir: OwnGitDir::new(slot.dir.join("git")), _lock: lock };
            let path = home.tree_in(&slot.dir);
            if is_workers && !used.workers.contains(&slot) {
                used.workers.push(slot);
            }
            return Ok(Fork { repo, usage, path, kind });
        }
        bail!("every fork in {} is in use", dir.display())
    }

    /// Chooses what this run's forks have checked out, from their next reset on.
    pub fn set_head(&self, head: ForkHead) {
        self.usage.lock().head = head;
    }

    /// What the user should know about commands that ran in a linked worktree. Each note is given once.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.usage.lock().notes)
    }

    /// The directory that holds this repository's forks.
    pub fn dir(&self) -> Result<PathBuf> {
        ForkHome::new(self.repo).dir()
    }

    /// The worktrees that git lists, named forks among them.
    pub fn worktree_paths(&self) -> Result<Vec<PathBuf>> {
        Ok(ForkHome::new(self.repo).worktrees()?.into_iter().map(|(path, _)| path).collect())
    }

    /// Clears away the forks and the trial objects that nobody needs any more. Named forks stay.
    pub fn remove_unused(&self) -> Result<()> {
        let home = ForkHome::new(self.repo);
        home.forget_stale_worktrees()?;
        home.remove_unused();
        self.repo.objects.stores.clear_abandoned();
        Ok(())
    }

    /// Whether a run was killed while commands ran in a linked worktree.
    pub fn has_abandoned_guard(&self) -> Result<bool> {
        Ok(!Guard::abandoned(self.repo)?.is_empty())
    }

    /// Puts back what such commands took from the user, and returns notes that say so.
    pub fn settle_abandoned_guards(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for guard in Guard::abandoned(self.repo)? {
            notes.extend(guard.settle(self.repo)?);
        }
        Ok(notes)
    }

    /// Removes the numbered forks that no run is using, and returns how many.
    pub fn remove_idle(&self) -> Result<usize> {
        let mut removed = 0;
        for slot in Slot::all_in(&self.dir()?) {
            removed += usize::from(slot.remove_if(|_| true)?);
        }
        self.remove_unused()?;
        Ok(removed)
    }
}
