//! One directory of the project: its committed files, and what the user has installed beside them.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::model::RepoPath;
use crate::repo::{Id, Repo};

#[derive(Clone)]
pub struct Directory<'a> {
    pub repo: &'a Repo,
    pub tree: Id,
    /// Every file of the tree, sorted.
    pub all_files: &'a [RepoPath],
    /// `None` for the root.
    pub path: Option<RepoPath>,
    /// Whether `fix.setup` may install what the checkout lacks.
    pub has_setup: bool,
}

impl<'a> Directory<'a> {
    pub fn at(&self, path: Option<RepoPath>) -> Self {
        Self { path, ..self.clone() }
    }

    /// The directories above it, innermost first.
    pub fn parents(&self) -> Vec<Self> {
        let Some(path) = &self.path else { return Vec::new() };
        path.ancestors().map(Some).chain([None]).map(|path| self.at(path)).collect()
    }

    /// Itself, and then its parents.
    pub fn upwards(&self) -> Vec<Self> {
        [vec![self.clone()], self.parents()].concat()
    }

    fn prefix(&self) -> String {
        self.path.as_ref().map(|path| format!("{path}/")).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        RepoPath::new(self.prefix() + name).is_some_and(|path| self.all_files.binary_search(&path).is_ok())
    }

    /// The first of these files that it has.
    pub fn first_of<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        names.iter().copied().find(|name| self.has(name))
    }

    /// A committed file's text, which is empty if there is no such file.
    pub fn read(&self, name: &str) -> Result<String> {
        let bytes = self.repo.objects().file(self.tree, &(self.prefix() + name))?.unwrap_or_default();
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// The committed files under it, as paths from it.
    pub fn files(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = self.prefix();
        self.all_files.iter().filter_map(move |path| str::from_utf8(path.as_bytes()).ok()?.strip_prefix(&prefix))
    }

    /// Where it is in the user's checkout.
    pub fn on_disk(&self) -> PathBuf {
        self.repo.root().join(self.path.as_ref().map_or(Path::new(""), RepoPath::as_path))
    }
}
