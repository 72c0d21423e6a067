//! Changes the commits that earlier rounds have planned. The tree that they end on stays the same.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::commits::PlannedCommit;
use crate::model::RepoPath;
use crate::pipeline::context::Context;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::message;
use crate::repo::{Id, Repo, TreeEntry};

/// A planned commit as the files that it writes, so that it can move.
struct Piece {
    planned: PlannedCommit,
    files: BTreeMap<RepoPath, Option<TreeEntry>>,
    needs_new_message: bool,
}

/// Joins the commits that different rounds made for one group, unless a commit between them has one of the
/// later one's files. Every file of every commit is thus one that tiers 1 and 2 have seen.
pub fn join_groups(
    context: Context<'_>,
    start: Id,
    items: &[Item],
    plan: Vec<PlannedCommit>,
) -> Result<Vec<PlannedCommit>> {
    let options = context.options;
    let Some(end) = plan.last().map(|planned| planned.tree) else { return Ok(plan) };
    let mut joined = Vec::<Piece>::new();
    // Places in `joined`: of each group's latest commit, and of the last commit that writes each file.
    let mut latest_of = HashMap::new();
    let mut last_writer = HashMap::new();
    for piece in pieces(context.repo, items, plan)? {
        let group = piece.planned.items.first().and_then(|&id| items[id].group(options.grouping));
        let can_move_to = |&at: &usize| {
            // Passing another commit makes a tree that was not tested.
            let stays_tested = !options.tests.each_commit || at + 1 == joined.len();
            stays_tested && piece.files.keys().all(|path| last_writer.get(path).is_none_or(|&writer| writer <= at))
        };
        let at = group.and_then(|group| latest_of.get(&group).copied()).filter(can_move_to).unwrap_or(joined.len());
        if let Some(group) = group {
            latest_of.insert(group, at);
        }
        last_writer.extend(piece.files.keys().map(|path| (path.clone(), at)));
        match joined.get_mut(at) {
            Some(earlier) => {
                earlier.planned.items.extend(piece.planned.items);
                earlier.files.extend(piece.files);
                earlier.needs_new_message = true;
            }
            None => joined.push(piece),
        }
    }
    plan_again(context, (start, end), items, joined)
}

/// The plan without `fixes`, which write nothing but `path` and together leave it as it was.
pub fn without_fixes(
    context: Context<'_>,
    start: Id,
    items: &[Item],
    plan: Vec<PlannedCommit>,
    fixes: &[ItemId],
    path: &RepoPath,
) -> Result<Vec<PlannedCommit>> {
    let Some(end) = plan.last().map(|planned| planned.tree) else { return Ok(plan) };
    let mut pieces = pieces(context.repo, items, plan)?;
    for piece in pieces.iter_mut().filter(|piece| piece.planned.items.iter().any(|id| fixes.contains(id))) {
        piece.planned.items.retain(|id| !fixes.contains(id));
        piece.files.remove(path);
        piece.needs_new_message = true;
    }
    pieces.retain(|piece| !piece.planned.items.is_empty());
    plan_again(context, (start, end), items, pieces)
}

fn pieces(repo: &Repo, items: &[Item], plan: Vec<PlannedCommit>) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    for planned in plan {
        let mut files = BTreeMap::new();
        for path in planned.items.iter().flat_map(|&id| items[id].written_paths()) {
            files.insert(path.clone(), repo.objects().entry(planned.tree, path)?);
        }
        pieces.push(Piece { planned, files, needs_new_message: false });
    }
    Ok(pieces)
}

/// Builds the commits from the commit `start` to the tree `end`.
fn plan_again(
    context: Context<'_>,
    (start, end): (Id, Id),
    items: &[Item],
    pieces: Vec<Piece>,
) -> Result<Vec<PlannedCommit>> {
    let repo = context.repo;
    let mut tree = repo.objects().tree_of(start)?;
    let mut plan = Vec::new();
    for Piece { mut planned, files, needs_new_message } in pieces {
        tree = repo.objects().edit_tree(tree, &files.into_iter().collect::<Vec<_>>())?;
        if needs_new_message {
            let fixed: Vec<&Item> = planned.items.iter().map(|&id| &items[id]).collect();
            planned.message = message::for_items(context, &fixed, fixed.len() == 1);
        }
        plan.push(PlannedCommit { tree, ..planned });
    }
    ensure!(tree == end, "the regrouped commits do not end on the tree that was tested");
    Ok(plan)
}
