//! The user's uncommitted work: commits it, sets it aside, takes a snapshot of it, or adds to it.
//!
//! `except` names files and directories that count as no work, and that nothing here touches.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use super::git::{Git, fields, nul_separated};
use super::{Id, Lock, Move, Repo, remove, write_atomically};
use crate::model::text::list;
use crate::model::{Halt, RepoPath};
use crate::os::without_interruption;

/// A line of `git status`.
struct Dirty {
    state: [u8; 2],
    path: RepoPath,
}

impl Dirty {
    fn is_under(&self, places: &[RepoPath]) -> bool {
        places.iter().any(|place| self.path.as_path().starts_with(place.as_path()))
    }
}

/// An index of our own, so that the user's stays as it is.
struct Scratch<'a> {
    repo: &'a Repo,
    dir: TempDir,
}

impl Scratch<'_> {
    fn on(&self, git: Git) -> Git {
        git.with(|cmd| cmd.env("GIT_INDEX_FILE", self.dir.path().join("index")))
    }

    fn git<const N: usize>(&self, args: [&str; N]) -> Git {
        self.on(self.repo.git(["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]).args(args))
    }

    fn tree(&self) -> Result<Id> {
        self.git(["write-tree"]).id()
    }
}

impl Repo {
    fn dirty(&self) -> Result<Vec<Dirty>> {
        let status = self.git(["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"]);
        // A repository inside this one ends in a slash, which no path does.
        let read = |line: &[u8]| Some(Dirty { state: *line.first_chunk()?, path: RepoPath::new(line.get(3..)?)? });
        Ok(fields(&status.bytes()?).filter_map(read).collect())
    }

    /// The files that are staged, modified, deleted or untracked.
    pub fn uncommitted(&self, except: &[RepoPath]) -> Result<Vec<RepoPath>> {
        let paths = self.dirty()?.into_iter().filter(|file| !file.is_under(except)).map(|file| file.path);
        Ok(paths.collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// `base`, with these paths as they are on disk.
    fn scratch_index(&self, base: Id, paths: &[RepoPath]) -> Result<Scratch<'_>> {
        self.objects.flush()?;
        let index = Scratch { repo: self, dir: tempfile::Builder::new().prefix("git-fix").tempdir()? };
        index.git(["read-tree", &base.to_string()]).run()?;
        index
            .git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
            .input(nul_separated(paths))
            .run()?;
        Ok(index)
    }

    /// A commit of the working tree that no ref points to.
    pub fn snapshot(&self, head: Id, except: &[RepoPath]) -> Result<Id> {
        let commit = self.scratch_commit(self.scratch_index(head, &self.uncommitted(except)?)?.tree()?, head)?;
        self.objects.flush()?;
        Ok(commit)
    }

    /// Commits the work as the user would, hooks included, on a new branch if one is named.
    pub fn commit_work(&self, head: Id, except: &[RepoPath], branch: Option<&str>, hooks: bool) -> Result<()> {
        let paths = self.uncommitted(except)?;
        let index = self.scratch_index(head, &paths)?;
        if index.tree()? != self.objects.tree_of(head)? {
            branch.map(|name| self.git(["switch", "-q", "-c", name]).run()).transpose()?;
            let commit = Git::as_configured(&self.root, &self.git_dir, ["commit", "-q", "-m", "Save work in progress"]);
            index.on(commit).args((!hooks).then_some("--no-verify")).run().map_err(|error| {
                Halt::new("cannot commit your uncommitted changes", "commit them yourself, or pass --dirty=stash")
                    .showing(format!("{error:#}"))
            })?;
        }
        self.on_paths(["reset", "-q", "HEAD"], &paths)
    }

    /// Does nothing without paths, where git would take all.
    pub(super) fn on_paths<const N: usize>(&self, args: [&str; N], paths: &[RepoPath]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let git = self.git(["--literal-pathspecs"]).args(args).args(["--pathspec-from-file=-", "--pathspec-file-nul"]);
        git.input(nul_separated(paths)).run()
    }

    /// Takes the working tree from the snapshot `old` to `new`, or refuses if a file in between has changed since.
    pub fn write_over(&self, _: &Lock, old: Id, new: Id) -> Result<()> {
        let mut paths: BTreeSet<RepoPath> = self.changed_paths(old, new)?.into_iter().collect();
        let is_in_the_way =
            |dir: &RepoPath| self.root.join(dir.as_path()).symlink_metadata().is_ok_and(|found| !found.is_dir());
        paths.extend(paths.iter().flat_map(RepoPath::ancestors).filter(is_in_the_way).collect::<Vec<_>>());
        let index = self.scratch_index(old, &Vec::from_iter(paths))?;
        let at_risk = self.changed_paths(old, index.tree()?)?;
        if !at_risk.is_empty() {
            let message = format!("{} changed during the run, so no fix was written", list(at_risk));
            return Err(Halt::new(message, "run the command again, on top of your changes").into());
        }
        let write = index.git(["read-tree", "--no-recurse-submodules", "-m", "-u", &old.to_string(), &new.to_string()]);
        without_interruption(|| write.with(|cmd| cmd.uninterruptible()).run())
    }

    /// Makes a move with the work in a stash, if any of it is in the way.
    /// The outer error says that the move failed; the inner one, that the work is still in the stash.
    pub fn while_stashed(
        &self,
        step: &Move,
        except: &[RepoPath],
        advance: &dyn Fn() -> Result<()>,
    ) -> Result<Result<()>> {
        let (own, work): (Vec<Dirty>, Vec<Dirty>) = self.dirty()?.into_iter().partition(|file| file.is_under(except));
        let changed = self.changed_paths(step.old, step.new)?;
        if !work.iter().any(|file| file.is_under(&changed)) {
            return advance().map(Ok);
        }
        // A stash takes the whole index along, and cannot hold a file that is only intended to be added.
        let paths = |files: &[Dirty], wanted: fn([u8; 2]) -> bool| -> Vec<RepoPath> {
            files.iter().filter(|file| wanted(file.state)).map(|file| file.path.clone()).collect()
        };
        let staged = paths(&own, |[index, _]| !b" ?".contains(&index));
        let intended = [&own, &work].map(|files| paths(files, |state| state == *b" A")).concat();
        let index = self.git(["write-tree"]).id()?.to_string();
        let name = format!("git fix plan {}", step.run);
        let left_alone = own.iter().map(|file| [OsString::from(":(exclude,literal)"), file.path.as_path().into()]);
        let push = self.git(["stash", "push", "-q", "--include-untracked", "-m", &name, "--"]);
        let push = push.args(left_alone.map(OsString::from_iter)).with(|cmd| cmd.uninterruptible());
        without_interruption(|| {
            write_atomically(&self.stash_mark(), name.as_bytes())?;
            let moved = self
                .on_paths(["reset", "-q", "HEAD"], &[staged.as_slice(), &intended].concat())
                .and_then(|()| push.run())
                .and_then(|()| advance());
            let restored = self.restore_stash().map(drop);
            let restaged = self.on_paths(["reset", "-q", &index], &staged).and(self.on_paths(["add", "-N"], &intended));
            match moved {
                Ok(()) => Ok(restored.and(restaged)),
                Err(error) => Err(restored.err().unwrap_or(error)),
            }
        })
    }

    /// Holds the stash's message for as long as it has not been restored.
    fn stash_mark(&self) -> PathBuf {
        self.state_dir().join("stashed/v1").join(self.worktree_key())
    }

    /// Restores the stash that a killed run left, and says whether there was one.
    pub fn recover_stash(&self) -> Result<bool> {
        if !self.stash_mark().exists() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        without_interruption(|| self.restore_stash())
    }

    fn restore_stash(&self) -> Result<bool> {
        let name = fs::read_to_string(self.stash_mark())?;
        let stashes = self.git(["stash", "list", "--format=%gd %gs"]).text()?;
        let found = stashes.lines().find(|line| line.ends_with(&name)).and_then(|line| line.split_once(' '));
        let restored = found.map(|(stash, _)| self.pop_stash(stash));
        remove(&self.stash_mark())?;
        Ok(restored.transpose()?.is_some())
    }
}
