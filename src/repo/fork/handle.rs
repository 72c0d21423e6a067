//! One fork: puts it on a commit, and runs git in it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::home::{ForkHome, lock_for_adding};
use super::in_place::{StartingState, marker_path};
use super::submodules;
use crate::model::RepoPath;
use crate::os::{path_from_bytes, without_interruption};
use crate::repo::files::remove;
use crate::repo::git::{Git, clean_exclusions};
use crate::repo::id::Id;
use crate::repo::lock::Lock;
use crate::repo::plumbing::Plumbing;

pub struct Fork<'a> {
    pub(super) repo: &'a Plumbing,
    pub(super) path: PathBuf,
    pub(super) kind: ForkKind,
}

pub(super) enum ForkKind {
    /// One of the numbered forks, ours while we hold its lock.
    Slot { _lock: Lock },
    /// Made by `git fix fork NAME`, and kept until the user removes it.
    Named,
    /// The user's own worktree, and how to put it back.
    InPlace(StartingState),
}

impl Fork<'_> {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A directory beside the fork that survives its resets.
    pub fn scratch_dir(&self) -> PathBuf {
        self.path.ancestors().nth(2).unwrap_or(&self.path).join("scratch")
    }

    /// Makes the fork hold exactly `commit`, plus the untracked directories that `keep` gives.
    /// `keep` is called while git checks out, to save time.
    pub fn reset(&self, commit: Id, keep: impl FnOnce() -> Result<Vec<RepoPath>>) -> Result<()> {
        self.repo.objects.flush()?;
        if let ForkKind::InPlace(start) = &self.kind {
            return start.reset_to(self.repo, commit);
        }
        let checkout = self.checkout(commit);
        let (keep, checked_out) = std::thread::scope(|scope| {
            let running = scope.spawn(|| checkout?.run());
            (keep(), running.join().is_ok_and(|done| done.is_ok()))
        });
        let keep = keep?;
        let clean = || self.git(["clean", "-q", "-ffdx"])?.args(clean_exclusions(&keep)).run();
        if !checked_out || clean().is_err() {
            // The fork is new, or a kill or a test has left it broken, so it is made from scratch.
            remove(&self.path)?;
            let add_lock = lock_for_adding(&ForkHome::new(self.repo).dir()?)?;
            let add = self.repo.git(["worktree", "add", "-q", "-f", "-f", "--detach", "--no-checkout"]);
            add.args([self.path.as_os_str(), commit.to_string().as_ref()]).run()?;
            drop(add_lock);
            self.checkout(commit)?.run()?;
            clean()?;
        }
        if self.path.join(".gitmodules").exists() {
            submodules::fill(&self.repo.root, &self.path)?;
        }
        Ok(())
    }

    fn checkout(&self, commit: Id) -> Result<Git> {
        // `--detach`, because a test may have checked out one of the user's branches.
        self.git(["checkout", "-q", "-f", "--detach", "--no-recurse-submodules", &commit.to_string()])
    }

    /// Leaves the files and the index alone and puts HEAD at `commit`, so that the difference is staged.
    pub fn stage_against(&self, commit: Id) -> Result<()> {
        if matches!(self.kind, ForkKind::InPlace(_)) {
            return Ok(());
        }
        self.git(["update-ref", "--no-deref", "HEAD", &commit.to_string()])?.run()
    }

    /// The tracked files that differ from `commit`.
    pub fn paths_unlike(&self, commit: Id) -> Result<Vec<RepoPath>> {
        self.git(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", &commit.to_string(), "--"])?
            .paths()
    }

    /// Runs git on this fork. Its git directory is checked and then named outright, so that a
    /// forced checkout reaches no other worktree even if a test has changed the `.git` file.
    pub(super) fn git<const N: usize>(&self, args: [&str; N]) -> Result<Git> {
        if matches!(self.kind, ForkKind::InPlace(_)) {
            return Ok(self.repo.git(args));
        }
        let pointer = fs::read(self.path.join(".git"))?;
        let target = pointer.strip_prefix(b"gitdir: ").context("not a worktree")?.trim_ascii_end();
        let git_dir = self.path.join(path_from_bytes(target)).canonicalize()?;
        let points_back =
            git_dir.join(path_from_bytes(fs::read(git_dir.join("gitdir"))?.trim_ascii_end())).canonicalize()?;
        if points_back != self.path.join(".git") || !git_dir.starts_with(self.repo.common_dir.canonicalize()?) {
            bail!("{} is not a fork of this repository", self.path.display());
        }
        let whole_tree = ["-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.fsmonitor=false"];
        Ok(Git::new(&self.path, &git_dir, whole_tree).args(args))
    }

    /// After work in place, puts the user's worktree back as it was. Other forks need nothing.
    pub fn restore(&self) -> Result<()> {
        let ForkKind::InPlace(start) = &self.kind else { return Ok(()) };
        if let Some(commit) = start.head.commit
            && marker_path(self.repo).exists()
        {
            without_interruption(|| start.reset_to(self.repo, commit))?;
        }
        remove(&marker_path(self.repo))
    }
}

impl Drop for Fork<'_> {
    /// Restores the worktree when an error cuts the run short. If that fails, the marker stays for the next run to find.
    fn drop(&mut self) {
        let _ = self.restore();
    }
}
