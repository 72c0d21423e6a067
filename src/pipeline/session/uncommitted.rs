//! What is particular to a session that makes no commit, and whose fixes go into the user's uncommitted work.

use std::collections::BTreeSet;

use anyhow::Result;

use super::begin::Session;
use crate::model::text::list;
use crate::model::{Deferral, Event, Observer, RepoPath};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::land;
use crate::pipeline::sources::Sources;
use crate::pipeline::stack::{self, Stack};
use crate::pipeline::target::Snapshot;
use crate::pipeline::uncommitted::{Collisions, rewrite_for};
use crate::repo::{BranchMove, Id, Lock, Rewrite, TreePair};

impl Session<'_, '_> {
    /// Defers the members of `stack` that collide with an unstaged edit. Returns whether there were any.
    pub(super) fn defer_collisions(&mut self, items: &mut [Item], sources: &Sources, stack: &Stack) -> Result<bool> {
        let repo = self.context.repo;
        let start = repo.objects().tree_of(self.start)?;
        let tree_with = |members: &[ItemId]| self.formatting.tree(stack::tree_with(repo, sources, items, members)?);
        let mut collisions = Collisions { repo, inspector: &mut self.inspector, start };
        let found = collisions.find(items, &stack.members(), stack.tree, tree_with)?;
        for (id, path) in &found {
            items[*id].close(Deferral::CollidesWithUnstaged(path.clone()));
        }
        Ok(!found.is_empty())
    }

    /// Takes the files, and the index if the snapshot stages, from the snapshot to `tree`.
    pub(super) fn write_uncommitted(&mut self, snapshot: Snapshot, tree: Id) -> Result<()> {
        let (step, rewrite, edited) = self.plan_rewrite(snapshot.head, snapshot.stages, tree)?;
        let Some(Ok(lock)) = &self.run.lock else { return Ok(()) };
        self.context.repo.landing().rewrite(lock, &step, &rewrite)?;

        self.run.result.uncommitted = rewrite.fixes;
        self.run.observe(&Event::Wrote { fixes: rewrite.fixes, staged: snapshot.stages });
        if snapshot.is_of_index && !edited.is_empty() {
            self.run.note(format!("kept the unstaged edits to {}; the tests ran without them", list(edited)));
        }
        Ok(())
    }

    /// Takes the files from the start commit to `tree`, for a workflow that holds the lock and keeps its own record
    /// of what is done.
    pub(super) fn write_to_files(&mut self, lock: &Lock, tree: Id) -> Result<()> {
        let repo = self.context.repo;
        let (step, rewrite, _) = self.plan_rewrite(repo.commits().head_or_empty()?, false, tree)?;
        // Such a run starts from a commit of its own, so its head is not the user's.
        let head = repo.refs().head()?;
        let step = BranchMove { branch: head.branch, findings: Default::default(), ..step };
        let rewrite = Rewrite { head: head.commit.map(|commit| commit.to_string()), ..rewrite };
        repo.landing().rewrite(lock, &step, &rewrite)?;
        self.run.observe(&Event::Wrote { fixes: rewrite.fixes, staged: false });
        Ok(())
    }

    /// The journal's two parts, and the files that hold edits which the tests have not seen.
    fn plan_rewrite(&self, head: Id, stages: bool, tree: Id) -> Result<(BranchMove, Rewrite, Vec<RepoPath>)> {
        let repo = self.context.repo;
        let whole = TreePair { old: repo.objects().tree_of(self.start)?, new: tree };
        let changed = repo.rewriter().changed(whole)?;
        // A later run reads these two commits, to recognise the same findings again.
        let named: BTreeSet<&RepoPath> = self.run.items().iter().flat_map(Item::paths).chain(&changed).collect();
        let named = self.narrowed(whole, named)?;
        let old = repo.commits().scratch_commit(named.old, head)?;
        let step = BranchMove {
            run: self.run.id().to_owned(),
            branch: self.run.head.branch.clone(),
            old,
            new: repo.commits().scratch_commit(named.new, old)?,
            commits: 0,
            switch: None,
            undoes: None,
            findings: land::fates(self.run.items()),
        };
        let (files, edited) = rewrite_for(repo, whole)?;
        let rewrite = Rewrite {
            head: self.run.head.commit.map(|commit| commit.to_string()),
            fixes: self.planned_items().count(),
            index: if stages { Some(self.narrowed(whole, &changed)?) } else { None },
            files,
        };
        Ok((step, rewrite, edited))
    }

    /// The two trees with only these paths.
    fn narrowed<'p>(&self, trees: TreePair, paths: impl IntoIterator<Item = &'p RepoPath>) -> Result<TreePair> {
        let objects = self.context.repo.objects();
        let paths: Vec<&RepoPath> = paths.into_iter().collect();
        let narrow = |tree: Id| {
            let mut entries = Vec::new();
            for &path in &paths {
                if let Some(entry) = objects.entry(tree, path)?.filter(|entry| entry.kind.is_file()) {
                    entries.push((path.clone(), Some(entry)));
                }
            }
            objects.edit_tree(objects.empty_tree(), &entries)
        };
        Ok(TreePair { old: narrow(trees.old)?, new: narrow(trees.new)? })
    }
}
