//! Aims each `fixup!` at a commit where `git rebase --autosquash` can apply it.
//!
//! The rebase moves a fixup back past every later commit, and conflicts at one that changed its lines or those beside
//! them. This makes the same moves on line numbers, and stops each fixup at the first commit that is in its way.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use anyhow::Result;

use super::commits::PlannedCommit;
use crate::model::RepoPath;
use crate::pipeline::inspect::changed_runs;
use crate::pipeline::item::Item;
use crate::repo::{Id, Repo};

/// The lines that each hunk removes, and how many it adds.
type Hunks = Vec<(Range<usize>, usize)>;

/// What one commit does to a file, in the order that the rebase gives them.
struct Step {
    /// The index of the commit that it is, or is squashed into. An ordinary new commit comes after them all.
    place: usize,
    hunks: Hunks,
}

/// For each planned commit, the name of its target, if it stays a fixup.
/// `targets` are the branch's commits, oldest first, each with the name by which a fixup finds it.
pub fn aim_fixups<'t>(
    repo: &Repo,
    targets: &'t [(Id, String)],
    start: Id,
    items: &[Item],
    plan: &[PlannedCommit],
) -> Result<Vec<Option<&'t str>>> {
    let place_of =
        |name: Option<&String>| targets.iter().position(|(_, other)| Some(other) == name).unwrap_or(targets.len());
    let mut trees = Vec::new();
    for (commit, name) in targets {
        let commit = repo.history().read_commit(*commit)?;
        // The branch may have fixups already, which share their target's name.
        trees.push((place_of(Some(name)), (repo.history().tree_before(&commit)?, commit.tree)));
    }
    let mut histories = HashMap::<&RepoPath, Vec<Step>>::new();
    let mut before = repo.objects().tree_of(start)?;
    let mut aims = Vec::new();
    for planned in plan {
        let fixes = || planned.items.iter().map(|&id| &items[id]);
        let mut place = place_of(fixes().next().and_then(|fix| fix.fixes_up.as_ref()));
        let mut changes = Vec::new();
        for path in fixes().flat_map(Item::written_paths).collect::<BTreeSet<_>>() {
            if !histories.contains_key(path) {
                histories.insert(path, history(repo, &trees, path)?);
            }
            let hunks = hunks(repo, (before, planned.tree), path)?;
            place = place.max(earliest_place(&histories[path], hunks.clone()));
            changes.push((path, hunks));
        }
        for (path, hunks) in changes {
            insert(histories.entry(path).or_default(), Step { place, hunks });
        }
        aims.push(targets.get(place).map(|(_, name)| name.as_str()));
        before = planned.tree;
    }
    Ok(aims)
}

fn history(repo: &Repo, trees: &[(usize, (Id, Id))], path: &RepoPath) -> Result<Vec<Step>> {
    let mut history = Vec::new();
    for &(place, trees) in trees {
        insert(&mut history, Step { place, hunks: hunks(repo, trees, path)? });
    }
    Ok(history)
}

fn hunks(repo: &Repo, trees: (Id, Id), path: &RepoPath) -> Result<Hunks> {
    Ok(changed_runs(repo, trees, path)?.into_iter().map(|(removed, added)| (removed, added.len())).collect())
}

/// The place of the newest step that a change on top of `history` cannot be moved past.
fn earliest_place(history: &[Step], mut hunks: Hunks) -> usize {
    for step in history.iter().rev() {
        let undoing = reversed(&step.hunks);
        let touches = |(own, _): &(Range<usize>, usize)| {
            undoing.iter().any(|(written, _)| own.start <= written.end && written.start <= own.end)
        };
        if hunks.iter().any(touches) {
            return step.place;
        }
        shift(&mut hunks, &undoing);
    }
    0
}

/// Moves a step from the top of `history` to its place.
fn insert(history: &mut Vec<Step>, mut new: Step) {
    let at = history.partition_point(|step| step.place <= new.place);
    for step in history[at..].iter_mut().rev() {
        shift(&mut new.hunks, &reversed(&step.hunks));
        shift(&mut step.hunks, &new.hunks);
    }
    history.insert(at, new);
}

/// The hunks that take the file back.
fn reversed(hunks: &Hunks) -> Hunks {
    let (mut removed_above, mut added_above) = (0, 0);
    let mut reversed = Vec::new();
    for (removed, added) in hunks {
        let start = (removed.start + added_above).saturating_sub(removed_above);
        reversed.push((start..start + added, removed.len()));
        removed_above += removed.len();
        added_above += added;
    }
    reversed
}

/// Renumbers `hunks` for the file that `others` make of theirs. No two of them touch.
fn shift(hunks: &mut Hunks, others: &Hunks) {
    for (range, _) in hunks {
        let above = || others.iter().filter(|(other, _)| other.end < range.start);
        let added: usize = above().map(|(_, added)| added).sum();
        let removed: usize = above().map(|(other, _)| other.len()).sum();
        let start = (range.start + added).saturating_sub(removed);
        *range = start..start + range.len();
    }
}
