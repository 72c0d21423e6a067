//! Durable writes of the tool's own small files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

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
            open_up(path);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}

/// A suite may leave directories that not even their owner can empty.
fn open_up(dir: &Path) {
    let _ = fs::set_permissions(dir, os::private_permissions());
    let children = fs::read_dir(dir).into_iter().flatten().flatten();
    children.filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir())).for_each(|child| open_up(&child.path()));
}
