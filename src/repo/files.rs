//! Writes, lists and removes the tool's own files.

use std::fs::{self, File, TryLockError};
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

/// Locks the file, which is made if need be, until the handle is closed. `None` while another handle has it.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let open = || {
        if let Some(dir) = path.parent() {
            fs::create_dir_all(dir)?;
        }
        File::options().create(true).append(true).read(true).open(path)
    };
    let file = open().with_context(|| format!("cannot open {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
    }
}

/// Gives the files that this process makes the permissions that `core.sharedRepository` asks for.
pub fn follow_shared_repository(setting: Option<&[u8]>, state_dir: &Path) {
    let setting = String::from_utf8_lossy(setting.unwrap_or_default()).to_ascii_lowercase();
    let sharing = match setting.as_str() {
        "group" | "true" | "yes" | "on" | "1" => os::Sharing::Group,
        "all" | "world" | "everybody" | "2" => os::Sharing::Everybody,
        octal => match u32::from_str_radix(octal, 8) {
            Ok(mode @ 0o600..=0o777) => os::Sharing::Exactly(mode),
            _ => return,
        },
    };
    os::share_new_files(sharing);
    share_existing(state_dir);
}

/// Opens up what was made before the repository was shared. A directory that is open already is not entered.
fn share_existing(path: &Path) {
    if os::share_existing_file(path) {
        paths_in(path).iter().for_each(|child| share_existing(child));
    }
}
