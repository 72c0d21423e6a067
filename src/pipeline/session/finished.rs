//! Takes changes that were finished elsewhere, such as commits to pick, through the same tiers.

use anyhow::Result;

use super::begin::Session;
use crate::model::halt::{FixFault, RunHalt, WayOn};
use crate::model::{Inspected, Verdict};
use crate::pipeline::inspect;
use crate::pipeline::item::{ItemId, State};
use crate::pipeline::land::PlannedCommit;
use crate::pipeline::message;
use crate::repo::{Id, StoredCommit};
use crate::verify::{Step, log};

impl Session<'_, '_> {
    /// The tree that the planned commits end on.
    pub fn planned_tree(&self) -> Result<Id> {
        match self.plan.last() {
            Some(planned) => Ok(planned.tree),
            None => self.context.repo.objects().tree_of(self.start),
        }
    }

    /// Holds the change from the planned tree to `tree` to tiers 1 and 2. A failure closes the item, and halts.
    pub fn inspect(&mut self, id: ItemId, tree: Id, way_on: WayOn) -> Result<Inspected> {
        let before = self.planned_tree()?;
        let files = inspect::changed_files(self.context.repo, &mut self.inspector, before, tree)?;
        inspect::as_one(&files).map_err(|failure| {
            let item = self.run.item_mut(id);
            let fault = item.fault(&failure);
            item.close(failure);
            RunHalt::FixFailed { fault, way_on }.into()
        })
    }

    /// Plans a commit of `tree` with the message and the author of `original`.
    pub fn plan_copy(&mut self, id: ItemId, original: StoredCommit, tree: Id, inspected: Inspected) -> Result<()> {
        self.gatherer.accept([(id, Step::between(self.context.repo, self.planned_tree()?, tree)?)]);
        self.run.item_mut(id).state = State::passed_elsewhere(inspected);
        let StoredCommit { message, author, .. } = original;
        self.plan.push(PlannedCommit { tree, message, author: Some(author), passed_hooks: false, items: vec![id] });
        Ok(())
    }

    /// Gives a verdict to an item whose change is not planned.
    pub fn leave_out(&mut self, id: ItemId, verdict: Verdict) {
        self.run.item_mut(id).close(verdict);
    }

    /// Tests the planned commits as one, with no search. A failure halts.
    pub fn test_together(&mut self, purpose: &str, way_on: WayOn) -> Result<()> {
        let (base, tree) = (self.context.repo.objects().tree_of(self.start)?, self.planned_tree()?);
        if tree == base {
            return Ok(());
        }
        let fixes: Vec<ItemId> = self.plan.iter().flat_map(|planned| planned.items.clone()).collect();
        let paths = self.context.repo.trees().changed_paths(base, tree)?;
        for check in self.judge.checks(&[], base, tree)? {
            if let Some(failure) = self.judge.compare(&check, base, tree, purpose)?.failure()
                && !self.judge.excuses(&check, base, &failure, &fixes, paths.iter())
            {
                let output = log::first_lines(&self.judge.record_failure(&check, &failure));
                return Err(
                    RunHalt::FixFailed { fault: FixFault::Tests { output, log: failure.run.log }, way_on }.into()
                );
            }
        }
        Ok(())
    }

    /// Records a commit that `git commit` has made for the item. Its hooks may have changed what was `inspected`.
    pub fn record_commit(&mut self, id: ItemId, commit: &StoredCommit, inspected: (Id, Inspected)) -> Result<()> {
        let result = match inspected {
            (tree, inspected) if tree == commit.tree => Ok(inspected),
            _ => {
                let before = self.planned_tree()?;
                inspect::as_one(&inspect::changed_files(self.context.repo, &mut self.inspector, before, commit.tree)?)
            }
        };
        self.run.item_mut(id).close(result.map_or_else(Verdict::Failed, Verdict::untested));
        self.run.record_commit(commit.id, message::subject(&commit.message), &[id]);
        Ok(())
    }
}
