//! Takes the fixes that the user drops before landing out, and verifies the others again.

use std::collections::HashSet;

use anyhow::Result;

use super::begin::{PastRound, Session};
use crate::edit::{Atom, Carrier, Change};
use crate::model::{Deferral, Status};
use crate::pipeline::context::Purpose;
use crate::pipeline::item::{Item, ItemId, State};
use crate::pipeline::sources::Sources;

impl Session<'_, '_> {
    /// Starts the plan anew, and takes each round through the tiers with the fixes that are left.
    pub(super) fn drop_fixes(&mut self, dropped: &[ItemId]) -> Result<()> {
        for &id in dropped {
            self.run.item_mut(id).close(Deferral::Dropped);
        }
        // No verdict stands until it is earned again, even if a halt comes first.
        let mut kept = HashSet::new();
        for item in &mut self.run.result.items {
            if item.verdict().is_some_and(|verdict| verdict.status() == Status::Verified) {
                item.close(Deferral::NotReached);
                kept.insert(item.id);
            }
        }
        self.plan.clear();
        self.gatherer.forget_accepted();
        self.run.tip = Some(self.start);
        for round in std::mem::take(&mut self.rounds) {
            let mut items = std::mem::take(&mut self.run.result.items);
            let outcome = self.verify_again(&mut items[round.range.clone()], round, &kept);
            self.run.result.items = items;
            outcome?;
            if matches!(self.run.goal.purpose, Purpose::Tasks) {
                self.run_hooks_on_each()?;
            }
        }
        if self.rounds.len() > 1 && !matches!(self.run.goal.purpose, Purpose::Tasks) {
            self.join_groups()?;
        }
        Ok(())
    }

    fn verify_again(&mut self, items: &mut [Item], round: PastRound, kept: &HashSet<ItemId>) -> Result<()> {
        let repo = self.context.repo;
        let mut sources = Sources::new(self.run.tree()?, None);
        sources.read(repo, round.changes.iter().flat_map(|(_, change)| change.paths()))?;
        for (id, change) in round.changes.into_iter().filter(|(id, _)| kept.contains(id)) {
            match carried(change, &round.sources, &sources) {
                Some(change) => items[id].state = State::Placed(change),
                // The linter found it only in a tree that had the dropped fix.
                None if items[id].finding.from_linter => items[id].state = State::Withdrawn,
                None => items[id].close(Deferral::BuildsOnDropped),
            }
        }
        self.verify(items, &mut sources, None)?;
        for item in items.iter_mut().filter(|item| item.needs_agent()) {
            item.close(Deferral::BuildsOnDropped);
        }
        self.rounds.push(PastRound::new(items, sources));
        Ok(())
    }
}

/// The change in the files as the earlier rounds leave them now. `None` if the lines that it changes are not the same.
fn carried(change: Change, then: &Sources, now: &Sources) -> Option<Change> {
    if change.paths().into_iter().all(|path| then.bytes(path) == now.bytes(path)) {
        return Some(change);
    }
    if change.builds_on_others() {
        return None;
    }
    let mut atoms = Vec::new();
    for (path, atom) in change.atoms() {
        let atom = match atom {
            _ if then.bytes(path) == now.bytes(path) => atom.clone(),
            Atom::Splice(splice) => {
                Atom::Splice(Carrier::new(then.file(path)?.text.clone(), &now.file(path)?.text).carry(splice, 0)?)
            }
            _ => return None,
        };
        atoms.push((path.clone(), atom));
    }
    Change::new(atoms).ok()
}
