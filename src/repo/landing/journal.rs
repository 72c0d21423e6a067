//! The record of each move of a branch, or rewrite of uncommitted work, written before it starts.
//!
//! `pending/<worktree>.json` exists only while a move is under way. A finished
//! landing is kept as `runs/<run>.json`, for undo and to recognise its input again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::repo::files::{paths_in, remove, write_atomically};
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;
use crate::repo::worktree::FileModes;

/// A record has the lowest version that can hold it, so that an earlier release reads as many as it can.
const MOVE_VERSION: u32 = 1;
const REWRITE_VERSION: u32 = 2;

const RUNS_KEPT: usize = 200;

/// One move of HEAD, with the index and the user's files.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BranchMove {
    /// Run ids sort by time.
    pub run: String,
    /// The branch that moves; `None` for a detached HEAD.
    pub branch: Option<String>,
    #[serde(with = "hex")]
    pub old: Id,
    #[serde(with = "hex")]
    pub new: Id,
    pub commits: usize,
    /// Set when the landing creates `branch`, and in its undo, which deletes it.
    pub switch: Option<BranchSwitch>,
    /// The run that this one takes back.
    pub undoes: Option<String>,
    /// What became of each finding, by its fingerprint.
    pub findings: BTreeMap<String, Fate>,
}

/// A change to uncommitted work. Its [`BranchMove`] moves no ref: `old` and `new` are commits of the files that
/// the findings name, without the fixes and with them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rewrite {
    /// The commit that HEAD is on; `None` before the first.
    pub head: Option<String>,
    pub fixes: usize,
    /// The entries that change in the index; `None` if that is left alone.
    pub index: Option<TreePair>,
    /// The files that change, byte for byte as they are on disk.
    pub files: TreePair,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct TreePair {
    #[serde(with = "hex")]
    pub old: Id,
    #[serde(with = "hex")]
    pub new: Id,
}

impl TreePair {
    pub fn reversed(self) -> Self {
        Self { old: self.new, new: self.old }
    }
}

/// What became of a finding in a move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    LeftOut,
    /// It was left out because it overlaps a fix that landed.
    Overlapped,
    Landed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BranchSwitch {
    /// The branch that was checked out before; `None` for a detached HEAD.
    pub from: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JournalRecord {
    version: u32,
    pub(in crate::repo) worktree: String,
    /// The user's files may have been written.
    pub(in crate::repo) checkout_started: bool,
    /// Those of the changed files before the move.
    #[serde(default, skip_serializing_if = "FileModes::is_empty")]
    pub(in crate::repo) modes: FileModes,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewrite: Option<Rewrite>,
    #[serde(flatten)]
    pub step: BranchMove,
}

pub struct Journal<'a> {
    repo: &'a Plumbing,
}

impl<'a> Journal<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn has_pending_move(&self) -> bool {
        self.pending_path().exists()
    }

    /// The landings that have not been undone, newest first.
    pub fn landings(&self) -> impl Iterator<Item = Result<JournalRecord>> + use<> {
        self.run_files().into_iter().map(|path| read(&path))
    }

    pub(in crate::repo) fn has_landing(&self, run: &str) -> bool {
        self.run_path(run).exists()
    }

    /// Drops the record of a landing that can no longer be undone.
    pub fn forget(&self, run: &str) -> Result<()> {
        remove(&self.run_path(run))
    }

    /// Whether the landing was made in this worktree.
    pub fn landed_here(&self, record: &JournalRecord) -> bool {
        record.worktree == self.repo.worktree_key()
    }

    pub(in crate::repo) fn pending_path(&self) -> PathBuf {
        self.repo.state_dir().join("pending").join(format!("{}.json", self.repo.worktree_key()))
    }

    fn run_path(&self, run: &str) -> PathBuf {
        self.repo.state_dir().join("runs").join(format!("{run}.json"))
    }

    pub(in crate::repo) fn pending(&self) -> Result<Option<JournalRecord>> {
        if self.has_pending_move() { read(&self.pending_path()).map(Some) } else { Ok(None) }
    }

    /// The modes that the files had before `run` landed.
    pub(in crate::repo) fn modes_before(&self, run: &str) -> FileModes {
        read(&self.run_path(run)).map(|record| record.modes).unwrap_or_default()
    }

    /// `checkout` is given once the user's files are about to be written.
    pub(in crate::repo) fn write_pending(&self, step: &BranchMove, checkout: Option<&FileModes>) -> Result<()> {
        self.write(step, None, checkout)
    }

    pub(in crate::repo) fn write_pending_rewrite(
        &self,
        step: &BranchMove,
        rewrite: &Rewrite,
        checkout: Option<&FileModes>,
    ) -> Result<()> {
        self.write(step, Some(rewrite), checkout)
    }

    fn write(&self, step: &BranchMove, rewrite: Option<&Rewrite>, checkout: Option<&FileModes>) -> Result<()> {
        let record = JournalRecord {
            version: if rewrite.is_some() { REWRITE_VERSION } else { MOVE_VERSION },
            rewrite: rewrite.cloned(),
            worktree: self.repo.worktree_key(),
            checkout_started: checkout.is_some(),
            modes: checkout.cloned().unwrap_or_default(),
            step: step.clone(),
        };
        write_atomically(&self.pending_path(), &serde_json::to_vec(&record)?)
    }

    /// Records that the pending move is done. An undo leaves no record, and removes that of the run it took back.
    pub(in crate::repo) fn close_pending(&self, step: &BranchMove) -> Result<()> {
        if let Some(undone) = &step.undoes {
            remove(&self.run_path(undone))?;
            return remove(&self.pending_path());
        }
        fs::create_dir_all(self.repo.state_dir().join("runs"))?;
        fs::rename(self.pending_path(), self.run_path(&step.run)).context("cannot file the journal")?;
        self.run_files().iter().skip(RUNS_KEPT).try_for_each(|old| remove(old))
    }

    /// Newest first.
    fn run_files(&self) -> Vec<PathBuf> {
        let mut files = paths_in(&self.repo.state_dir().join("runs"));
        files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        files.sort_by(|a, b| b.cmp(a));
        files
    }
}

fn read(path: &Path) -> Result<JournalRecord> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let damaged = || format!("cannot read the journal {}; remove it if it is damaged", path.display());
    let bytes = fs::read(path).with_context(damaged)?;
    if serde_json::from_slice::<Versioned>(&bytes).with_context(damaged)?.version > REWRITE_VERSION {
        bail!("the journal {} is from a newer git fix; upgrade", path.display());
    }
    serde_json::from_slice(&bytes).with_context(damaged)
}

mod hex {
    use serde::{Deserialize, Deserializer, Serializer, de};

    use crate::repo::id::{Id, parse_id};

    pub fn serialize<S: Serializer>(id: &Id, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        parse_id(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
