//! The directory that holds the forks, and what git has on record about them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::model::text::digest;
use crate::os::path_from_bytes;
use crate::repo::files::remove;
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
        let cache = absolute("XDG_CACHE_HOME")
            .or_else(|| Some(absolute("HOME")?.join(".cache")))
            .map(|dir| dir.join("git-fix"));
        let user = rustix::process::geteuid().as_raw();
        let key = digest([self.repo.common_dir.as_os_str().as_bytes()]);
        let usable = |base: PathBuf| {
            let dir = Some(base.join(&key[..16])).filter(|dir| !dir.starts_with(&self.repo.root))?;
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&dir).ok()?;
            fs::metadata(&base).ok().filter(|found| found.uid() == user)?;
            rustix::fs::access(&dir, rustix::fs::Access::WRITE_OK).ok()?;
            dir.canonicalize().ok().filter(|dir| !dir.starts_with(&self.repo.root))
        };
        let fallback = std::env::temp_dir().join(format!("git-fix-{user}"));
        cache
            .into_iter()
            .chain([fallback])
            .find_map(usable)
            .context("no directory for forks can be written; set XDG_CACHE_HOME")
    }

    /// A killed `git worktree add` leaves a record with no HEAD, which fails the user's `git fsck` and `git gc`.
    pub fn forget_half_made(&self) -> Result<()> {
        // Git locks the record until it is whole, and the index comes later.
        let is_half_made = |record: &Path| record.join("locked").exists() && !record.join("index").exists();
        let records = fs::read_dir(self.repo.common_dir.join("worktrees")).into_iter().flatten().flatten();
        for record in records.map(|entry| entry.path()).filter(|record| is_half_made(record)) {
            let Ok(forks) = self.dir() else { break };
            if path_from_bytes(&fs::read(record.join("gitdir")).unwrap_or_default()).starts_with(&forks) {
                // Another run may be making it now.
                let turn = fs::File::create(forks.join("add.lock"))?;
                turn.lock()?;
                if is_half_made(&record) {
                    remove(&record)?;
                }
            }
        }
        Ok(())
    }

    /// Tools name a project after its directory.
    pub(in crate::repo) fn tree_in(&self, dir: &Path) -> PathBuf {
        dir.join("tree")
            .join(self.repo.main_worktree().unwrap_or(&self.repo.root).file_name().unwrap_or(OsStr::new("fork")))
    }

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

    /// `git worktree prune` would also forget the user's own worktrees on a disk that is not mounted.
    pub(in crate::repo) fn remove_fork(&self, path: &Path) -> Result<()> {
        remove(path)?;
        if self.worktrees()?.iter().any(|(known, _)| known == path) {
            let here = self.repo.git(["worktree", "remove", "-f", "-f", "--"]).args([path]);
            here.with(|cmd| cmd.dir(&self.repo.common_dir)).run()?;
        }
        path.parent().filter(|tree| tree.ends_with("tree")).and_then(Path::parent).map_or(Ok(()), remove)
    }
}
