//! Keeps Python from finding in the user's checkout a module that the fork no longer has.
//!
//! The fork comes first on the import path, but an editable install is still behind it,
//! so a fix that deletes or renames a module that is in use would pass.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::os;
use crate::repo::{Id, Repo, StoredCommit, remove};

/// The start-up script that hides the deleted modules from Python. `None` if the tree deletes none.
pub fn guard(scratch: &Path) -> Option<PathBuf> {
    Some(scratch.join("python/sitecustomize.py")).filter(|script| script.exists())
}

/// Writes or removes the script of [`guard`], for the Python files that `commit` lacks and that HEAD or its parent has.
/// The parent is what a trial builds on, which may be uncommitted work.
pub fn prepare_guard(repo: &Repo, commit: Id, scratch: &Path) -> Result<()> {
    let dir = scratch.join("python");
    let mut deleted = Vec::new();
    remove(&dir)?;
    let StoredCommit { tree, parents, .. } = repo.history().read_commit(commit)?;
    let head = repo.refs().commit_named("HEAD")?;
    let parent = parents.first().copied().filter(|&parent| head != Some(commit) && head != Some(parent));
    let mut changed = Vec::new();
    for earlier in head.into_iter().chain(parent) {
        changed.extend(repo.trees().changed_paths(earlier, tree)?);
    }
    for path in changed.into_iter().filter(|path| path.extension() == "py") {
        if repo.objects().entry(tree, &path)?.is_none() {
            deleted.push(os::bytes_of(&repo.root().join(path.as_path())).to_vec());
        }
    }
    if !deleted.is_empty() {
        fs::create_dir_all(&dir)?;
        fs::write(dir.join("deleted"), deleted.join(&0))?;
        fs::write(dir.join("sitecustomize.py"), include_str!("deleted.py"))?;
    }
    Ok(())
}
