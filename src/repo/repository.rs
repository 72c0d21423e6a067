//! Finds a repository, and hands out a small handle for each subject.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::config::GitConfig;
use super::fork::{Discards, ForkUsage, Forks, InPlace, NamedForks};
use super::history::{Commits, History, Trees};
use super::hooks::Hooks;
use super::landing::{Autostash, Journal, Landing, Recovery, Rewriter};
use super::ledger::Ledgers;
use super::lock::Locks;
use super::objects::Objects;
use super::plumbing::Plumbing;
use super::refs::Refs;
use super::remote::Remotes;
use super::worktree::{Checkout, Disk, Staging, UncommittedWork, Worktree};

/// One worktree of a repository.
pub struct Repo {
    plumbing: Plumbing,
    fork_usage: Arc<ForkUsage>,
    /// Whether it was opened for another thread.
    is_workers: bool,
    /// Set when fixers and tests run in this worktree itself, not in forks.
    discards: Option<Discards>,
}

impl Repo {
    /// Finds the repository as git itself would from here.
    pub fn discover() -> Result<Self> {
        let here = std::env::current_dir().context("cannot read the current directory")?;
        let plumbing = Plumbing::find(&here, &["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR"])?;
        Ok(Self { plumbing, fork_usage: Arc::default(), is_workers: false, discards: None })
    }

    /// The worktree that holds `dir`.
    pub fn at(dir: &Path) -> Result<Self> {
        Ok(Self { plumbing: Plumbing::at(dir)?, fork_usage: Arc::default(), is_workers: false, discards: None })
    }

    /// Makes fixers and tests run in this worktree. It must be clean.
    pub fn working_in_place(self) -> Self {
        Self { discards: Some(Discards::default()), ..self }
    }

    /// A function that opens this worktree again on another thread, with every object made so far.
    pub fn for_another_thread(&self) -> Result<impl FnOnce() -> Result<Self> + Send + use<>> {
        let open = self.plumbing.for_another_thread()?;
        let (fork_usage, discards) = (Arc::clone(&self.fork_usage), self.discards.clone());
        Ok(move || Ok(Self { plumbing: open()?, fork_usage, is_workers: true, discards }))
    }

    pub fn root(&self) -> &Path {
        &self.plumbing.root
    }

    /// The current directory, from the root.
    pub fn prefix(&self) -> &Path {
        &self.plumbing.prefix
    }

    /// Where the audit log, journals, test logs and cached passes are kept.
    pub fn state_dir(&self) -> PathBuf {
        self.plumbing.state_dir()
    }

    /// The checkout that holds the repository itself, unless that is bare.
    pub fn main_worktree(&self) -> Option<&Path> {
        self.plumbing.main_worktree()
    }

    pub fn objects(&self) -> &Objects {
        &self.plumbing.objects
    }

    pub fn refs(&self) -> Refs<'_> {
        Refs::new(&self.plumbing)
    }

    pub fn history(&self) -> History<'_> {
        History::new(&self.plumbing)
    }

    pub fn trees(&self) -> Trees<'_> {
        Trees::new(&self.plumbing)
    }

    pub fn commits(&self) -> Commits<'_> {
        Commits::new(&self.plumbing)
    }

    pub fn git_config(&self) -> GitConfig<'_> {
        GitConfig::new(&self.plumbing)
    }

    pub fn hooks(&self) -> Hooks<'_> {
        Hooks::new(&self.plumbing)
    }

    pub fn locks(&self) -> Locks<'_> {
        Locks::new(&self.plumbing)
    }

    pub fn ledgers(&self) -> Ledgers<'_> {
        Ledgers::new(&self.plumbing)
    }

    pub fn worktree(&self) -> Worktree<'_> {
        Worktree::new(&self.plumbing)
    }

    pub fn checkout(&self) -> Checkout<'_> {
        Checkout::new(&self.plumbing)
    }

    pub fn disk(&self) -> Disk<'_> {
        Disk::new(&self.plumbing)
    }

    pub fn staging(&self) -> Staging<'_> {
        Staging::new(&self.plumbing)
    }

    pub fn uncommitted_work(&self) -> UncommittedWork<'_> {
        UncommittedWork::new(&self.plumbing)
    }

    pub fn autostash(&self) -> Autostash<'_> {
        Autostash::new(&self.plumbing)
    }

    pub fn journal(&self) -> Journal<'_> {
        Journal::new(&self.plumbing)
    }

    pub fn landing(&self) -> Landing<'_> {
        Landing::new(&self.plumbing)
    }

    pub fn rewriter(&self) -> Rewriter<'_> {
        Rewriter::new(&self.plumbing)
    }

    pub fn recovery(&self) -> Recovery<'_> {
        Recovery::new(&self.plumbing)
    }

    pub fn forks(&self) -> Forks<'_> {
        let forks = Forks::new(&self.plumbing, &self.fork_usage, self.discards.as_ref());
        if self.is_workers { forks.for_worker() } else { forks }
    }

    pub fn named_forks(&self) -> NamedForks<'_> {
        NamedForks::new(&self.plumbing, &self.fork_usage)
    }

    pub fn in_place(&self) -> InPlace<'_> {
        InPlace::new(&self.plumbing, self.discards.as_ref())
    }

    pub fn remotes(&self) -> Remotes<'_> {
        Remotes::new(&self.plumbing)
    }
}
