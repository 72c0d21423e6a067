//! Lists, compares and merges trees. Nothing here touches a file or a ref.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use crate::model::RepoPath;
use crate::repo::git::fields;
use crate::repo::id::{Id, parse_id};
use crate::repo::objects::{EntryKind, TreeEntry, despite_pruning};
use crate::repo::plumbing::Plumbing;

pub struct Merged {
    /// Its files have conflict markers where the two sides clash.
    pub tree: Id,
    pub conflicts: Vec<RepoPath>,
}

pub struct Trees<'a> {
    repo: &'a Plumbing,
}

impl<'a> Trees<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// The paths that differ between two commits or trees. A rename is two paths.
    pub fn changed_paths(&self, old: Id, new: Id) -> Result<Vec<RepoPath>> {
        // Git is pointed at an index that does not exist, as it would read the real one and not use it.
        let diff = self.repo.git_reading_trials([
            "diff-tree",
            "-r",
            "--name-only",
            "-z",
            &old.to_string(),
            &new.to_string(),
        ])?;
        diff.with(|cmd| cmd.env("GIT_INDEX_FILE", self.repo.git_dir.join("fix-no-index"))).paths()
    }

    /// The old path of each file that has moved, by its new one.
    pub fn renames(&self, old: Id, new: Id) -> Result<HashMap<RepoPath, RepoPath>> {
        let moved =
            self.repo.git_reading_trials(["diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", "-z"])?;
        let output = moved.args([old.to_string(), new.to_string()]).bytes()?;
        let parts: Vec<&[u8]> = fields(&output).collect();
        Ok(parts
            .as_chunks()
            .0
            .iter()
            .filter_map(|&[_status, from, to]| RepoPath::new(to).zip(RepoPath::new(from)))
            .collect())
    }

    pub fn diff(&self, old: Id, new: Id) -> Result<String> {
        self.repo
            .git_reading_trials([
                "-c",
                "core.quotePath=false",
                "diff-tree",
                "-p",
                "-M",
                &old.to_string(),
                &new.to_string(),
            ])?
            .text()
    }

    pub fn files_in(&self, tree: Id) -> Result<Vec<RepoPath>> {
        self.repo.git_reading_trials(["ls-tree", "-r", "--name-only", "-z", &tree.to_string()])?.paths()
    }

    /// Those of `paths`, which need not exist, that match git's `pathspecs` from the current directory.
    pub fn matching(&self, pathspecs: &[String], paths: Vec<RepoPath>) -> Result<HashSet<RepoPath>> {
        // Git matches pathspecs only against paths that it has, so it is shown a tree of empty files.
        let empty = self.repo.objects.empty_tree();
        let id = self.repo.objects.write_blob(Vec::new())?;
        let files: Vec<_> =
            paths.into_iter().map(|path| (path, Some(TreeEntry { kind: EntryKind::File, id }))).collect();
        let tree = self.repo.objects.edit_tree(empty, &files)?;
        let diff = self.repo.git_reading_trials([
            "diff-tree",
            "-r",
            "--name-only",
            "-z",
            &empty.to_string(),
            &tree.to_string(),
            "--",
        ])?;
        Ok(diff
            .args(pathspecs)
            .with(|cmd| cmd.dir(self.repo.root.join(&self.repo.prefix)))
            .paths()?
            .into_iter()
            .collect())
    }

    pub fn try_merge(&self, ours: Id, theirs: Id) -> Result<Merged> {
        despite_pruning(|| self.merge_once(ours, theirs))
    }

    fn merge_once(&self, ours: Id, theirs: Id) -> Result<Merged> {
        let git = self.repo.git_making_trials(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"])?;
        let output = git.args([ours.to_string(), theirs.to_string()]).cmd.capture()?;
        let mut fields = fields(&output.stdout);
        // Status 1 with a tree means conflicts; without one, an error.
        let (Some(0 | 1), Some(tree)) = (output.status.code(), fields.next()) else {
            bail!("git merge-tree failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        };
        let objects = &self.repo.objects;
        let sides = [objects.tree_of(ours)?, objects.tree_of(theirs)?];
        let tree = objects.adopt_tree(parse_id(&String::from_utf8_lossy(tree))?, &sides)?;
        Ok(Merged { tree, conflicts: fields.filter_map(RepoPath::new).collect() })
    }
}
