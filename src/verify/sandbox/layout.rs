//! What a fork gets of the files that the user's checkout has and git does not.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::environment::Environment;
use super::{mirror, venv};
use crate::model::RepoPath;
use crate::os;
use crate::repo::{EntryKind, Id, Repo};

/// An ignored path that is larger is copied only if it is `node_modules` or in `fix.copy`.
const MAX_BYTES: u64 = 512 << 20;

/// A file or directory that is copied from the user's checkout.
#[derive(Clone)]
pub struct CopiedPath {
    pub path: RepoPath,
    /// Whether the caches and build directories inside it are copied too.
    pub whole: bool,
}

pub struct Layout {
    copies: Vec<CopiedPath>,
    pub venvs: Vec<RepoPath>,
    pub environment: Environment,
    pub notes: Vec<String>,
}

impl Layout {
    pub fn survey(repo: &Repo, wanted: &[RepoPath]) -> Result<Self> {
        let root = repo.root();
        let mut candidates = repo.worktree().ignored_paths()?;
        candidates.extend(dependency_dirs(root));
        candidates.extend_from_slice(wanted);
        candidates.sort();
        candidates.dedup();

        let mut copies = Vec::new();
        let mut venvs = Vec::new();
        let mut notes = Vec::new();
        for path in &candidates {
            let source = root.join(path.as_path());
            let is_wanted = wanted.contains(path);
            if !is_wanted && path.ancestors().any(|dir| candidates.binary_search(&dir).is_ok()) {
                continue;
            }
            if venv::is_venv(&source) {
                venvs.push(path.clone());
            } else if is_wanted && !source.exists() {
                notes.push(format!("fix.copy names {path}, which does not exist"));
            } else if is_wanted || path.name() == "node_modules" {
                copies.push(CopiedPath { path: path.clone(), whole: true });
            } else if mirror::is_derived(&source) {
                continue;
            } else if mirror::is_larger(&source, MAX_BYTES) {
                notes.push(format!(
                    "{path} is over {} MiB and not in the fork; add it to fix.copy if the tests need it",
                    MAX_BYTES >> 20
                ));
            } else {
                copies.push(CopiedPath { path: path.clone(), whole: false });
            }
        }
        Ok(Self { environment: Environment::new(root, &venvs), copies, venvs, notes })
    }

    /// What can be copied into a checkout of `tree` without overwriting any of its files.
    /// Where `tree` has the same directory, the untracked files inside it are taken one by one.
    pub fn copies_beside(&self, repo: &Repo, tree: Id) -> Result<Vec<CopiedPath>> {
        let is_directory_in_tree = |path: &RepoPath| -> Result<bool> {
            Ok(repo.objects().entry(tree, path)?.is_some_and(|entry| entry.kind == EntryKind::Directory))
        };
        let mut copies = Vec::new();
        let mut also_in_tree = Vec::new();
        for copy in &self.copies {
            if is_free(repo, tree, &copy.path)? {
                copies.push(copy.clone());
            } else if is_directory_in_tree(&copy.path)? {
                also_in_tree.push(copy.clone());
            }
        }
        let head = if also_in_tree.is_empty() { None } else { repo.refs().commit_named("HEAD")? };
        let committed = head.map_or(Ok(tree), |head| repo.objects().tree_of(head))?;
        while let Some(CopiedPath { path: dir, whole }) = also_in_tree.pop() {
            for child in fs::read_dir(repo.root().join(dir.as_path())).into_iter().flatten().flatten() {
                let name = child.file_name();
                let Some(path) = dir.child(&name) else {
                    continue;
                };
                let whole = whole || name == "node_modules";
                // A file that a fix deletes must not come back as a copy.
                let is_untracked = || -> Result<bool> {
                    Ok(repo.objects().entry(tree, &path)?.is_none()
                        && repo.objects().entry(committed, &path)?.is_none())
                };
                if is_directory_in_tree(&path)? {
                    also_in_tree.push(CopiedPath { path, whole });
                } else if is_untracked()? && (whole || !mirror::is_derived(&child.path())) {
                    copies.push(CopiedPath { path, whole });
                }
            }
        }
        Ok(copies)
    }
}

/// The installed dependencies of the project and of those in its top directories. They are needed even if not ignored.
fn dependency_dirs(root: &Path) -> Vec<RepoPath> {
    let children = fs::read_dir(root).into_iter().flatten().flatten();
    let projects = children.filter(|child| child.file_type().is_ok_and(|kind| kind.is_dir())).map(|child| child.path());
    let mut found = Vec::new();
    for project in projects.filter(|dir| !dir.join(".git").exists()).chain([root.to_owned()]) {
        for dir in ["node_modules", ".venv", "venv"].map(|name| project.join(name)) {
            if (venv::is_venv(&dir) || (dir.ends_with("node_modules") && dir.is_dir()))
                && let Ok(inside) = dir.strip_prefix(root)
            {
                found.extend(RepoPath::new(os::bytes_of(inside)));
            }
        }
    }
    found
}

/// Whether `tree` has nothing at `path`, and no file where it needs a directory.
pub fn is_free(repo: &Repo, tree: Id, path: &RepoPath) -> Result<bool> {
    let mut free = repo.objects().entry(tree, path)?.is_none();
    for dir in path.ancestors() {
        free &= repo.objects().entry(tree, &dir)?.is_none_or(|entry| entry.kind == EntryKind::Directory);
    }
    Ok(free)
}
