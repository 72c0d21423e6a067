//! The user's stashes: pops one on top of the fixes, and puts back any that a command in a linked worktree has dropped.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::status::Worktree;
use crate::model::RepoPath;
use crate::model::halt::RepoHalt;
use crate::repo::history::{Commits, Trees};
use crate::repo::lock::Lock;
use crate::repo::plumbing::Plumbing;

/// The id and the message of each, newest first.
#[derive(Serialize, Deserialize)]
pub struct StashList(Vec<(String, String)>);

pub struct Stash<'a> {
    repo: &'a Plumbing,
}

impl<'a> Stash<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    pub fn list(&self) -> Result<StashList> {
        let listing = self.repo.git(["stash", "list", "--format=%H %gs"]).text()?;
        let entries = listing.lines().filter_map(|line| line.split_once(' '));
        Ok(StashList(entries.map(|(id, message)| (id.to_owned(), message.to_owned())).collect()))
    }

    /// Puts back those of `earlier` that are gone, and gives their messages.
    ///
    /// Linked worktrees share the user's stashes. If a command runs `git stash` in a clean one, that saves
    /// nothing, and its `git stash pop` then takes one of the user's.
    pub fn restore_dropped(&self, earlier: StashList) -> Result<Vec<String>> {
        let now = self.list()?;
        let mut restored = Vec::new();
        for (id, message) in earlier.0.into_iter().rev().filter(|entry| !now.0.contains(entry)) {
            // One that `git gc` has taken since cannot come back.
            if self.repo.git(["cat-file", "-e", &id]).answer()?.is_some() {
                self.repo.git(["stash", "store", "-m", &message, &id]).run()?;
                restored.push(message);
            }
        }
        Ok(restored)
    }

    /// Restores the files and the index on top of the fixes. The stash is dropped only if all of it came back.
    pub(in crate::repo) fn pop(&self, lock: &Lock, stash: &str) -> Result<()> {
        let (worktree, trees) = (Worktree::new(self.repo), Trees::new(self.repo));
        let resolve = |revision: &str| self.repo.git(["rev-parse", revision]).id();
        let id = resolve(stash)?.to_string();
        // A stash's parents are the commit that it was made on, and the index at that time.
        let base = resolve(&format!("{stash}^1"))?;
        let index = resolve(&format!("{stash}^2"))?;
        let head = resolve("HEAD")?;
        let git_stash = |verb: &[&str]| {
            let shared = lock.share()?;
            self.repo.git(["stash"]).args(verb).args([stash]).with(|cmd| cmd.uninterruptible().holding(shared)).run()
        };
        let staged_since = worktree.staged_paths(head)?;
        let Err(error) = git_stash(&["pop", "--index"]) else { return Ok(()) };

        // Git gives up on the whole index if one staged line is near a fix. So the files are
        // restored alone, and then each path that merges cleanly is staged again.
        let is_applied = worktree.unmerged_paths()?.is_empty() && git_stash(&["apply"]).is_ok();
        let conflicts = worktree.unmerged_paths()?;
        if !is_applied && conflicts.is_empty() {
            return Err(RepoHalt::StashNotApplied { stash: stash.to_owned(), id, cause: format!("{error:#}") }.into());
        }
        let merged = trees.try_merge(head, index)?;
        Commits::new(self.repo).publish_tree(merged.tree, head)?;
        let is_left_to_user = |path: &RepoPath| {
            conflicts.contains(path) || merged.conflicts.contains(path) || staged_since.contains(path)
        };
        let mut to_restage = trees.changed_paths(head, merged.tree)?;
        to_restage.extend(worktree.staged_paths(head)?);
        to_restage.retain(|path| !is_left_to_user(path));
        worktree.run_on_paths(["reset", "-q", &merged.tree.to_string()], &to_restage)?;

        let mut not_restaged = trees.changed_paths(base, index)?;
        not_restaged.retain(is_left_to_user);
        if not_restaged.is_empty() {
            not_restaged = merged.conflicts;
        }
        if conflicts.is_empty() && not_restaged.is_empty() {
            return git_stash(&["drop"]);
        }
        Err(RepoHalt::StashPartlyApplied { stash: stash.to_owned(), id, conflicts, not_restaged }.into())
    }
}
