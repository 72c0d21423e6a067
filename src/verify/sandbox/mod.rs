//! Makes a fork work like the user's checkout, without sharing anything that a test could write to.

mod deleted;
mod digest;
mod environment;
mod layout;
mod links;
mod mirror;
mod plug_n_play;
mod venv;

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
pub use digest::environment_digest;
use layout::{CopiedPath, Layout, is_free};
use mirror::Mirror;
pub use venv::{nested_venv, project_venv};

use crate::model::RepoPath;
use crate::os::Cmd;
use crate::repo::{Fork, Id, Repo};

pub struct Sandbox<'a> {
    repo: &'a Repo,
    fork: Fork<'a>,
    /// The paths in `fix.copy`.
    wanted: Vec<RepoPath>,
    /// Worked out while git does the first checkout, since each takes long in a large repository.
    layout: OnceCell<Layout>,
}

impl<'a> Sandbox<'a> {
    pub fn new(repo: &'a Repo, fork: Fork<'a>, wanted: &[RepoPath]) -> Self {
        Self { repo, fork, wanted: wanted.to_vec(), layout: OnceCell::new() }
    }

    fn layout(&self) -> Result<&Layout> {
        if let Some(layout) = self.layout.get() {
            return Ok(layout);
        }
        let layout = Layout::survey(self.repo, &self.wanted)?;
        Ok(self.layout.get_or_init(|| layout))
    }

    pub fn fork(&self) -> &Fork<'a> {
        &self.fork
    }

    pub fn notes(&self) -> &[String] {
        self.layout.get().map_or(&[], |layout| &layout.notes)
    }

    /// Puts `commit` and the user's ignored files in the fork, and removes what an earlier test left there.
    pub fn check_out(&self, commit: Id) -> Result<()> {
        let (root, fork) = (self.repo.root(), self.fork.path());
        let tree = self.repo.objects().tree_of(commit)?;
        let (mut copies, mut redirected) = (Vec::new(), Vec::new());
        self.fork.reset(commit, || {
            copies = self.layout()?.copies_beside(self.repo, tree)?;
            redirected = links::to_redirect(self.repo, fork, tree)?;
            let paths = copies.iter().map(|copy| copy.path.clone());
            let mut keep: Vec<RepoPath> = paths.filter(|path| root.join(path.as_path()).is_dir()).collect();
            if self.repo.objects().file(tree, "Cargo.toml")?.is_some() {
                keep.extend(RepoPath::new(environment::CARGO_TARGET));
            }
            Ok(keep)
        })?;

        // With `core.symlinks` off, a link is checked out as a plain file.
        redirected.retain(|(path, _)| fork.join(path.as_path()).is_symlink());
        self.fork.redirect_links(&redirected)?;

        let Layout { venvs, environment, .. } = self.layout()?;
        for CopiedPath { path, whole } in &copies {
            let mirror = Mirror { root, fork, whole: *whole };
            mirror.copy(path.as_path()).with_context(|| format!("cannot copy {path} to the fork"))?;
            if plug_n_play::is_map(path) {
                plug_n_play::relocate(root, fork, path).with_context(|| format!("cannot adapt {path} to the fork"))?;
            }
        }
        if !copies.is_empty() {
            // Copied build products were made from the user's sources. Touch each source that differs in the fork,
            // so that a tool such as make builds it again.
            for path in self.repo.worktree().paths_unlike(commit)? {
                touch(&fork.join(path.as_path()));
            }
        }
        let scratch = self.fork.scratch_dir();
        if !venvs.is_empty() || environment.has_python() {
            deleted::prepare_guard(self.repo, commit, &scratch)?;
        }
        for path in venvs {
            if is_free(self.repo, tree, path)? {
                venv::shadow(root, fork, path.as_path(), deleted::guard(&scratch).as_deref())
                    .with_context(|| format!("cannot make {path} work in the fork"))?;
            }
        }
        Ok(())
    }

    /// A function that gives a command the directory and the environment to run in `dir` of the fork.
    pub fn entrance(&self, dir: Option<&RepoPath>) -> Result<impl Fn(Cmd) -> Cmd + use<'_, 'a>> {
        let (environment, fork) = (&self.layout()?.environment, &self.fork);
        let inside = dir.map(|dir| dir.as_path().to_owned()).unwrap_or_default();
        let full = dir.map_or(fork.path().to_owned(), |dir| fork.path().join(dir.as_path()));
        Ok(move |cmd: Cmd| cmd.dir(&full).envs(&environment.for_fork(fork.path(), &fork.scratch_dir(), &inside)))
    }
}

fn touch(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|found| found.is_file()) {
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
}
