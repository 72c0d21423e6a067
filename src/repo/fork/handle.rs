//! One fork: puts it on a commit, and runs git in it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::git_config::OVERRIDES;
use super::git_dir::OwnGitDir;
use super::guard::Guard;
use super::home::{ForkHome, linked_git_dir, lock_for_adding};
use super::in_place::{StartingState, marker_path};
use super::usage::ForkUsage;
use super::{submodules, tool_files};
use crate::model::RepoPath;
use crate::os::{self, path_from_bytes, without_interruption};
use crate::repo::files::remove;
use crate::repo::git::{Git, clean_exclusions, nul_separated};
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;

pub struct Fork<'a> {
    pub(super) repo: &'a Plumbing,
    pub(super) usage: &'a ForkUsage,
    pub(super) path: PathBuf,
    pub(super) kind: ForkKind,
}

pub(super) enum ForkKind {
    /// One of the numbered forks, ours while we hold its lock.
    Slot { git_dir: OwnGitDir, _lock: File },
    /// Made by `git fix fork NAME`, and kept until the user removes it.
    Named(Guard),
    /// The user's own worktree, and how to put it back.
    InPlace(Box<StartingState>, Guard),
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
        if let ForkKind::InPlace(start, _) = &self.kind {
            return start.reset_to(self.repo, commit);
        }
        let checkout = self.checkout(commit);
        let (keep, checked_out) = std::thread::scope(|scope| {
            let running = scope.spawn(|| checkout?.run());
            (keep(), running.join().is_ok_and(|done| done.is_ok()))
        });
        let keep = keep?;
        let clean = || self.git_for_reset(["clean", "-ffdx"])?.args(clean_exclusions(&keep)).text();
        // Attributes that a test left behind were in force during the checkout, and may have converted files.
        let is_sound = checked_out && clean().is_ok_and(|removed| !removed.contains(".gitattributes"));
        if !is_sound {
            // The fork is new, or a kill or a test has left it broken.
            self.start_afresh(commit)?;
            self.checkout(commit)?.run()?;
            clean()?;
        }
        if let ForkKind::Slot { git_dir, .. } = &self.kind {
            git_dir.copy_index()?;
        }
        if self.path.join(".gitmodules").exists() {
            submodules::fill(self.repo, &self.repo.root, &self.path)?;
        }
        Ok(())
    }

    /// Puts HEAD at `commit`, and returns the command that brings the index and the files there.
    fn checkout(&self, commit: Id) -> Result<Git> {
        if let ForkKind::Slot { git_dir, .. } = &self.kind {
            if self.path.is_symlink() || git_dir.path.is_symlink() {
                bail!("{} has been replaced by a link", self.path.display());
            }
            let head = self.usage.lock().head.clone();
            git_dir.renew(self.repo, &self.path, &head, commit)?;
            // Unlike `read-tree`, this looks at the files in parallel, and reads only the trees that have changed.
            return self.git_for_reset(["checkout", "-q", "-f", "--no-recurse-submodules"]);
        }
        self.repo.objects.publish(commit)?;
        self.git(["checkout", "-q", "-f", "--detach", "--no-recurse-submodules", &commit.to_string()])
    }

    fn git_for_reset<const N: usize>(&self, args: [&str; N]) -> Result<Git> {
        let git = self.git(args)?;
        let ForkKind::Slot { git_dir, .. } = &self.kind else { return Ok(git) };
        Ok(git.with(|cmd| cmd.env("GIT_INDEX_FILE", git_dir.checkout_index())))
    }

    fn start_afresh(&self, commit: Id) -> Result<()> {
        remove(&self.path)?;
        if let ForkKind::Slot { git_dir, .. } = &self.kind {
            return remove(&git_dir.path);
        }
        let add_lock = lock_for_adding(&ForkHome::new(self.repo).dir()?)?;
        let add = self.repo.git(["worktree", "add", "-q", "-f", "-f", "--detach", "--no-checkout"]);
        add.args([self.path.as_os_str(), commit.to_string().as_ref()]).run()?;
        drop(add_lock);
        let git_dir = self.checked_git_dir()?;
        tool_files::copy_to_linked(&self.repo.common_dir, &git_dir)?;
        if self.repo.git_dir != self.repo.common_dir {
            tool_files::copy_to_linked(&self.repo.git_dir, &git_dir)?;
        }
        Ok(())
    }

    /// Gives committed links other targets until the next reset. Git does not see that as a change.
    pub fn redirect_links(&self, links: &[(RepoPath, PathBuf)]) -> Result<()> {
        if links.is_empty() {
            return Ok(());
        }
        let paths = nul_separated(links.iter().map(|(path, _)| path));
        self.git(["update-index", "--skip-worktree", "-z", "--stdin"])?.input(paths).run()?;
        for (path, target) in links {
            let link = self.path.join(path.as_path());
            remove(&link)?;
            os::symlink(target, &link).with_context(|| format!("cannot create {}", link.display()))?;
        }
        Ok(())
    }

    /// Leaves the files and the index alone and puts HEAD at `commit`, so that the difference is staged.
    pub fn stage_against(&self, commit: Id) -> Result<()> {
        if matches!(self.kind, ForkKind::InPlace(..)) {
            return Ok(());
        }
        self.git(["update-ref", "HEAD", &commit.to_string()])?.run()
    }

    /// The tracked files that differ from `commit`.
    pub fn paths_unlike(&self, commit: Id) -> Result<Vec<RepoPath>> {
        self.git(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", &commit.to_string(), "--"])?
            .paths()
    }

    /// Runs git on this fork. Its git directory is named outright, so that a forced
    /// checkout reaches no other worktree even if a test has changed the `.git` file.
    pub(super) fn git<const N: usize>(&self, args: [&str; N]) -> Result<Git> {
        self.repo.objects.flush()?;
        let git_dir = match &self.kind {
            ForkKind::InPlace(..) => return Ok(self.repo.git(args)),
            ForkKind::Slot { git_dir, .. } => git_dir.path.clone(),
            ForkKind::Named(_) => self.checked_git_dir()?,
        };
        let mut git = self.repo.git_at(&self.path, &git_dir);
        for (key, value) in OVERRIDES {
            git = git.args(["-c", &format!("{key}={value}")]);
        }
        // What a fixer writes to a file under git-lfs must be stored where the landing looks for it.
        let storage = self.repo.config.value("lfs.storage").unwrap_or(b"lfs");
        let mut lfs = OsString::from("lfs.storage=");
        lfs.push(self.repo.common_dir.join(path_from_bytes(storage)));
        Ok(git.args(["-c"]).args([lfs]).args(args))
    }

    /// The git directory of a named fork.
    fn checked_git_dir(&self) -> Result<PathBuf> {
        let git_dir = linked_git_dir(&self.path).context("not a worktree")?.canonicalize()?;
        let points_back =
            git_dir.join(path_from_bytes(fs::read(git_dir.join("gitdir"))?.trim_ascii_end())).canonicalize()?;
        if points_back != self.path.join(".git") || !git_dir.starts_with(self.repo.common_dir.canonicalize()?) {
            bail!("{} is not a fork of this repository", self.path.display());
        }
        Ok(git_dir)
    }

    /// Ends the work in a linked worktree. One of the user's is put back as it was. A numbered fork needs nothing.
    pub fn restore(&self) -> Result<()> {
        let (ForkKind::Named(guard) | ForkKind::InPlace(_, guard)) = &self.kind else { return Ok(()) };
        without_interruption(|| {
            if let ForkKind::InPlace(start, _) = &self.kind {
                if let Some(commit) = start.head.commit
                    && marker_path(self.repo).exists()
                {
                    start.reset_to(self.repo, commit)?;
                }
                remove(&marker_path(self.repo))?;
            }
            let notes = guard.settle(self.repo)?;
            self.usage.lock().notes.extend(notes);
            Ok(())
        })
    }
}

impl Drop for Fork<'_> {
    /// Restores the worktree when an error cuts the run short. If that fails, the marker stays for the next run to find.
    fn drop(&mut self) {
        let _ = self.restore();
    }
}
