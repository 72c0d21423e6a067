//! Finds the fixes of which nothing is left once the files are formatted.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

use super::trees::Formatting;
use crate::edit::Atom;
use crate::model::RepoPath;
use crate::pipeline::inspect::changed_runs;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::sources::Sources;
use crate::pipeline::stack::{Stack, tree_with};
use crate::repo::{Id, Repo};

/// Each costs a call of the formatter.
const MOST_TRIED_ALONE: usize = 20;

/// The members of `stack` without which the formatted tree is the same. Only a fix whose lines are as they were in
/// the tree `base` is looked at.
pub fn undone_fixes(
    repo: &Repo,
    formatting: &mut Formatting<'_>,
    (base, sources): (Id, &Sources),
    items: &[Item],
    stack: &Stack,
) -> Result<Vec<ItemId>> {
    let formatted = formatting.tree(stack.tree)?;
    if formatted == stack.tree {
        return Ok(Vec::new());
    }
    let mut changed = HashMap::<RepoPath, Vec<Range<usize>>>::new();
    for path in repo.trees().changed_paths(stack.tree, formatted)? {
        let runs = changed_runs(repo, (base, formatted), &path)?;
        changed.insert(path, runs.into_iter().map(|(old, _)| old).collect());
    }
    let is_as_it_was = |(path, atom): &(RepoPath, Atom)| {
        let (Atom::Splice(splice), Some(file), Some(runs)) = (atom, sources.file(path), changed.get(path)) else {
            return false;
        };
        let lines = file.text.lines_of(&splice.range());
        !runs.iter().any(|run| run.start < lines.last && lines.first <= run.end)
    };
    let members = stack.members();
    let mut suspects = members.clone();
    suspects.retain(|&id| items[id].change().is_some_and(|change| change.atoms().iter().all(is_as_it_was)));

    let mut are_undone = |fixes: &[ItemId]| -> Result<bool> {
        let others: Vec<ItemId> = members.iter().copied().filter(|id| !fixes.contains(id)).collect();
        Ok(formatting.tree(tree_with(repo, sources, items, &others)?)? == formatted)
    };
    if suspects.is_empty() || are_undone(&suspects)? {
        return Ok(suspects);
    }
    let mut undone = Vec::new();
    for &id in suspects.iter().take(MOST_TRIED_ALONE) {
        if are_undone(&[id])? {
            undone.push(id);
        }
    }
    Ok(undone)
}
