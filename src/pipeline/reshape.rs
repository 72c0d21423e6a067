//! Changes what earlier rounds have planned. The tree that is to land stays the same.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::commit::Planned;
use super::item::Item;
use super::message;
use super::policy::Grouping;
use super::run::Run;
use crate::model::{LineSpan, RepoPath, Verdict};
use crate::repo::TreeEntry;

/// A planned commit, with the files that it writes.
struct Piece {
    planned: Planned,
    files: BTreeMap<RepoPath, Option<TreeEntry>>,
    has_other_items: bool,
}

impl Run<'_> {
    /// Joins the commits that different rounds made for one group, unless a commit between them has one of the
    /// later one's files. Every file of every commit is thus one that tiers 1 and 2 have seen.
    pub fn join_groups(&mut self) -> Result<()> {
        let policy = self.context.policy;
        if policy.grouping == Grouping::Finding {
            return Ok(());
        }
        let (mut joined, mut latest, mut last_writer) = (Vec::<Piece>::new(), HashMap::new(), HashMap::new());
        for piece in self.take_pieces()? {
            let group = piece.planned.items.first().and_then(|&index| group(&self.items[index], policy.grouping));
            // Passing another commit makes a tree that was not tested.
            let can_reach = |&at: &usize| {
                (!policy.tests.each_commit || at + 1 == joined.len())
                    && piece.files.keys().all(|path| last_writer.get(path).is_none_or(|&writer| writer <= at))
            };
            let at = group.and_then(|group| latest.get(&group).copied()).filter(can_reach).unwrap_or(joined.len());
            latest.extend(group.map(|group| (group, at)));
            last_writer.extend(piece.files.keys().map(|path| (path.clone(), at)));
            match joined.get_mut(at) {
                Some(earlier) => {
                    earlier.planned.items.extend(piece.planned.items);
                    earlier.files.extend(piece.files);
                    earlier.has_other_items = true;
                }
                None => joined.push(piece),
            }
        }
        self.plan_pieces(joined)
    }

    /// Defers the fixes to `path` from item `first` on, which together left that file as it was.
    /// They stay if one of them also changes another file, or if that would make a commit that misses its test.
    pub fn take_back(&mut self, first: usize, path: &RepoPath, reason: &str) -> Result<()> {
        let since = || self.items.iter().enumerate().skip(first).filter(|(_, item)| item.candidate().is_some());
        let cycle: Vec<usize> =
            since().filter(|(_, item)| written(item).any(|own| own == path)).map(|(index, _)| index).collect();
        let is_entangled = cycle.iter().any(|&index| written(&self.items[index]).any(|own| own != path));
        if is_entangled || (self.context.policy.tests.each_commit && since().count() > cycle.len()) {
            return Ok(());
        }
        let mut pieces = self.take_pieces()?;
        for piece in pieces.iter_mut().filter(|piece| piece.planned.items.iter().any(|index| cycle.contains(index))) {
            piece.planned.items.retain(|index| !cycle.contains(index));
            piece.files.remove(path);
            piece.has_other_items = true;
        }
        pieces.retain(|piece| !piece.planned.items.is_empty());
        cycle.into_iter().for_each(|index| self.items[index].verdict = Some(Verdict::deferred(reason)));
        self.plan_pieces(pieces)
    }

    /// Says where later fixes have moved a finding that will not land.
    pub fn move_finding(&mut self, index: usize, lines: Option<LineSpan>) {
        if let Some(item) = self.items.get_mut(index).filter(|item| item.verdict.is_some()) {
            item.finding.line = lines.or(item.finding.line);
        }
    }

    fn take_pieces(&mut self) -> Result<Vec<Piece>> {
        let objects = self.context.repo.objects();
        let piece = |planned: Planned| {
            let paths = planned.items.iter().flat_map(|&index| written(&self.items[index]));
            let files = paths.map(|path| Ok((path.clone(), objects.entry(planned.tree, path)?)));
            Ok(Piece { files: files.collect::<Result<_>>()?, planned, has_other_items: false })
        };
        std::mem::take(&mut self.plan).into_iter().map(piece).collect()
    }

    fn plan_pieces(&mut self, pieces: Vec<Piece>) -> Result<()> {
        let (objects, Some(bench)) = (self.context.repo.objects(), &self.bench) else { return Ok(()) };
        let mut tree = objects.tree_of(bench.start)?;
        for Piece { mut planned, files, has_other_items } in pieces {
            tree = objects.edit_tree(tree, &files.into_iter().collect::<Vec<_>>())?;
            if has_other_items {
                let items: Vec<&Item> = planned.items.iter().map(|&index| &self.items[index]).collect();
                planned.message = message::for_items(&items, items.len() == 1, self.context.policy.grouping);
            }
            self.plan.push(Planned { tree, ..planned });
        }
        anyhow::ensure!(tree == self.tree()?, "the regrouped commits do not end on the tree that was tested");
        Ok(())
    }
}

/// What the fixes of one commit have in common.
fn group(item: &Item, grouping: Grouping) -> Option<(Option<&str>, Option<&str>)> {
    let name = match grouping {
        Grouping::Finding => return None,
        Grouping::Rule => Some(item.finding.rule.as_deref()?),
        Grouping::File => item.finding.file.as_deref(),
        Grouping::All => None,
    };
    Some((item.fixes_up.as_deref(), name))
}

fn written(item: &Item) -> impl Iterator<Item = &RepoPath> {
    item.change.iter().flat_map(|change| change.atoms()).map(|(path, _)| path)
}
