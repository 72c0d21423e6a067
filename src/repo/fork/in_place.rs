//! Work in a clean linked worktree of the user's, which is put back exactly afterwards.
//!
//! HEAD stays on its branch throughout. A marker in `in-place/` outlives a kill. The fixer's work
//! cannot be told from anybody else's here, so whatever is taken away is first kept in a reflog.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Fork, Kind, exclusions};
use crate::model::RepoPath;
use crate::os::{Postponed, without_interruption};
use crate::repo::git::{fields, nul_separated};
use crate::repo::{Head, Id, Repo, parse_id, remove, write_atomically};

pub const DISCARDED_REF: &str = "refs/git-fix/discarded";

/// What has been taken away in this run, shared with its workers.
pub type Discards = Arc<Mutex<Vec<Discard>>>;

#[derive(Clone, Copy)]
pub struct Discard {
    /// The tree that was put in the worktree, and the one that was found there later.
    pub shown: Id,
    pub found: Id,
    pub had_commits: bool,
}

pub(super) struct Start {
    head: Head,
    ignored: Vec<RepoPath>,
    /// In a clean worktree these hold only ignored files, or none.
    untracked_dirs: Vec<RepoPath>,
    shown: Cell<Option<Id>>,
    _signals: Postponed,
}

#[derive(Serialize, Deserialize)]
struct Marker {
    version: u32,
    head: Option<String>,
}

/// What a killed run had left.
pub struct Leftovers {
    pub are_stashed: bool,
    /// Where HEAD was then, if it has moved since.
    pub moved_from: Option<Id>,
}

impl Repo {
    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// Makes fixers and tests run in this worktree. It must be clean.
    pub fn working_in_place(self) -> Self {
        Self { in_place: Some(Discards::default()), ..self }
    }

    pub fn is_in_place(&self) -> bool {
        self.in_place.is_some()
    }

    pub(super) fn keep_discarded(&self, commit: &str, reason: &str) -> Result<()> {
        self.git(["update-ref", "--create-reflog", "-m", reason, DISCARDED_REF, commit]).run()
    }

    pub fn discards(&self) -> Vec<Discard> {
        self.in_place.iter().flat_map(|all| all.lock().unwrap_or_else(PoisonError::into_inner).clone()).collect()
    }

    /// The files whose edits `git status` does not see.
    pub fn assumed_unchanged(&self) -> Result<Vec<RepoPath>> {
        let listing = self.git(["ls-files", "-v", "-z"]).bytes()?;
        Ok(fields(&listing).filter_map(|line| RepoPath::new(line.strip_prefix(b"h ")?)).collect())
    }

    fn marker_path(&self) -> PathBuf {
        self.state_dir().join("in-place").join(self.worktree_key())
    }

    pub fn has_cycle_marker(&self) -> bool {
        self.marker_path().exists()
    }

    /// If a run was killed here, stashes its changes. The caller holds the lock.
    pub fn clear_interrupted_work(&self) -> Result<Option<Leftovers>> {
        let Ok(bytes) = fs::read(self.marker_path()) else { return Ok(None) };
        let then = serde_json::from_slice::<Marker>(&bytes).ok().and_then(|marker| parse_id(&marker.head?).ok());
        let (now, are_stashed) = (self.head()?.commit, !self.uncommitted_paths()?.is_empty());
        if are_stashed {
            self.git(["stash", "push", "-q", "--include-untracked", "-m", "git fix: interrupted fix cycle"]).run()?;
        }
        remove(&self.marker_path())?;
        Ok(Some(Leftovers { are_stashed, moved_from: then.filter(|_| then != now) }))
    }
}

impl Start {
    pub(super) fn note(repo: &Repo) -> Result<Self> {
        let (signals, head) = (Postponed::start(), repo.head()?);
        let status = repo.git(["status", "--porcelain", "-z", "--ignored=matching", "-unormal"]).bytes()?;
        let ignored = fields(&status).filter_map(|line| line.strip_prefix(b"!! "));
        let ignored = ignored.filter_map(|path| RepoPath::new(path.strip_suffix(b"/").unwrap_or(path))).collect();
        let mut untracked_dirs = repo.git(["ls-files", "--others", "--directory", "-z"]).paths()?;
        untracked_dirs.retain(|path| repo.root.join(path.as_path()).is_dir());
        let marker = Marker { version: 1, head: head.commit.map(|commit| commit.to_string()) };
        write_atomically(&repo.marker_path(), &serde_json::to_vec(&marker)?)?;
        Ok(Self { shown: Cell::new(head.commit), head, ignored, untracked_dirs, _signals: signals })
    }

    /// Puts HEAD where it was, and the index and the files at `commit`.
    pub(super) fn show(&self, repo: &Repo, commit: Id) -> Result<()> {
        // An ignored file that a fixer has staged must not be deleted with its other work.
        let tracked = repo.git(["ls-files", "-z"]).paths()?;
        let was_ignored =
            |path: &&RepoPath| path.ancestors().chain([(*path).clone()]).any(|at| self.ignored.contains(&at));
        let staged = nul_separated(tracked.iter().filter(was_ignored));
        repo.git(["update-index", "--force-remove", "-z", "--stdin"]).input(staged).run()?;
        let head = repo.head()?;
        self.keep_what_is_there(repo, head.commit)?;

        if let Some(start) = self.head.commit.filter(|_| head != self.head) {
            let name = self.head.branch.as_ref().map_or("HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
            repo.git(["update-ref", "--no-deref", "-m", "git fix: roll back", &name, &start.to_string()]).run()?;
            if self.head.branch.is_some() {
                repo.git(["symbolic-ref", "HEAD", &name]).run()?;
            }
        }
        repo.git(["read-tree", "--no-recurse-submodules", "--reset", "-u", &commit.to_string()]).run()?;
        self.shown.set(Some(commit));
        repo.git(["clean", "-q", "-ffdx"]).args(exclusions(&self.ignored)).run()?;
        Ok(self.untracked_dirs.iter().try_for_each(|dir| match repo.root.join(dir.as_path()) {
            dir if dir.symlink_metadata().is_ok() => Ok(()),
            dir => fs::create_dir_all(dir),
        })?)
    }

    fn keep_what_is_there(&self, repo: &Repo, head: Option<Id>) -> Result<()> {
        let Some((shown, parent)) = self.shown.get().zip(head.or(self.head.commit)) else { return Ok(()) };
        let (shown, found) = (repo.objects.tree_of(shown)?, repo.tree_on_disk()?);
        let had_commits = head != self.head.commit;
        if found != shown || had_commits {
            let kept = repo.scratch_commit(found, parent)?.to_string();
            repo.objects.flush()?;
            repo.keep_discarded(&kept, "git fix: fix cycle")?;
            for all in repo.in_place.iter() {
                all.lock().unwrap_or_else(PoisonError::into_inner).push(Discard { shown, found, had_commits });
            }
        }
        Ok(())
    }
}

impl Fork<'_> {
    /// Puts a worktree of the user's back as it was.
    pub fn restore(&self) -> Result<()> {
        let Kind::InPlace(start) = &self.kind else { return Ok(()) };
        if let Some(commit) = start.head.commit.filter(|_| self.repo.has_cycle_marker()) {
            without_interruption(|| start.show(self.repo, commit))?;
        }
        remove(&self.repo.marker_path())
    }
}

impl Drop for Fork<'_> {
    /// For the ways out that an error takes. After a failure here the marker stays.
    fn drop(&mut self) {
        let _ = self.restore();
    }
}
