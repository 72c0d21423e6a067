//! Tier 1: the file holds the stated change, and that is real code.

use crate::edit::{Splice, reread, splices_between};
use crate::model::{Failure, RepoPath};
use crate::repo::Id;

/// A file that a change writes.
pub struct FileChange<'a> {
    pub path: &'a RepoPath,
    pub content: &'a [u8],
    /// The id under which `content` is stored.
    pub blob: Id,
    /// The path and the content that it replaces.
    pub before: Option<(&'a RepoPath, &'a [u8])>,
    pub edits: Edits,
}

/// What is known of how the new content came about.
pub enum Edits {
    /// Exactly these splices were to be made.
    Stated { splices: Vec<Splice>, by_linter: bool },
    /// Only the result is known.
    Unknown,
    /// The content is not text, so there is nothing to read.
    Binary,
}

impl FileChange<'_> {
    pub fn reread(&self) -> Result<(), Failure> {
        fault(self).map_or(Ok(()), |fault| Err(Failure::reread(fault)))
    }
}

/// What is wrong with the file, if anything.
fn fault(file: &FileChange<'_>) -> Option<String> {
    let (old_path, old) = file.before.unwrap_or((file.path, &[]));
    let derived;
    let splices: &[Splice] = match &file.edits {
        Edits::Binary => return None,
        Edits::Stated { splices, .. } if !reread::is_exactly(old, splices, file.content) => {
            return Some(format!("{old_path} does not hold exactly the stated change"));
        }
        // A linter's `...` is code that it means, never code that it left out.
        Edits::Stated { by_linter: true, .. } => &[],
        Edits::Stated { splices, .. } => splices,
        Edits::Unknown => {
            derived = splices_between(old, file.content);
            &derived
        }
    };
    if reread::adds_conflict_markers(file.path, old, file.content) {
        return Some(format!("adds conflict markers to {}", file.path));
    }
    let line = splices.iter().find_map(|splice| reread::placeholder(file.path, old, splice))?;
    Some(format!("puts a placeholder where it removes code: {line}"))
}
