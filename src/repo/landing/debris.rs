//! Tells what a killed git command has left from what is the user's.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::model::RepoPath;
use crate::os;
use crate::repo::files::{paths_in, remove};
use crate::repo::objects::{EntryKind, TreeEntry};
use crate::repo::plumbing::Plumbing;
use crate::repo::worktree::Checkout;

/// How far apart a command's lock and our record of that command may have been written.
const SAME_RUN: Duration = Duration::from_secs(600);

/// Removes those of `locks` that the run which wrote `record` left. Git holds a lock only for a moment,
/// so one that is about as old as the record and does not go away is that run's.
pub fn remove_dead_locks(locks: Vec<PathBuf>, record: &Path) -> Result<()> {
    let modified = |path: &Path| fs::metadata(path).and_then(|found| found.modified()).ok();
    let written = modified(record);
    let mut suspects = Vec::new();
    for path in locks {
        if let Some(made) = modified(&path)
            && written.is_none_or(|written| made + SAME_RUN >= written && made <= written + SAME_RUN)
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

/// The locks that an update of HEAD on `branch` may take.
pub fn ref_locks(repo: &Plumbing, branch: Option<&str>) -> Vec<PathBuf> {
    let mut locks = Vec::new();
    if let Some(branch) = branch {
        locks.push(repo.common_dir.join(format!("refs/heads/{branch}.lock")));
    }
    // With reftable, an update locks the list of tables, and also each table that it compacts.
    for dir in [&repo.git_dir, &repo.common_dir] {
        locks.extend(locks_in(&dir.join("reftable")));
    }
    locks.push(repo.git_dir.join("HEAD.lock"));
    locks.push(repo.common_dir.join("packed-refs.lock"));
    locks
}

pub fn locks_in(dir: &Path) -> Vec<PathBuf> {
    let mut files = paths_in(dir);
    files.retain(|path| path.extension().is_some_and(|extension| extension == "lock"));
    files
}

/// Whether the user's file is missing, is one of these versions, or is half of one. Replacing it then loses nothing.
pub fn is_written_from(repo: &Plumbing, path: &RepoPath, versions: &[Option<TreeEntry>]) -> Result<bool> {
    let file = repo.root.join(path.as_path());
    if fs::symlink_metadata(&file).is_err() {
        return Ok(true);
    }
    let content = match fs::read_link(&file) {
        Ok(target) => os::bytes_of(&target).to_vec(),
        Err(_) => fs::read(&file)?,
    };
    for entry in versions.iter().flatten().filter(|entry| entry.kind != EntryKind::Submodule) {
        let whole = Checkout::new(repo).as_checked_out(path, entry.id)?;
        // A write that is cut short stops at the end of a block.
        let half_written = content.len() % 512 == 0 && whole.starts_with(&content);
        if content == whole || half_written || content == repo.objects.read(entry.id)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Removes one of the user's files, and the directories that this leaves empty.
pub fn remove_with_empty_parents(repo: &Plumbing, path: &RepoPath) -> Result<()> {
    remove(&repo.root.join(path.as_path()))?;
    remove_empty_parents(repo, path);
    Ok(())
}

pub fn remove_empty_parents(repo: &Plumbing, path: &RepoPath) {
    for dir in path.ancestors() {
        if fs::remove_dir(repo.root.join(dir.as_path())).is_err() {
            break;
        }
    }
}
