//! Builds one tree for each fix, in the fixed order.

use std::collections::HashMap;

use anyhow::Result;

use super::overlap::{self, Overlap};
use super::steps::{Stack, Step};
use crate::edit::{Change, Composition, Rendered};
use crate::model::{Failure, Inspected, Observer, Verdict};
use crate::pipeline::inspect::{Edits, FileChange, Inspector};
use crate::pipeline::item::{Item, ItemId, Stop};
use crate::pipeline::options::Grouping;
use crate::pipeline::sources::Sources;
use crate::repo::{Id, Repo};

pub struct Stacker<'a> {
    pub repo: &'a Repo,
    pub sources: &'a Sources,
    pub inspector: &'a mut Inspector,
    pub observer: &'a dyn Observer,
}

impl Stacker<'_> {
    /// Stacks every placed item. Those that fail tier 1 or 2 are closed, and returned beside the stack.
    pub fn build(&mut self, items: &mut [Item], grouping: Grouping) -> Result<(Stack, Vec<ItemId>)> {
        let mut failed = Vec::new();
        // Most stacks have no bad step, and are built fastest without waiting for each checker's answer.
        let mut presumes = true;
        overlap::send_back_unsupported(items);
        loop {
            let (mut winners, overlaps) = overlap::settle(items);
            // Only neighbours share a commit, so the fixups for one commit go together.
            if grouping != Grouping::Finding && items.iter().all(|item| item.builds_on().is_empty()) {
                winners.sort_by_key(|&id| items[id].fixes_up.as_deref());
            }
            if presumes {
                self.inspector.start_presuming();
            }
            let mut stack = Stack { steps: Vec::new(), tree: self.sources.tree, overlaps };
            let verdicts = self.stack_up(items, &winners, &mut stack);
            let is_confirmed = self.inspector.confirm();
            let verdicts = verdicts?;
            if !is_confirmed {
                presumes = false;
                continue;
            }
            for (id, verdict) in verdicts {
                items[id].close(verdict);
                failed.push(id);
            }
            let lost_support = overlap::send_back_unsupported(items);
            // A fix that lost to one that has now failed gets its turn.
            let frees_a_rival = stack.overlaps.iter().any(|overlap| items[overlap.winner].has_failed());
            if !lost_support && !frees_a_rival {
                failed.sort_unstable();
                return Ok((stack, failed));
            }
        }
    }

    /// Adds a step for each of `winners` that passes. Returns the verdicts of the others.
    fn stack_up(&mut self, items: &[Item], winners: &[ItemId], stack: &mut Stack) -> Result<Vec<(ItemId, Verdict)>> {
        let mut composition = Composition::default();
        let mut verdicts = Vec::new();
        let mut step_of = HashMap::<ItemId, usize>::new();
        for (done, &id) in winners.iter().enumerate() {
            let item = &items[id];
            let Some(change) = item.change() else { continue };
            if self.inspector.is_refuted() {
                break;
            }
            self.observer.progress("checking syntax", Some((done, winners.len())));
            // Two findings with the very same edit share a step.
            if let Some(&step) = composition.holder(change).and_then(|holder| step_of.get(&ItemId(holder))) {
                stack.steps[step].items.push(id);
                continue;
            }
            if let Some(winner) = overlap::obstacle(&composition, item, change) {
                stack.overlaps.push(Overlap { loser: id, winner });
                continue;
            }
            let before: Vec<Option<Rendered>> =
                change.paths().iter().map(|path| self.sources.render(&composition, path)).collect();
            composition.add(id.0, change);
            match self.step(&composition, item, change, &before, stack.tree) {
                Ok(step) => {
                    step_of.insert(id, stack.steps.len());
                    stack.tree = step.tree;
                    stack.steps.push(step);
                }
                Err(stop) => {
                    composition.retract(id.0, change);
                    verdicts.push((id, stop.verdict()?));
                }
            }
        }
        Ok(verdicts)
    }

    /// The step that `change`, the latest in `composition`, makes on `parent`. `before` has its files without it.
    fn step(
        &mut self,
        composition: &Composition<'_>,
        item: &Item,
        change: &Change,
        before: &[Option<Rendered>],
        parent: Id,
    ) -> Result<Step, Stop> {
        let paths = change.paths();
        let after: Vec<Option<Rendered>> = paths.iter().map(|path| self.sources.render(composition, path)).collect();
        let mut entries = Vec::new();
        let mut files = Vec::new();
        for ((path, before), after) in paths.into_iter().zip(before).zip(&after) {
            if let Some(before) = before
                && after.as_ref().is_none_or(|after| after.path != before.path)
            {
                entries.push((before.path.clone(), None));
            }
            let Some(after) = after else { continue };
            let entry = self.sources.store(self.repo, path, after)?.ok_or_else(|| {
                Failure::reread(format!(
                    "{path} would not read back as edited; its filter or encoding changes the text"
                ))
            })?;
            entries.push((after.path.clone(), Some(entry)));
            // A change that builds on others has no splices of its own in the file as it was.
            let edits = if before.is_none() || change.builds_on_others() {
                Edits::Unknown
            } else {
                Edits::Stated { splices: composition.brought_by(item.id.0, path), by_linter: item.finding.from_linter }
            };
            let before = before.as_ref().map(|before| (&before.path, before.content.as_slice()));
            files.push(FileChange { path: &after.path, content: &after.content, blob: entry.id, before, edits });
        }
        let tree = self.repo.objects().edit_tree(parent, &entries)?;
        if tree == parent {
            return Err(Failure::reread("the edit changes nothing that git stores").into());
        }
        let inspected = match files.as_slice() {
            [] => Inspected::Unchecked("only deletes files".to_owned()),
            files => self.inspector.inspect(files)?,
        };
        Ok(Step { items: vec![item.id], tree, inspected })
    }
}
