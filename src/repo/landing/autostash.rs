//! Keeps the user's uncommitted work in a stash while the branch moves.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::debris::{is_written_from, locks_in, ref_locks, remove_dead_locks, remove_with_empty_parents};
use super::journal::BranchMove;
use crate::model::RepoPath;
use crate::model::halt::RepoHalt;
use crate::os::without_interruption;
use crate::repo::files::{paths_in, remove, write_atomically};
use crate::repo::git::nul_separated;
use crate::repo::history::{Commits, Trees};
use crate::repo::lock::Lock;
use crate::repo::objects::EntryKind;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;
use crate::repo::worktree::{FileModes, Staging, Stash, StatusLine, Worktree, stored_name, stored_path};

/// All that is needed to give the user's work back. It is on disk for as long as that is still to do.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// The stash's message.
    name: String,
    /// The commits that the move goes from and to.
    heads: Vec<String>,
    /// The index as a tree.
    index: String,
    /// The files to stage again from that tree.
    staged: Vec<String>,
    /// The files to add again with `git add -N`.
    intended: Vec<String>,
    modes: FileModes,
}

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
        let index = Staging::new(self.repo).tree_of_index()?;
        Commits::new(self.repo).publish_tree(index, step.old)?;
        let record = Record {
            name: format!("git fix plan {}", step.run),
            heads: vec![step.old.to_string(), step.new.to_string()],
            index: index.to_string(),
            staged: staged.iter().map(stored_name).collect(),
            intended: intended.iter().map(stored_name).collect(),
            modes: FileModes::read(self.repo, work.iter().map(|file| &file.path)),
        };
        let mut push = self.repo.git(["stash", "push", "-q", "--include-untracked", "-m", &record.name, "--"]);
        for file in &excepted {
            let mut pathspec = OsString::from(":(exclude,literal)");
            pathspec.push(file.path.as_path());
            push = push.args([pathspec]);
        }
        let lock = self.lock()?;
        let stash_and_move = || {
            worktree.run_on_paths(["reset", "-q", "HEAD"], &[staged.as_slice(), &intended].concat())?;
            let shared = lock.share()?;
            push.with(|cmd| cmd.uninterruptible().holding(shared)).run()?;
            advance()
        };
        without_interruption(|| {
            write_atomically(&self.record_path(), &serde_json::to_vec(&record)?)?;
            match (stash_and_move(), self.restore(&lock, &record)) {
                (Ok(()), Ok(())) => Ok(StashedWork::Restored),
                (Ok(()), Err(error)) => Ok(StashedWork::NotRestored(error)),
                // That the user's work is still in a stash matters more than why the move failed.
                (Err(_), Err(error)) | (Err(error), Ok(())) => Err(error),
            }
        })
    }

    /// Whether a run has the user's work in a stash, or was killed while it had.
    pub fn is_pending(&self) -> bool {
        self.record_path().exists() || self.v1_record_path().exists()
    }

    /// Gives back the work that a killed run had stashed, and says whether there was any.
    /// The caller holds the worktree's lock, and has settled the landing.
    pub fn recover(&self, _: &Lock) -> Result<bool> {
        let Some((path, mut record)) = self.read_record()? else { return Ok(false) };
        // What the user has staged or committed since is newer than the record's index.
        let staged_since: Vec<String> = Worktree::new(self.repo)
            .status()?
            .iter()
            .filter(|file| file.is_staged())
            .map(|file| stored_name(&file.path))
            .collect();
        let is_at_head = self.is_at_head(&record)?;
        record.staged.retain(|path| is_at_head && !staged_since.contains(path));
        let lock = self.lock()?;
        without_interruption(|| {
            self.remove_debris(&path)?;
            if let Some(stash) = self.find_stash(&record)? {
                self.finish_stashing(&stash)?;
            }
            self.restore(&lock, &record)
        })?;
        Ok(true)
    }

    /// Whether the user has gone on working since the kill, so that only they can say when the stash is to come back.
    /// A locked index may be that of a `git commit` whose editor is open.
    pub fn has_user_moved_on(&self) -> Result<bool> {
        let Some((_, record)) = self.read_record()? else { return Ok(false) };
        Ok(!self.is_at_head(&record)?
            || self.repo.git_dir.join("index.lock").exists()
            || Worktree::new(self.repo).unfinished_operation()?.is_some())
    }

    /// A record of version 1 does not say where HEAD was.
    fn is_at_head(&self, record: &Record) -> Result<bool> {
        let head = Refs::new(self.repo).commit_named("HEAD")?.map(|head| head.to_string());
        Ok(record.heads.is_empty() || head.is_some_and(|head| record.heads.contains(&head)))
    }

    fn read_record(&self) -> Result<Option<(PathBuf, Record)>> {
        if let Ok(bytes) = fs::read(self.record_path()) {
            let damaged = || format!("cannot read {}; remove it if it is damaged", self.record_path().display());
            return Ok(Some((self.record_path(), serde_json::from_slice(&bytes).with_context(damaged)?)));
        }
        let name = fs::read_to_string(self.v1_record_path()).ok();
        Ok(name.map(|name| (self.v1_record_path(), Record { name, ..Record::default() })))
    }

    /// `git stash` holds this too, since it can outlive a run that is killed.
    fn lock(&self) -> Result<Lock> {
        let path = self.repo.state_dir().join("locks").join(format!("stash-{}", self.repo.worktree_key()));
        Lock::try_take(&path)?.ok_or(RepoHalt::AnotherRunHoldsLock.into())
    }

    fn record_path(&self) -> PathBuf {
        self.repo.state_dir().join("stashed/v2").join(self.repo.worktree_key())
    }

    /// Version 1 holds only the stash's message.
    fn v1_record_path(&self) -> PathBuf {
        self.repo.state_dir().join("stashed/v1").join(self.repo.worktree_key())
    }

    fn find_stash(&self, record: &Record) -> Result<Option<String>> {
        let stashes = self.repo.git(["stash", "list", "--format=%gd %gs"]).text()?;
        let found = stashes.lines().find(|line| line.ends_with(&record.name)).and_then(|line| line.split_once(' '));
        Ok(found.map(|(stash, _)| stash.to_owned()))
    }

    fn restore(&self, lock: &Lock, record: &Record) -> Result<()> {
        let worktree = Worktree::new(self.repo);
        let paths = |names: &[String]| names.iter().filter_map(|name| stored_path(name)).collect::<Vec<_>>();
        // Each of these is tried even if an earlier one has failed.
        let popped = self.find_stash(record)?.map_or(Ok(()), |stash| Stash::new(self.repo).pop(lock, &stash));
        let restaged = worktree.run_on_paths(["reset", "-q", &record.index], &paths(&record.staged));
        let intended_again = worktree.run_on_paths(["add", "-N"], &paths(&record.intended));
        record.modes.restore(self.repo);
        // The record goes even after a failure, which tells the user what to do with the stash.
        remove(&self.record_path())?;
        remove(&self.v1_record_path())?;
        popped.and(restaged).and(intended_again)
    }

    /// Removes the locks and the temporary indexes of a `git stash` that was killed.
    fn remove_debris(&self, record: &Path) -> Result<()> {
        let mut debris = ref_locks(self.repo, Refs::new(self.repo).current_branch()?.as_deref());
        debris.extend(["refs/stash.lock", "logs/refs/stash.lock"].map(|name| self.repo.common_dir.join(name)));
        debris.extend(locks_in(&self.repo.git_dir));
        let is_index =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("index.stash."));
        debris.extend(paths_in(&self.repo.git_dir).into_iter().filter(is_index));
        remove_dead_locks(debris, record)
    }

    /// Puts the stash's paths back to HEAD where a push or a pop stopped halfway, so that it can be popped whole.
    /// A path that holds anything which the stash and HEAD do not have is the user's, and stays.
    fn finish_stashing(&self, stash: &str) -> Result<()> {
        let (worktree, trees, objects) = (Worktree::new(self.repo), Trees::new(self.repo), &self.repo.objects);
        let commit = |name: &str| Refs::new(self.repo).commit_named(name);
        // A stash's parents are the commit that it was made on, the index, and perhaps the untracked files.
        let [base, index, untracked] = [1, 2, 3].map(|parent| commit(&format!("{stash}^{parent}")));
        let (Some(head), Some(files), Some(base), Some(index)) = (commit("HEAD")?, commit(stash)?, base?, index?)
        else {
            return Ok(());
        };
        if !worktree.unmerged_paths()?.is_empty() {
            return Ok(());
        }
        let mut paths = [trees.changed_paths(base, files)?, trees.changed_paths(base, index)?].concat();
        let mut known = vec![objects.tree_of(head)?];
        for commit in [files, index] {
            known.extend([objects.tree_of(commit)?, trees.try_merge(head, commit)?.tree]);
        }
        if let Some(untracked) = untracked? {
            paths.extend(trees.files_in(untracked)?);
            known.push(objects.tree_of(untracked)?);
        }
        paths.sort();
        paths.dedup();

        let staged = Staging::new(self.repo).tree_of_index()?;
        let (mut to_check_out, mut to_remove) = (Vec::new(), Vec::new());
        for path in paths {
            let file_in = |tree| Ok(objects.entry(tree, &path)?.filter(|entry| entry.kind != EntryKind::Directory));
            let versions = known.iter().map(|&tree| file_in(tree)).collect::<Result<Vec<_>>>()?;
            let is_dir = self.repo.root.join(path.as_path()).symlink_metadata().is_ok_and(|found| found.is_dir());
            if is_dir || !versions.contains(&file_in(staged)?) || !is_written_from(self.repo, &path, &versions)? {
                continue;
            }
            if versions[0].is_some() { to_check_out.push(path) } else { to_remove.push(path) }
        }
        worktree.run_on_paths(["reset", "-q", "HEAD"], &[to_check_out.as_slice(), &to_remove].concat())?;
        for path in &to_remove {
            remove_with_empty_parents(self.repo, path)?;
        }
        self.repo.git(["checkout-index", "-f", "-u", "-z", "--stdin"]).input(nul_separated(&to_check_out)).run()
    }
}
