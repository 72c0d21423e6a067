//! Builds one tree for each commit, in the fixed order.

use std::collections::HashMap;

use anyhow::Result;

use super::overlap;
use super::pass::{StackPass, Stacked};
use super::steps::Stack;
use crate::model::{Inspected, Observer, RepoPath};
use crate::pipeline::inspect::Inspector;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::Grouping;
use crate::pipeline::sources::Sources;
use crate::repo::Repo;

/// A file with more versions than this, which together have more bytes than this, is parsed in its last one only.
const MOST_VERSIONS: usize = 10;
const MOST_BYTES: usize = 4 << 20;

pub struct StackBuilder<'a> {
    pub repo: &'a Repo,
    pub sources: &'a Sources,
    pub inspector: &'a mut Inspector,
    pub observer: &'a dyn Observer,
}

impl StackBuilder<'_> {
    /// Stacks every placed item. Those that fail tier 1 or 2 are closed, and returned beside the stack.
    pub fn build(&mut self, items: &mut [Item], grouping: Grouping) -> Result<(Stack, Vec<ItemId>)> {
        let mut failed = Vec::new();
        overlap::send_back_unsupported(items);
        loop {
            let (mut winners, mut overlaps) = overlap::settle(items);
            // Only neighbours share a commit, so the fixups for one commit go together.
            if grouping != Grouping::Finding && items.iter().all(|item| item.builds_on().is_empty()) {
                winners.sort_by_key(|&id| items[id].fixes_up.as_deref());
            }
            let commits: Vec<&[ItemId]> =
                winners.chunk_by(|&a, &b| items[a].shares_commit(&items[b], grouping)).collect();
            let large = self.large_files(items, &commits);
            let Stacked { mut stack, verdicts, .. } = self.pass_with_large_files(items, &commits, &large)?;
            // The last version of a large file is another one now.
            let must_parse_again = !large.is_empty() && !verdicts.is_empty();
            for (id, verdict) in verdicts {
                items[id].close(verdict);
                failed.push(id);
            }
            overlaps.append(&mut stack.overlaps);
            stack.overlaps = overlaps;
            let lost_support = overlap::send_back_unsupported(items);
            // A fix that lost to one that has now failed gets its turn.
            let frees_a_rival = stack.overlaps.iter().any(|overlap| items[overlap.winner].has_failed());
            if !must_parse_again && !lost_support && !frees_a_rival {
                failed.sort_unstable();
                return Ok((stack, failed));
            }
        }
    }

    /// The smallest sets of the stack's members that can be tried apart. Within one commit, fixes that parse only
    /// together have not been told from the others, so this parses the state after each.
    pub fn inseparable(&mut self, items: &[Item], stack: &Stack, grouping: Grouping) -> Result<Vec<Vec<ItemId>>> {
        let steps: Vec<&[ItemId]> = stack.steps.iter().map(|step| step.items.as_slice()).collect();
        if grouping == Grouping::Finding {
            return Ok(steps.into_iter().map(<[ItemId]>::to_vec).collect());
        }
        let large = self.large_files(items, &steps).into_iter().map(|path| (path, Inspected::Parses)).collect();
        let Stacked { stack, verdicts, .. } = self.pass(items, &steps, &large)?;
        let others = verdicts.into_keys().chain(stack.overlaps.iter().map(|overlap| overlap.loser));
        Ok(stack.steps.into_iter().map(|step| step.items).chain(others.map(|id| vec![id])).collect())
    }

    /// The files that it would take too long to parse in every commit.
    fn large_files(&self, items: &[Item], commits: &[&[ItemId]]) -> Vec<RepoPath> {
        let mut versions = HashMap::<&RepoPath, usize>::new();
        for commit in commits {
            let mut paths: Vec<&RepoPath> = commit.iter().flat_map(|&id| items[id].written_paths()).collect();
            paths.sort_unstable();
            paths.dedup();
            for path in paths {
                *versions.entry(path).or_default() += 1;
            }
        }
        let size = |path: &RepoPath| self.sources.bytes(path).map_or(0, <[u8]>::len);
        versions.retain(|path, versions| *versions > MOST_VERSIONS && *versions * size(path) > MOST_BYTES);
        versions.into_keys().cloned().collect()
    }

    /// Piles all the changes up as one commit first, which judges the `large` files. If any fails, that is the result.
    fn pass_with_large_files(&mut self, items: &[Item], commits: &[&[ItemId]], large: &[RepoPath]) -> Result<Stacked> {
        if large.is_empty() {
            return self.pass(items, commits, &HashMap::new());
        }
        let mut as_one = self.pass(items, &[&commits.concat()], &HashMap::new())?;
        if !as_one.verdicts.is_empty() {
            return Ok(as_one);
        }
        as_one.files.retain(|path, _| large.contains(path));
        for (path, _) in as_one.files.iter().filter(|(_, inspected)| **inspected == Inspected::Parses) {
            self.inspector.note_parsed_last_only(path);
        }
        self.pass(items, commits, &as_one.files)
    }

    /// The files in `judged` are not parsed again.
    fn pass(
        &mut self,
        items: &[Item],
        commits: &[&[ItemId]],
        judged: &HashMap<RepoPath, Inspected>,
    ) -> Result<Stacked> {
        // Most stacks have no bad step, and are built fastest without waiting for each checker's answer.
        self.inspector.start_presuming();
        let stacked =
            StackPass::new(self.repo, self.sources, self.inspector, items, judged).run(commits, self.observer);
        if self.inspector.confirm() || stacked.is_err() {
            return stacked;
        }
        StackPass::new(self.repo, self.sources, self.inspector, items, judged).run(commits, self.observer)
    }
}
