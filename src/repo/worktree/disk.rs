//! The user's files byte for byte, past every filter, since a filter may not give back what it was given.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::modes::FileModes;
use crate::model::RepoPath;
use crate::os;
use crate::repo::id::Id;
use crate::repo::objects::EntryKind;
use crate::repo::plumbing::Plumbing;

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OnDisk {
    Absent,
    File {
        content: Vec<u8>,
        executable: bool,
    },
    /// A link or a directory, or anything but a directory on the way there.
    Other,
}

pub struct Disk<'a> {
    repo: &'a Plumbing,
}

impl<'a> Disk<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn read(&self, path: &RepoPath) -> Result<OnDisk> {
        let is_no_dir = |dir: RepoPath| self.full(&dir).symlink_metadata().is_ok_and(|found| !found.is_dir());
        if path.ancestors().any(is_no_dir) {
            return Ok(OnDisk::Other);
        }
        let read = || match self.full(path).symlink_metadata() {
            Ok(found) if found.is_file() => {
                Ok(OnDisk::File { content: fs::read(self.full(path))?, executable: os::is_executable(&found) })
            }
            Ok(_) => Ok(OnDisk::Other),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(OnDisk::Absent),
            Err(error) => Err(error),
        };
        read().with_context(|| format!("cannot read {path}"))
    }

    /// The file that a tree of unfiltered files has at `path`.
    pub fn in_tree(&self, tree: Id, path: &RepoPath) -> Result<OnDisk> {
        Ok(match self.repo.objects.entry(tree, path)? {
            None => OnDisk::Absent,
            Some(entry) if entry.kind.is_file() => OnDisk::File {
                content: self.repo.objects.read(entry.id)?,
                executable: entry.kind == EntryKind::Executable,
            },
            Some(_) => OnDisk::Other,
        })
    }

    /// Where the next content of `path` is written, before a rename makes it the file.
    pub(in crate::repo) fn draft_of(&self, path: &RepoPath, run: &str) -> PathBuf {
        self.full(path).with_file_name(format!(".git-fix-{run}"))
    }

    pub(in crate::repo) fn write_draft(
        &self,
        path: &RepoPath,
        run: &str,
        (content, executable): (&[u8], bool),
        modes: &FileModes,
    ) -> Result<()> {
        let draft = self.draft_of(path, run);
        let write = || -> io::Result<()> {
            fs::create_dir_all(draft.parent().unwrap_or(&self.repo.root))?;
            let mut file = File::create_new(&draft)?;
            // The mode comes first, as the content may be private. Some file systems have no modes.
            let _ = file.set_permissions(os::checkout_permissions(executable));
            modes.give(path, &draft);
            file.write_all(content)?;
            file.sync_all()
        };
        write().with_context(|| format!("cannot write {path}"))
    }

    pub(in crate::repo) fn publish_draft(&self, path: &RepoPath, run: &str) -> Result<()> {
        fs::rename(self.draft_of(path, run), self.full(path)).with_context(|| format!("cannot write {path}"))
    }

    fn full(&self, path: &RepoPath) -> PathBuf {
        self.repo.root.join(path.as_path())
    }
}
