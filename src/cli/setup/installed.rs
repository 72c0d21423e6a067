//! What `setup` wrote, so that it changes and removes only its own files.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::model::halt::SetupHalt;
use crate::model::text::digest;
use crate::repo::{remove, write_atomically};

const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Man pages and completions.
    Manual,
    Skill,
}

#[derive(Serialize, Deserialize)]
struct InstalledFile {
    part: Part,
    digest: String,
}

#[derive(Serialize, Deserialize)]
pub struct InstalledFiles {
    version: u32,
    files: BTreeMap<PathBuf, InstalledFile>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Wrote,
    Removed,
    /// The file already has the wanted content.
    Current,
    /// The file is someone else's, or was edited.
    LeftAlone,
}

impl InstalledFiles {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Self { version: VERSION, files: BTreeMap::new() });
            }
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(installed) if installed.version == VERSION => Ok(installed),
            _ => Err(SetupHalt::UnreadableInstalledList { path: path.to_owned() }.into()),
        }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        if self.files.is_empty() {
            return remove_with_own_dir(path);
        }
        write_atomically(path, &crate::cli::render::json(self).context("cannot record the installed files")?)
    }

    pub fn paths(&self, part: Part) -> Vec<PathBuf> {
        self.files.iter().filter(|(_, written)| written.part == part).map(|(path, _)| path.clone()).collect()
    }

    pub fn write(&mut self, part: Part, path: &Path, content: &str) -> Result<Change> {
        let change = match path.symlink_metadata() {
            Ok(_) if fs::read(path).is_ok_and(|found| found == content.as_bytes()) => Change::Current,
            Ok(_) if !self.is_untouched(path) => return Ok(Change::LeftAlone),
            _ => write_atomically(path, content.as_bytes()).map(|()| Change::Wrote)?,
        };
        if !path.is_symlink() {
            self.files.insert(path.to_owned(), InstalledFile { part, digest: digest([content]) });
        }
        Ok(change)
    }

    pub fn remove(&mut self, path: &Path) -> Result<Change> {
        let change = match path.symlink_metadata() {
            Ok(_) if !self.is_untouched(path) => Change::LeftAlone,
            _ => remove_with_own_dir(path).map(|()| Change::Removed)?,
        };
        self.files.remove(path);
        Ok(change)
    }

    /// Whether setup wrote the file, and nobody has changed it since.
    fn is_untouched(&self, path: &Path) -> bool {
        let as_written = |written: &InstalledFile| fs::read(path).is_ok_and(|found| digest([found]) == written.digest);
        !path.is_symlink() && self.files.get(path).is_some_and(as_written)
    }
}

/// Also removes the directory around the file, if that is named `git-fix` and is empty now.
fn remove_with_own_dir(path: &Path) -> Result<()> {
    remove(path)?;
    if let Some(dir) = path.parent().filter(|dir| dir.ends_with("git-fix")) {
        // This fails, as it should, if the user has put something there.
        let _ = fs::remove_dir(dir);
    }
    Ok(())
}
