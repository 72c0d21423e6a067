//! Settles a move that was cut short, so that the branch is wholly old or wholly new.

use anyhow::Result;

use super::completion::Completion;
use super::debris::{is_written_from, ref_locks, remove_dead_locks, remove_with_empty_parents};
use super::index::IndexLock;
use super::journal::{BranchMove, Journal};
use super::rewrite::{Rewriter, Settled};
use crate::model::RepoPath;
use crate::os::without_interruption;
use crate::repo::files::remove;
use crate::repo::fork::ForkHome;
use crate::repo::git::{fields, nul_separated};
use crate::repo::history::{History, Trees};
use crate::repo::lock::Lock;
use crate::repo::objects::{EntryKind, TreeEntry};
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;

#[derive(Debug)]
pub enum Recovered {
    /// The branch had moved; only the records were behind.
    Completed(BranchMove),
    /// The branch had not moved. `kept` are the files that the user has changed since.
    RolledBack { step: BranchMove, kept: Vec<RepoPath> },
    /// The user has moved HEAD since, so the files were left as they are.
    Abandoned(BranchMove),
    /// It was a change to uncommitted work.
    Rewrite { step: BranchMove, settled: Settled },
}

pub struct Recovery<'a> {
    repo: &'a Plumbing,
}

impl<'a> Recovery<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Settles what a killed run left, if anything.
    pub fn recover(&self, lock: &Lock) -> Result<Option<Recovered>> {
        ForkHome::new(self.repo).forget_stale_worktrees()?;
        if !Journal::new(self.repo).has_pending_move() {
            return Ok(None);
        }
        without_interruption(|| self.settle(lock, true))
    }

    /// Completes the pending move if its ref has moved, and otherwise rolls it back.
    pub(in crate::repo) fn settle(&self, lock: &Lock, after_crash: bool) -> Result<Option<Recovered>> {
        let Some(record) = Journal::new(self.repo).pending()? else { return Ok(None) };
        if let Some(rewrite) = &record.rewrite {
            let settled = Rewriter::new(self.repo).settle(lock, &record, rewrite)?;
            return Ok(Some(Recovered::Rewrite { step: record.step, settled }));
        }
        let step = record.step;
        IndexLock::new(self.repo).release()?;
        if after_crash {
            remove_dead_locks(ref_locks(self.repo, step.branch.as_deref()), &Journal::new(self.repo).pending_path())?;
        }
        let head = Refs::new(self.repo).head()?;
        let tip = match &step.branch {
            Some(branch) => Refs::new(self.repo).branch_tip(branch)?,
            None => head.commit,
        };
        let has_moved = match tip {
            _ if !record.checkout_started => false,
            // Only a finished undo deletes the branch.
            None => step.undoes.is_some(),
            Some(tip) if step.undoes.is_some() => !History::new(self.repo).is_ancestor(step.old, tip)?,
            Some(tip) => History::new(self.repo).is_ancestor(step.new, tip)?,
        };
        if has_moved {
            Completion::new(self.repo).complete(&step)?;
            return Ok(Some(Recovered::Completed(step)));
        }
        if record.checkout_started && head.commit != Some(step.old) {
            remove(&Journal::new(self.repo).pending_path())?;
            return Ok(Some(Recovered::Abandoned(step)));
        }
        let kept = if record.checkout_started { self.restore_files(lock, &step)? } else { Vec::new() };
        record.modes.restore(self.repo);
        if step.undoes.is_none() {
            Completion::new(self.repo).leave_created_branch(&step, step.old)?;
        }
        remove(&Journal::new(self.repo).pending_path())?;
        Ok(Some(Recovered::RolledBack { step, kept }))
    }

    /// Undoes a checkout that was cut short, in the index and in the files. A file that the user
    /// has changed since is left as it is, and those are returned.
    fn restore_files(&self, lock: &Lock, step: &BranchMove) -> Result<Vec<RepoPath>> {
        let objects = &self.repo.objects;
        let (old_tree, new_tree) = (objects.tree_of(step.old)?, objects.tree_of(step.new)?);
        let index = IndexLock::new(self.repo).take()?;
        let staged_unlike_new =
            index.git(lock, ["diff-index", "--cached", "--name-only", "-z", &step.new.to_string(), "--"])?.paths()?;
        let listing = index.git(lock, ["ls-files", "-t", "-z"])?.bytes()?;
        let outside_sparse_checkout: Vec<RepoPath> =
            fields(&listing).filter_map(|line| RepoPath::new(line.strip_prefix(b"S ")?)).collect();

        let mut index_info = Vec::new();
        let mut to_check_out = Vec::new();
        let mut kept = Vec::new();
        for path in Trees::new(self.repo).changed_paths(step.old, step.new)? {
            let is_no_dir = |entry: &TreeEntry| entry.kind != EntryKind::Directory;
            let old = objects.entry(old_tree, &path)?.filter(is_no_dir);
            let new = objects.entry(new_tree, &path)?.filter(is_no_dir);
            // An entry unlike the new commit's was never written, or is the user's own.
            if staged_unlike_new.binary_search(&path).is_err() {
                let mode_and_id = match old {
                    Some(old) => format!("{} {}\t", old.kind.to_git().as_octal_str(), old.id),
                    // Mode 0 removes the entry, whatever the id.
                    None => format!("0 {}\t", step.old),
                };
                index_info.extend([mode_and_id.as_bytes(), path.as_bytes(), b"\0"].concat());
            }
            let file = self.repo.root.join(path.as_path());
            if outside_sparse_checkout.binary_search(&path).is_ok() || (file.is_dir() && !file.is_symlink()) {
                continue;
            }
            if !is_written_from(self.repo, &path, &[old, new])? {
                kept.push(path);
            } else if old.is_some() {
                to_check_out.push(path);
            } else {
                remove_with_empty_parents(self.repo, &path)?;
            }
        }
        index.git(lock, ["update-index", "-z", "--index-info"])?.input(index_info).run()?;
        // Writing an entry has cleared the flag that keeps it out of a sparse checkout.
        let was_in_old = |path: &&RepoPath| matches!(objects.entry(old_tree, path), Ok(Some(_)));
        let to_skip = nul_separated(outside_sparse_checkout.iter().filter(was_in_old));
        index.git(lock, ["update-index", "--skip-worktree", "-z", "--stdin"])?.input(to_skip).run()?;
        index.git(lock, ["checkout-index", "-f", "-u", "-z", "--stdin"])?.input(nul_separated(&to_check_out)).run()?;
        index.publish()?;
        Ok(kept)
    }
}
