//! Finds and starts the user's own hooks, which internal steps never fire.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::git::Git;
use super::plumbing::Plumbing;
use crate::os::{self, Cmd, path_from_bytes};

/// A hook that exists and is executable.
pub struct UserHook {
    name: &'static str,
    dir: PathBuf,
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
        let path =
            Git::as_configured(&self.repo.root, &self.repo.git_dir, ["rev-parse", "--git-path", "hooks"]).bytes()?;
        Ok(self.repo.root.join(path_from_bytes(path.strip_suffix(b"\n").unwrap_or(&path))))
    }

    pub fn find(&self, name: &'static str) -> Result<Option<UserHook>> {
        let dir = self.dir()?;
        Ok(os::can_execute(&dir.join(name)).then_some(UserHook { name, dir }))
    }
}

impl UserHook {
    /// A command that runs the hook on the worktree that it is started in. Further arguments go to the hook.
    pub fn command(&self) -> Cmd {
        // The full path is given, since a fork may lack the directory that a relative `core.hooksPath` names.
        let mut setting = OsString::from("core.hooksPath=");
        setting.push(&self.dir);
        Cmd::new("git").arg("-c").arg(setting).args(["hook", "run", self.name, "--"]).env("GIT_EDITOR", ":")
    }
}
