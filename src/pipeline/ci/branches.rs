//! The temporary branches on the forge. Each is written down before it is pushed, so that a kill leaves none for good.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::model::halt::CiHalt;
use crate::repo::{Id, Lock, Repo, paths_in, remove, write_atomically};

/// What the name of each trial's branch starts with. Projects have it in their CI's triggers.
pub const PREFIX: &str = "git-fix-trial";
const VERSION: u32 = 1;

/// The names of the fields are a stored format.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    remote: String,
    branches: Vec<String>,
}

/// One run's branches.
pub struct Branches<'a> {
    repo: &'a Repo,
    remote: String,
    record: PathBuf,
    /// Tells other runs that the record is not a killed run's.
    _lock: Option<Lock>,
}

impl<'a> Branches<'a> {
    pub fn new(repo: &'a Repo, remote: &str, run: &str) -> Result<Self> {
        let record = records_dir(repo).join(format!("{run}.json"));
        Ok(Self { repo, remote: remote.to_owned(), _lock: lock(repo, &record)?, record })
    }

    pub fn push(&self, branches: &[(String, Id)]) -> Result<()> {
        let names = branches.iter().map(|(name, _)| name.clone()).collect();
        let record = Record { version: VERSION, remote: self.remote.clone(), branches: names };
        write_atomically(&self.record, &serde_json::to_vec(&record)?)?;
        let pushed = self.repo.remotes().push_new_branches(&self.remote, branches);
        Ok(pushed.map_err(|error| CiHalt::PushFailed { remote: self.remote.clone(), output: format!("{error:#}") })?)
    }

    /// Deletes those of the last push.
    pub fn delete(&self) -> Result<()> {
        delete_recorded(self.repo, &self.record).map(drop)
    }
}

/// Deletes the branches of the runs that were killed, and says so if there were any.
pub fn delete_left_behind(repo: &Repo) -> Result<Option<String>> {
    let mut deleted = 0;
    for (record, _lock) in abandoned_records(repo)? {
        deleted += delete_recorded(repo, &record)?;
    }
    let branches = if deleted == 1 { "branch" } else { "branches" };
    Ok((deleted > 0).then(|| format!("deleted {deleted} {branches} that a killed --test-on-ci had left on the forge")))
}

/// Whether a killed run may have left branches on the forge.
pub fn has_left_behind(repo: &Repo) -> Result<bool> {
    Ok(!abandoned_records(repo)?.is_empty())
}

fn abandoned_records(repo: &Repo) -> Result<Vec<(PathBuf, Lock)>> {
    let mut records = Vec::new();
    for record in paths_in(&records_dir(repo)) {
        if record.extension().is_some_and(|it| it == "json")
            && let Some(lock) = lock(repo, &record)?
        {
            records.push((record, lock));
        }
    }
    Ok(records)
}

fn delete_recorded(repo: &Repo, path: &Path) -> Result<usize> {
    if !path.exists() {
        return Ok(0);
    }
    let read = || anyhow::Ok(serde_json::from_slice::<Record>(&std::fs::read(path)?)?);
    let Record { version, remote, mut branches } = read().with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(version == VERSION, "cannot read {}: it is of version {version}", path.display());
    branches.retain(|name| name.starts_with(&format!("{PREFIX}/")));
    let deleted = repo.remotes().delete_branches(&remote, &branches);
    let deleted = deleted.map_err(|error| CiHalt::DeleteFailed { remote, output: format!("{error:#}") })?;
    remove(path)?;
    Ok(deleted)
}

fn records_dir(repo: &Repo) -> PathBuf {
    repo.state_dir().join("ci-branches")
}

fn lock(repo: &Repo, record: &Path) -> Result<Option<Lock>> {
    repo.locks().try_lock_subject(&format!("trials {}", record.file_name().unwrap_or_default().display()))
}
