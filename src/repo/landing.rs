//! Moves the branch, the index and the user's files together, or not at all.
//!
//! `merge --ff-only` is not used: it lands on whatever branch is checked out by
//! then, obeys `merge.autoStash`, and overwrites ignored files. The order here is
//! journal, lock the index, lock the ref, check, write files, swap the index,
//! commit the ref. The ref moves last, so it tells recovery which way to go.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::git::Git;
use super::{Id, Kind, Lock, Move, Recovered, Repo, remove};
use crate::model::text::list;
use crate::model::{Halt, RepoPath};
use crate::os::{Conversation, without_interruption};

/// What our `index.lock` holds, so that recovery never removes another program's.
const INDEX_LOCK_MARK: &[u8] = b"git-fix\n";

impl Repo {
    pub fn land(&self, lock: &Lock, step: &Move) -> Result<()> {
        self.objects.flush()?;
        without_interruption(|| {
            self.write_pending(step, false)?;
            let Err(error) = self.advance(lock, step) else {
                // The branch has moved, so this is no halt. The journal stays until a command can complete it.
                let _ = self.complete(step).or_else(|_| self.complete(step));
                return Ok(());
            };
            match self.settle(lock, false) {
                Ok(Some(Recovered::Completed(_))) => Ok(()),
                Ok(_) => Err(error),
                Err(also) => Err(Halt::new(
                    format!("landing stopped halfway: {error:#}"),
                    "mend the cause, then run `git fix recover`",
                )
                .showing(format!("{also:#}"))
                .into()),
            }
        })
    }

    fn advance(&self, lock: &Lock, step: &Move) -> Result<()> {
        let moved = || Halt::new("HEAD moved during the run", "run the command again");
        let creates = step.switch.as_ref().filter(|_| step.undoes.is_none());
        let starts_on = creates.map_or(&step.branch, |switch| &switch.from);
        if self.branch()? != *starts_on
            || self.commit_named("HEAD")? != Some(step.old)
            || self.unfinished_operation()?.is_some()
        {
            return Err(moved().into());
        }
        let reason = format!(
            "git fix: {} {}",
            if step.undoes.is_some() { "undo" } else { "run" },
            step.undoes.as_ref().unwrap_or(&step.run)
        );
        let index = self.lock_index()?;
        if let (Some(_), Some(branch)) = (creates, &step.branch) {
            self.git(["update-ref", "-m", &reason, &format!("refs/heads/{branch}"), &step.old.to_string(), ""])
                .run()?;
            self.point_head(Some(branch), step.old)?;
        }
        let mut transaction = self.git(["update-ref", "-m", &reason, "--stdin"]).cmd.uninterruptible().converse()?;
        transaction.send(format!("start\nupdate HEAD {} {}\nprepare\n", step.new, step.old).as_bytes())?;
        await_answer(&mut transaction, "prepare: ok")?;
        if self.branch()? != step.branch {
            return Err(moved().into());
        }

        let changed = self.changed_paths(step.old, step.new)?;
        self.refuse_to_overwrite(step, &changed, &index.modified_among(lock, step.old, &changed)?)?;
        self.require_writable_directories(&changed)?;
        self.write_pending(step, true)?;
        index
            .git(
                lock,
                ["read-tree", "--no-recurse-submodules", "-m", "-u", &step.old.to_string(), &step.new.to_string()],
            )?
            .run()?;
        index.publish()?;
        transaction.send(b"commit\n")?;
        await_answer(&mut transaction, "commit: ok")
    }

    fn refuse_to_overwrite(&self, step: &Move, changed: &[RepoPath], modified: &HashSet<RepoPath>) -> Result<()> {
        let (old_tree, new_tree) = (self.objects.tree_of(step.old)?, self.objects.tree_of(step.new)?);
        let mut at_risk: Vec<RepoPath> = changed.iter().filter(|path| modified.contains(path)).cloned().collect();
        for path in changed {
            if self.objects.entry(new_tree, path)?.is_some_and(|entry| entry.kind.is_file() || entry.kind == Kind::Link)
            {
                self.untracked_in_the_way(old_tree, path, &mut at_risk)?;
            }
        }
        at_risk.sort();
        at_risk.dedup();
        if at_risk.is_empty() {
            return Ok(());
        }
        let message = format!("uncommitted work in {} would be lost", list(at_risk));
        Err(Halt::new(message, "commit, stash or move it, then run the command again").into())
    }

    /// Adds what writing a file at `path` would destroy: a file there, one where a directory must go,
    /// or those in a directory there. Git spares none of them if they are ignored.
    fn untracked_in_the_way(&self, tree: Id, path: &RepoPath, found: &mut Vec<RepoPath>) -> Result<()> {
        let on_disk = |path: &RepoPath| self.root.join(path.as_path());
        let is_no_dir = |dir: &RepoPath| fs::symlink_metadata(on_disk(dir)).is_ok_and(|found| !found.is_dir());
        let mut waiting = vec![path.ancestors().filter(is_no_dir).last().unwrap_or_else(|| path.clone())];
        while let Some(at) = waiting.pop() {
            let Ok(metadata) = fs::symlink_metadata(on_disk(&at)) else { continue };
            if metadata.is_dir() {
                for child in fs::read_dir(on_disk(&at))? {
                    match at.child(&child?.file_name()) {
                        Some(child) => waiting.push(child),
                        None => found.push(at.clone()),
                    }
                }
            } else if self.objects.entry(tree, &at)?.is_none_or(|entry| entry.kind == Kind::Directory) {
                found.push(at);
            }
        }
        Ok(())
    }

    /// Git only warns of a file that it cannot delete, and would leave it behind as untracked.
    fn require_writable_directories(&self, changed: &[RepoPath]) -> Result<()> {
        let parent = |path: &RepoPath| {
            path.ancestors()
                .map(|dir| self.root.join(dir.as_path()))
                .find(|dir| dir.is_dir())
                .unwrap_or(self.root.clone())
        };
        let dirs: BTreeSet<PathBuf> = changed.iter().map(parent).collect();
        match dirs.iter().find(|dir| rustix::fs::access(*dir, rustix::fs::Access::WRITE_OK).is_err()) {
            Some(dir) => {
                let next = "mend its owner or permissions, then run the command again";
                Err(Halt::new(format!("cannot write in {}", dir.display()), next).into())
            }
            None => Ok(()),
        }
    }

    /// The steps that follow the move of the ref. Each can be repeated.
    pub(super) fn complete(&self, step: &Move) -> Result<()> {
        if step.undoes.is_some() {
            self.leave_created_branch(step, step.new)?;
        }
        self.close_pending(step)
    }

    /// Returns to where `--branch` started, and deletes that branch, if both are still at `start`.
    pub(super) fn leave_created_branch(&self, step: &Move, start: Id) -> Result<()> {
        let (Some(switch), Some(created)) = (&step.switch, &step.branch) else { return Ok(()) };
        let can_return = match &switch.from {
            Some(from) => self.branch_tip(from)? == Some(start),
            None => true,
        };
        if !can_return || self.branch_tip(created)? != Some(start) {
            return Ok(());
        }
        if self.branch()? == step.branch {
            if switch.from.as_deref().map(|from| self.is_checked_out(from)).transpose()? == Some(true) {
                return Ok(());
            }
            self.point_head(switch.from.as_deref(), start)?;
        }
        self.git(["update-ref", "-d", &format!("refs/heads/{created}"), &start.to_string()]).run()
    }

    fn is_checked_out(&self, branch: &str) -> Result<bool> {
        let listing = self.git(["worktree", "list", "--porcelain"]).text()?;
        Ok(listing.lines().any(|line| line.strip_prefix("branch refs/heads/") == Some(branch)))
    }

    fn point_head(&self, branch: Option<&str>, commit: Id) -> Result<()> {
        match branch {
            Some(branch) => self
                .git([
                    "symbolic-ref",
                    "-m",
                    &format!("git fix: switch to {branch}"),
                    "HEAD",
                    &format!("refs/heads/{branch}"),
                ])
                .run(),
            None => self.git(["update-ref", "--no-deref", "-m", "git fix: detach", "HEAD", &commit.to_string()]).run(),
        }
    }

    pub(super) fn lock_index(&self) -> Result<IndexDraft<'_>> {
        let (index, lock) = (self.git_dir.join("index"), self.git_dir.join("index.lock"));
        let mut mark = tempfile::Builder::new().prefix("git-fix").tempfile_in(&self.git_dir)?;
        mark.write_all(INDEX_LOCK_MARK)?;
        // An editor's `git status` holds the lock for a moment.
        for tries_left in (0..20).rev() {
            match mark.persist_noclobber(&lock) {
                Ok(_) => break,
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                    return Err(failed.error).context("cannot lock the index");
                }
                Err(failed) if tries_left > 0 => mark = failed.file,
                Err(_) => {
                    let next = format!("wait for it to end; if none is running, remove {}", lock.display());
                    return Err(Halt::new("another git command holds index.lock", next).into());
                }
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        let draft = IndexDraft { repo: self, path: self.git_dir.join("index.git-fix") };
        let copy = || {
            fs::copy(&index, &draft.path)?;
            // Git compares files with the index's own time to catch edits made in the same instant.
            File::options().write(true).open(&draft.path)?.set_modified(fs::metadata(&index)?.modified()?)
        };
        copy().context("cannot copy the index")?;
        Ok(draft)
    }

    /// Removes what [`Self::lock_index`] left, in this run or in a killed one.
    pub(super) fn unlock_index(&self) -> Result<()> {
        remove(&self.git_dir.join("index.git-fix"))?;
        remove(&self.git_dir.join("index.git-fix.lock"))?;
        let lock = self.git_dir.join("index.lock");
        let is_ours = fs::read(&lock).is_ok_and(|content| content == INDEX_LOCK_MARK);
        if is_ours { remove(&lock) } else { Ok(()) }
    }
}

/// A copy of the index to work on, while the real one is locked.
pub(super) struct IndexDraft<'a> {
    repo: &'a Repo,
    path: PathBuf,
}

impl IndexDraft<'_> {
    pub fn git<const N: usize>(&self, lock: &Lock, args: [&str; N]) -> Result<Git> {
        let shared = lock.share()?;
        Ok(self.repo.git(args).with(|cmd| cmd.env("GIT_INDEX_FILE", &self.path).uninterruptible().holding(shared)))
    }

    /// At least those of `paths` that are staged or edited since `commit`.
    fn modified_among(&self, lock: &Lock, commit: Id, paths: &[RepoPath]) -> Result<HashSet<RepoPath>> {
        /// Naming a few paths spares git a look at every file; naming many costs more than that.
        const MOST_NAMED: usize = 50;
        let modified = || -> Result<HashSet<RepoPath>> {
            let diff =
                self.git(lock, ["--literal-pathspecs", "diff-index", "--name-only", "-z", &commit.to_string(), "--"])?;
            let named = paths.iter().filter(|_| paths.len() <= MOST_NAMED).map(RepoPath::as_path);
            Ok(diff.args(named).paths()?.into_iter().collect())
        };
        match modified()? {
            found if !paths.iter().any(|path| found.contains(path)) => Ok(found),
            // A file may only have been touched.
            _ => {
                self.git(lock, ["update-index", "-q", "--ignore-submodules", "--refresh"])?.answer()?;
                modified()
            }
        }
    }

    pub fn publish(&self) -> Result<()> {
        fs::rename(&self.path, self.repo.git_dir.join("index")).context("cannot replace the index")
    }
}

impl Drop for IndexDraft<'_> {
    fn drop(&mut self) {
        // Recovery tries again, and reports the failure.
        let _ = self.repo.unlock_index();
    }
}

fn await_answer(transaction: &mut Conversation, wanted: &str) -> Result<()> {
    let mut said = Vec::new();
    while let Some(line) = transaction.receive(Duration::from_secs(120))? {
        if line == wanted {
            return Ok(());
        }
        said.extend((!line.ends_with(": ok")).then_some(line));
    }
    Err(Halt::new("cannot move the branch", "run the command again once no other git command is running")
        .showing(said.join("\n"))
        .into())
}
