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

use crate::model::RepoPath;
use crate::os::PostponedSignals;
use crate::repo::files::{remove, write_atomically};
use crate::repo::git::{clean_exclusions, fields, nul_separated};
use crate::repo::history::Commits;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::{Head, Refs};
use crate::repo::worktree::{Staging, Worktree};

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

pub(in crate::repo) struct StartingState {
    pub head: Head,
    ignored: Vec<RepoPath>,
    /// In a clean worktree these hold only ignored files, or none.
    untracked_dirs: Vec<RepoPath>,
    shown: Cell<Option<Id>>,
    discards: Discards,
    _signals: PostponedSignals,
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
        self.discards.iter().flat_map(|all| all.lock().unwrap_or_else(PoisonError::into_inner).clone()).collect()
    }

    pub fn has_marker(&self) -> bool {
        marker_path(self.repo).exists()
    }

    /// If a run was killed here, stashes its changes. The caller holds the lock.
    pub fn clear_interrupted_work(&self) -> Result<Option<Leftovers>> {
        let Ok(bytes) = fs::read(marker_path(self.repo)) else { return Ok(None) };
        let then = serde_json::from_slice::<Marker>(&bytes).ok().and_then(|marker| parse_id(&marker.head?).ok());
        let (now, are_stashed) =
            (Refs::new(self.repo).head()?.commit, !Worktree::new(self.repo).uncommitted_paths()?.is_empty());
        if are_stashed {
            self.repo
                .git(["stash", "push", "-q", "--include-untracked", "-m", "git fix: interrupted fix cycle"])
                .run()?;
        }
        remove(&marker_path(self.repo))?;
        Ok(Some(Leftovers { are_stashed, moved_from: then.filter(|_| then != now) }))
    }
}

impl StartingState {
    pub(in crate::repo) fn note(repo: &Plumbing, discards: &Discards) -> Result<Self> {
        let (signals, head) = (PostponedSignals::start(), Refs::new(repo).head()?);
        let status = repo.git(["status", "--porcelain", "-z", "--ignored=matching", "-unormal"]).bytes()?;
        let ignored = fields(&status).filter_map(|line| line.strip_prefix(b"!! "));
        let ignored = ignored.filter_map(|path| RepoPath::new(path.strip_suffix(b"/").unwrap_or(path))).collect();
        let mut untracked_dirs = repo.git(["ls-files", "--others", "--directory", "-z"]).paths()?;
        untracked_dirs.retain(|path| repo.root.join(path.as_path()).is_dir());
        let marker = Marker { version: 1, head: head.commit.map(|commit| commit.to_string()) };
        write_atomically(&marker_path(repo), &serde_json::to_vec(&marker)?)?;
        Ok(Self {
            shown: Cell::new(head.commit),
            head,
            ignored,
            untracked_dirs,
            discards: Arc::clone(discards),
            _signals: signals,
        })
    }

    /// Puts HEAD where it was, and the index and the files at `commit`.
    pub(in crate::repo) fn show(&self, repo: &Plumbing, commit: Id) -> Result<()> {
        // An ignored file that a fixer has staged must not be deleted with its other work.
        let tracked = repo.git(["ls-files", "-z"]).paths()?;
        let was_ignored =
            |path: &&RepoPath| path.ancestors().chain([(*path).clone()]).any(|at| self.ignored.contains(&at));
        let staged = nul_separated(tracked.iter().filter(was_ignored));
        repo.git(["update-index", "--force-remove", "-z", "--stdin"]).input(staged).run()?;
        let head = Refs::new(repo).head()?;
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
        repo.git(["clean", "-q", "-ffdx"]).args(clean_exclusions(&self.ignored)).run()?;
        Ok(self.untracked_dirs.iter().try_for_each(|dir| match repo.root.join(dir.as_path()) {
            dir if dir.symlink_metadata().is_ok() => Ok(()),
            dir => fs::create_dir_all(dir),
        })?)
    }

    fn keep_what_is_there(&self, repo: &Plumbing, head: Option<Id>) -> Result<()> {
        let Some((shown, parent)) = self.shown.get().zip(head.or(self.head.commit)) else { return Ok(()) };
        let (shown, found) = (repo.objects.tree_of(shown)?, Staging::new(repo).tree_on_disk()?);
        let had_commits = head != self.head.commit;
        if found != shown || had_commits {
            let kept = Commits::new(repo).scratch_commit(found, parent)?.to_string();
            repo.objects.flush()?;
            keep_discarded(repo, &kept, "git fix: fix cycle")?;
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
