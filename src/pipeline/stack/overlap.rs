//! Decides which of the changes that overlap stays.

use std::collections::HashSet;

use crate::edit::{Change, Composition};
use crate::pipeline::item::{Item, ItemId, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Overlap {
    pub loser: ItemId,
    pub winner: ItemId,
}

/// The placed items whose changes compose, in the fixed order, and the others. The more severe finding wins.
pub fn settle(items: &[Item]) -> (Vec<ItemId>, Vec<Overlap>) {
    let mut placed: Vec<(&Item, &Change)> = items.iter().filter_map(|item| Some((item, item.change()?))).collect();
    placed.sort_by_key(|&(item, change)| {
        let Item { finding, finding_id, .. } = item;
        // Among its own fixes a linter prefers the one that starts first. Doing the same ends on the same text.
        let start = if finding.from_linter { change.start() } else { None };
        (finding.severity, finding.brief.order, &finding.file, start, finding.line.map(|line| line.first), finding_id)
    });
    let mut waiting: Vec<&Item> = placed.into_iter().rev().map(|(item, _)| item).collect();
    let mut settled = HashSet::new();
    let mut composition = Composition::default();
    let mut winners = Vec::new();
    let mut overlaps = Vec::new();
    while let Some(item) = waiting.pop() {
        let Some(change) = item.change() else { continue };
        if settled.contains(&item.id) {
            continue;
        }
        // What it builds on goes first, however minor that is.
        let mut supports = item.builds_on().iter().map(|&id| &items[id]);
        if let Some(support) = supports.find(|support| !settled.contains(&support.id) && support.change().is_some()) {
            waiting.extend([item, support]);
            continue;
        }
        settled.insert(item.id);
        match obstacle(&composition, item, change) {
            Some(winner) => overlaps.push(Overlap { loser: item.id, winner }),
            None => {
                composition.add(item.id.0, change);
                winners.push(item.id);
            }
        }
    }
    (in_order(items, winners), overlaps)
}

/// The fixed order, except that a change which was made on top of a later one comes after that.
pub fn in_order(items: &[Item], mut ids: Vec<ItemId>) -> Vec<ItemId> {
    ids.sort_unstable();
    let mut left: HashSet<ItemId> = ids.iter().copied().collect();
    let mut waiting: Vec<ItemId> = ids.into_iter().rev().collect();
    let mut ordered = Vec::new();
    while let Some(id) = waiting.pop() {
        if let Some(&support) = items[id].builds_on().iter().find(|support| left.contains(support)) {
            waiting.extend([id, support]);
        } else if left.remove(&id) {
            ordered.push(id);
        }
    }
    ordered
}

/// The item that keeps `change` out of `composition`: one that it builds on and that is missing, or a rival.
pub fn obstacle(composition: &Composition<'_>, item: &Item, change: &Change) -> Option<ItemId> {
    match item.builds_on().first() {
        Some(&support) if composition.supports(change).is_none() => Some(support),
        _ => composition.rival(change).map(ItemId),
    }
}

/// Sends each change that was made on top of one that is now out back to its agent. Returns whether there was one.
pub fn send_back_unsupported(items: &mut [Item]) -> bool {
    let mut found = false;
    for at in 0..items.len() {
        let item = &items[at];
        if item.change().is_some() && item.builds_on().iter().any(|&id| items[id].change().is_none()) {
            items[at].state = State::NeedsAgent;
            found = true;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::edit::{Atom, Splice};
    use crate::model::{Deferral, RepoPath, Severity};
    use crate::pipeline::item::Job;

    /// The ids start past 0, as those of a later round do.
    fn items(fixes: &[(Range<usize>, Severity)]) -> Vec<Item> {
        let item = |(at, (range, severity)): (usize, &(Range<usize>, Severity))| {
            let atom = Atom::Splice(Splice::new(range.clone(), at.to_string().into_bytes()));
            let change = Change::new(vec![(RepoPath::new("a").unwrap(), atom)]).unwrap();
            let mut item = Item { id: ItemId(10 + at), state: State::Placed(change), ..Item::default() };
            item.finding.severity = *severity;
            item
        };
        fixes.iter().enumerate().map(item).collect()
    }

    #[test]
    fn the_more_severe_finding_wins_and_the_winners_keep_their_order() {
        let items = items(&[(0..4, Severity::Low), (8..9, Severity::Nit), (2..6, Severity::MustFix)]);
        let lost = Overlap { loser: ItemId(10), winner: ItemId(12) };
        assert_eq!(settle(&items), (vec![ItemId(11), ItemId(12)], vec![lost]));
    }

    #[test]
    fn a_change_goes_back_when_what_it_builds_on_is_out() {
        let mut items = items(&[(0..1, Severity::Low), (2..3, Severity::Low), (4..5, Severity::Low)]);
        items[1].job = Some(Job { builds_on: vec![ItemId(10)], ..Job::default() });
        assert!(!send_back_unsupported(&mut items));
        items[0].close(Deferral::ByUser);
        assert!(send_back_unsupported(&mut items));
        assert!(items[1].needs_agent() && items[2].change().is_some());
    }
}
