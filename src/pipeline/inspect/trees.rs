//! Inspects a change that somebody else has made, known as two trees.

use anyhow::Result;

use super::inspector::Inspector;
use super::reread::{Edits, FileChange};
use crate::edit::Text;
use crate::model::text::is_binary;
use crate::model::{Failure, Inspected, RepoPath};
use crate::repo::{Id, Repo};

const NO_FILE: &str = "no file to check";

pub struct ChangedFile {
    pub path: RepoPath,
    pub kind: ChangeKind,
    pub result: Result<Inspected, Failure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Changed,
    Deleted,
}

/// Each file that differs, with a result of its own.
pub fn changed_files(repo: &Repo, inspector: &mut Inspector, before: Id, after: Id) -> Result<Vec<ChangedFile>> {
    let renames = repo.trees().renames(before, after)?;
    let blob = |tree: Id, path: &RepoPath| -> Result<Option<Id>> {
        Ok(repo.objects().entry(tree, path)?.filter(|entry| entry.kind.is_file()).map(|entry| entry.id))
    };
    let mut files = Vec::new();
    for path in repo.trees().changed_paths(before, after)? {
        let old_path = renames.get(&path).unwrap_or(&path);
        let (old, new) = (blob(before, old_path)?, blob(after, &path)?);
        let kind = match (old, new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Changed,
        };
        let result = match new {
            None => Ok(Inspected::Unchecked(NO_FILE.to_owned())),
            Some(blob) => {
                let content = read(repo, &path, blob)?;
                let old = old.map(|old| read(repo, &path, old)).transpose()?;
                let edits = if is_binary(&content) { Edits::Binary } else { Edits::Unknown };
                let before = old.as_deref().map(|old| (old_path, old));
                inspector.inspect(&[FileChange { path: &path, content: &content, blob, before, edits }])
            }
        };
        files.push(ChangedFile { path, kind, result });
    }
    Ok(files)
}

/// The result for the files together: the first failure, or else the first reason why tier 2 says nothing.
pub fn as_one(files: &[ChangedFile]) -> Result<Inspected, Failure> {
    let mut written = Vec::new();
    for file in files.iter().filter(|file| file.kind != ChangeKind::Deleted) {
        written.push(file.result.clone()?);
    }
    if written.is_empty() {
        return Ok(Inspected::Unchecked(NO_FILE.to_owned()));
    }
    Ok(written.into_iter().find(|inspected| *inspected != Inspected::Parses).unwrap_or(Inspected::Parses))
}

/// A blob's text. For LFS and git-crypt, that is what their filter makes of it.
fn read(repo: &Repo, path: &RepoPath, blob: Id) -> Result<Vec<u8>> {
    let stored = repo.objects().read(blob)?;
    let needs_filter = stored.starts_with(b"version https://git-lfs") || stored.starts_with(b"\0GITCRYPT");
    let content = if needs_filter { repo.checkout().as_checked_out(path, blob)? } else { stored };
    Ok(Text::new(content).bytes().to_vec())
}
