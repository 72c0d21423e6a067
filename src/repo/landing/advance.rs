//! Moves the branch, the index and the user's files together, or not at all.
//!
//! `merge --ff-only` is not used: it lands on whatever branch is checked out by
//! then, obeys `merge.autoStash`, and overwrites ignored files. The order here is
//! publish the objects, journal, lock the index, lock the ref, check, write files, swap the index,
//! commit the ref. The ref moves last, so it tells recovery which way to go.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::completion::Completion;
use super::index::IndexLock;
use super::journal::{BranchMove, Journal, Rewrite};
use super::recovery::{Recovered, Recovery};
use super::rewrite::{Rewriter, Settled};
use crate::model::RepoPath;
use crate::model::halt::RepoHalt;
use crate::os::{self, Cmd, Conversation, without_interruption};
use crate::repo::history::Trees;
use crate::repo::id::Id;
use crate::repo::lock::Lock;
use crate::repo::objects::EntryKind;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;
use crate::repo::worktree::{FileModes, Worktree};

pub struct Landing<'a> {
    repo: &'a Plumbing,
}

impl<'a> Landing<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn land(&self, lock: &Lock, step: &BranchMove) -> Result<()> {
        self.repo.objects.publish(step.new)?;
        without_interruption(|| {
            Journal::new(self.repo).write_pending(step, None)?;
            let Err(error) = self.advance(lock, step) else {
                // The branch has moved, so the landing has succeeded whatever happens here. If the
                // second try fails too, the journal stays, and the next command completes the move.
                let completion = Completion::new(self.repo);
                if completion.complete(step).is_err() {
                    let _ = completion.complete(step);
                }
                return Ok(());
            };
            self.settle_after(lock, error)
        })
    }

    /// Like [`Self::land`], for a change to uncommitted work.
    pub fn rewrite(&self, lock: &Lock, step: &BranchMove, rewrite: &Rewrite) -> Result<()> {
        let (rewriter, journal) = (Rewriter::new(self.repo), Journal::new(self.repo));
        if step.undoes.is_none() {
            self.repo.objects.publish(step.new)?;
        }
        without_interruption(|| {
            rewriter.save(&step.run, rewrite)?;
            journal.write_pending_rewrite(step, rewrite, None)?;
            match rewriter.advance(lock, step, rewrite).and_then(|()| journal.close_pending(step)) {
                Ok(()) => rewriter.remove_unused_packs(lock),
                Err(error) => self.settle_after(lock, error)?,
            }
            Ok(())
        })
    }

    /// Rolls back the move that `error` has stopped, unless it turns out to be done.
    fn settle_after(&self, lock: &Lock, error: anyhow::Error) -> Result<()> {
        match Recovery::new(self.repo).settle(lock, false) {
            Ok(Some(Recovered::Completed(_) | Recovered::Rewrite { settled: Settled::Completed, .. })) => Ok(()),
            Ok(_) => Err(error),
            Err(rollback) => {
                let halt = RepoHalt::LandingStoppedHalfway {
                    cause: format!("{error:#}"),
                    rollback_cause: format!("{rollback:#}"),
                };
                Err(halt.into())
            }
        }
    }

    fn advance(&self, lock: &Lock, step: &BranchMove) -> Result<()> {
        let (refs, worktree) = (Refs::new(self.repo), Worktree::new(self.repo));
        let (starts_on, branch_to_create) = match &step.switch {
            Some(switch) if step.undoes.is_none() => (&switch.from, step.branch.as_deref()),
            _ => (&step.branch, None),
        };
        if refs.current_branch()? != *starts_on
            || refs.commit_named("HEAD")? != Some(step.old)
            || (worktree.unfinished_operation()?.is_some() && !worktree.is_rebase_paused()?)
        {
            return Err(RepoHalt::HeadMoved.into());
        }
        let reason = match &step.undoes {
            Some(undone) => format!("git fix: undo {undone}"),
            None => format!("git fix: run {}", step.run),
        };
        let (old, new) = (step.old.to_string(), step.new.to_string());
        let index = IndexLock::new(self.repo).take()?;
        if let Some(branch) = branch_to_create {
            // The empty last argument makes git refuse a branch that exists.
            self.repo.git(["update-ref", "-m", &reason, &format!("refs/heads/{branch}"), &old, ""]).run()?;
            refs.point_head(Some(branch), step.old)?;
        }
        let mut transaction =
            self.repo.git(["update-ref", "-m", &reason, "--stdin"]).cmd.uninterruptible().converse()?;
        transaction.send(format!("start\nupdate HEAD {new} {old}\nprepare\n").as_bytes())?;
        await_answer(&mut transaction, "prepare: ok")?;
        // HEAD is locked only now, and the user may have switched to another branch at the same commit.
        if refs.current_branch()? != step.branch {
            return Err(RepoHalt::HeadMoved.into());
        }

        let changed = self.requiring_objects(step, || {
            let changed = Trees::new(self.repo).changed_paths(step.old, step.new)?;
            self.refuse_to_overwrite(step, &changed, &index.modified_among(lock, step.old, &changed)?)?;
            self.require_writable_directories(&changed)?;
            Ok(changed)
        })?;
        let mut modes = FileModes::before_checkout(self.repo, step.old, step.new, &changed)?;
        if let Some(undone) = &step.undoes {
            modes.add_missing_files(self.repo, Journal::new(self.repo).modes_before(undone));
        }
        Journal::new(self.repo).write_pending(step, Some(&modes))?;
        index.git(lock, ["read-tree", "--no-recurse-submodules", "-m", "-u", &old, &new])?.run()?;
        modes.restore(self.repo);
        index.publish()?;
        transaction.send(b"commit\n")?;
        await_answer(&mut transaction, "commit: ok")
    }

    /// Checks that the user's own store has every object that the move brings. The `other_checks` run meanwhile.
    fn requiring_objects<T>(&self, step: &BranchMove, other_checks: impl FnOnce() -> Result<T>) -> Result<T> {
        let walk = ["rev-list", "--objects", "--quiet", &step.new.to_string(), &format!("^{}", step.old), "--"];
        // A landing's shield against Ctrl-C covers only its own thread.
        let walk = self.repo.git(walk).with(Cmd::uninterruptible);
        thread::scope(|scope| {
            let walking = scope.spawn(|| walk.run());
            let checked = other_checks()?;
            let walked = walking.join().unwrap_or_else(|panic| resume_unwind(panic));
            walked.map_err(|error| RepoHalt::ObjectsMissing { cause: format!("{error:#}") })?;
            Ok(checked)
        })
    }

    fn refuse_to_overwrite(&self, step: &BranchMove, changed: &[RepoPath], modified: &HashSet<RepoPath>) -> Result<()> {
        let (old_tree, new_tree) = (self.repo.objects.tree_of(step.old)?, self.repo.objects.tree_of(step.new)?);
        let mut at_risk: Vec<RepoPath> = changed.iter().filter(|path| modified.contains(path)).cloned().collect();
        for path in changed {
            if self
                .repo
                .objects
                .entry(new_tree, path)?
                .is_some_and(|entry| entry.kind.is_file() || entry.kind == EntryKind::Link)
            {
                self.untracked_in_the_way(old_tree, path, &mut at_risk)?;
            }
        }
        at_risk.sort();
        at_risk.dedup();
        if at_risk.is_empty() {
            return Ok(());
        }
        Err(RepoHalt::WouldOverwrite { paths: at_risk }.into())
    }

    /// Adds what writing a file at `path` would destroy: a file there, one where a directory must go,
    /// or those in a directory there. Git would overwrite any of them that is ignored.
    fn untracked_in_the_way(&self, tree: Id, path: &RepoPath, found: &mut Vec<RepoPath>) -> Result<()> {
        let on_disk = |path: &RepoPath| self.repo.root.join(path.as_path());
        let is_no_dir = |dir: &RepoPath| fs::symlink_metadata(on_disk(dir)).is_ok_and(|found| !found.is_dir());
        let outermost_obstacle = path.ancestors().filter(is_no_dir).last();
        let mut waiting = vec![outermost_obstacle.unwrap_or_else(|| path.clone())];
        while let Some(at) = waiting.pop() {
            let Ok(metadata) = fs::symlink_metadata(on_disk(&at)) else { continue };
            if metadata.is_dir() {
                for child in fs::read_dir(on_disk(&at))? {
                    match at.child(&child?.file_name()) {
                        Some(child) => waiting.push(child),
                        // A `.git`: the directory is a repository of its own.
                        None => found.push(at.clone()),
                    }
                }
            } else if self.repo.objects.entry(tree, &at)?.is_none_or(|entry| entry.kind == EntryKind::Directory) {
                found.push(at);
            }
        }
        Ok(())
    }

    /// Git only warns of a file that it cannot delete, and would leave it behind as untracked.
    fn require_writable_directories(&self, changed: &[RepoPath]) -> Result<()> {
        let parent = |path: &RepoPath| {
            path.ancestors()
                .map(|dir| self.repo.root.join(dir.as_path()))
                .find(|dir| dir.is_dir())
                .unwrap_or(self.repo.root.clone())
        };
        let dirs: BTreeSet<PathBuf> = changed.iter().map(parent).collect();
        match dirs.into_iter().find(|dir| !os::can_write(dir)) {
            Some(dir) => Err(RepoHalt::UnwritableDirectory { dir }.into()),
            None => Ok(()),
        }
    }
}

/// Reads what `git update-ref --stdin` says until the line `wanted`.
fn await_answer(transaction: &mut Conversation, wanted: &str) -> Result<()> {
    let mut complaints = Vec::new();
    while let Some(line) = transaction.receive(Duration::from_secs(120))? {
        if line == wanted {
            return Ok(());
        }
        if !line.ends_with(": ok") {
            complaints.push(line);
        }
    }
    Err(RepoHalt::CannotMoveBranch { cause: complaints.join("\n") }.into())
}
