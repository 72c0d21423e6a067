//! Work in a clean linked worktree of the user's, which is put back exactly afterwards.
//!
//! HEAD stays on its branch throughout. A marker file in `in-place/` tells the next run if this one
//! was killed. The fixer's changes cannot be told from the user's here, so whatever is removed
//! from the worktree is first saved in a reflog, unless git ignores it.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::RepoPath;
use crate::os::PostponedSignals;
use crate::repo::files::{remove, write_atomically};
use crate::repo::git::{clean_exclusions, fields, listed_path, nul_separated};
use crate::repo::history::Commits;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::{Head, Refs};
use crate::repo::worktree::{FileModes, Staging, Worktree};

pub const DISCARDED_REF: &str = "refs/git-fix/discarded";

/// What this run has removed from the worktree. Its threads share the list.
pub type Discards = Arc<Mutex<Vec<Discard>>>;

#[derive(Clone, Copy)]
pub struct Discard {
    /// The tree that was put in the worktree, and the one that was found there later.
    pub shown: Id,
    pub found: Id,
    pub had_commits: bool,
}

/// The worktree as the run found it.
pub(in crate::repo) struct StartingState {
    pub head: Head,
    ignored: Vec<RepoPath>,
    /// They are empty or hold only ignored files. `git clean` removes the empty ones, so they are made again.
    untracked_dirs: Vec<RepoPath>,
    modes: FileModes,
    /// The commit that was last put in the worktree.
    shown: Cell<Option<Id>>,
    discards: Discards,
    _signals: PostponedSignals,
}

#[derive(Default, Serialize, Deserialize)]
struct Marker {
    version: u32,
    head: Option<String>,
    #[serde(default, skip_serializing_if = "FileModes::is_empty")]
    modes: FileModes,
}

/// What a killed run had left.
pub struct Leftovers {
    pub are_stashed: bool,
    /// Where HEAD was then, if it has moved since.
    pub moved_from: Option<Id>,
}

pub struct InPlace<'a> {
    repo: &'a Plumbing,
    /// Set when the run works in place.
    discards: Option<&'a Discards>,
}

impl<'a> InPlace<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing, discards: Option<&'a Discards>) -> Self {
        Self { repo, discards }
    }

    pub fn is_active(&self) -> bool {
        self.discards.is_some()
    }

    pub fn discards(&self) -> Vec<Discard> {
        match self.discards {
            Some(discards) => discards.lock().unwrap_or_else(PoisonError::into_inner).clone(),
            None => Vec::new(),
        }
    }

    /// Whether a run is working here, or was killed while it did.
    pub fn has_marker(&self) -> bool {
        marker_path(self.repo).exists()
    }

    /// If a run was killed here, stashes its changes. The caller holds the lock.
    pub fn clear_interrupted_work(&self) -> Result<Option<Leftovers>> {
        let Ok(bytes) = fs::read(marker_path(self.repo)) else { return Ok(None) };
        let marker: Marker = serde_json::from_slice(&bytes).unwrap_or_default();
        let then = marker.head.and_then(|head| parse_id(&head).ok());
        let now = Refs::new(self.repo).head()?.commit;
        let are_stashed = !Worktree::new(self.repo).uncommitted_paths()?.is_empty();
        if are_stashed {
            self.repo
                .git(["stash", "push", "-q", "--include-untracked", "-m", "git fix: interrupted fix cycle"])
                .run()?;
        }
        marker.modes.restore(self.repo);
        remove(&marker_path(self.repo))?;
        Ok(Some(Leftovers { are_stashed, moved_from: if then == now { None } else { then } }))
    }
}

impl StartingState {
    /// Notes the state of the worktree, and writes the marker.
    pub(in crate::repo) fn record(repo: &Plumbing, discards: &Discards) -> Result<Self> {
        let signals = PostponedSignals::start();
        let head = Refs::new(repo).head()?;
        let status = repo.git(["status", "--porcelain", "-z", "--ignored=matching", "-unormal"]).bytes()?;
        let ignored = fields(&status).filter_map(|line| line.strip_prefix(b"!! "));
        let ignored = ignored.filter_map(listed_path).collect();
        let mut untracked_dirs = repo.git(["ls-files", "--others", "--directory", "-z"]).paths()?;
        untracked_dirs.retain(|path| repo.root.join(path.as_path()).is_dir());
        let modes = FileModes::read(repo, &repo.git(["ls-files", "-z"]).paths()?);
        let marker = Marker { version: 1, head: head.commit.map(|commit| commit.to_string()), modes };
        write_atomically(&marker_path(repo), &serde_json::to_vec(&marker)?)?;
        Ok(Self {
            shown: Cell::new(head.commit),
            head,
            ignored,
            untracked_dirs,
            modes: marker.modes,
            discards: Arc::clone(discards),
            _signals: signals,
        })
    }

    /// Puts HEAD where it was, and the index and the files at `commit`.
    pub(in crate::repo) fn reset_to(&self, repo: &Plumbing, commit: Id) -> Result<()> {
        repo.objects.publish(commit)?;
        // An ignored file that a fixer has staged must not be deleted with its other work.
        let tracked = repo.git(["ls-files", "-z"]).paths()?;
        let was_ignored =
            |path: &&RepoPath| path.ancestors().chain([(*path).clone()]).any(|at| self.ignored.contains(&at));
        let staged = nul_separated(tracked.iter().filter(was_ignored));
        repo.git(["update-index", "--force-remove", "-z", "--stdin"]).input(staged).run()?;
        let head = Refs::new(repo).head()?;
        self.save_changes(repo, head.commit)?;

        if let Some(start) = self.head.commit
            && head != self.head
        {
            let name = self.head.branch.as_ref().map_or("HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
            repo.git(["update-ref", "--no-deref", "-m", "git fix: roll back", &name, &start.to_string()]).run()?;
            if self.head.branch.is_some() {
                repo.git(["symbolic-ref", "HEAD", &name]).run()?;
            }
        }
        repo.git(["read-tree", "--no-recurse-submodules", "--reset", "-u", &commit.to_string()]).run()?;
        self.shown.set(Some(commit));
        self.modes.restore(repo);
        repo.git(["clean", "-q", "-ffdx"]).args(clean_exclusions(&self.ignored)).run()?;
        for dir in &self.untracked_dirs {
            let dir = repo.root.join(dir.as_path());
            if dir.symlink_metadata().is_err() {
                fs::create_dir_all(dir)?;
            }
        }
        Ok(())
    }

    /// Saves the files and commits that have appeared since the last reset, before they are removed.
    fn save_changes(&self, repo: &Plumbing, head: Option<Id>) -> Result<()> {
        let Some((shown, parent)) = self.shown.get().zip(head.or(self.head.commit)) else { return Ok(()) };
        let (shown, found) = (repo.objects.tree_of(shown)?, Staging::new(repo).tree_on_disk()?);
        let had_commits = head != self.head.commit;
        if found != shown || had_commits {
            let kept = Commits::new(repo).scratch_commit(found, parent)?;
            repo.objects.publish(kept)?;
            keep_discarded(repo, &kept.to_string(), "git fix: fix cycle")?;
            self.discards.lock().unwrap_or_else(PoisonError::into_inner).push(Discard { shown, found, had_commits });
        }
        Ok(())
    }
}

/// Adds `commit` to the reflog of [`DISCARDED_REF`], where the user can find it again.
pub fn keep_discarded(repo: &Plumbing, commit: &str, reason: &str) -> Result<()> {
    repo.git(["update-ref", "--create-reflog", "-m", reason, DISCARDED_REF, commit]).run()
}

/// The file that exists for as long as the worktree has not been put back.
pub fn marker_path(repo: &Plumbing) -> PathBuf {
    repo.state_dir().join("in-place").join(repo.worktree_key())
}
