//! The user's uncommitted work: lists it, commits it, or takes a snapshot of it.
//!
//! `except` names files and directories that count as no work, and that nothing here touches.

use std::collections::BTreeSet;

use anyhow::Result;
use tempfile::TempDir;

use super::status::Worktree;
use crate::model::RepoPath;
use crate::model::halt::RepoHalt;
use crate::repo::git::{Git, nul_separated};
use crate::repo::history::Commits;
use crate::repo::id::Id;
use crate::repo::objects::despite_pruning;
use crate::repo::plumbing::Plumbing;

/// An index of our own, so that the user's stays as it is.
struct ScratchIndex<'a> {
    repo: &'a Plumbing,
    dir: TempDir,
}

impl ScratchIndex<'_> {
    fn attach(&self, git: Git) -> Git {
        git.with(|cmd| cmd.env("GIT_INDEX_FILE", self.dir.path().join("index")))
    }

    fn git<const N: usize>(&self, args: [&str; N]) -> Result<Git> {
        let whole_index = ["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"];
        Ok(self.attach(self.repo.git_making_trials(whole_index)?.args(args)))
    }

    /// Fills it with the commit `base` and these paths as they are on disk, and returns that as a tree.
    fn fill(&self, base: Id, paths: &[RepoPath]) -> Result<Id> {
        let objects = &self.repo.objects;
        despite_pruning(|| {
            self.git(["read-tree", &base.to_string()])?.run()?;
            let update = self.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])?;
            update.input(nul_separated(paths)).run()?;
            objects.adopt_tree(self.git(["write-tree"])?.id()?, &[objects.tree_of(base)?])
        })
    }
}

pub struct UncommittedWork<'a> {
    repo: &'a Plumbing,
}

impl<'a> UncommittedWork<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// The files that are staged, modified, deleted or untracked.
    pub fn paths(&self, except: &[RepoPath]) -> Result<Vec<RepoPath>> {
        let paths =
            Worktree::new(self.repo).status()?.into_iter().filter(|file| !file.is_under(except)).map(|file| file.path);
        Ok(paths.collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// A commit of the working tree that no ref points to.
    pub fn snapshot(&self, head: Id, except: &[RepoPath]) -> Result<Id> {
        Commits::new(self.repo).scratch_commit(self.scratch_index()?.fill(head, &self.paths(except)?)?, head)
    }

    /// Commits the work as the user would, hooks included, on a new branch if one is named.
    pub fn commit(&self, head: Id, except: &[RepoPath], branch: Option<&str>, hooks: bool) -> Result<()> {
        let paths = self.paths(except)?;
        let index = self.scratch_index()?;
        let tree = index.fill(head, &paths)?;
        if tree != self.repo.objects.tree_of(head)? {
            Commits::new(self.repo).publish_tree(tree, head)?;
            if let Some(name) = branch {
                self.repo.git(["switch", "-q", "-c", name]).run()?;
            }
            let commit = Git::as_configured(
                &self.repo.root,
                &self.repo.git_dir,
                ["commit", "-q", "-m", "Save work in progress"],
            );
            index
                .attach(commit)
                .args((!hooks).then_some("--no-verify"))
                .run()
                .map_err(|error| RepoHalt::CannotCommitUncommitted { cause: format!("{error:#}") })?;
        }
        Worktree::new(self.repo).run_on_paths(["reset", "-q", "HEAD"], &paths)
    }

    fn scratch_index(&self) -> Result<ScratchIndex<'a>> {
        Ok(ScratchIndex { repo: self.repo, dir: tempfile::Builder::new().prefix("git-fix").tempdir()? })
    }
}
