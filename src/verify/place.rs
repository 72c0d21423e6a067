//! Where a run's commands run: a fork made to work like the user's checkout, or that checkout itself.

use anyhow::Result;

use super::sandbox::Sandbox;
use crate::config::Settings;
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
        Ok(match self {
            Self::Fork(sandbox) => Box::new(sandbox.entrance()?),
            // Python trusts a compiled file whose source has the same size and the same time in seconds.
            // Two trials can be that alike, so no compiled file may be left behind.
            Self::Checkout(fork) => Box::new(|cmd| cmd.dir(fork.path()).env("PYTHONDONTWRITEBYTECODE", "1")),
        })
    }
}
