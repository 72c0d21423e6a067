//! What each fix of a stack does by itself, for the evidence.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};

use super::steps::Stack;
use crate::edit::Composition;
use crate::model::RepoPath;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::sources::Sources;
use crate::repo::Repo;
use crate::verify::Step;

/// Each member with the trees before and after its step. The steps of one commit share a tree in the stack, so the
/// trees between them are made here.
pub fn single_steps(repo: &Repo, sources: &Sources, items: &[Item], stack: &Stack) -> Result<Vec<(ItemId, Step)>> {
    let mut composition = Composition::default();
    // Where the files are now, by their original paths.
    let mut moved = HashMap::<&RepoPath, RepoPath>::new();
    let mut before = sources.tree;
    let mut singles = Vec::new();
    for (at, step) in stack.steps.iter().enumerate() {
        let mut originals = BTreeSet::new();
        for (id, change) in step.items.iter().filter_map(|&id| Some((id, items[id].change()?))) {
            composition.add(id.0, change);
            originals.extend(change.paths());
        }
        let has_own_tree = stack.steps.get(at + 1).is_none_or(|next| next.tree != step.tree);
        let (mut paths, mut removed, mut written) = (BTreeSet::new(), Vec::new(), Vec::new());
        for original in originals {
            let old_path = moved.remove(original).unwrap_or_else(|| original.clone());
            paths.insert(old_path.clone());
            removed.push((old_path, None));
            let Some(file) = sources.render(&composition, original) else { continue };
            paths.insert(file.path.clone());
            if !has_own_tree {
                let entry = sources.store(repo, original, &file)?;
                let entry = entry.with_context(|| format!("{original} would not read back as edited"))?;
                written.push((file.path.clone(), Some(entry)));
            }
            moved.insert(original, file.path);
        }
        let after =
            if has_own_tree { step.tree } else { repo.objects().edit_tree(before, &[removed, written].concat())? };
        let single = Step { before, after, paths: paths.into_iter().collect() };
        singles.extend(step.items.iter().map(|&id| (id, single.clone())));
        before = after;
    }
    Ok(singles)
}
