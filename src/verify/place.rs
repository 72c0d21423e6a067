//! Where a run's commands run: a fork made to work like the user's checkout, or that checkout itself.

use std::env;
use std::path::Path;

use anyhow::Result;

use super::sandbox::{Sandbox, nested_venv};
use crate::config::Settings;
use crate::model::RepoPath;
use crate::os::Cmd;
use crate::repo::{Fork, Id, Repo};

pub enum Place<'a> {
    Fork(Sandbox<'a>),
    Checkout(Fork<'a>),
}

impl<'a> Place<'a> {
    pub fn new(repo: &'a Repo, fork: Fork<'a>, settings: &Settings) -> Self {
        if repo.in_place().is_active() {
            Self::Checkout(fork)
        } else {
            Self::Fork(Sandbox::new(repo, fork, &settings.copy))
        }
    }

    pub fn fork(&self) -> &Fork<'a> {
        match self {
            Self::Fork(sandbox) => sandbox.fork(),
            Self::Checkout(fork) => fork,
        }
    }

    pub fn notes(&self) -> &[String] {
        match self {
            Self::Fork(sandbox) => sandbox.notes(),
            Self::Checkout(_) => &[],
        }
    }

    pub fn check_out(&self, commit: Id) -> Result<()> {
        match self {
            Self::Fork(sandbox) => sandbox.check_out(commit),
            Self::Checkout(fork) => fork.reset(commit, || Ok(Vec::new())),
        }
    }

    /// A function that gives a command the directory and the environment to run here.
    pub fn entrance(&self) -> Result<Box<dyn Fn(Cmd) -> Cmd + '_>> {
        self.entrance_at(None)
    }

    /// Like [`Self::entrance`], for a command that runs in `dir` with that directory's own environment.
    pub fn entrance_at(&self, dir: Option<&RepoPath>) -> Result<Box<dyn Fn(Cmd) -> Cmd + '_>> {
        Ok(match self {
            Self::Fork(sandbox) => Box::new(sandbox.entrance(dir)?),
            Self::Checkout(fork) => {
                let dir = dir.cloned();
                Box::new(move |cmd| enter_checkout(cmd, fork.path(), dir.as_ref()))
            }
        })
    }
}

fn enter_checkout(cmd: Cmd, root: &Path, dir: Option<&RepoPath>) -> Cmd {
    // Python trusts a compiled file whose source has the same size and the same time in seconds.
    // Two trials can be that alike, so no compiled file may be left behind.
    let cmd = cmd.env("PYTHONDONTWRITEBYTECODE", "1");
    let Some(dir) = dir else { return cmd.dir(root) };
    let cmd = cmd.dir(root.join(dir.as_path()));
    let Some(venv) = nested_venv(root, dir.as_path()).map(|venv| root.join(venv)) else { return cmd };
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([venv.join("bin")].into_iter().chain(env::split_paths(&inherited)));
    cmd.env("PATH", path.unwrap_or(inherited)).env("VIRTUAL_ENV", venv)
}
