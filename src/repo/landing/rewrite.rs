//! Changes the user's uncommitted work, in the files and perhaps the index, wholly or not at all. No ref moves.
//!
//! That work is in no commit, so no file is ever half written: each is replaced by a rename. The order is save both
//! versions in a pack, journal, lock the index, check, replace the files, swap the index. The index comes last, so it
//! tells recovery which way to go. A rewrite of the files alone is rolled back until its journal is filed.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::debris::{remove_empty_parents, remove_with_empty_parents};
use super::index::{IndexDraft, IndexLock};
use super::journal::{BranchMove, Journal, JournalRecord, Rewrite, TreePair};
use crate::model::RepoPath;
use crate::model::halt::{RepoHalt, UncommittedHalt};
use crate::os;
use crate::repo::files::{paths_in, remove, write_atomically};
use crate::repo::git::{fields, nul_separated};
use crate::repo::history::{Commits, Trees};
use crate::repo::id::Id;
use crate::repo::lock::Lock;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;
use crate::repo::worktree::{Disk, FileModes, OnDisk};

/// How a rewrite that was cut short has ended.
#[derive(Debug)]
pub enum Settled {
    Completed,
    /// With the files that the user has changed since, which are left as they are.
    RolledBack(Vec<RepoPath>),
    Abandoned,
}

/// A path in the index, as `git ls-files --stage -v` gives it.
struct IndexEntry {
    /// `S` for skip-worktree, in lower case for assume-unchanged.
    tag: u8,
    /// The mode, the id and the stage.
    content: String,
}

pub struct Rewriter<'a> {
    repo: &'a Plumbing,
}

impl<'a> Rewriter<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Saves what a rollback or an undo will need, where `git gc` cannot take it.
    pub(super) fn save(&self, run: &str, rewrite: &Rewrite) -> Result<()> {
        let trees: Vec<Id> =
            rewrite.index.iter().chain([&rewrite.files]).flat_map(|pair| [pair.old, pair.new]).collect();
        let objects = &self.repo.objects;
        // The pack has the bytes on disk, also of files that are private or that git stores encrypted.
        let dir = self.packs_dir();
        fs::create_dir_all(dir.parent().unwrap_or(&dir))?;
        os::create_private_dirs(&dir)?;
        write_atomically(&self.pack_path(run), &objects.export(&trees, objects.empty_tree())?)
    }

    /// Makes the trees of that run's rewrite readable.
    pub fn load(&self, run: &str) -> Result<()> {
        let path = self.pack_path(run);
        self.repo.objects.import(fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?)
    }

    /// Removes the packs whose journal is gone. No move may be pending. What resists is tried again next time.
    pub(super) fn remove_unused_packs(&self, _: &Lock) {
        let journal = Journal::new(self.repo);
        for pack in paths_in(&self.packs_dir()) {
            if !pack.file_stem().is_some_and(|run| journal.has_landing(&run.to_string_lossy())) {
                let _ = remove(&pack);
            }
        }
    }

    fn packs_dir(&self) -> PathBuf {
        self.repo.state_dir().join("uncommitted/v1").join(self.repo.worktree_key())
    }

    fn pack_path(&self, run: &str) -> PathBuf {
        self.packs_dir().join(format!("{run}.pack"))
    }

    /// Whether HEAD is where it was when the rewrite was made.
    pub fn is_at_head(&self, step: &BranchMove, rewrite: &Rewrite) -> Result<bool> {
        let head = Refs::new(self.repo).head()?;
        Ok(head.branch == step.branch && head.commit.map(|commit| commit.to_string()) == rewrite.head)
    }

    /// Makes the rewrite, whose journal is pending.
    pub(super) fn advance(&self, lock: &Lock, step: &BranchMove, rewrite: &Rewrite) -> Result<()> {
        let draft = rewrite.index.map(|pair| self.draft_index(lock, pair)).transpose()?;
        if !self.is_at_head(step, rewrite)? {
            return Err(RepoHalt::HeadMoved.into());
        }
        let files = rewrite.files;
        let changed = self.changed(files)?;
        let mut modes = FileModes::before_checkout(self.repo, files.old, files.new, &changed)?;
        let journal = Journal::new(self.repo);
        if let Some(undone) = &step.undoes {
            modes.add_missing_files(self.repo, journal.modes_before(undone));
        }
        journal.write_pending_rewrite(step, rewrite, Some(&modes))?;
        for path in changed {
            if !self.replace(&path, files, &step.run, &modes)? {
                return Err(RepoHalt::ChangedDuringRun { paths: vec![path] }.into());
            }
        }
        let Some(draft) = draft else { return Ok(()) };
        // The new entries lack the files' sizes and times, without which plumbing takes the files for edited.
        draft.git(lock, ["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"])?.answer()?;
        draft.publish()
    }

    /// Locks the index, and returns a copy of it with the change.
    fn draft_index(&self, lock: &Lock, pair: TreePair) -> Result<IndexDraft<'a>> {
        let commits = Commits::new(self.repo);
        commits.publish_tree(pair.new, commits.head_or_empty()?)?;
        let draft = IndexLock::new(self.repo).take()?;
        let (changed, entries) = (self.changed(pair)?, self.index_entries()?);
        let restaged = self.unlike(&entries, pair.old, &changed)?;
        if !restaged.is_empty() {
            return Err(UncommittedHalt::StagedDuringRun(restaged).into());
        }
        let (mut info, mut written) = (Vec::new(), Vec::new());
        for path in &changed {
            let entry = self.as_in_index(pair.new, path)?;
            written.extend(entry.as_ref().map(|_| path));
            // Mode 0 removes the entry, whatever the id.
            let entry = entry.unwrap_or_else(|| format!("0 {} 0", pair.new));
            info.extend([entry.as_bytes(), b"\t", path.as_bytes(), b"\0"].concat());
        }
        draft.git(lock, ["update-index", "-z", "--index-info"])?.input(info).run()?;
        // Writing an entry has cleared its flags.
        for (flag, tags) in [("--skip-worktree", b"Ss"), ("--assume-unchanged", b"hs")] {
            let had_flag = |path: &&RepoPath| entries.get(path).is_some_and(|entry| tags.contains(&entry.tag));
            let paths = nul_separated(written.iter().copied().filter(had_flag));
            if !paths.is_empty() {
                draft.git(lock, ["update-index", flag, "-z", "--stdin"])?.input(paths).run()?;
            }
        }
        Ok(draft)
    }

    /// Takes one file from its old version to its new one. False, and nothing changes, if it is not the old one.
    fn replace(&self, path: &RepoPath, pair: TreePair, run: &str, modes: &FileModes) -> Result<bool> {
        let disk = Disk::new(self.repo);
        let (old, new) = (disk.in_tree(pair.old, path)?, disk.in_tree(pair.new, path)?);
        if disk.read(path)? != old {
            return Ok(false);
        }
        let OnDisk::File { content, executable } = &new else {
            return remove_with_empty_parents(self.repo, path).map(|()| true);
        };
        disk.write_draft(path, run, (content, *executable), modes)?;
        // Writing the draft waits for the disk, and an editor may have saved meanwhile.
        if disk.read(path)? != old {
            return remove(&disk.draft_of(path, run)).map(|()| false);
        }
        disk.publish_draft(path, run).map(|()| true)
    }

    /// Completes the pending rewrite if the index has it, and otherwise rolls it back.
    pub(super) fn settle(&self, lock: &Lock, record: &JournalRecord, rewrite: &Rewrite) -> Result<Settled> {
        IndexLock::new(self.repo).release()?;
        let settled =
            if record.checkout_started { self.settle_files(record, rewrite)? } else { Settled::RolledBack(Vec::new()) };
        let journal = Journal::new(self.repo);
        match settled {
            Settled::Completed => journal.close_pending(&record.step)?,
            _ => remove(&journal.pending_path())?,
        }
        self.remove_unused_packs(lock);
        Ok(settled)
    }

    fn settle_files(&self, record: &JournalRecord, rewrite: &Rewrite) -> Result<Settled> {
        let (disk, run) = (Disk::new(self.repo), &record.step.run);
        self.load(run)?;
        let changed = self.changed(rewrite.files)?;
        for path in &changed {
            remove(&disk.draft_of(path, run))?;
        }
        if let Some(pair) = rewrite.index
            && self.index_unlike(pair.new, pair)?.is_empty()
        {
            return Ok(Settled::Completed);
        }
        // An undo was killed after it had dropped the record of its run, which is its last step but one.
        if record.step.undoes.as_ref().is_some_and(|undone| !Journal::new(self.repo).has_landing(undone)) {
            return Ok(Settled::Completed);
        }
        if !self.is_at_head(&record.step, rewrite)? {
            // The files are the user's business now, but one that was removed may have no other copy than the pack's.
            for path in &changed {
                if disk.in_tree(rewrite.files.new, path)? == OnDisk::Absent {
                    self.replace(path, rewrite.files.reversed(), run, &record.modes)?;
                }
            }
            return Ok(Settled::Abandoned);
        }
        let mut kept = Vec::new();
        for path in changed {
            let old = disk.in_tree(rewrite.files.old, &path)?;
            if disk.read(&path)? != old {
                if !self.replace(&path, rewrite.files.reversed(), run, &record.modes)? {
                    kept.push(path);
                }
            } else if old == OnDisk::Absent {
                // A directory may have been made for it.
                remove_empty_parents(self.repo, &path);
            }
        }
        Ok(Settled::RolledBack(kept))
    }

    /// The paths that differ within the pair.
    pub fn changed(&self, pair: TreePair) -> Result<Vec<RepoPath>> {
        Trees::new(self.repo).changed_paths(pair.old, pair.new)
    }

    /// Of the paths that differ within `pair`, those that the index does not have as `tree` does.
    pub fn index_unlike(&self, tree: Id, pair: TreePair) -> Result<Vec<RepoPath>> {
        self.unlike(&self.index_entries()?, tree, &self.changed(pair)?)
    }

    fn unlike(&self, entries: &HashMap<RepoPath, IndexEntry>, tree: Id, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        let mut unlike = Vec::new();
        for path in paths {
            if entries.get(path).map(|entry| &entry.content) != self.as_in_index(tree, path)?.as_ref() {
                unlike.push(path.clone());
            }
        }
        Ok(unlike)
    }

    fn as_in_index(&self, tree: Id, path: &RepoPath) -> Result<Option<String>> {
        let entry = self.repo.objects.entry(tree, path)?.filter(|entry| entry.kind.is_file());
        Ok(entry.map(|entry| format!("{} {} 0", entry.kind.to_git().as_octal_str(), entry.id)))
    }

    fn index_entries(&self) -> Result<HashMap<RepoPath, IndexEntry>> {
        let listing = self.repo.git(["ls-files", "--stage", "-v", "-z"]).bytes()?;
        let read = |line: &[u8]| {
            let (start, path) = line.split_at(memchr::memchr(b'\t', line)?);
            let content = String::from_utf8_lossy(start.get(2..)?).into_owned();
            Some((RepoPath::new(&path[1..])?, IndexEntry { tag: *start.first()?, content }))
        };
        Ok(fields(&listing).filter_map(read).collect())
    }
}
