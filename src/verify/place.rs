//! Where a run's commands run: a fork made to work like the user's checkout, or that checkout itself.

use std::env;
use std::path::Path;

use anyhow::Result;

use super::sandbox::{Sandbox, nested_venv};
use super::tool_variables::for_tools;
use crate::config::Settings;
use crate::model::RepoPath;
use crate::os::Cmd;
use crate::repo::{Fork, Id, Repo};

pub struct Place<'a> {
    site: Site<'a>,
    /// The variables in `fix.keepEnv`.
    kept: Vec<String>,
}

enum Site<'a> {
    Fork(Box<Sandbox<'a>>),
    Checkout(Fork<'a>),
}

impl<'a> Place<'a> {
    pub fn new(repo: &'a Repo, fork: Fork<'a>, settings: &Settings) -> Self {
        let site = if fork.path() == repo.root() {
            Site::Checkout(fork)
        } else {
            Site::Fork(Box::new(Sandbox::new(repo, fork, &settings.copy)))
        };
        Self { site, kept: settings.keep_env.clone() }
    }

    pub fn fork(&self) -> &Fork<'a> {
        match &self.site {
            Site::Fork(sandbox) => sandbox.fork(),
            Site::Checkout(fork) => fork,
        }
    }

    pub fn notes(&self) -> &[String] {
        match &self.site {
            Site::Fork(sandbox) => sandbox.notes(),
            Site::Checkout(_) => &[],
        }
    }

    pub fn check_out(&self, commit: Id) -> Result<()> {
        match &self.site {
            Site::Fork(sandbox) => sandbox.check_out(commit),
            Site::Checkout(fork) => fork.reset(commit, || Ok(Vec::new())),
        }
    }

    /// A function that gives a command the directory and the environment to run here.
    pub fn entrance(&self) -> Result<Box<dyn Fn(Cmd) -> Cmd + '_>> {
        self.entrance_at(None)
    }

    /// Like [`Self::entrance`], for a command that runs in `dir` with that directory's own environment.
    pub fn entrance_at(&self, dir: Option<&RepoPath>) -> Result<Box<dyn Fn(Cmd) -> Cmd + '_>> {
        let enter = self.entrance_for_agent(dir)?;
        let kept: Vec<&str> = self.kept.iter().map(String::as_str).collect();
        Ok(Box::new(move |cmd| enter(cmd).inherit(&kept)))
    }

    /// Like [`Self::entrance_at`], but without the variables of `fix.keepEnv`. An agent gets none of them.
    pub fn entrance_for_agent(&self, dir: Option<&RepoPath>) -> Result<Box<dyn Fn(Cmd) -> Cmd + '_>> {
        let root = self.fork().path();
        let for_tools = for_tools(root, &dir.map_or(root.to_owned(), |dir| root.join(dir.as_path())));
        Ok(match &self.site {
            Site::Fork(sandbox) => {
                let enter = sandbox.entrance(dir)?;
                Box::new(move |cmd| enter(cmd).envs(&for_tools))
            }
            Site::Checkout(_) => {
                let dir = dir.cloned();
                Box::new(move |cmd| enter_checkout(cmd, root, dir.as_ref()).envs(&for_tools))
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
