//! Builds one tree per fix, in the fixed order, and holds each to tiers 1 and 2.

use std::collections::HashMap;

use anyhow::Result;

use super::item::Item;
use super::overlap::{drop_unsupported, settle_overlaps};
use super::policy::Grouping;
use super::reread::reread_fault;
use super::sources::Sources;
use super::syntax::Syntax;
use crate::edit::{Change, Composition, Rendered};
use crate::model::{Observer, RepoPath, Verdict};
use crate::repo::{Id, Repo, TreeEntry};
use crate::verify::syntax::SyntaxResult;

#[derive(Debug)]
pub struct Stack {
    pub steps: Vec<Step>,
    /// The tree with every step.
    pub tree: Id,
    /// Each item that is left out because it overlaps another, with that other.
    pub losers: Vec<(usize, usize)>,
}

/// One change, which is a commit unless fixes are grouped.
#[derive(Debug)]
pub struct Step {
    /// The item that makes the change, then any whose edits are the very same.
    pub items: Vec<usize>,
    pub tree: Id,
}

impl Stack {
    /// The steps of each commit.
    pub fn commits<'s>(&'s self, items: &'s [Item], grouping: Grouping) -> impl Iterator<Item = &'s [Step]> {
        self.steps.chunk_by(move |a, b| {
            let (a, b) = (&items[a.items[0]], &items[b.items[0]]);
            a.fixes_up == b.fixes_up
                && match grouping {
                    Grouping::Finding => false,
                    Grouping::Rule => a.finding.rule.is_some() && a.finding.rule == b.finding.rule,
                    Grouping::File => a.finding.file == b.finding.file,
                    Grouping::All => true,
                }
        })
    }

    /// The items that it fixes, in the fixed order.
    pub fn members(&self) -> Vec<usize> {
        let mut members: Vec<usize> = self.steps.iter().flat_map(|step| step.items.iter().copied()).collect();
        members.sort_unstable();
        members
    }
}

pub struct Stacker<'a> {
    repo: &'a Repo,
    sources: &'a Sources,
    syntax: &'a mut Syntax,
    observer: &'a dyn Observer,
    /// Whether to build on a step before its checker has answered, so that both work at once.
    presumes: bool,
}

type Changes = Vec<(RepoPath, Option<TreeEntry>)>;

/// Why tier 2 could not judge a fix, or the verdict of one that failed.
type Judged = Result<Option<String>, Verdict>;

/// A step that passed tiers 1 and 2, and why tier 2 could not judge it.
struct Passed {
    tree: Id,
    unchecked: Option<String>,
}

impl<'a> Stacker<'a> {
    pub fn new(repo: &'a Repo, sources: &'a Sources, syntax: &'a mut Syntax, observer: &'a dyn Observer) -> Self {
        Self { repo, sources, syntax, observer, presumes: true }
    }

    /// Stacks every candidate. One that fails a tier gets its verdict.
    pub fn build(&mut self, items: &mut [Item], grouping: Grouping) -> Result<Stack> {
        loop {
            drop_unsupported(items);
            let (mut winners, losers) = settle_overlaps(items);
            // Only neighbours share a commit, so the fixups for one commit go together.
            if grouping != Grouping::Finding && items.iter().all(|item| item.builds_on().is_empty()) {
                winners.sort_by_key(|&index| items[index].fixes_up.as_deref());
            }
            let mut stack = Stack { steps: Vec::new(), tree: self.sources.tree, losers };
            let outcomes = self.stack_up(items, &winners, &mut stack)?;
            if !self.syntax.confirm() {
                self.presumes = false;
                continue;
            }
            for (index, outcome) in outcomes {
                match outcome {
                    Ok(unchecked) => items[index].unchecked = unchecked,
                    Err(verdict) => items[index].verdict = Some(verdict),
                }
            }
            // A fix that lost to one that has now failed gets its turn.
            if !drop_unsupported(items) && !stack.losers.iter().any(|&(_, winner)| items[winner].has_failed()) {
                return Ok(stack);
            }
        }
    }

    fn stack_up(&mut self, items: &[Item], winners: &[usize], stack: &mut Stack) -> Result<Vec<(usize, Judged)>> {
        let mut composition = Composition::default();
        let mut outcomes = Vec::new();
        let mut placed: HashMap<usize, (usize, Option<String>)> = HashMap::new();
        for (done, (index, change)) in
            winners.iter().filter_map(|&index| Some((index, items[index].candidate()?))).enumerate()
        {
            if self.syntax.is_refuted() {
                break;
            }
            self.observer.progress("checking syntax", Some((done, winners.len())));
            if let Some((step, unchecked)) = composition.holder(change).and_then(|owner| placed.get(&owner)) {
                stack.steps[*step].items.push(index);
                outcomes.push((index, Ok(unchecked.clone())));
                continue;
            }
            let missing =
                || items[index].builds_on().first().copied().filter(|_| composition.supports(change).is_none());
            if let Some(winner) = missing().or_else(|| composition.rival(change)) {
                stack.losers.push((index, winner));
                continue;
            }
            let before: Vec<Option<Rendered>> =
                change.paths().iter().map(|path| self.sources.render(&composition, path)).collect();
            composition.add(index, change);
            match self.step(&composition, index, &items[index], change, &before, stack.tree)? {
                Ok(Passed { tree, unchecked }) => {
                    placed.insert(index, (stack.steps.len(), unchecked.clone()));
                    stack.steps.push(Step { items: vec![index], tree });
                    stack.tree = tree;
                    outcomes.push((index, Ok(unchecked)));
                }
                Err(verdict) => {
                    composition.retract(index, change);
                    outcomes.push((index, Err(verdict)));
                }
            }
        }
        Ok(outcomes)
    }

    fn step(
        &mut self,
        composition: &Composition<'_>,
        index: usize,
        item: &Item,
        change: &Change,
        before: &[Option<Rendered>],
        parent: Id,
    ) -> Result<Result<Passed, Verdict>> {
        let (mut changes, mut written) = (Changes::new(), Vec::new());
        for (path, before) in change.paths().into_iter().zip(before) {
            let after = self.sources.render(composition, path);
            if let Some(fault) = reread_fault(item, composition, index, path, before.as_ref(), after.as_ref()) {
                return Ok(Err(Verdict::verify_fail(fault)));
            }
            changes.extend(
                before
                    .iter()
                    .filter(|before| after.as_ref().is_none_or(|after| after.path != before.path))
                    .map(|gone| (gone.path.clone(), None)),
            );
            let Some(after) = after else { continue };
            let Some(entry) = self.sources.store(self.repo, path, &after)? else {
                return Ok(Err(Verdict::verify_fail(format!(
                    "{path} would not read back as edited; its filter or encoding changes the text"
                ))));
            };
            changes.push((after.path.clone(), Some(entry)));
            written.push((before.as_ref(), after, entry.id));
        }
        let tree = self.repo.objects().edit_tree(parent, &changes)?;
        if tree == parent {
            return Ok(Err(Verdict::verify_fail("the edit changes nothing that git stores")));
        }

        let mut unchecked = written.is_empty().then(|| "only deletes files".to_owned());
        for (before, after, blob) in written {
            if self.presumes && self.syntax.presume(&after.path, blob, &after.content) {
                continue;
            }
            let before = || Ok(before.map(|before| (before.path.clone(), before.content.clone())));
            match self.syntax.judge(&after.path, blob, &after.content, before)? {
                SyntaxResult::Pass => {}
                SyntaxResult::Skipped(reason) => unchecked = Some(reason),
                SyntaxResult::Fail(evidence) => return Ok(Err(Verdict::syntax_fail(evidence))),
            }
        }
        Ok(Ok(Passed { tree, unchecked }))
    }

    /// The tree with just these members of a stack.
    pub fn tree_of(&self, items: &[Item], members: &[usize]) -> Result<Id> {
        let mut members = members.to_vec();
        members.sort_unstable();
        let mut composition = Composition::default();
        for (index, change) in members.into_iter().filter_map(|index| Some((index, items[index].change.as_ref()?))) {
            // A change is nothing without the ones that it builds on.
            if composition.takes(change) {
                composition.add(index, change);
            }
        }
        self.sources.tree_with(self.repo, &composition)
    }
}
