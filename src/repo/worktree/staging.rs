//! Changes that the user has made and not committed: as trees, and as a commit.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::model::RepoPath;
use crate::repo::git::{Git, nul_separated};
use crate::repo::hooks::OWN_HOOK;
use crate::repo::id::Id;
use crate::repo::objects::despite_pruning;
use crate::repo::plumbing::Plumbing;
use crate::repo::refs::Refs;

pub struct Staging<'a> {
    repo: &'a Plumbing,
}

impl<'a> Staging<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// What is staged. Inside a hook, git may name a temporary index for this, as it does under `git commit -a`.
    pub fn staged_tree(&self) -> Result<Id> {
        self.tree_in(&self.named_index().unwrap_or_else(|| self.repo.git_dir.join("index")))
    }

    fn tree_in(&self, index: &Path) -> Result<Id> {
        self.with_copy_of_index(index, |git| {
            self.repo.objects.adopt_staged_tree(git(&["write-tree"])?.id()?, &[Refs::new(self.repo).head_tree()?])
        })
    }

    fn named_index(&self) -> Option<PathBuf> {
        std::env::var_os("GIT_INDEX_FILE").map(|index| self.repo.root.join(index))
    }

    /// Whether `git commit` has started this process. It names the index for each of its hooks.
    pub fn is_in_commit_hook(&self) -> bool {
        self.named_index().is_some()
    }

    /// Whether git has named an index other than the worktree's own.
    pub fn is_index_temporary(&self) -> bool {
        let own = self.repo.git_dir.join("index").canonicalize().ok();
        self.named_index().is_some_and(|named| named.canonicalize().ok() != own)
    }

    /// What the worktree's own index holds.
    pub(in crate::repo) fn tree_of_index(&self) -> Result<Id> {
        self.tree_in(&self.repo.git_dir.join("index"))
    }

    /// The tree of `head` with these files as they are on disk.
    pub fn tree_with_files(&self, head: Id, files: &[RepoPath]) -> Result<Id> {
        self.with_copy_of_index(&self.repo.git_dir.join("index"), |git| {
            git(&["read-tree", "--reset", &head.to_string()])?.run()?;
            let update =
                ["update-index", "--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z", "--stdin"];
            git(&update)?.input(nul_separated(files)).run()?;
            self.repo.objects.adopt_tree(git(&["write-tree"])?.id()?, &[self.repo.objects.tree_of(head)?])
        })
    }

    /// Commits these files as they are on disk, by `git commit`, and leaves other staged work staged.
    pub fn commit_only(&self, files: &[RepoPath], message: &str, with_hooks: bool) -> Result<Id> {
        let tracked = self.repo.git(["ls-files", "-z"]).paths()?;
        let new: Vec<&RepoPath> = files
            .iter()
            .filter(|file| {
                tracked.binary_search(file).is_err() && self.repo.root.join(file.as_path()).symlink_metadata().is_ok()
            })
            .collect();
        let from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"];
        // `git commit --only` refuses a file that the index does not know.
        if !new.is_empty() {
            self.repo
                .git(["--literal-pathspecs", "add", "--intent-to-add"])
                .args(from_input)
                .input(nul_separated(new.iter().copied()))
                .run()?;
        }
        // Each path is marked as literal, since the user's hooks would inherit `--literal-pathspecs`.
        let pathspecs: Vec<u8> =
            files.iter().flat_map(|file| [b":(literal)", file.as_bytes(), b"\0"].concat()).collect();
        let commit =
            Git::anywhere(&self.repo.root).args(["commit", "-q", "--only", "--cleanup=verbatim", "-m", message]);
        let commit = commit.args(from_input).args((!with_hooks).then_some("--no-verify"));
        let output = commit.input(pathspecs).cmd.env(OWN_HOOK, "commit").capture()?;
        if !output.status.success() {
            self.repo.git(["update-index", "--force-remove", "-z", "--stdin"]).input(nul_separated(new)).run()?;
            bail!("git commit failed\n{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim());
        }
        Refs::new(self.repo).commit_named("HEAD")?.context("git commit made no commit")
    }

    /// Every file on disk that is tracked or not ignored, as far as git can store it.
    pub fn tree_on_disk(&self) -> Result<Id> {
        self.with_copy_of_index(&self.repo.git_dir.join("index"), |git| {
            git(&["add", "--all", "--ignore-errors"])?.answer()?;
            self.repo.objects.adopt_tree(git(&["write-tree"])?.id()?, &[Refs::new(self.repo).head_tree()?])
        })
    }

    /// Has `work` make a tree with git on a copy of `index`, so that the real one stays as it is.
    fn with_copy_of_index(
        &self,
        index: &Path,
        work: impl Fn(&dyn Fn(&[&str]) -> Result<Git>) -> Result<Id>,
    ) -> Result<Id> {
        despite_pruning(|| {
            let dir = tempfile::tempdir().context("cannot create a temporary directory")?;
            let copy = dir.path().join("index");
            if let Ok(modified) = index.metadata().and_then(|index| index.modified()) {
                std::fs::copy(index, &copy).with_context(|| format!("cannot copy {}", index.display()))?;
                // The copy keeps the index's time, which git uses to spot files edited just after they were staged.
                std::fs::File::open(&copy)?.set_modified(modified)?;
            }
            work(&|args| Ok(self.repo.git_making_trials(args)?.with(|cmd| cmd.env("GIT_INDEX_FILE", &copy))))
        })
    }
}
