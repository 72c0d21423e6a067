//! Keeps a branch's own agent settings out of sight during a call, for programs that have no flag to ignore them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Puts the files back when it is dropped.
pub struct Hidden(Vec<(PathBuf, PathBuf)>);

impl Hidden {
    pub fn hide<'a>(fork: &Path, names: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut hidden = Self(Vec::new());
        for name in names {
            let (path, aside) = (fork.join(name), fork.join(format!("{name}.hidden-by-git-fix")));
            fs::rename(&path, &aside).with_context(|| format!("cannot move {} aside", path.display()))?;
            hidden.0.push((path, aside));
        }
        Ok(hidden)
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // If this fails, the round fails too, since the fixer then seems to have deleted the files.
        for (path, aside) in &self.0 {
            if path.is_dir() {
                let _ = fs::remove_dir_all(path);
            }
            let _ = fs::rename(aside, path);
        }
    }
}
