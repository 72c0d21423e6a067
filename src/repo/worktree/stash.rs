//! Stashes: gives one back to the user, and guards theirs, which every fork shares.

use anyhow::Result;

use super::status::Worktree;
use crate::model::text::{list, short};
use crate::model::{Halt, RepoPath};
use crate::repo::history::Trees;
use crate::repo::plumbing::Plumbing;

/// The id and the message of each, newest first.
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
    /// In a clean fork `git stash` saves nothing, so the `git stash pop` after it takes one of the user's.
    pub fn restore_dropped(&self, earlier: StashList) -> Result<Vec<String>> {
        let (now, mut restored) = (self.list()?, Vec::new());
        for (id, message) in earlier.0.into_iter().rev().filter(|entry| !now.0.contains(entry)) {
            self.repo.git(["stash", "store", "-m", &message, &id]).run()?;
            restored.push(message);
        }
        Ok(restored)
    }

    /// Restores the files and the index on top of the fixes. The stash is dropped only if all of it came back.
    pub(in crate::repo) fn pop(&self, stash: &str) -> Result<()> {
        let part = |suffix: &str| self.repo.git(["rev-parse", &format!("{stash}{suffix}")]).id();
        let (id, base, index, head) = (part("")?, part("^1")?, part("^2")?, self.repo.git(["rev-parse", "HEAD"]).id()?);
        let run =
            |verb: &[&str]| self.repo.git(["stash"]).args(verb).args([stash]).with(|cmd| cmd.uninterruptible()).run();
        let staged_since = Worktree::new(self.repo).staged_paths(head)?;
        let Err(error) = run(&["pop", "--index"]) else { return Ok(()) };

        // Git gives up on the whole index if one staged line is near a fix.
        let is_applied = Worktree::new(self.repo).unmerged_paths()?.is_empty() && run(&["apply"]).is_ok();
        let conflicts = Worktree::new(self.repo).unmerged_paths()?;
        let message = format!(
            "your uncommitted changes clash with the fixes, and are kept in {stash} ({})",
            short(&id.to_string())
        );
        if !is_applied && conflicts.is_empty() {
            let next = format!("see `git stash show -p -u {stash}`");
            return Err(Halt::new(message, next).showing(format!("{error:#}")).into());
        }
        let merged = Trees::new(self.repo).try_merge(head, index)?;
        let is_left = |path: &RepoPath| {
            conflicts.contains(path) || merged.conflicts.contains(path) || staged_since.contains(path)
        };
        let mut paths = Trees::new(self.repo).changed_paths(head, merged.tree)?;
        paths.extend(Worktree::new(self.repo).staged_paths(head)?);
        paths.retain(|path| !is_left(path));
        Worktree::new(self.repo).run_on_paths(["reset", "-q", &merged.tree.to_string()], &paths)?;

        let mut unstaged = Trees::new(self.repo).changed_paths(base, index)?;
        unstaged.retain(is_left);
        let mut steps = Vec::new();
        if !conflicts.is_empty() {
            steps.push(format!("resolve the conflicts in {}", list(&conflicts)));
        }
        if !unstaged.is_empty() || !merged.conflicts.is_empty() {
            let files = list(if unstaged.is_empty() { &merged.conflicts } else { &unstaged });
            steps.push(format!("take what you had staged in {files} from `git show {stash}^2`"));
        }
        if steps.is_empty() {
            return run(&["drop"]);
        }
        Err(Halt::new(message, format!("{}, then run `git stash drop`", steps.join(", "))).into())
    }
}
