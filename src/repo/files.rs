//! Writes, lists and removes the tool's own files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::os;

/// Replaces `path` so that a reader, or a crash, sees all of the old content or all of the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(dir)?;
        let mut draft = tempfile::Builder::new().make_in(dir, |name| File::create_new(name))?;
        draft.write_all(content)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        File::open(dir)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file, link or directory tree. One that is not there is no error.
pub fn remove(path: &Path) -> Result<()> {
    let removed = match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            make_writable(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}

/// Opens `dir` and the directories in it to their owner. A test suite may leave read-only ones, which cannot be emptied.
fn make_writable(dir: &Path) {
    let _ = fs::set_permissions(dir, os::private_permissions());
    for child in paths_in(dir) {
        if child.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            make_writable(&child);
        }
    }
}

/// What `dir` holds, as far as that can be read. A missing directory holds nothing.
pub fn paths_in(dir: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(dir) else { return Vec::new() };
    entries.flatten().map(|entry| entry.path()).collect()
}
