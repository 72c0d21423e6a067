//! Inspects a change that somebody else has made, known as two trees.

use std::collections::HashSet;

use anyhow::Result;

use super::inspector::Inspector;
use super::reread::{Edits, FileChange};
use crate::edit::{Encoding, Text};
use crate::model::text::is_binary;
use crate::model::{Failure, Inspected, RepoPath, Tier};
use crate::repo::{Id, Repo};
use crate::verify::syntax;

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
    let paths = repo.trees().changed_paths(before, after)?;
    let converted: HashSet<RepoPath> = repo.checkout().converted_paths(&paths)?.into_iter().collect();
    for path in paths {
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
                let read = |blob| Version::read(repo, &path, blob, converted.contains(&path));
                inspect_file(inspector, &path, &read(blob)?, old_path, old.map(read).transpose()?.as_ref())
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

fn inspect_file(
    inspector: &mut Inspector,
    path: &RepoPath,
    new: &Version,
    old_path: &RepoPath,
    old: Option<&Version>,
) -> Result<Inspected, Failure> {
    let content = new.text.bytes();
    if new.is_utf16() && !old.is_some_and(Version::is_utf16) && syntax::needs_utf8(path, content) {
        return Err(Failure::syntax(format!(
            "{path} is saved as UTF-16, which its language cannot read; save it as UTF-8"
        )));
    }
    let edits = if is_binary(content) { Edits::Binary } else { Edits::Unknown };
    let before = old.map(|old| (old_path, old.text.bytes()));
    match inspector.inspect(&[FileChange { path, content, blob: new.blob, before, edits }]) {
        Err(failure) if failure.failed == Tier::Syntax && new.is_one_way => {
            Ok(Inspected::Unchecked("stored through a filter that cannot be undone here".to_owned()))
        }
        result => result,
    }
}

/// A file in one of the trees, as a checkout would have it.
struct Version {
    blob: Id,
    text: Text,
    /// A filter made the blob and none gives the file back, so the text may be unlike what its author wrote.
    is_one_way: bool,
}

impl Version {
    fn read(repo: &Repo, path: &RepoPath, blob: Id, is_converted: bool) -> Result<Self> {
        let stored = repo.objects().read(blob)?;
        if !is_converted {
            return Ok(Self { blob, text: Text::new(stored), is_one_way: false });
        }
        let content = repo.checkout().as_checked_out(path, blob)?;
        Ok(Self { blob, is_one_way: content == stored, text: Text::new(content) })
    }

    fn is_utf16(&self) -> bool {
        self.text.encoding() != Encoding::Bytes
    }
}
