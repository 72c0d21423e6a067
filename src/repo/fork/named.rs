//! Forks that scripts ask for by name, each with a record in `forks/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::guard::Guard;
use super::handle::{Fork, ForkKind};
use super::home::{ForkHome, linked_git_dir};
use super::in_place::keep_discarded;
use super::submodules;
use super::usage::ForkUsage;
use crate::model::RepoPath;
use crate::model::halt::RepoHalt;
use crate::model::text::digest;
use crate::repo::files::{paths_in, remove};
use crate::repo::git::Git;
use crate::repo::id::{Id, parse_id};
use crate::repo::plumbing::Plumbing;
use crate::repo::worktree::Worktree;

pub struct NamedFork {
    pub name: String,
    pub path: PathBuf,
    /// The commit that it started on.
    pub from: Id,
    /// `None` once git has forgotten the worktree.
    pub head: Option<Id>,
}

impl NamedFork {
    pub fn how_to_fetch(&self, submodule: &str) -> String {
        format!("in your {submodule}, fetch them from {}", self.path.join(submodule).display())
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    path: PathBuf,
    from: String,
}

pub struct NamedForks<'a> {
    repo: &'a Plumbing,
    usage: &'a ForkUsage,
}

impl<'a> NamedForks<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing, usage: &'a ForkUsage) -> Self {
        Self { repo, usage }
    }

    /// In the order of their names.
    pub fn list(&self) -> Result<Vec<NamedFork>> {
        let worktrees = ForkHome::new(self.repo).worktrees()?;
        let mut forks = Vec::new();
        for file in paths_in(&self.records_dir()) {
            let Some(name) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".json")) else { continue };
            let Record { path, from, .. } = read_record(&file)?;
            if self.is_anothers(&path) {
                continue;
            }
            let head = worktrees.iter().find(|(known, _)| *known == path).and_then(|&(_, head)| head);
            forks.push(NamedFork { name: name.to_owned(), path, from: parse_id(&from)?, head });
        }
        forks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(forks)
    }

    /// Whether the fork is linked to another repository. A copy of a repository has the records of the original's.
    fn is_anothers(&self, fork: &Path) -> bool {
        let git_dir = linked_git_dir(fork).and_then(|git_dir| git_dir.canonicalize().ok());
        git_dir.zip(self.repo.common_dir.canonicalize().ok()).is_some_and(|(git_dir, own)| !git_dir.starts_with(own))
    }

    /// The named forks of any repository that has moved or is gone.
    pub fn orphans(&self) -> Vec<PathBuf> {
        ForkHome::new(self.repo).orphans()
    }

    /// Reserves the name, which is a plain file name. The fork is empty until it is reset.
    pub fn create(&self, name: &str, from: Id) -> Result<Fork<'a>> {
        let home = ForkHome::new(self.repo);
        let dir = home.dir()?;
        home.sign(&dir)?;
        let path = home.tree_in(&dir.join("named").join(name));
        let record = serde_json::to_vec(&Record { version: 1, path: path.clone(), from: from.to_string() })?;
        fs::create_dir_all(self.records_dir())?;
        let draft = tempfile::Builder::new().make_in(self.records_dir(), |path| fs::File::create_new(path))?;
        fs::write(&draft, record)?;
        let record = self.records_dir().join(format!("{name}.json"));
        if read_record(&record).is_ok_and(|copied| self.is_anothers(&copied.path)) {
            remove(&record)?;
        }
        if path.exists() || draft.persist_noclobber(&record).is_err() {
            let name = name.to_owned();
            let halt = if record.exists() {
                RepoHalt::ForkExists { name, path }
            } else {
                RepoHalt::ForkLeftByEarlierClone { name, path }
            };
            return Err(halt.into());
        }
        let guard = Guard::start(self.repo, &format!("fork-{}", digest([name])))?;
        Ok(Fork { repo: self.repo, usage: self.usage, path, kind: ForkKind::Named(guard) })
    }

    pub fn remove(&self, fork: &NamedFork) -> Result<()> {
        self.keep_abandoned(fork)?;
        ForkHome::new(self.repo).remove_fork(&fork.path)?;
        remove(&self.records_dir().join(format!("{}.json", fork.name)))
    }

    /// The fork's changes that are not committed, apart from the installed dependencies that were copied into it.
    pub fn uncommitted_in(&self, fork: &NamedFork) -> Result<Vec<RepoPath>> {
        if !fork.path.exists() {
            return Ok(Vec::new());
        }
        let tree = self.repo.objects.tree_of(fork.head.unwrap_or(fork.from))?;
        let is_dependency = |path: &RepoPath| {
            let top = path.ancestors().last().filter(|top| matches!(top.name(), "node_modules" | ".venv" | "venv"));
            top.is_some_and(|top| matches!(self.repo.objects.entry(tree, &top), Ok(None)))
        };
        let checkout = Plumbing::at(&fork.path)
            .map_err(|error| RepoHalt::ForkLostLink { name: fork.name.clone(), cause: format!("{error:#}") })?;
        let mut paths = Worktree::new(&checkout).uncommitted_paths()?;
        paths.retain(|path| !is_dependency(path));
        Ok(paths)
    }

    /// The submodules whose only copy of a commit is in the fork.
    pub fn unfetched_in(&self, fork: &NamedFork) -> Result<Vec<String>> {
        if !fork.path.join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        // When run from inside the fork, compare with the main checkout and not with the fork itself.
        let users_checkout = if self.repo.root == fork.path {
            self.repo.main_worktree().unwrap_or(&self.repo.common_dir)
        } else {
            &self.repo.root
        };
        let paths = submodules::with_own_commits(users_checkout, &fork.path)?;
        Ok(paths.iter().map(|path| path.display().to_string()).collect())
    }

    fn records_dir(&self) -> PathBuf {
        self.repo.state_dir().join("forks")
    }

    /// Saves the commits that only the fork's reflog holds, such as one that a checkout left behind.
    fn keep_abandoned(&self, fork: &NamedFork) -> Result<()> {
        let Some(head) = fork.head else { return Ok(()) };
        if !fork.path.exists() {
            return Ok(());
        }
        let reflog = Git::new(&fork.path, &fork.path.join(".git"), ["rev-list", "--walk-reflogs", "HEAD", "--"]);
        let visited = reflog.answer()?.unwrap_or_default();
        let (head, from) = (head.to_string(), fork.from.to_string());
        let unreachable = self.repo.git([
            "rev-list",
            "--ignore-missing",
            "--stdin",
            "--not",
            "--branches",
            "--remotes",
            "--tags",
            &head,
            &from,
        ]);
        let unreachable = unreachable.input(visited.as_str()).text()?;
        let reason = format!("git fix: fork {}", fork.name);
        for commit in unreachable.lines().rev() {
            if visited.contains(commit) {
                keep_discarded(self.repo, commit, &reason)?;
            }
        }
        Ok(())
    }
}

fn read_record(file: &Path) -> Result<Record> {
    let read = || -> Result<Record> { Ok(serde_json::from_slice(&fs::read(file)?)?) };
    read().with_context(|| format!("cannot read {}", file.display()))
}
