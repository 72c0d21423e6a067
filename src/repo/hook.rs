//! Finds and starts the user's own hooks, which internal steps never fire.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::git::Git;
use super::{Repo, path_from};
use crate::os::Cmd;

/// A hook that exists and is executable.
pub struct HookRun {
    name: &'static str,
    dir: PathBuf,
}

impl Repo {
    /// Where git looks for hooks, `core.hooksPath` included.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        let path = Git::as_configured(&self.root, &self.git_dir, ["rev-parse", "--git-path", "hooks"]).bytes()?;
        Ok(self.root.join(path_from(path.strip_suffix(b"\n").unwrap_or(&path))))
    }

    pub fn hook(&self, name: &'static str) -> Result<Option<HookRun>> {
        let dir = self.hooks_dir()?;
        Ok(rustix::fs::access(dir.join(name), rustix::fs::Access::EXEC_OK).is_ok().then_some(HookRun { name, dir }))
    }
}

impl HookRun {
    /// Runs it for whichever worktree the command is started in. Further arguments go to the hook.
    pub fn command(&self) -> Cmd {
        // A relative `core.hooksPath` would lead nowhere in a fork.
        let mut setting = OsString::from("core.hooksPath=");
        setting.push(&self.dir);
        Cmd::new("git").arg("-c").arg(setting).args(["hook", "run", self.name, "--"]).env("GIT_EDITOR", ":")
    }
}
