//! The two places where objects lie: the user's store, and this run's own for trial objects.
//!
//! No ref points to a trial object, so in the user's store a `git gc` could take it at any moment. An object gets
//! there only by being published: in a pack with a `.keep` file, which stays until the run ends.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail};

use crate::os::{bytes_of, path_from_bytes};
use crate::repo::files::{paths_in, remove, try_lock};
use crate::repo::git::Git;
use crate::repo::id::Id;

/// What our `.keep` files hold, before the number of the trial store.
const KEEP_MESSAGE: &str = "git fix: trials ";
const MOST_RUNS: u32 = 1024;
/// The directories of the records whose recovery needs the objects that a killed run published.
const RECORDS_THAT_NEED_OBJECTS: [&str; 2] = ["pending", "stashed/v2"];

/// All threads of a run share one.
pub struct Stores {
    pub hash: gix::hash::Kind,
    pub users_dir: PathBuf,
    work_tree: PathBuf,
    git_dir: PathBuf,
    state_dir: PathBuf,
    /// Made when it is first needed.
    trials: OnceLock<TrialStore>,
    published: Mutex<HashSet<Id>>,
}

struct TrialStore {
    number: u32,
    dir: PathBuf,
    _lock: File,
}

impl Stores {
    pub fn new(work_tree: &Path, git_dir: &Path, users_dir: PathBuf, state_dir: PathBuf, format: &str) -> Result<Self> {
        Ok(Self {
            hash: format.parse().map_err(|_| anyhow!("unknown object format {format}"))?,
            users_dir,
            work_tree: work_tree.to_owned(),
            git_dir: git_dir.to_owned(),
            state_dir,
            trials: OnceLock::new(),
            published: Mutex::default(),
        })
    }

    pub(super) fn git(&self, args: &[&str]) -> Git {
        Git::new(&self.work_tree, &self.git_dir, args)
    }

    /// `None` until there is a trial object.
    pub(super) fn existing_trials_dir(&self) -> Option<&Path> {
        self.trials.get().map(|store| store.dir.as_path())
    }

    pub fn trials_dir(&self) -> Result<&Path> {
        Ok(&self.trial_store()?.dir)
    }

    fn trial_store(&self) -> Result<&TrialStore> {
        if let Some(store) = self.trials.get() {
            return Ok(store);
        }
        self.clear_abandoned();
        for number in 0..MOST_RUNS {
            if let Some(lock) = self.try_lock(number)? {
                let dir = self.dir_of(number);
                remove(&dir)?;
                fs::create_dir_all(dir.join("pack")).with_context(|| format!("cannot create {}", dir.display()))?;
                return Ok(self.trials.get_or_init(|| TrialStore { number, dir, _lock: lock }));
            }
        }
        bail!("{MOST_RUNS} runs are working in this repository already")
    }

    fn dir_of(&self, number: u32) -> PathBuf {
        self.state_dir.join("trials").join(number.to_string())
    }

    fn try_lock(&self, number: u32) -> Result<Option<File>> {
        try_lock(&self.state_dir.join("locks").join(format!("trials-{number}")))
    }

    pub fn reading_trials(&self, git: Git) -> Git {
        match self.existing_trials_dir() {
            Some(dir) => borrowing(git, dir),
            None => git,
        }
    }

    pub fn making_trials(&self, git: Git) -> Result<Git> {
        Ok(borrowing(self.on_trials_alone(git)?, &self.users_dir))
    }

    fn on_trials_alone(&self, git: Git) -> Result<Git> {
        let dir = self.trials_dir()?;
        Ok(git.with(|cmd| cmd.env("GIT_OBJECT_DIRECTORY", dir)))
    }

    pub(super) fn add_trial_pack(&self, pack: Vec<u8>) -> Result<()> {
        self.on_trials_alone(self.git(&["index-pack", "--stdin"]))?.input(pack).run()
    }

    /// Puts the pack, which brings these commits, in the user's store.
    pub(super) fn publish_pack(&self, pack: Vec<u8>, commits: Vec<Id>) -> Result<()> {
        let keep = format!("--keep={KEEP_MESSAGE}{}", self.trial_store()?.number);
        self.git(&["index-pack", "--stdin", &keep]).input(pack).run()?;
        self.published.lock().unwrap_or_else(PoisonError::into_inner).extend(commits);
        Ok(())
    }

    pub(super) fn is_published(&self, commit: Id) -> bool {
        self.published.lock().unwrap_or_else(PoisonError::into_inner).contains(&commit)
    }

    /// Removes the trial stores and the `.keep` files of runs that have ended. What resists is tried again next time.
    pub fn clear_abandoned(&self) {
        let mut has_found_store = false;
        for dir in paths_in(&self.state_dir.join("trials")) {
            if let Some(number) = dir.file_name().and_then(|name| name.to_str()?.parse().ok())
                && let Ok(Some(_lock)) = self.try_lock(number)
            {
                has_found_store = true;
                let _ = remove(&dir);
            }
        }
        for file in paths_in(&self.users_dir.join("pack")) {
            if let Some(number) = keeper(&file)
                && let Ok(Some(_lock)) = self.try_lock(number)
                && RECORDS_THAT_NEED_OBJECTS.iter().all(|dir| !has_records(&self.state_dir.join(dir)))
            {
                let _ = remove(&file);
            } else if has_found_store && is_unfinished_keep(&file) {
                let _ = remove(&file);
            }
        }
    }
}

impl Drop for Stores {
    fn drop(&mut self) {
        if self.trials.take().is_some() {
            self.clear_abandoned();
        }
    }
}

/// The trial store whose run wrote this file, if it is one of our `.keep` files.
fn keeper(file: &Path) -> Option<u32> {
    if file.extension()? != "keep" {
        return None;
    }
    fs::read_to_string(file).ok()?.strip_prefix(KEEP_MESSAGE)?.trim().parse().ok()
}

/// Git creates a `.keep` file, writes its message, and only then puts the pack beside it. A kill can come between.
fn is_unfinished_keep(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "keep")
        && file.metadata().is_ok_and(|found| found.len() == 0)
        && !file.with_extension("pack").exists()
}

/// A name with a dot in front is the draft of a write that was cut short.
fn has_records(dir: &Path) -> bool {
    paths_in(dir).iter().filter_map(|path| path.file_name()).any(|name| !name.as_encoded_bytes().starts_with(b"."))
}

fn borrowing(git: Git, dir: &Path) -> Git {
    git.with(|cmd| cmd.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", path_from_bytes(&as_alternate(dir))))
}

/// The directory as an entry in a list of alternates. It is quoted only if need be, as not every tool reads quotes.
pub fn as_alternate(dir: &Path) -> Vec<u8> {
    let path = bytes_of(dir);
    if !path.contains(&b'\n') && !path.contains(&b':') {
        return path.to_vec();
    }
    let quoted = gix_quote::ansi_c::quote(path.into());
    if quoted.starts_with(b"\"") { quoted.to_vec() } else { [b"\"", path, b"\""].concat() }
}
