//! Changes the commits that earlier rounds have planned. The tree that they end on stays the same.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};

use super::commits::PlannedCommit;
use crate::edit::{Carrier, Encoding, Text, apply, splices_between};
use crate::model::RepoPath;
use crate::pipeline::context::Context;
use crate::pipeline::inspect::Inspector;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::message;
use crate::repo::{Id, Repo, TreeEntry};

/// A planned commit as the files that it writes, so that it can move.
struct Piece {
    planned: PlannedCommit,
    files: BTreeMap<RepoPath, Option<TreeEntry>>,
    needs_new_message: bool,
}

/// Joins the commits that different rounds made for one group, unless a commit between them has changed the later
/// one's lines. Every file of every commit still parses.
pub fn join_groups(
    context: Context<'_>,
    inspector: &mut Inspector,
    start: Id,
    items: &[Item],
    plan: Vec<PlannedCommit>,
) -> Result<Vec<PlannedCommit>> {
    let Context { repo, options, .. } = context;
    let Some(end) = plan.last().map(|planned| planned.tree) else { return Ok(plan) };
    let mut joined = Vec::<Piece>::new();
    // The place in `joined` of each group's latest commit.
    let mut latest_of = HashMap::new();
    for piece in pieces(repo, start, items, plan)? {
        let group = piece.planned.items.first().and_then(|&id| items[id].group(options.grouping));
        // Passing another commit makes a tree that was not tested.
        let stays_tested = |&at: &usize| !options.tests.each_commit || at + 1 == joined.len();
        if let Some(at) = group.and_then(|group| latest_of.get(&group).copied()).filter(stays_tested)
            && let Some(files) = moved_up(repo, inspector, start, &joined, &piece, at)?
        {
            for (writer, path, entry) in files {
                joined[writer].files.insert(path, entry);
            }
            joined[at].planned.items.extend(piece.planned.items);
            joined[at].needs_new_message = true;
            continue;
        }
        latest_of.extend(group.map(|group| (group, joined.len())));
        joined.push(piece);
    }
    plan_again(context, (start, end), items, joined)
}

/// A place in the plan, and a file that the commit there writes.
type Placed = (usize, RepoPath, Option<TreeEntry>);

/// What the commits in `joined` write if the one at `at` also makes the changes of `piece`, which follows them all.
fn moved_up(
    repo: &Repo,
    inspector: &mut Inspector,
    start: Id,
    joined: &[Piece],
    piece: &Piece,
    at: usize,
) -> Result<Option<Vec<Placed>>> {
    let mut files = Vec::new();
    for (path, &after) in &piece.files {
        let passed = joined.iter().enumerate().skip(at + 1);
        let mut versions: Vec<_> = passed.filter_map(|(place, other)| Some((place, *other.files.get(path)?))).collect();
        let Some((last, before)) = versions.pop() else {
            files.push((at, path.clone(), after));
            continue;
        };
        files.push((last, path.clone(), after));
        let first = match joined[..=at].iter().rev().find_map(|other| other.files.get(path)) {
            Some(&entry) => entry,
            None => repo.objects().entry(repo.objects().tree_of(start)?, path)?,
        };
        let (Some(before), Some(after)) = (before, after) else { return Ok(None) };
        let then = repo.objects().read(before.id)?;
        let splices = splices_between(&then, &repo.objects().read(after.id)?);
        for (place, version) in [(at, first)].into_iter().chain(versions) {
            let Some(version) = version.filter(|version| version.kind == after.kind) else { return Ok(None) };
            let (then, old) = (Text::new(then.clone()), Text::new(repo.objects().read(version.id)?));
            if old.encoding() != Encoding::Bytes || then.encoding() != Encoding::Bytes {
                return Ok(None);
            }
            let carrier = Carrier::new(then, &old);
            let carried: Option<Vec<_>> = splices.iter().map(|splice| carrier.carry(splice, 0)).collect();
            let Some(carried) = carried else { return Ok(None) };
            let content = apply(old.bytes(), &carried);
            let id = repo.objects().write_blob(content.clone())?;
            if !inspector.still_parses(path, old.bytes(), &content, id) {
                return Ok(None);
            }
            files.push((place, path.clone(), Some(TreeEntry { id, ..version })));
        }
    }
    Ok(Some(files))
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
    let mut pieces = pieces(context.repo, start, items, plan)?;
    for piece in pieces.iter_mut().filter(|piece| piece.planned.items.iter().any(|id| fixes.contains(id))) {
        piece.planned.items.retain(|id| !fixes.contains(id));
        piece.files.remove(path);
        piece.needs_new_message = true;
    }
    pieces.retain(|piece| !(piece.needs_new_message && piece.planned.items.is_empty()));
    plan_again(context, (start, end), items, pieces)
}

fn pieces(repo: &Repo, start: Id, items: &[Item], plan: Vec<PlannedCommit>) -> Result<Vec<Piece>> {
    let mut pieces = Vec::<Piece>::new();
    for planned in plan {
        let mut files = BTreeMap::new();
        // A commit that only formats has no item to name its files.
        let before = pieces.last().map_or(start, |piece| piece.planned.tree);
        let formatted =
            if planned.items.is_empty() { repo.trees().changed_paths(before, planned.tree)? } else { Vec::new() };
        for path in planned.items.iter().flat_map(|&id| items[id].written_paths()).chain(&formatted) {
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
