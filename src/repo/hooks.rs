//! Finds and starts the user's own hooks, which internal steps never fire.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::git::Git;
use super::plumbing::Plumbing;
use crate::os::{self, Cmd, path_from_bytes};

/// Set for the hooks that a run starts itself.
pub(super) const OWN_HOOK: &str = "GIT_FIX_HOOK";

/// Whether this process is part of a hook that another run has started.
pub fn is_in_own_hook() -> bool {
    std::env::var_os(OWN_HOOK).is_some()
}

/// What git runs on one event: an executable file, hooks that the configuration defines, or both.
pub struct UserHook {
    name: &'static str,
    dir: PathBuf,
    is_configured: bool,
}

pub struct Hooks<'a> {
    repo: &'a Plumbing,
}

impl<'a> Hooks<'a> {
    pub(super) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Where git looks for hooks, `core.hooksPath` included.
    pub fn dir(&self) -> Result<PathBuf> {
        if self.repo.config.value("core.hookspath").is_none() {
            return Ok(self.repo.common_dir.join("hooks"));
        }
        let path =
            Git::as_configured(&self.repo.root, &self.repo.git_dir, ["rev-parse", "--git-path", "hooks"]).bytes()?;
        Ok(self.repo.root.join(path_from_bytes(path.strip_suffix(b"\n").unwrap_or(&path))))
    }

    pub fn find(&self, name: &'static str) -> Result<Option<UserHook>> {
        let dir = self.dir()?;
        // A git that does not know such hooks has no `hook list` either.
        let list = Git::as_configured(&self.repo.root, &self.repo.git_dir, ["hook", "list", name]);
        let is_configured =
            self.repo.config.hooks().any(|(_, event)| event == name.as_bytes()) && list.answer()?.is_some();
        let exists = is_configured || os::can_execute(&dir.join(name));
        Ok(exists.then_some(UserHook { name, dir, is_configured }))
    }
}

impl UserHook {
    /// A command that runs the hook on the worktree that it is started in. Further arguments go to the hook.
    pub fn command(&self) -> Cmd {
        self.git_hook_run().args([self.name, "--"])
    }

    /// Like [`Self::command`], for a hook that reads this file as its standard input.
    pub(super) fn command_reading(&self, input: &Path) -> Result<Cmd> {
        if self.is_configured {
            return Ok(self.git_hook_run().arg("--to-stdin").arg(input).args([self.name, "--"]));
        }
        // Git 2.39 has no `--to-stdin`. The shell is for a script with no `#!` line, which git runs too.
        Ok(Cmd::shell("\"$@\"").arg(self.dir.join(self.name)).input(std::fs::read(input)?))
    }

    fn git_hook_run(&self) -> Cmd {
        // The full path is given, since a fork may lack the directory that a relative `core.hooksPath` names.
        let mut setting = OsString::from("core.hooksPath=");
        setting.push(&self.dir);
        let git = Cmd::new("git").arg("-c").arg(setting).args(["hook", "run", "--ignore-missing"]);
        git.env("GIT_EDITOR", ":").env(OWN_HOOK, self.name)
    }
}
