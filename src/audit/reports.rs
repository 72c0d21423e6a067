//! The reports of the latest runs, each with what it takes to try its open findings again.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::repo::{Repo, paths_in, remove};

const VERSION: u32 = 1;
const RUNS_KEPT: usize = 50;
const FILE: &str = "report.json";

#[derive(Serialize, Deserialize)]
pub struct SavedRun {
    version: u32,
    pub report: serde_json::Value,
    pub text: String,
    pub markdown: String,
    /// The fingerprints of the findings that failed or were deferred.
    pub open: Vec<String>,
    /// Only for a run of `apply` that left some open.
    pub inputs: Option<SavedInputs>,
}

impl SavedRun {
    pub fn new(report: serde_json::Value, text: String, markdown: String, open: Vec<String>) -> Self {
        Self { version: VERSION, report, text, markdown, open, inputs: None }
    }
}

/// The inputs of `apply`, and all that decided how they were read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedInputs {
    pub files: Vec<InputFile>,
    pub format: Option<String>,
    pub at: Option<String>,
    pub root: Option<String>,
    /// The current directory, from the repository's root.
    pub dir: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InputFile {
    /// Kept beside the report.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    pub written: Option<SystemTime>,
}

pub struct Reports(PathBuf);

impl Reports {
    pub fn of(repo: &Repo) -> Self {
        Self(repo.state_dir().join("reports"))
    }

    /// The oldest first. A run counts once its report is there, which is written last.
    pub fn runs(&self) -> Vec<String> {
        let whole = paths_in(&self.0).into_iter().filter(|dir| dir.join(FILE).exists());
        let mut runs: Vec<String> = whole.filter_map(|dir| Some(dir.file_name()?.to_str()?.to_owned())).collect();
        runs.sort();
        runs
    }

    pub fn save(&self, run: &str, saved: &SavedRun) -> Result<()> {
        let dir = self.0.join(run);
        let write = || -> Result<()> {
            fs::create_dir_all(&dir)?;
            for (at, file) in saved.inputs.iter().flat_map(|inputs| &inputs.files).enumerate() {
                fs::write(input_path(&dir, at), &file.bytes)?;
            }
            fs::write(dir.join("draft"), serde_json::to_vec(saved)?)?;
            Ok(fs::rename(dir.join("draft"), dir.join(FILE))?)
        };
        write().with_context(|| format!("cannot write to {}", dir.display()))?;
        let mut all = paths_in(&self.0);
        all.sort();
        // Another run may be removing them too.
        all.iter().rev().skip(RUNS_KEPT).filter(|old| **old != dir).for_each(|old| drop(remove(old)));
        Ok(())
    }

    pub fn load(&self, run: &str) -> Result<SavedRun> {
        let dir = self.0.join(run);
        let read = || -> Result<SavedRun> {
            let mut saved: SavedRun = serde_json::from_slice(&fs::read(dir.join(FILE))?)?;
            ensure!(saved.version == VERSION, "a later release wrote it");
            for (at, file) in saved.inputs.iter_mut().flat_map(|inputs| &mut inputs.files).enumerate() {
                file.bytes = fs::read(input_path(&dir, at))?;
            }
            Ok(saved)
        };
        read().with_context(|| format!("cannot read the report in {}", dir.display()))
    }
}

fn input_path(dir: &Path, at: usize) -> PathBuf {
    dir.join(format!("input-{}", at + 1))
}
