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

pub struct Autostash<'a> {
    repo: &'a Plumbing,
}

impl<'a> Autostash<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Makes a move with the work in a stash, if any of it is in the way.
    /// The outer error says that the move failed; the inner one, that the work is still in the stash.
    pub fn while_stashed(
        &self,
        step: &BranchMove,
        except: &[RepoPath],
        advance: &dyn Fn() -> Result<()>,
    ) -> Result<Result<()>> {
        let (own, work): (Vec<StatusLine>, Vec<StatusLine>) =
            Worktree::new(self.repo).status()?.into_iter().partition(|file| file.is_under(except));
        let changed = Trees::new(self.repo).changed_paths(step.old, step.new)?;
        if !work.iter().any(|file| file.is_under(&changed)) {
            return advance().map(Ok);
        }
        // A stash takes the whole index along, and cannot hold a file that is only intended to be added.
        let paths = |files: &[StatusLine], wanted: fn([u8; 2]) -> bool| -> Vec<RepoPath> {
            files.iter().filter(|file| wanted(file.state)).map(|file| file.path.clone()).collect()
        };
        let staged = paths(&own, |[index, _]| !b" ?".contains(&index));
        let intended = [&own, &work].map(|files| paths(files, |state| state == *b" A")).concat();
        let index = self.repo.git(["write-tree"]).id()?.to_string();
        let name = format!("git fix plan {}", step.run);
        let left_alone = own.iter().map(|file| [OsString::from(":(exclude,literal)"), file.path.as_path().into()]);
        let push = self.repo.git(["stash", "push", "-q", "--include-untracked", "-m", &name, "--"]);
        let push = push.args(left_alone.map(OsString::from_iter)).with(|cmd| cmd.uninterruptible());
        without_interruption(|| {
            write_atomically(&self.marker_path(), name.as_bytes())?;
            let moved = Worktree::new(self.repo)
                .run_on_paths(["reset", "-q", "HEAD"], &[staged.as_slice(), &intended].concat())
                .and_then(|()| push.run())
                .and_then(|()| advance());
            let restored = self.restore().map(drop);
            let restaged = Worktree::new(self.repo)
                .run_on_paths(["reset", "-q", &index], &staged)
                .and(Worktree::new(self.repo).run_on_paths(["add", "-N"], &intended));
            match moved {
                Ok(()) => Ok(restored.and(restaged)),
                Err(error) => Err(restored.err().unwrap_or(error)),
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

    /// Holds the stash's message for as long as it has not been restored.
    fn marker_path(&self) -> PathBuf {
        self.repo.state_dir().join("stashed/v1").join(self.repo.worktree_key())
    }

    fn restore(&self) -> Result<bool> {
        let name = fs::read_to_string(self.marker_path())?;
        let stashes = self.repo.git(["stash", "list", "--format=%gd %gs"]).text()?;
        let found = stashes.lines().find(|line| line.ends_with(&name)).and_then(|line| line.split_once(' '));
        let restored = found.map(|(stash, _)| Stash::new(self.repo).pop(stash));
        remove(&self.marker_path())?;
        Ok(restored.transpose()?.is_some())
    }
}
