//! The directory that holds the forks, and what git has on record about them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::model::text::digest;
use crate::os::{self, path_from_bytes};
use crate::repo::files::{paths_in, remove};
use crate::repo::git::fields;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;

pub struct ForkHome<'a> {
    repo: &'a Plumbing,
}

impl<'a> ForkHome<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// This repository's directory in the user's cache, or in a private temporary
    /// directory when the cache cannot be written or is inside the checkout.
    pub fn dir(&self) -> Result<PathBuf> {
        let absolute = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|dir| dir.is_absolute());
        let cache = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
        if let Some(cache) = cache
            && let Some(dir) = self.usable_dir_in(&cache.join("git-fix"))
        {
            return Ok(dir);
        }
        let fallback = std::env::temp_dir().join(format!("git-fix-{}", os::user_id()));
        self.usable_dir_in(&fallback).context("no directory for forks can be written; set XDG_CACHE_HOME")
    }

    /// Makes this repository's directory in `base`. It must be the user's own, and outside the checkout.
    fn usable_dir_in(&self, base: &Path) -> Option<PathBuf> {
        let key = digest([os::bytes_of(&self.repo.common_dir)]);
        let dir = base.join(&key[..16]);
        if dir.starts_with(&self.repo.root) {
            return None;
        }
        os::create_private_dirs(&dir).ok()?;
        if !os::is_owned_by_user(base) || !os::can_write(&dir) {
            return None;
        }
        // A link may still lead into the checkout.
        dir.canonicalize().ok().filter(|real| !real.starts_with(&self.repo.root))
    }

    /// Removes the record that a killed `git worktree add` left of a fork. It has no HEAD,
    /// which would fail the user's `git fsck` and `git gc`.
    pub fn forget_half_made(&self) -> Result<()> {
        // Git keeps a record locked while it makes it, and writes its index only afterwards.
        let is_half_made = |record: &Path| record.join("locked").exists() && !record.join("index").exists();
        for record in paths_in(&self.repo.common_dir.join("worktrees")) {
            if !is_half_made(&record) {
                continue;
            }
            let Ok(forks) = self.dir() else { break };
            let worktree = fs::read(record.join("gitdir")).unwrap_or_default();
            if path_from_bytes(&worktree).starts_with(&forks) {
                // Another run may be making it now, so wait for that and look again.
                let _add_lock = lock_for_adding(&forks)?;
                if is_half_made(&record) {
                    remove(&record)?;
                }
            }
        }
        Ok(())
    }

    /// Where the fork in `dir` is checked out. It is named like the user's checkout, since tools
    /// name a project after its directory.
    pub(in crate::repo) fn tree_in(&self, dir: &Path) -> PathBuf {
        let checkout = self.repo.main_worktree().unwrap_or(&self.repo.root);
        dir.join("tree").join(checkout.file_name().unwrap_or(OsStr::new("fork")))
    }

    /// The path and the HEAD of each worktree that git knows.
    pub(in crate::repo) fn worktrees(&self) -> Result<Vec<(PathBuf, Option<Id>)>> {
        let mut worktrees = Vec::new();
        for line in fields(&self.repo.git(["worktree", "list", "--porcelain", "-z"]).bytes()?) {
            if let Some(path) = line.strip_prefix(b"worktree ") {
                worktrees.push((path_from_bytes(path).to_owned(), None));
            } else if let (Some(id), Some((_, head))) = (line.strip_prefix(b"HEAD "), worktrees.last_mut()) {
                *head = parse_id(&String::from_utf8_lossy(id)).ok().filter(|id| !id.is_null());
            }
        }
        Ok(worktrees)
    }

    /// Removes the fork and git's record of it. `git worktree prune` is not used, since it would
    /// also forget the user's own worktrees on a disk that is not mounted.
    pub(in crate::repo) fn remove_fork(&self, path: &Path) -> Result<()> {
        remove(path)?;
        if self.worktrees()?.iter().any(|(known, _)| known == path) {
            let here = self.repo.git(["worktree", "remove", "-f", "-f", "--"]).args([path]);
            here.with(|cmd| cmd.dir(&self.repo.common_dir)).run()?;
        }
        // The directory above `tree` also holds the fork's scratch files.
        if let Some(tree) = path.parent()
            && tree.ends_with("tree")
            && let Some(dir) = tree.parent()
        {
            remove(dir)?;
        }
        Ok(())
    }
}

/// Waits until no other run is adding a fork. `git worktree add` fails while another is halfway.
pub fn lock_for_adding(forks_dir: &Path) -> Result<fs::File> {
    let file = fs::File::create(forks_dir.join("add.lock"))?;
    file.lock()?;
    Ok(file)
}
