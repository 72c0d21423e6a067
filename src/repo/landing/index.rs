//! Locks the user's index as git does, and replaces it in one step.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::model::RepoPath;
use crate::model::halt::RepoHalt;
use crate::repo::files::remove;
use crate::repo::git::Git;
use crate::repo::id::Id;
use crate::repo::lock::Lock;
use crate::repo::plumbing::Plumbing;

/// What our `index.lock` holds, so that recovery never removes another program's.
const INDEX_LOCK_MARK: &[u8] = b"git-fix\n";

pub struct IndexLock<'a> {
    repo: &'a Plumbing,
}

impl<'a> IndexLock<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub(in crate::repo) fn take(&self) -> Result<IndexDraft<'a>> {
        let (index, lock) = (self.repo.git_dir.join("index"), self.repo.git_dir.join("index.lock"));
        let mut mark = tempfile::Builder::new().prefix("git-fix").tempfile_in(&self.repo.git_dir)?;
        mark.write_all(INDEX_LOCK_MARK)?;
        // Tried for a second, since an editor's `git status` holds the lock for a moment.
        for tries_left in (0..20).rev() {
            match mark.persist_noclobber(&lock) {
                Ok(_) => break,
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                    return Err(failed.error).context("cannot lock the index");
                }
                Err(failed) if tries_left > 0 => mark = failed.file,
                Err(_) => return Err(RepoHalt::IndexLocked { lock }.into()),
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        let draft = IndexDraft { repo: self.repo, path: self.repo.git_dir.join("index.git-fix") };
        let copy = || {
            fs::copy(&index, &draft.path)?;
            // Git compares files with the index's own time to catch edits made in the same instant.
            File::options().write(true).open(&draft.path)?.set_modified(fs::metadata(&index)?.modified()?)
        };
        copy().context("cannot copy the index")?;
        Ok(draft)
    }

    /// Removes what [`Self::take`] left, in this run or in a killed one.
    pub(in crate::repo) fn release(&self) -> Result<()> {
        remove(&self.repo.git_dir.join("index.git-fix"))?;
        remove(&self.repo.git_dir.join("index.git-fix.lock"))?;
        let lock = self.repo.git_dir.join("index.lock");
        let is_ours = fs::read(&lock).is_ok_and(|content| content == INDEX_LOCK_MARK);
        if is_ours { remove(&lock) } else { Ok(()) }
    }
}

/// A copy of the index to work on, while the real one is locked.
pub(in crate::repo) struct IndexDraft<'a> {
    repo: &'a Plumbing,
    path: PathBuf,
}

impl IndexDraft<'_> {
    pub fn git<const N: usize>(&self, lock: &Lock, args: [&str; N]) -> Result<Git> {
        let shared = lock.share()?;
        Ok(self.repo.git(args).with(|cmd| cmd.env("GIT_INDEX_FILE", &self.path).uninterruptible().holding(shared)))
    }

    /// Those of `paths` that are staged or edited since `commit`. It may hold other paths as well.
    pub fn modified_among(&self, lock: &Lock, commit: Id, paths: &[RepoPath]) -> Result<HashSet<RepoPath>> {
        /// Naming a few paths spares git a look at every file; naming many costs more than that.
        const MOST_NAMED: usize = 50;
        let modified = || -> Result<HashSet<RepoPath>> {
            let diff =
                self.git(lock, ["--literal-pathspecs", "diff-index", "--name-only", "-z", &commit.to_string(), "--"])?;
            let named = if paths.len() <= MOST_NAMED { paths } else { &[] };
            Ok(diff.args(named.iter().map(RepoPath::as_path)).paths()?.into_iter().collect())
        };
        let found = modified()?;
        if !paths.iter().any(|path| found.contains(path)) {
            return Ok(found);
        }
        // Git also lists a file of which only the time has changed, until the index is refreshed.
        self.git(lock, ["update-index", "-q", "--ignore-submodules", "--refresh"])?.answer()?;
        modified()
    }

    /// Makes the copy the real index.
    pub fn publish(&self) -> Result<()> {
        fs::rename(&self.path, self.repo.git_dir.join("index")).context("cannot replace the index")
    }
}

impl Drop for IndexDraft<'_> {
    fn drop(&mut self) {
        // If this fails, recovery tries again and reports the failure.
        let _ = IndexLock::new(self.repo).release();
    }
}
