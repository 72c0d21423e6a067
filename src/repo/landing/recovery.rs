//! Settles a move that was cut short, so that the branch is wholly old or wholly new.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::completion::Completion;
use super::index::IndexLock;
use super::journal::{BranchMove, Journal};
use crate::model::RepoPath;
use crate::os::{self, without_interruption};
use crate::repo::files::remove;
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
    /// HEAD is elsewhere by now, so the files are the user's to judge.
    Abandoned(BranchMove),
}

pub struct Recovery<'a> {
    repo: &'a Plumbing,
}

impl<'a> Recovery<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn recover(&self, lock: &Lock) -> Result<Option<Recovered>> {
        ForkHome::new(self.repo).forget_half_made()?;
        if !Journal::new(self.repo).has_pending_move() {
            return Ok(None);
        }
        without_interruption(|| self.settle(lock, true))
    }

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

    /// Git holds a ref's lock only for a moment, so one that is no older than the
    /// move and does not go away was left by the killed move.
    fn remove_dead_ref_locks(&self, step: &BranchMove) -> Result<()> {
        let branch = step.branch.iter().map(|name| self.repo.common_dir.join(format!("refs/heads/{name}.lock")));
        // Besides the list of tables, an update locks each table that it compacts.
        let tables = [&self.repo.git_dir, &self.repo.common_dir]
            .into_iter()
            .flat_map(|dir| fs::read_dir(dir.join("reftable")).into_iter().flatten().flatten())
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "lock"));
        let locks = branch
            .chain(tables)
            .chain([self.repo.git_dir.join("HEAD.lock"), self.repo.common_dir.join("packed-refs.lock")]);
        let stamp = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
        // The journal is written again after the ref is locked, so its time can be the later one.
        let started = stamp(&Journal::new(self.repo).pending_path())
            .and_then(|written| written.checked_sub(Duration::from_secs(600)));
        let held: Vec<_> =
            locks.filter_map(|path| Some((stamp(&path).filter(|&made| Some(made) >= started)?, path))).collect();
        if !held.is_empty() {
            std::thread::sleep(Duration::from_secs(1));
        }
        held.iter().filter(|(made, path)| stamp(path) == Some(*made)).try_for_each(|(_, path)| remove(path))
    }

    /// Puts back each file whose content is new, half written or missing, and touches no other.
    fn restore_files(&self, lock: &Lock, step: &BranchMove) -> Result<Vec<RepoPath>> {
        let (old_tree, new_tree) = (self.repo.objects.tree_of(step.old)?, self.repo.objects.tree_of(step.new)?);
        let index = IndexLock::new(self.repo).take()?;
        let unlike_new =
            index.git(lock, ["diff-index", "--cached", "--name-only", "-z", &step.new.to_string(), "--"])?.paths()?;
        let listing = index.git(lock, ["ls-files", "-t", "-z"])?.bytes()?;
        let sparse: Vec<RepoPath> =
            fields(&listing).filter_map(|line| RepoPath::new(line.strip_prefix(b"S ")?)).collect();
        let (mut entries, mut write, mut kept) = (Vec::new(), Vec::new(), Vec::new());
        for path in Trees::new(self.repo).changed_paths(step.old, step.new)? {
            let (old, new) = (self.repo.objects.entry(old_tree, &path)?, self.repo.objects.entry(new_tree, &path)?);
            let (old, new) = (
                old.filter(|entry| entry.kind != EntryKind::Directory),
                new.filter(|entry| entry.kind != EntryKind::Directory),
            );
            if unlike_new.binary_search(&path).is_err() {
                let entry = old.map_or_else(
                    || format!("0 {}\t", step.old),
                    |old| format!("{} {}\t", old.kind.to_git().as_octal_str(), old.id),
                );
                entries.extend([entry.as_bytes(), path.as_bytes(), b"\0"].concat());
            }
            let file = self.repo.root.join(path.as_path());
            if sparse.binary_search(&path).is_ok() || file.is_dir() && !file.is_symlink() {
                continue;
            }
            if !self.is_written_from(&path, [old, new])? {
                kept.push(path);
            } else if old.is_some() {
                write.push(path);
            } else {
                remove(&file)?;
                // Only empty directories go.
                path.ancestors()
                    .take_while(|dir| fs::remove_dir(self.repo.root.join(dir.as_path())).is_ok())
                    .for_each(drop);
            }
        }
        index.git(lock, ["update-index", "-z", "--index-info"])?.input(entries).run()?;
        let resparse =
            sparse.iter().filter(|path| self.repo.objects.entry(old_tree, path).is_ok_and(|entry| entry.is_some()));
        index.git(lock, ["update-index", "--skip-worktree", "-z", "--stdin"])?.input(nul_separated(resparse)).run()?;
        index.git(lock, ["checkout-index", "-f", "-u", "-z", "--stdin"])?.input(nul_separated(&write)).run()?;
        index.publish()?;
        Ok(kept)
    }

    /// Whether the user's `path` holds nothing that is not in one of these versions.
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
