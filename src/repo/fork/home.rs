//! The directory that holds the forks, and what git has on record about them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::slot::{Slot, is_number};
use crate::model::halt::RepoHalt;
use crate::model::text::digest;
use crate::os::{self, path_from_bytes};
use crate::repo::files::{paths_in, remove, write_atomically};
use crate::repo::git::fields;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;

/// The length of the name of a repository's directory, which is the start of a digest.
const KEY_LENGTH: usize = 16;
/// In a repository's directory, the file that holds the path of the repository's git directory.
const OWNER_FILE: &str = "repository-v1";

pub struct ForkHome<'a> {
    repo: &'a Plumbing,
}

impl<'a> ForkHome<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// This repository's directory under `fix.forkDir`. Without that setting it is in the user's cache, or in
    /// a private temporary directory when the cache cannot be written or is inside the checkout.
    pub fn dir(&self) -> Result<PathBuf> {
        if let Some(base) = self.chosen_base() {
            return self.usable_dir_in(&base).ok_or(RepoHalt::UnusableForkDir { dir: base }.into());
        }
        let usable = |base: PathBuf| self.usable_dir_in(&base).filter(|_| os::is_owned_by_user(&base));
        default_bases()
            .find_map(usable)
            .context("no directory for forks can be written; set XDG_CACHE_HOME or fix.forkDir")
    }

    fn chosen_base(&self) -> Option<PathBuf> {
        let dir = path_from_bytes(self.repo.config.value("fix.forkdir").filter(|value| !value.is_empty())?);
        Some(match (dir.strip_prefix("~"), absolute_variable("HOME")) {
            (Ok(inside), Some(home)) => home.join(inside),
            _ => dir.to_owned(),
        })
    }

    /// Makes this repository's directory in `base`. It must be the user's own, and outside the checkout.
    fn usable_dir_in(&self, base: &Path) -> Option<PathBuf> {
        let key = digest([os::bytes_of(&self.repo.common_dir)]);
        let dir = base.join(&key[..KEY_LENGTH]);
        if dir.is_relative() || dir.starts_with(&self.repo.root) {
            return None;
        }
        os::create_private_dirs(&dir).ok()?;
        if !os::is_owned_by_user(&dir) || !os::can_write(&dir) {
            return None;
        }
        // A link may still lead into the checkout.
        dir.canonicalize().ok().filter(|real| !real.starts_with(&self.repo.root))
    }

    /// Writes into this repository's directory whose it is, so that others can tell when the repository is gone.
    pub(super) fn sign(&self, dir: &Path) -> Result<()> {
        let file = dir.join(OWNER_FILE);
        if file.exists() { Ok(()) } else { write_atomically(&file, os::bytes_of(&self.repo.common_dir)) }
    }

    /// The directories of all of the user's repositories, this one included.
    fn all_dirs(&self) -> Vec<PathBuf> {
        let bases = default_bases().filter(|base| os::is_owned_by_user(base)).chain(self.chosen_base());
        let mut dirs: Vec<PathBuf> = bases.flat_map(|base| paths_in(&base)).collect();
        dirs.retain(|dir| is_key(dir) && !dir.is_symlink() && os::is_owned_by_user(dir));
        dirs.sort();
        dirs.dedup();
        dirs
    }

    /// Removes the numbered forks, of any repository, that are not worth keeping. What resists is tried again next time.
    pub(super) fn remove_unused(&self) {
        for dir in self.all_dirs() {
            let owner = fs::read(dir.join(OWNER_FILE)).ok();
            let is_gone = |slot: &Slot| match &owner {
                Some(git_dir) => is_missing(path_from_bytes(git_dir)),
                // The first release made it, as a linked worktree.
                None => paths_in(&slot.dir.join("tree")).iter().any(|fork| has_lost_repository(fork)),
            };
            for slot in Slot::all_in(&dir) {
                let _ = slot.remove_if(|slot| slot.is_workers() || slot.is_long_unused() || is_gone(slot));
            }
            let is_empty = Slot::all_in(&dir).is_empty() && paths_in(&dir.join("named")).is_empty();
            if is_empty && owner.as_ref().is_some_and(|git_dir| is_missing(path_from_bytes(git_dir))) {
                let _ = remove(&dir);
            }
        }
    }

    /// The named forks, of any repository, whose repository has moved or is gone.
    pub(super) fn orphans(&self) -> Vec<PathBuf> {
        let named = self.all_dirs().into_iter().flat_map(|dir| paths_in(&dir.join("named")));
        let mut forks: Vec<PathBuf> = named.flat_map(|dir| paths_in(&dir.join("tree"))).collect();
        forks.retain(|fork| has_lost_repository(fork));
        forks.sort();
        forks
    }

    /// Removes git's record of two kinds of worktree: the numbered forks of the first release, and a fork that a
    /// killed `git worktree add` left. That has no HEAD, which would fail the user's `git fsck` and `git gc`.
    pub fn forget_stale_worktrees(&self) -> Result<()> {
        // Git keeps a record locked while it makes it, and writes its index only afterwards.
        let is_half_made = |record: &Path| record.join("locked").exists() && !record.join("index").exists();
        for record in paths_in(&self.repo.common_dir.join("worktrees")) {
            let pointer = fs::read(record.join("gitdir")).unwrap_or_default();
            let pointer = record.join(path_from_bytes(pointer.trim_ascii_end()));
            if let Some(slot) = v1_slot(&pointer) {
                forget_v1_forks(&record, &slot, &pointer)?;
            } else if is_half_made(&record)
                && let Ok(forks) = self.dir()
                && pointer.starts_with(&forks)
            {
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

fn absolute_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).map(PathBuf::from).filter(|dir| dir.is_absolute())
}

fn default_bases() -> impl Iterator<Item = PathBuf> {
    let cache = absolute_variable("XDG_CACHE_HOME").or_else(|| Some(absolute_variable("HOME")?.join(".cache")));
    let temporary = std::env::temp_dir().join(format!("git-fix-{}", os::user_id()));
    cache.map(|cache| cache.join("git-fix")).into_iter().chain([temporary])
}

fn is_key(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == KEY_LENGTH && name.iter().all(u8::is_ascii_hexdigit)
}

/// The slot, if `pointer` is `git-fix…/<key>/<number>/tree/<name>/.git`.
fn v1_slot(pointer: &Path) -> Option<Slot> {
    let [_, _, tree, slot, home, base] = pointer.ancestors().take(6).collect::<Vec<_>>()[..] else { return None };
    let is_ours = base.file_name()?.as_encoded_bytes().starts_with(b"git-fix");
    (is_ours && is_key(home) && is_number(slot) && tree.ends_with("tree")).then(|| Slot { dir: slot.to_owned() })
}

/// Removes the record of a fork that the first release made, unless a run is using that.
fn forget_v1_forks(record: &Path, slot: &Slot, pointer: &Path) -> Result<()> {
    if !slot.dir.exists() {
        return remove(record);
    }
    let Ok(Some(_lock)) = slot.try_lock() else { return Ok(()) };
    // A copy of a repository has the original's records. The first fork is used again, with its build directory.
    let git_dir = pointer.parent().and_then(linked_git_dir).and_then(|git_dir| git_dir.canonicalize().ok());
    if git_dir.is_some() && git_dir == record.canonicalize().ok() && !slot.dir.ends_with("0") {
        remove(&slot.dir)?;
    }
    remove(record)
}

/// The git directory that the `.git` file of `worktree` names.
pub fn linked_git_dir(worktree: &Path) -> Option<PathBuf> {
    let pointer = fs::read(worktree.join(".git")).ok()?;
    Some(worktree.join(path_from_bytes(pointer.strip_prefix(b"gitdir: ")?.trim_ascii_end())))
}

fn has_lost_repository(worktree: &Path) -> bool {
    linked_git_dir(worktree).is_some_and(|git_dir| is_missing(&git_dir))
}

/// False for a path that we may only not look at.
fn is_missing(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

/// Waits until no other run is adding a fork. `git worktree add` fails while another is halfway.
pub fn lock_for_adding(forks_dir: &Path) -> Result<fs::File> {
    let file = fs::File::create(forks_dir.join("add.lock"))?;
    file.lock()?;
    Ok(file)
}
