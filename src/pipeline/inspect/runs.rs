//! Which lines of a file differ between two trees.

use std::ops::Range;

use anyhow::Result;

use crate::edit::{changed_lines, lines};
use crate::model::RepoPath;
use crate::repo::{Id, Repo};

/// Each run of changed lines, counted from 0 in the old file and in the new one. A missing file is empty.
pub fn changed_runs(
    repo: &Repo,
    (before, after): (Id, Id),
    path: &RepoPath,
) -> Result<Vec<(Range<usize>, Range<usize>)>> {
    let blob = |tree| -> Result<Option<Id>> {
        Ok(repo.objects().entry(tree, path)?.filter(|entry| entry.kind.is_file()).map(|entry| entry.id))
    };
    let (old, new) = (blob(before)?, blob(after)?);
    if old == new {
        return Ok(Vec::new());
    }
    let read = |blob: Option<Id>| blob.map_or(Ok(Vec::new()), |id| repo.objects().read(id));
    let (old, new) = (read(old)?, read(new)?);
    Ok(changed_lines(&lines(&old).collect::<Vec<_>>(), &lines(&new).collect::<Vec<_>>()))
}
