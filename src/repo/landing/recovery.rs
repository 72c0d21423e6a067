//! Settles a move that was cut short, so that the branch is wholly old or wholly new.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::completion::Completion;
use super::index::IndexLock;
use super::journal::{BranchMove, Journal};
use crate::model::RepoPath;
use crate::os::{self, without_interruption};
use crate::repo::files::{paths_in, remove};
use crate::repo::fork::ForkHome;
use crate::repo::git::{fields, nul_separated};
use crate::repo::history::{History, Trees};
use crate::repo::lock::Lock;
use crate::repo::objects::{EntryKind, TreeEntry};
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;
use crate::repo::worktree::Checkout;

#[derive(Debug)]
pub enum Recovered {
    /// The branch had moved; only the records were behind.
    Completed(BranchMove),
    /// The branch had not moved. `kept` are the files that the user has changed since.
    RolledBack { step: BranchMove, kept: Vec<RepoPath> },
    /// The user has moved HEAD since, so the files were left as they are.
    Abandoned(BranchMove),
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
        ForkHome::new(self.repo).forget_half_made()?;
        if !Journal::new(self.repo).has_pending_move() {
            return Ok(None);
        }
        without_interruption(|| self.settle(lock, true))
    }

    /// Completes the pending move if its ref has moved, and otherwise rolls it back.
    pub(in crate::repo) fn settle(&self, lock: &Lock, after_crash: bool) -> Result<Option<Recovered>> {
        let Some(record) = Journal::new(self.repo).pending()? else { return Ok(None) };
        let step = record.step;
        IndexLock::new(self.repo).release()?;
        if after_crash {
            self.remove_dead_ref_locks(&step)?;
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
        if step.undoes.is_none() {
            Completion::new(self.repo).leave_created_branch(&step, step.old)?;
        }
        remove(&Journal::new(self.repo).pending_path())?;
        Ok(Some(Recovered::RolledBack { step, kept }))
    }

    /// Removes the ref locks that a killed move left. Git holds such a lock only for a moment,
    /// so one that is about as old as the move and does not go away is the move's.
    fn remove_dead_ref_locks(&self, step: &BranchMove) -> Result<()> {
        let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
        // The journal is written again after the ref is locked, so a lock may be somewhat older than the journal.
        let journal_written = modified(&Journal::new(self.repo).pending_path());
        let earliest = journal_written.and_then(|written| written.checked_sub(Duration::from_secs(600)));
        let mut suspects = Vec::new();
        for path in self.possible_ref_locks(step) {
            if let Some(made) = modified(&path)
                && earliest.is_none_or(|earliest| made >= earliest)
            {
                suspects.push((path, made));
            }
        }
        if !suspects.is_empty() {
            std::thread::sleep(Duration::from_secs(1));
        }
        for (path, made) in suspects {
            if modified(&path) == Some(made) {
                remove(&path)?;
            }
        }
        Ok(())
    }

    fn possible_ref_locks(&self, step: &BranchMove) -> Vec<PathBuf> {
        let mut locks = Vec::new();
        if let Some(branch) = &step.branch {
            locks.push(self.repo.common_dir.join(format!("refs/heads/{branch}.lock")));
        }
        // With reftable, an update locks the list of tables, and also each table that it compacts.
        for dir in [&self.repo.git_dir, &self.repo.common_dir] {
            let files = paths_in(&dir.join("reftable")).into_iter();
            locks.extend(files.filter(|path| path.extension().is_some_and(|extension| extension == "lock")));
        }
        locks.push(self.repo.git_dir.join("HEAD.lock"));
        locks.push(self.repo.common_dir.join("packed-refs.lock"));
        locks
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
            if !self.is_written_from(&path, [old, new])? {
                kept.push(path);
            } else if old.is_some() {
                to_check_out.push(path);
            } else {
                remove(&file)?;
                self.remove_empty_parents(&path);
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

    fn remove_empty_parents(&self, path: &RepoPath) {
        for dir in path.ancestors() {
            if fs::remove_dir(self.repo.root.join(dir.as_path())).is_err() {
                break;
            }
        }
    }

    /// Whether the user's file is missing, is one of these versions, or is half of one. Replacing it then loses nothing.
    fn is_written_from(&self, path: &RepoPath, versions: [Option<TreeEntry>; 2]) -> Result<bool> {
        let file = self.repo.root.join(path.as_path());
        if fs::symlink_metadata(&file).is_err() {
            return Ok(true);
        }
        let content = match fs::read_link(&file) {
            Ok(target) => os::bytes_of(&target).to_vec(),
            Err(_) => fs::read(&file)?,
        };
        for entry in versions.into_iter().flatten().filter(|entry| entry.kind != EntryKind::Submodule) {
            let whole = Checkout::new(self.repo).as_checked_out(path, entry.id)?;
            // A write that is cut short stops at the end of a block.
            let half_written = content.len() % 512 == 0 && whole.starts_with(&content);
            if content == whole || half_written || content == self.repo.objects.read(entry.id)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
