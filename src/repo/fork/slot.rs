//! The place of one numbered fork: the directory `N`, with the files `N.lock` and perhaps `N.worker` beside it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use crate::repo::files::{paths_in, remove, try_lock};

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone, PartialEq, Eq)]
pub struct Slot {
    pub dir: PathBuf,
}

impl Slot {
    pub fn new(home: &Path, number: u32) -> Self {
        Self { dir: home.join(number.to_string()) }
    }

    /// Those that hold a fork.
    pub fn all_in(home: &Path) -> Vec<Self> {
        let slots = paths_in(home).into_iter().filter(|dir| is_number(dir)).map(|dir| Self { dir });
        slots.filter(|slot| slot.lock_path().exists()).collect()
    }

    fn lock_path(&self) -> PathBuf {
        self.dir.with_extension("lock")
    }

    fn worker_mark(&self) -> PathBuf {
        self.dir.with_extension("worker")
    }

    /// `None` while a run is using the fork.
    pub fn try_lock(&self) -> Result<Option<File>> {
        try_lock(&self.lock_path())
    }

    /// Notes that the holder of `lock` uses the fork now.
    pub fn mark_used(&self, lock: &File, by_worker: bool) -> Result<()> {
        lock.set_modified(SystemTime::now())?;
        let mark = self.worker_mark();
        if !by_worker {
            return remove(&mark);
        }
        File::create(&mark).map(drop).with_context(|| format!("cannot create {}", mark.display()))
    }

    pub fn is_workers(&self) -> bool {
        self.worker_mark().exists()
    }

    pub fn is_long_unused(&self) -> bool {
        // The first release left the time of the lock alone. Its checkouts changed that of the fork.
        let paths = paths_in(&self.dir.join("tree")).into_iter().chain([self.lock_path()]);
        let last_used = paths.filter_map(|path| path.metadata().ok()?.modified().ok()).max();
        last_used.is_some_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_UNUSED))
    }

    /// Removes the fork if it `is_due` and no run is using it. Says whether it did.
    pub fn remove_if(&self, is_due: impl Fn(&Self) -> bool) -> Result<bool> {
        // The lock is not tried without need, since a run that finds it taken makes another fork.
        if !is_due(self) {
            return Ok(false);
        }
        let Some(_lock) = self.try_lock()? else { return Ok(false) };
        if !is_due(self) {
            return Ok(false);
        }
        remove(&self.dir)?;
        remove(&self.worker_mark())?;
        Ok(true)
    }
}

pub fn is_number(dir: &Path) -> bool {
    dir.file_name().and_then(|name| name.to_str()).is_some_and(|name| name.parse::<u32>().is_ok())
}
