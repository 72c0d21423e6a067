//! Carries the permission bits of the user's files through a checkout, since git writes each file anew.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use crate::model::RepoPath;
use crate::os;
use crate::repo::history::Trees;
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;

/// The modes that a checkout would not give, by [`stored_name`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct FileModes(BTreeMap<String, u32>);

/// A path as text for a record, since it need not be UTF-8.
pub fn stored_name(path: &RepoPath) -> String {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
    percent_encode(path.as_bytes(), ESCAPED).to_string()
}

pub fn stored_path(name: &str) -> Option<RepoPath> {
    RepoPath::new(percent_decode_str(name).collect::<Vec<u8>>())
}

impl FileModes {
    pub fn read<'p>(repo: &Plumbing, paths: impl IntoIterator<Item = &'p RepoPath>) -> Self {
        let read = |path: &RepoPath| {
            let mode = os::unusual_mode(&repo.root.join(path.as_path()).symlink_metadata().ok()?)?;
            Some((stored_name(path), mode))
        };
        Self(paths.into_iter().filter_map(read).collect())
    }

    /// For the paths that differ between `old` and `new`. A file that moves takes its mode along.
    pub fn before_checkout(repo: &Plumbing, old: Id, new: Id, changed: &[RepoPath]) -> Result<Self> {
        let mut modes = Self::read(repo, changed);
        if !modes.is_empty() {
            for (to, from) in Trees::new(repo).renames(old, new)? {
                if let Some(&mode) = modes.0.get(&stored_name(&from)) {
                    modes.0.insert(stored_name(&to), mode);
                }
            }
        }
        Ok(modes)
    }

    /// Adds the modes that `earlier` has for files that are not there now.
    pub fn add_missing_files(&mut self, repo: &Plumbing, earlier: Self) {
        for (name, mode) in earlier.0 {
            if stored_path(&name).is_some_and(|path| repo.root.join(path.as_path()).symlink_metadata().is_err()) {
                self.0.entry(name).or_insert(mode);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives `file` the mode that is kept for `path`, as far as the file system allows.
    pub fn give(&self, path: &RepoPath, file: &Path) {
        if let Some(&mode) = self.0.get(&stored_name(path)) {
            let _ = os::restore_mode(file, mode);
        }
    }

    /// Failures are ignored: a file may be gone, and some file systems have no modes.
    pub fn restore(&self, repo: &Plumbing) {
        for (name, &mode) in &self.0 {
            if let Some(path) = stored_path(name)
                && !path.ancestors().any(|dir| repo.root.join(dir.as_path()).is_symlink())
            {
                let _ = os::restore_mode(&repo.root.join(path.as_path()), mode);
            }
        }
    }
}
