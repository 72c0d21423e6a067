//! Makes changes in a fork, and reads them back as trees.

use anyhow::Result;

use super::handle::Fork;
use crate::model::RepoPath;
use crate::repo::git::nul_separated;
use crate::repo::id::Id;
use crate::repo::objects::despite_pruning;

pub enum CherryPick {
    Tree(Id),
    Conflicts(Vec<RepoPath>),
}

pub enum Patched {
    Tree(Id),
    /// The diff does not apply, for the reason that git gave.
    Refused(String),
}

impl Fork<'_> {
    /// The fork's files as a tree: those of `since`, and the new ones that are `wanted` and not ignored.
    /// Only the files on disk count, not what was staged or committed in the fork.
    pub fn snapshot(&self, since: Id, wanted: impl Fn(&RepoPath) -> bool) -> Result<Id> {
        despite_pruning(|| {
            self.git(["read-tree", "--reset", &since.to_string()])?.run()?;
            self.git(["add", "--update"])?.run()?;
            let mut new = self.strays()?;
            new.retain(|path| wanted(path) && !self.path.join(path.as_path()).is_dir());
            if !new.is_empty() {
                self.git(["update-index", "--add", "--replace", "-z", "--stdin"])?.input(nul_separated(&new)).run()?;
            }
            self.staged_tree(since)
        })
    }

    /// The fork's index as a tree that the run can use outside the fork. The run has the tree `known` already.
    fn staged_tree(&self, known: Id) -> Result<Id> {
        self.repo.objects.adopt_forks_tree(self.git([])?, self.git(["write-tree"])?.id()?, known)
    }

    /// Makes the files in the index those of `tree`, and leaves all others alone.
    pub fn put_back(&self, tree: Id) -> Result<()> {
        self.git(["read-tree", "--reset", "-u", &tree.to_string()])?.run()
    }

    /// The files that are neither in the index nor ignored.
    pub fn strays(&self) -> Result<Vec<RepoPath>> {
        self.git(["ls-files", "--others", "--exclude-standard", "-z"])?.paths()
    }

    /// Applies `commit` on top of the tree `onto`, and leaves the result in the fork.
    pub fn cherry_pick(&self, commit: Id, onto: Id) -> Result<CherryPick> {
        despite_pruning(|| self.cherry_pick_once(commit, onto))
    }

    fn cherry_pick_once(&self, commit: Id, onto: Id) -> Result<CherryPick> {
        self.put_back(onto)?;
        let pick = self.git(["-c", "rerere.enabled=false", "cherry-pick", "--no-commit", &commit.to_string()])?;
        let Err(error) = pick.run() else { return Ok(CherryPick::Tree(self.staged_tree(onto)?)) };
        let conflicts =
            self.git(["diff-index", "--cached", "--name-only", "--diff-filter=U", "-z", "HEAD", "--"])?.paths()?;
        if conflicts.is_empty() { Err(error) } else { Ok(CherryPick::Conflicts(conflicts)) }
    }

    /// Applies a unified diff to `tree`. No file is written.
    pub fn patched(&self, tree: Id, patch: &str) -> Result<Patched> {
        despite_pruning(|| {
            self.git(["read-tree", "--reset", &tree.to_string()])?.run()?;
            let apply = self.git(["apply", "--cached", "--whitespace=nowarn"])?;
            match apply.input(format!("{}\n", patch.trim_end_matches('\n'))).run() {
                Ok(()) => Ok(Patched::Tree(self.staged_tree(tree)?)),
                Err(error) => Ok(Patched::Refused(error.to_string())),
            }
        })
    }
}
