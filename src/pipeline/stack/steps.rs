//! A finished stack.

use anyhow::Result;

use super::overlap::{Overlap, in_order};
use crate::edit::Composition;
use crate::model::Inspected;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::Grouping;
use crate::pipeline::sources::Sources;
use crate::repo::{Id, Repo};

#[derive(Debug, Clone)]
pub struct Stack {
    pub steps: Vec<Step>,
    /// The tree with every step.
    pub tree: Id,
    /// The changes that are left out because they overlap another.
    pub overlaps: Vec<Overlap>,
}

/// One change, which is a commit unless fixes are grouped.
#[derive(Debug, Clone)]
pub struct Step {
    /// The item that makes the change, then any that it parses only with, or whose edits are the very same.
    pub items: Vec<ItemId>,
    /// It may have later steps of the same commit too.
    pub tree: Id,
    pub inspected: Inspected,
}

impl Stack {
    /// The steps of each commit.
    pub fn commits<'s>(&'s self, items: &'s [Item], grouping: Grouping) -> impl Iterator<Item = &'s [Step]> {
        self.steps.chunk_by(move |a, b| items[a.items[0]].shares_commit(&items[b.items[0]], grouping))
    }

    /// The items that it fixes, in the fixed order.
    pub fn members(&self) -> Vec<ItemId> {
        let mut members: Vec<ItemId> = self.steps.iter().flat_map(|step| step.items.iter().copied()).collect();
        members.sort_unstable();
        members
    }
}

/// The tree with just these members of a stack.
pub fn tree_with(repo: &Repo, sources: &Sources, items: &[Item], members: &[ItemId]) -> Result<Id> {
    let mut composition = Composition::default();
    for id in in_order(items, members.to_vec()) {
        // A change is left out when one that it builds on is.
        if let Some(change) = items[id].change()
            && composition.takes(change)
        {
            composition.add(id.0, change);
        }
    }
    sources.tree_with(repo, &composition)
}
