//! Keeps a copy of the user's ignored files in a fork.
//!
//! Copies, never links: `npm ci` through a link empties the user's
//! `node_modules`, and a linked workspace package leads back to the user's code.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::links::retarget;
use super::venv::is_venv;
use crate::os;
use crate::repo::remove;

/// Caches that a tool rebuilds, and that could hold results for other code.
const CACHES: &[&str] = &[
    ".angular",
    ".cache",
    ".ccache",
    ".direnv",
    ".gradle",
    ".hypothesis",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".nx",
    ".nyc_output",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".tox",
    ".turbo",
    ".vite",
    "__pycache__",
    "htmlcov",
    "target",
];

/// Whether this is a cache, a build directory tied to its place, a virtual environment or another checkout.
pub fn is_derived(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    CACHES.contains(&name.as_ref())
        || [".pyc", ".o", ".tsbuildinfo"].iter().any(|ending| name.ends_with(ending))
        || (path.is_dir()
            && (is_venv(path)
                || ["CACHEDIR.TAG", "CMakeCache.txt", "build.ninja", "conda-meta", ".git"]
                    .iter()
                    .any(|mark| path.join(mark).exists())))
}

pub fn is_cache_in_node_modules(path: &Path) -> bool {
    path.parent().is_some_and(|dir| dir.ends_with("node_modules"))
        && [".cache", ".vite", ".vite-temp", ".vitest"].iter().any(|name| path.ends_with(name))
}

/// Whether a copy of `path` would take more than `limit` bytes. It stops counting there.
pub fn is_larger(path: &Path, limit: u64) -> bool {
    /// Each file takes a block on disk, so very many tiny files are large too.
    const LEAST_PER_FILE: u64 = 4096;
    let mut total = 0;
    let mut waiting = vec![(path.to_owned(), fs::metadata(path))];
    while total <= limit
        && let Some((path, metadata)) = waiting.pop()
    {
        let Ok(metadata) = metadata else { continue };
        total += metadata.len().max(LEAST_PER_FILE);
        if metadata.is_dir() {
            let children =
                fs::read_dir(path).into_iter().flatten().flatten().filter(|child| !is_derived(&child.path()));
            waiting.extend(children.map(|child| (child.path(), child.metadata())));
        }
    }
    total > limit
}

pub struct Mirror<'a> {
    pub root: &'a Path,
    pub fork: &'a Path,
    /// Whether to copy what looks derived as well.
    pub whole: bool,
}

impl Mirror<'_> {
    /// Makes the fork's `path` equal the user's, writing only what differs in size or time.
    pub fn copy(&self, path: &Path) -> Result<()> {
        // If `path` itself is a link, copy what it leads to, so that no test writes through it to the user's files.
        // A link to something that the fork has its own version of stays a link.
        let source = self.root.join(path);
        let is_in_fork =
            |real: PathBuf| real.strip_prefix(self.root).is_ok_and(|inside| self.fork.join(inside).exists());
        let stays_a_link = source.is_symlink() && source.canonicalize().is_ok_and(is_in_fork);
        let Ok(metadata) = (if stays_a_link { fs::symlink_metadata(source) } else { fs::metadata(source) }) else {
            return Ok(());
        };
        if let Some(parent) = self.fork.join(path).parent() {
            fs::create_dir_all(parent)?;
        }
        self.copy_entry(path, &metadata)
    }

    fn copy_entry(&self, path: &Path, source: &Metadata) -> Result<()> {
        let (from, to) = (self.root.join(path), self.fork.join(path));
        let copy = fs::symlink_metadata(&to).ok();
        if source.is_dir() {
            if !copy.is_some_and(|copy| copy.is_dir()) {
                remove(&to)?;
                fs::create_dir(&to)?;
            }
            return self.copy_children(path);
        }
        if source.is_symlink() {
            let target = retarget(self.root, self.fork, path, &fs::read_link(&from)?);
            if fs::read_link(&to).ok().as_ref() != Some(&target) {
                remove(&to)?;
                os::symlink(target, &to)?;
            }
            return Ok(());
        }
        let modified = source.modified()?;
        let is_current = |copy: Metadata| {
            copy.is_file()
                && copy.len() == source.len()
                && copy.modified().ok() == Some(modified)
                && copy.permissions() == source.permissions()
        };
        if copy.is_some_and(is_current) {
            return Ok(());
        }
        remove(&to)?;
        // Sockets and pipes cannot be copied; a file that went away or is not ours to read is left out.
        if !source.is_file() {
            return Ok(());
        }
        match reflink_copy::reflink_or_copy(&from, &to) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => Ok(()),
            copied => {
                copied?;
                File::open(&to)?.set_modified(modified)?;
                Ok(fs::set_permissions(&to, source.permissions())?)
            }
        }
    }

    fn copy_children(&self, path: &Path) -> Result<()> {
        let mut names = HashSet::new();
        for child in fs::read_dir(self.root.join(path)).into_iter().flatten().flatten() {
            let name = child.file_name();
            if is_cache_in_node_modules(&child.path()) || (!self.whole && is_derived(&child.path())) {
                continue;
            }
            let Ok(metadata) = child.metadata() else { continue };
            Self { whole: self.whole || name == "node_modules", ..*self }.copy_entry(&path.join(&name), &metadata)?;
            names.insert(name);
        }
        for child in fs::read_dir(self.fork.join(path))?.flatten() {
            if !names.contains(&child.file_name()) {
                remove(&child.path())?;
            }
        }
        Ok(())
    }
}
