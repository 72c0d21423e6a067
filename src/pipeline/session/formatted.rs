//! Brings what a formatter or the pre-commit hook makes of the fixed files into the planned commits.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use anyhow::Result;

use super::begin::Session;
use crate::model::text::list;
use crate::model::{Deferral, RepoPath};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::land::PlannedCommit;
use crate::pipeline::{inspect, land, message};
use crate::repo::{Id, TreeEntry};

/// Each commit that changes a file costs a call of the formatter. With more than this, one closing commit formats.
const MOST_VERSIONS: usize = 20;

/// A file that a commit writes or removes.
type Written = (RepoPath, Option<TreeEntry>);

impl Session<'_, '_> {
    /// Formats the commits that have not been through the hooks. A fix that this undoes is deferred.
    pub fn format(&mut self) -> Result<()> {
        let objects = self.context.repo.objects();
        let first = self.plan.iter().rposition(|planned| planned.passed_hooks || planned.author.is_some());
        let first = first.map_or(0, |last| last + 1);
        if first >= self.plan.len() || self.formatting.names().is_empty() {
            return Ok(());
        }
        let (start, unformatted) = (self.tree_before(first)?, self.planned_tree()?);
        let end = self.formatting.tree(unformatted)?;
        let mut commits = Vec::new();
        for planned in &self.plan[first..] {
            let paths: BTreeSet<&RepoPath> = self.fixes_of(planned).flat_map(Item::written_paths).collect();
            let written = paths.into_iter().map(|path| Ok((path.clone(), objects.entry(planned.tree, path)?)));
            commits.push(written.collect::<Result<Vec<Written>>>()?);
        }
        self.format_each(&mut commits, start, end)?;

        let mut tree = start;
        for (mut planned, written) in self.plan.split_off(first).into_iter().zip(commits) {
            let before = tree;
            tree = objects.edit_tree(tree, &written)?;
            let is_same = |path: &RepoPath| objects.entry(before, path).ok() == objects.entry(tree, path).ok();
            let is_undone =
                |item: &&Item| item.written_paths().all(|path| self.formatting.covers(path) && is_same(path));
            let undone: BTreeSet<ItemId> = self.fixes_of(&planned).filter(is_undone).map(|item| item.id).collect();
            planned.items.retain(|id| !undone.contains(id));
            if !undone.is_empty() {
                let fixes: Vec<&Item> = self.fixes_of(&planned).collect();
                planned.message = message::for_items(self.context, &fixes, fixes.len() == 1);
            }
            for id in undone {
                self.run.item_mut(id).close(Deferral::UndoneByFormatter);
            }
            // An earlier closing commit goes too, since a new one takes its place.
            if !planned.items.is_empty() {
                self.plan.push(PlannedCommit { tree, ..planned });
            }
        }
        if tree != end {
            self.close_with(end, &list(self.formatting.names()))?;
        }
        self.move_tip()
    }

    /// Formats the files of each commit, where that is quick. Otherwise it only keeps those files out that the
    /// formatted tree `end` has just as the tree `start` does.
    fn format_each(&mut self, commits: &mut [Vec<Written>], start: Id, end: Id) -> Result<()> {
        let objects = self.context.repo.objects();
        let mut versions = Vec::new();
        let mut counts = HashMap::<&RepoPath, usize>::new();
        for (path, entry) in commits.iter().flatten().filter(|(path, _)| self.formatting.covers(path)) {
            versions.extend(entry.map(|entry| (path.clone(), entry.id)));
            *counts.entry(path).or_default() += 1;
        }
        let is_quick = self.context.options.tests.each_commit || counts.values().all(|&count| count <= MOST_VERSIONS);
        let formatted = if is_quick { self.formatting.versions(&versions)? } else { HashMap::new() };
        for (path, entry) in commits.iter_mut().flatten().filter(|(path, _)| self.formatting.covers(path)) {
            let original = objects.entry(start, path)?;
            if !is_quick && original == objects.entry(end, path)? {
                *entry = original;
            } else if let Some(entry) = entry {
                entry.id = formatted.get(&(path.clone(), entry.id)).copied().unwrap_or(entry.id);
            }
        }
        Ok(())
    }

    /// Takes in `rewritten`, which the pre-commit hook has made of the last commit in `range`, if it passes the tiers.
    pub(super) fn take_rewrites(&mut self, range: Range<usize>, rewritten: Id) -> Result<()> {
        let repo = self.context.repo;
        let tree = self.plan[range.end - 1].tree;
        let files = inspect::changed_files(repo, &mut self.inspector, tree, rewritten)?;
        let paths: Vec<&RepoPath> = files.iter().map(|file| &file.path).collect();
        if inspect::as_one(&files).is_err() || self.breaks_tests(tree, rewritten)? {
            let paths = list(paths);
            self.run.note(format!("the pre-commit hook changed {paths}; that fails the checks, and was not committed"));
            return Ok(());
        }
        let undone = self.undone_by_hook(range.clone(), rewritten, &paths)?;
        for (path, _) in &undone {
            let original = [(path.clone(), repo.objects().entry(rewritten, path)?)];
            for planned in &mut self.plan[range.clone()] {
                planned.tree = repo.objects().edit_tree(planned.tree, &original)?;
            }
        }
        // A file goes into the one commit that writes it. With --test-each, that would make trees that were not tested.
        let mut writers = HashMap::<&RepoPath, BTreeSet<usize>>::new();
        for at in range.clone().filter(|_| !self.context.options.tests.each_commit) {
            for path in self.fixes_of(&self.plan[at]).flat_map(Item::written_paths) {
                writers.entry(path).or_default().insert(at);
            }
        }
        let is_one_fix = range.len() == 1 && self.plan[range.start].author.is_none();
        let mut folded = Vec::new();
        for &path in &paths {
            let only_writer = writers.get(path).filter(|all| all.len() == 1).and_then(BTreeSet::first);
            if let Some(&from) = only_writer.or(is_one_fix.then_some(&range.start)) {
                folded.push((
                    from,
                    repo.objects().entry(tree, path)?,
                    (path.clone(), repo.objects().entry(rewritten, path)?),
                ));
            }
        }
        for (at, planned) in self.plan.iter_mut().enumerate().skip(range.start) {
            let mut changes = Vec::new();
            for (from, old, written) in &folded {
                if *from <= at && repo.objects().entry(planned.tree, &written.0)? == *old {
                    changes.push(written.clone());
                }
            }
            planned.tree = repo.objects().edit_tree(planned.tree, &changes)?;
        }
        if range.end == self.plan.len() && self.planned_tree()? != rewritten {
            self.close_with(rewritten, "the pre-commit hook")?;
        }
        for (path, fixes) in undone {
            let plan = std::mem::take(&mut self.plan);
            self.plan = land::without_fixes(self.context, self.start, self.run.items(), plan, &fixes, &path)?;
            for id in fixes {
                self.run.item_mut(id).close(Deferral::UndoneByHook);
            }
        }
        self.run.note(format!("took in what the pre-commit hook changed in {}", list(paths)));
        self.move_tip()
    }

    /// The files that the hook has put back as they were, each with its fixes, if those write no other file.
    fn undone_by_hook(
        &self,
        range: Range<usize>,
        rewritten: Id,
        paths: &[&RepoPath],
    ) -> Result<Vec<(RepoPath, Vec<ItemId>)>> {
        let (objects, before) = (self.context.repo.objects(), self.tree_before(range.start)?);
        // With --test-each, taking a file out of several commits would make trees that were not tested.
        let may_change_commits = range.len() == 1 || !self.context.options.tests.each_commit;
        let mut undone = Vec::new();
        for &path in paths {
            if !may_change_commits || objects.entry(before, path)? != objects.entry(rewritten, path)? {
                continue;
            }
            let fixes = self.plan[range.clone()].iter().flat_map(|planned| self.fixes_of(planned));
            let fixes: Vec<&Item> = fixes.filter(|fix| fix.written_paths().any(|written| written == path)).collect();
            if !fixes.is_empty() && fixes.iter().flat_map(|fix| fix.written_paths()).all(|written| written == path) {
                undone.push((path.clone(), fixes.iter().map(|fix| fix.id).collect()));
            }
        }
        Ok(undone)
    }

    fn breaks_tests(&mut self, before: Id, after: Id) -> Result<bool> {
        for check in [self.judge.checks(&[], before, after)?, self.judge.further_checks()].concat() {
            if self.judge.compare(&check, before, after, "the hook's changes")?.failure().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Plans a commit that fixes nothing, and only has what `tool` made of the files.
    fn close_with(&mut self, tree: Id, tool: &str) -> Result<()> {
        let files = self.context.repo.trees().changed_paths(self.planned_tree()?, tree)?;
        let message = message::for_formatting(self.context, tool, &files);
        self.plan.push(PlannedCommit { tree, message, author: None, passed_hooks: false, items: Vec::new() });
        Ok(())
    }

    fn move_tip(&mut self) -> Result<()> {
        self.run.tip = Some(match self.plan.last() {
            Some(last) => self.context.repo.commits().scratch_commit(last.tree, self.start)?,
            None => self.start,
        });
        Ok(())
    }

    fn tree_before(&self, at: usize) -> Result<Id> {
        match self.plan[..at].last() {
            Some(planned) => Ok(planned.tree),
            None => self.context.repo.objects().tree_of(self.start),
        }
    }

    fn fixes_of<'s>(&'s self, planned: &'s PlannedCommit) -> impl Iterator<Item = &'s Item> {
        planned.items.iter().map(|&id| &self.run.items()[id])
    }
}
