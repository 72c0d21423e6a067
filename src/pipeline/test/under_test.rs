//! The fixes under test, as the search sees them.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::search::Unit;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::Grouping;
use crate::pipeline::stack::Stack;
use crate::repo::Id;
use crate::verify::{Mentions, Step, TestRun, log};

/// Items that are tried as one, since they make one change.
pub type Group = Vec<ItemId>;

pub struct UnderTest<'a> {
    pub items: &'a [Item],
    pub stack: &'a Stack,
    /// What each member does by itself, in the stack's order. Empty where no probes are wanted.
    pub single_steps: &'a [(ItemId, Step)],
    pub grouping: Grouping,
    /// The rules that the user has asked for by name. Each of their fixes is searched, however many fail.
    pub named_rules: &'a [String],
    /// Builds the tree that has just these members of the stack.
    pub tree_with: &'a dyn Fn(&[ItemId]) -> Result<Id>,
    /// The smallest sets of members that parse without the others. It may take a while, so only a search asks.
    pub inseparable: &'a dyn Fn() -> Result<Vec<Group>>,
}

impl UnderTest<'_> {
    pub(super) fn tree(&self, members: &[ItemId]) -> Result<Id> {
        (self.tree_with)(members)
    }

    pub(super) fn is_required(&self, group: &[ItemId]) -> bool {
        group.iter().any(|&id| self.items[id].finding.severity.is_required())
    }

    /// The stack's steps, in the order of the search.
    pub(super) fn groups(&self) -> Vec<Group> {
        self.in_order(self.stack.steps.iter().map(|step| step.items.clone()).collect())
    }

    pub(super) fn groups_to_search(&self) -> Result<Vec<Group>> {
        Ok(self.in_order((self.inseparable)()?))
    }

    /// Of two that are bad only together, the later one is blamed, so the required ones come first.
    fn in_order(&self, mut groups: Vec<Group>) -> Vec<Group> {
        groups.sort_unstable();
        // A change must stay behind those that it builds on.
        if groups.iter().flatten().all(|&id| self.items[id].builds_on().is_empty()) {
            groups.sort_by_key(|group| self.items[group[0]].written_paths().next());
        }
        groups.sort_by_key(|group| !self.is_required(group));
        groups
    }

    /// The rule by which `group` may be set aside.
    pub(super) fn rule_of(&self, group: &[ItemId]) -> Option<&String> {
        let rule = self.items[group[0]].finding.rule.as_ref()?;
        (!self.is_required(group) && !self.named_rules.contains(rule)).then_some(rule)
    }

    pub(super) fn units(&self, groups: &[Group]) -> Vec<Unit> {
        let (mut files, mut rules) = (HashMap::new(), HashMap::new());
        let mut units = Vec::new();
        for (at, group) in groups.iter().enumerate() {
            let file = self.items[group[0]].written_paths().next().map_or(at, |path| *files.entry(path).or_insert(at));
            let rule = self.rule_of(group).map(|rule| *rules.entry(rule).or_insert(at));
            units.push(Unit { file, rule, is_required: self.is_required(group) });
        }
        units
    }

    /// For each group, how closely the output of `run` points to its lines or its files.
    pub(super) fn leads(&self, groups: &[Group], run: &TestRun) -> Rc<[u8]> {
        let mentions = Mentions::new(&log::read(&run.log));
        let closeness = |id: &ItemId| {
            let item = &self.items[*id];
            item.paths().map(|path| mentions.closeness(path, item.finding.line)).max()
        };
        groups.iter().map(|group| group.iter().filter_map(closeness).max().unwrap_or(0)).collect()
    }
}
