//! The state of the user's files and index.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::RepoPath;
use crate::repo::files::write_atomically;
use crate::repo::git::{fields, listed_path, nul_separated};
use crate::repo::id::Id;
use crate::repo::plumbing::Plumbing;

/// A line of `git status`.
pub struct StatusLine {
    /// The two letters that give the path's state in the index and on disk.
    pub state: [u8; 2],
    pub path: RepoPath,
}

impl StatusLine {
    pub fn is_staged(&self) -> bool {
        !matches!(self.state[0], b' ' | b'?')
    }

    /// Whether it was added with `git add -N`.
    pub fn is_intent_to_add(&self) -> bool {
        self.state == *b" A"
    }

    pub fn is_under(&self, places: &[RepoPath]) -> bool {
        places.iter().any(|place| self.path.as_path().starts_with(place.as_path()))
    }
}

pub struct Worktree<'a> {
    repo: &'a Plumbing,
}

impl<'a> Worktree<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Keeps one of the tool's own files out of `git status`.
    pub fn exclude(&self, pattern: &str) -> Result<()> {
        let path = self.repo.common_dir.join("info/exclude");
        let mut content = std::fs::read(&path).unwrap_or_default();
        if content.split(|&b| b == b'\n').any(|line| line.trim_ascii() == pattern.as_bytes()) {
            return Ok(());
        }
        if !content.is_empty() && !content.ends_with(b"\n") {
            content.push(b'\n');
        }
        content.extend_from_slice(format!("{pattern}\n").as_bytes());
        write_atomically(&path.canonicalize().unwrap_or(path), &content)
    }

    /// The git command that is halfway done in this worktree, if any.
    pub fn unfinished_operation(&self) -> Result<Option<&'static str>> {
        let by_file = [("rebase-merge", "rebase"), ("rebase-apply/applying", "am"), ("rebase-apply", "rebase")];
        if let Some((_, name)) = by_file.iter().find(|(file, _)| self.repo.git_dir.join(file).exists()) {
            return Ok(Some(name));
        }
        self.unfinished_commit()
    }

    /// The command that waits for its commit to be made, which may be inside a rebase.
    fn unfinished_commit(&self) -> Result<Option<&'static str>> {
        if self.repo.git_dir.join("MERGE_HEAD").exists() {
            return Ok(Some("merge"));
        }
        // Git is asked for these two, since with reftable they have no file.
        let found = self
            .repo
            .git(["cat-file", "--batch-check=%(objecttype)"])
            .input("CHERRY_PICK_HEAD\nREVERT_HEAD\n")
            .text()?;
        Ok(found.lines().zip(["cherry-pick", "revert"]).find(|(line, _)| *line == "commit").map(|(_, name)| name))
    }

    /// Whether a rebase is between two commits, at an `exec`, `break` or `edit`, where HEAD may be amended.
    pub fn is_rebase_paused(&self) -> Result<bool> {
        Ok(self.is_rebase_between_commits() && self.unfinished_commit()?.is_none())
    }

    fn is_rebase_between_commits(&self) -> bool {
        let dir = self.repo.git_dir.join("rebase-merge");
        let done = std::fs::read(dir.join("done")).unwrap_or_default();
        let done = String::from_utf8_lossy(&done);
        match done.lines().rev().find_map(|line| line.split_whitespace().next()) {
            Some("exec" | "x" | "break" | "b") => true,
            // Git writes this file once the commit has been picked, and so not if that ended in a conflict.
            Some("edit" | "e") => dir.join("amend").exists(),
            _ => false,
        }
    }

    /// The paths that the index has in conflict.
    pub fn unmerged_paths(&self) -> Result<Vec<RepoPath>> {
        self.repo.git(["diff-index", "--cached", "--name-only", "--diff-filter=U", "-z", "HEAD", "--"]).paths()
    }

    /// The tracked paths at which the user's files may differ from `commit`.
    pub fn paths_unlike(&self, commit: Id) -> Result<Vec<RepoPath>> {
        self.repo.git_reading_trials(["diff-index", "--name-only", "-z", &commit.to_string(), "--"])?.paths()
    }

    /// The user's ignored files. A directory that is ignored whole is one entry.
    pub fn ignored_paths(&self) -> Result<Vec<RepoPath>> {
        self.repo.git(["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"]).paths()
    }

    /// Whether `file`, with its links followed, is in the index.
    pub fn tracks(&self, file: &Path) -> Result<bool> {
        let file = file.canonicalize().ok();
        let Some(inside) = file.as_ref().and_then(|file| file.strip_prefix(&self.repo.root).ok()) else {
            return Ok(false);
        };
        Ok(!self.repo.git(["--literal-pathspecs", "ls-files", "--"]).args([inside]).bytes()?.is_empty())
    }

    /// Staged, modified and untracked paths.
    pub fn uncommitted_paths(&self) -> Result<Vec<RepoPath>> {
        let status = self.repo.git(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]).bytes()?;
        Ok(fields(&status).filter_map(|line| listed_path(line.get(3..)?)).collect())
    }

    /// Staged and modified paths.
    pub fn changed_tracked_paths(&self) -> Result<Vec<RepoPath>> {
        let status = self.repo.git(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"]).bytes()?;
        Ok(fields(&status).filter_map(|line| listed_path(line.get(3..)?)).collect())
    }

    /// The files marked assume-unchanged, whose edits `git status` does not see.
    pub fn assumed_unchanged(&self) -> Result<Vec<RepoPath>> {
        let listing = self.repo.git(["ls-files", "-v", "-z"]).bytes()?;
        Ok(fields(&listing).filter_map(|line| RepoPath::new(line.strip_prefix(b"h ")?)).collect())
    }

    pub fn is_linked(&self) -> bool {
        self.repo.git_dir != self.repo.common_dir
    }

    /// The files that are or were under `paths`, which start at the current directory. Ignored ones are left out.
    pub fn files_under(&self, paths: &[PathBuf], head: Id) -> Result<Vec<RepoPath>> {
        let list =
            ["--literal-pathspecs", "ls-files", "-z", "--full-name", "--cached", "--others", "--exclude-standard"];
        let list = self
            .repo
            .git_reading_trials(list)?
            .args([&format!("--with-tree={head}"), "--error-unmatch", "--"])
            .args(paths);
        let mut files = list.with(|cmd| cmd.dir(self.repo.root.join(&self.repo.prefix))).paths()?;
        files.sort();
        files.dedup();
        Ok(files)
    }

    pub(in crate::repo) fn staged_paths(&self, head: Id) -> Result<HashSet<RepoPath>> {
        Ok(self
            .repo
            .git_reading_trials(["diff-index", "--cached", "--name-only", "-z", &head.to_string(), "--"])?
            .paths()?
            .into_iter()
            .collect())
    }

    pub(in crate::repo) fn status(&self) -> Result<Vec<StatusLine>> {
        let status = self.repo.git(["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"]);
        // A repository inside this one is listed with a slash at the end, so `RepoPath` leaves it out.
        let read = |line: &[u8]| Some(StatusLine { state: *line.first_chunk()?, path: RepoPath::new(line.get(3..)?)? });
        Ok(fields(&status.bytes()?).filter_map(read).collect())
    }

    /// Runs a git command on exactly these paths. With none it does nothing, since git would act on every file.
    pub(in crate::repo) fn run_on_paths<const N: usize>(&self, args: [&str; N], paths: &[RepoPath]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let git =
            self.repo.git(["--literal-pathspecs"]).args(args).args(["--pathspec-from-file=-", "--pathspec-file-nul"]);
        git.input(nul_separated(paths)).run()
    }
}
