//! One pass over the changes: adds each commit's to the last, and holds the result to tiers 1 and 2.
//!
//! A commit's changes are tried all at once, and halved if that fails. So only the states that become commits are
//! parsed, as long as nothing is wrong.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::overlap::{self, Overlap};
use super::steps::{Stack, Step};
use crate::edit::{Change, Composition, Rendered};
use crate::model::{Failure, Inspected, Observer, RepoPath, Tier, Verdict};
use crate::pipeline::inspect::{Edits, FileChange, Inspector};
use crate::pipeline::item::{Item, ItemId, Stop};
use crate::pipeline::sources::Sources;
use crate::repo::{Id, Repo};

/// A change that does not parse is tried with this many of the latest others in its file that do not.
const MOST_PARTNERS: usize = 4;

pub struct Stacked {
    pub stack: Stack,
    /// Of the changes that are not in the stack.
    pub verdicts: BTreeMap<ItemId, Verdict>,
    /// What is known of each file's last version, by its original path.
    pub files: HashMap<RepoPath, Inspected>,
}

pub struct StackPass<'a> {
    repo: &'a Repo,
    sources: &'a Sources,
    inspector: &'a mut Inspector,
    items: &'a [Item],
    judged: &'a HashMap<RepoPath, Inspected>,
    composition: Composition<'a>,
    /// Each change's place in the stack.
    step_of: HashMap<ItemId, usize>,
    /// By file, the changes that do not parse by themselves, in order.
    unparsed: BTreeMap<&'a RepoPath, Vec<ItemId>>,
    stacked: Stacked,
}

/// Changes that have been added to the composition, and are yet to be judged.
#[derive(Default)]
struct Batch<'a> {
    added: Vec<(&'a Item, &'a Change)>,
    /// Each with an item that has the very same edit, and whose step it shares.
    twins: Vec<(ItemId, ItemId)>,
    overlaps: Vec<Overlap>,
    /// Each file as it was without them.
    before: BTreeMap<&'a RepoPath, Option<Rendered>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Steps {
    OneEach,
    /// The changes parse only together, so nothing may part them.
    Joined,
}

impl<'a> StackPass<'a> {
    pub fn new(
        repo: &'a Repo,
        sources: &'a Sources,
        inspector: &'a mut Inspector,
        items: &'a [Item],
        judged: &'a HashMap<RepoPath, Inspected>,
    ) -> Self {
        let stack = Stack { steps: Vec::new(), tree: sources.tree, overlaps: Vec::new() };
        Self {
            repo,
            sources,
            inspector,
            items,
            judged,
            composition: Composition::default(),
            step_of: HashMap::new(),
            unparsed: BTreeMap::new(),
            stacked: Stacked { stack, verdicts: BTreeMap::new(), files: HashMap::new() },
        }
    }

    pub fn run(mut self, commits: &[&[ItemId]], observer: &dyn Observer) -> Result<Stacked> {
        let items = self.items;
        let replaces_others = |id: &ItemId| items[*id].change().is_some_and(Change::builds_on_others);
        for (done, commit) in commits.iter().enumerate() {
            observer.progress("checking syntax", Some((done, commits.len())));
            // A change that replaces others can be taken back only if it is the latest.
            for changes in commit.chunk_by(|a, b| !replaces_others(a) && !replaces_others(b)) {
                self.add_those_that_pass(changes)?;
            }
        }
        self.retry_unparsed()?;
        Ok(self.stacked)
    }

    /// Tries each file's rejects on top of everything: all at once, then one by one, as one may need a later fix.
    fn retry_unparsed(&mut self) -> Result<()> {
        for left in self.unparsed.values().cloned().collect::<Vec<_>>() {
            let together = Some(left.as_slice()).filter(|left| left.len() > 2);
            for changes in together.into_iter().chain(left.chunks(1)) {
                if changes.iter().all(|id| self.stacked.verdicts.contains_key(id)) {
                    self.join(changes)?;
                }
            }
        }
        Ok(())
    }

    fn add_those_that_pass(&mut self, changes: &[ItemId]) -> Result<()> {
        if self.inspector.is_refuted() {
            return Ok(());
        }
        let Err(stop) = self.add(changes, Steps::OneEach) else { return Ok(()) };
        let verdict = stop.verdict()?;
        if let [id] = changes {
            return self.reject(*id, verdict);
        }
        let (earlier, later) = changes.split_at(changes.len() / 2);
        self.add_those_that_pass(earlier)?;
        self.add_those_that_pass(later)
    }

    /// The verdict stands unless the change parses together with others that do not, as when two move a brace.
    fn reject(&mut self, id: ItemId, verdict: Verdict) -> Result<()> {
        let is_syntax = matches!(&verdict, Verdict::Failed(failure) if failure.failed == Tier::Syntax);
        self.stacked.verdicts.insert(id, verdict);
        let items = self.items;
        let Some(change) = items[id].change().filter(|change| is_syntax && !change.builds_on_others()) else {
            return Ok(());
        };
        let mut partners = Vec::new();
        for path in change.paths() {
            let unparsed = self.unparsed.entry(path).or_default();
            partners.extend(unparsed.iter().rev().take(MOST_PARTNERS).copied());
            unparsed.push(id);
        }
        let pairs = partners.iter().map(|&partner| vec![id, partner]);
        let runs = (2..=partners.len()).map(|count| [&[id], &partners[..count]].concat());
        for together in pairs.chain(runs) {
            if self.join(&together)? {
                break;
            }
        }
        Ok(())
    }

    /// Takes the verdicts of rejected changes back if they pass as one step.
    fn join(&mut self, changes: &[ItemId]) -> Result<bool> {
        let mut seen = HashSet::new();
        let changes: Vec<ItemId> = changes.iter().copied().filter(|&id| seen.insert(id)).collect();
        if let Err(stop) = self.add(&changes, Steps::Joined) {
            return stop.verdict().map(|_| false);
        }
        self.stacked.verdicts.retain(|id, _| !seen.contains(id));
        for unparsed in self.unparsed.values_mut() {
            unparsed.retain(|id| !seen.contains(id));
        }
        Ok(true)
    }

    /// Adds all of `changes` to the stack, or none.
    fn add(&mut self, changes: &[ItemId], steps: Steps) -> Result<(), Stop> {
        let batch = self.compose(changes);
        let (tree, files) = match self.write_and_inspect(&batch) {
            Ok(written) => written,
            Err(stop) => {
                for (item, change) in batch.added.iter().rev() {
                    self.composition.retract(item.id.0, change);
                }
                return Err(stop);
            }
        };
        let stack = &mut self.stacked.stack;
        let step_size = if steps == Steps::Joined { batch.added.len().max(1) } else { 1 };
        for members in batch.added.chunks(step_size) {
            let written = members.iter().flat_map(|(_, change)| change.paths()).filter_map(|path| files.get(path));
            let inspected = match written.min_by_key(|inspected| inspected.tier()) {
                Some(inspected) => inspected.clone(),
                None => Inspected::Unchecked("only deletes files".to_owned()),
            };
            let items: Vec<ItemId> = members.iter().map(|(item, _)| item.id).collect();
            self.step_of.extend(items.iter().map(|&id| (id, stack.steps.len())));
            stack.steps.push(Step { items, tree, inspected });
        }
        for (id, twin) in batch.twins {
            stack.steps[self.step_of[&twin]].items.push(id);
        }
        stack.overlaps.extend(batch.overlaps);
        stack.tree = tree;
        self.stacked.files.extend(files);
        Ok(())
    }

    fn compose(&mut self, changes: &[ItemId]) -> Batch<'a> {
        let (items, mut batch) = (self.items, Batch::default());
        for (item, change) in changes.iter().filter_map(|&id| Some((&items[id], items[id].change()?))) {
            if let Some(twin) = self.composition.holder(change).filter(|_| !change.atoms().is_empty()) {
                batch.twins.push((item.id, ItemId(twin)));
            } else if let Some(winner) = overlap::obstacle(&self.composition, item, change) {
                batch.overlaps.push(Overlap { loser: item.id, winner });
            } else {
                for path in change.paths() {
                    batch.before.entry(path).or_insert_with(|| self.sources.render(&self.composition, path));
                }
                self.composition.add(item.id.0, change);
                batch.added.push((item, change));
            }
        }
        batch
    }

    /// The tree with `batch`, and what tiers 1 and 2 say of each file that it writes.
    fn write_and_inspect(&mut self, batch: &Batch<'_>) -> Result<(Id, HashMap<RepoPath, Inspected>), Stop> {
        let parent = self.stacked.stack.tree;
        if batch.added.is_empty() {
            return Ok((parent, HashMap::new()));
        }
        let owners: HashSet<usize> = batch.added.iter().map(|(item, _)| item.id.0).collect();
        let by_linter = batch.added.iter().all(|(item, _)| item.finding.from_linter);
        let builds_on_others = batch.added.iter().any(|(_, change)| change.builds_on_others());
        let after: Vec<_> = batch.before.keys().map(|path| self.sources.render(&self.composition, path)).collect();
        let (mut removed, mut written, mut files) = (Vec::new(), Vec::new(), Vec::new());
        for ((&path, before), after) in batch.before.iter().zip(&after) {
            if let Some(before) = before
                && after.as_ref().is_none_or(|after| after.path != before.path)
            {
                removed.push((before.path.clone(), None));
            }
            let Some(after) = after else { continue };
            let entry = self.sources.store(self.repo, path, after)?.ok_or_else(|| {
                Failure::reread(format!(
                    "{path} would not read back as edited; its filter or encoding changes the text"
                ))
            })?;
            written.push((after.path.clone(), Some(entry)));
            // A change that builds on others has no splices of its own in the file as it was.
            let edits = if before.is_none() || builds_on_others {
                Edits::Unknown
            } else {
                Edits::Stated { splices: self.composition.brought_by(|owner| owners.contains(&owner), path), by_linter }
            };
            let before = before.as_ref().map(|before| (&before.path, before.content.as_slice()));
            files
                .push((path, FileChange { path: &after.path, content: &after.content, blob: entry.id, before, edits }));
        }
        let tree = self.repo.objects().edit_tree(parent, &[removed, written].concat())?;
        if tree == parent {
            return Err(Failure::reread("the edit changes nothing that git stores").into());
        }
        for (_, file) in &files {
            file.reread()?;
        }
        let mut results = HashMap::new();
        for (path, file) in &files {
            let inspected = match self.judged.get(*path) {
                Some(inspected) => inspected.clone(),
                None => self.inspector.parse(file)?,
            };
            results.insert((*path).clone(), inspected);
        }
        Ok((tree, results))
    }
}
