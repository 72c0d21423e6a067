//! Finished fixes that have not landed, kept in `fixes/` so that a halt or a kill does not waste them.
//!
//! An entry that cannot be read or written only costs another call of the fixer.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::RepoPath;
use crate::pipeline::item::{FailedRound, Job, Work};
use crate::repo::{Id, Repo, parse_id, remove, write_atomically};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Finished {
    version: u32,
    /// The trees that the fixer started from and ended on.
    before: String,
    after: String,
    work: Work,
    failed: Vec<FailedRound>,
}

pub struct CachedFix {
    /// The tree that holds it, and its paths there.
    pub tree: Id,
    pub paths: Vec<RepoPath>,
    pub work: Work,
    pub failed: Vec<FailedRound>,
}

fn path(repo: &Repo, key: &str) -> PathBuf {
    repo.state_dir().join("fixes").join(format!("{key}.json"))
}

/// The objects of the two trees. The first release left them in the user's store instead.
fn pack_path(repo: &Repo, key: &str) -> PathBuf {
    path(repo, key).with_extension("pack")
}

pub fn keep(repo: &Repo, key: &str, job: &Job, before: Id, after: Id) -> Result<()> {
    let head = repo.objects().tree_of(repo.commits().head_or_empty()?)?;
    let _ = write_atomically(&pack_path(repo, key), &repo.objects().export(&[before, after], head)?);
    let (before, after) = (before.to_string(), after.to_string());
    let finished = Finished { version: VERSION, before, after, work: job.work.clone(), failed: job.failed.clone() };
    let _ = write_atomically(&path(repo, key), &serde_json::to_vec(&finished)?);
    Ok(())
}

/// The fix, if it was made on files that `tree` has too.
pub fn find(repo: &Repo, key: &str, tree: Id) -> Option<CachedFix> {
    let finished: Finished = serde_json::from_slice(&std::fs::read(path(repo, key)).ok()?).ok()?;
    let (before, after) = (parse_id(&finished.before).ok()?, parse_id(&finished.after).ok()?);
    if let Ok(pack) = std::fs::read(pack_path(repo, key)) {
        repo.objects().import(pack).ok()?;
    }
    let paths = repo.trees().changed_paths(before, after).ok()?;
    for path in &paths {
        if repo.objects().entry(before, path).ok()? != repo.objects().entry(tree, path).ok()? {
            return None;
        }
    }
    (finished.version == VERSION).then_some(CachedFix {
        tree: after,
        paths,
        work: finished.work,
        failed: finished.failed,
    })
}

pub fn forget(repo: &Repo, job: &Job) {
    if let Some(key) = &job.cache_key {
        let _ = remove(&path(repo, key));
        let _ = remove(&pack_path(repo, key));
    }
}
