//! Keeps the user's uncommitted work in a stash while the branch moves.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::journal::BranchMove;
use crate::model::RepoPath;
use crate::os::without_interruption;
use crate::repo::files::{remove, write_atomically};
use crate::repo::history::Trees;
use crate::repo::lock::Locks;
use crate::repo::plumbing::Plumbing;
use crate::repo::worktree::{Stash, StatusLine, Worktree};

/// What became of the user's work after a move that succeeded.
pub enum StashedWork {
    /// It is as it was, on top of the fixes.
    Restored,
    NotRestored(anyhow::Error),
}

pub struct Autostash<'a> {
    repo: &'a Plumbing,
}

impl<'a> Autostash<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Calls `advance`, which makes the move, with the user's work in a stash if any of it is in the way.
    /// The files under `except` stay where they are. An error means that the move failed.
    pub fn while_stashed(
        &self,
        step: &BranchMove,
        except: &[RepoPath],
        advance: &dyn Fn() -> Result<()>,
    ) -> Result<StashedWork> {
        let worktree = Worktree::new(self.repo);
        let (excepted, work): (Vec<StatusLine>, Vec<StatusLine>) =
            worktree.status()?.into_iter().partition(|file| file.is_under(except));
        let changed = Trees::new(self.repo).changed_paths(step.old, step.new)?;
        if !work.iter().any(|file| file.is_under(&changed)) {
            advance()?;
            return Ok(StashedWork::Restored);
        }
        // Two kinds of file are unstaged first and staged again afterwards: excepted ones, since a stash
        // takes the whole index along, and those added with `git add -N`, which a stash cannot hold.
        let path_of = |file: &StatusLine| file.path.clone();
        let staged: Vec<RepoPath> = excepted.iter().filter(|file| file.is_staged()).map(path_of).collect();
        let intended: Vec<RepoPath> =
            excepted.iter().chain(&work).filter(|file| file.is_intent_to_add()).map(path_of).collect();
        let index = self.repo.git(["write-tree"]).id()?.to_string();
        let name = format!("git fix plan {}", step.run);
        let mut push = self.repo.git(["stash", "push", "-q", "--include-untracked", "-m", &name, "--"]);
        for file in &excepted {
            let mut pathspec = OsString::from(":(exclude,literal)");
            pathspec.push(file.path.as_path());
            push = push.args([pathspec]);
        }
        let stash_and_move = || {
            worktree.run_on_paths(["reset", "-q", "HEAD"], &[staged.as_slice(), &intended].concat())?;
            push.with(|cmd| cmd.uninterruptible()).run()?;
            advance()
        };
        without_interruption(|| {
            write_atomically(&self.marker_path(), name.as_bytes())?;
            let moved = stash_and_move();
            // Each of these is tried even if an earlier step has failed.
            let restored = self.restore();
            let restaged = worktree.run_on_paths(["reset", "-q", &index], &staged);
            let intended_again = worktree.run_on_paths(["add", "-N"], &intended);
            if let Err(error) = moved {
                // That the user's work is still in a stash matters more than why the move failed.
                restored?;
                return Err(error);
            }
            match restored.and(restaged).and(intended_again) {
                Ok(()) => Ok(StashedWork::Restored),
                Err(error) => Ok(StashedWork::NotRestored(error)),
            }
        })
    }

    /// Restores the stash that a killed run left, and says whether there was one.
    pub fn recover(&self) -> Result<bool> {
        if !self.marker_path().exists() {
            return Ok(false);
        }
        let _lock = Locks::new(self.repo).lock_worktree()?;
        without_interruption(|| self.restore())
    }

    /// The file that holds the stash's message until the stash is restored, so that recovery can find it.
    fn marker_path(&self) -> PathBuf {
        self.repo.state_dir().join("stashed/v1").join(self.repo.worktree_key())
    }

    fn restore(&self) -> Result<bool> {
        let name = fs::read_to_string(self.marker_path())?;
        let stashes = self.repo.git(["stash", "list", "--format=%gd %gs"]).text()?;
        let found = stashes.lines().find(|line| line.ends_with(&name)).and_then(|line| line.split_once(' '));
        let popped = match found {
            Some((stash, _)) => Stash::new(self.repo).pop(stash),
            None => Ok(()),
        };
        // The marker goes even after a failure, which tells the user what to do with the stash.
        remove(&self.marker_path())?;
        popped?;
        Ok(found.is_some())
    }
}
