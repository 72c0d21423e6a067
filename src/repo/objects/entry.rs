//! What a tree holds under one name.

use gix::objs::tree::EntryKind as GitKind;

use crate::repo::id::Id;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    Link,
    Directory,
    Submodule,
}

impl EntryKind {
    pub fn file(executable: bool) -> Self {
        if executable { Self::Executable } else { Self::File }
    }

    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    pub(super) fn from_git(kind: GitKind) -> Self {
        match kind {
            GitKind::Blob => Self::File,
            GitKind::BlobExecutable => Self::Executable,
            GitKind::Link => Self::Link,
            GitKind::Tree => Self::Directory,
            GitKind::Commit => Self::Submodule,
        }
    }

    pub(in crate::repo) fn to_git(self) -> GitKind {
        match self {
            Self::File => GitKind::Blob,
            Self::Executable => GitKind::BlobExecutable,
            Self::Link => GitKind::Link,
            Self::Directory => GitKind::Tree,
            Self::Submodule => GitKind::Commit,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TreeEntry {
    pub kind: EntryKind,
    pub id: Id,
}
