//! Two workers that rewrote the same text. Each has left out what the other did, so neither fix is whole.

use std::collections::BTreeSet;

use super::assign::{partition_key, turn};
use crate::edit::{Change, Composition};
use crate::model::halt::RunHalt;
use crate::model::{Halt, RepoPath};
use crate::pipeline::item::{Item, ItemId, State};
use crate::pipeline::options::Options;
use crate::pipeline::sources::Sources;

/// Gives both sets of findings to one worker, which does the later fix again on top of the earlier. Returns whether
/// there is such work.
pub fn join_overlapping(
    items: &mut [Item],
    options: &Options,
    overlaps: impl Iterator<Item = (ItemId, ItemId)>,
) -> bool {
    let mut has_work = false;
    for (a, b) in overlaps {
        let (earlier, later) = if turn(&items[a]) < turn(&items[b]) { (a, b) } else { (b, a) };
        let (kept, joining) = (partition_key(options, &items[earlier]), partition_key(options, &items[later]));
        let are_fixers = [a, b].iter().all(|&id| items[id].job.is_some() && items[id].change().is_some());
        if kept == joining || !are_fixers {
            continue;
        }
        for item in items.iter_mut().filter(|item| partition_key(options, item) == joining) {
            item.works_with = Some(kept.clone());
        }
        let item = &mut items[later];
        if let (State::Placed(change), Some(job)) =
            (std::mem::replace(&mut item.state, State::NeedsAgent), &mut item.job)
        {
            job.overlapped = Some((earlier, change));
        }
        has_work = true;
    }
    has_work
}

/// Halts if a fix that was done again came out as it had before, so that it wipes out the fix that it overlapped.
pub fn halt_on_undone_fix(items: &[Item], sources: &Sources) -> Result<(), Halt> {
    let mut files = BTreeSet::new();
    for item in items {
        let Some((earlier, first_try)) = item.job.as_ref().and_then(|job| job.overlapped.as_ref()) else { continue };
        let (Some(theirs), Some(second_try)) = (items[*earlier].change(), item.change()) else { continue };
        let content = |changes: &[&Change], path: &RepoPath| {
            let mut composition = Composition::default();
            for (owner, change) in changes.iter().enumerate() {
                if composition.takes(change) {
                    composition.add(owner, change);
                }
            }
            sources.render(&composition, path).map(|file| file.content)
        };
        let is_undone = |path: &&RepoPath| {
            second_try.builds_on_others() && content(&[theirs, second_try], path) == content(&[first_try], path)
        };
        files.extend(
            theirs.paths().into_iter().filter(|path| first_try.paths().contains(path)).filter(is_undone).cloned(),
        );
    }
    if files.is_empty() { Ok(()) } else { Err(RunHalt::WorkersOverlap(files.into_iter().collect()).into()) }
}
