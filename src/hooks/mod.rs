//! Puts the shims of `hooks/` into a repository, and takes them out again.

mod owner;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use owner::Owner;
use serde::Serialize;

use crate::model::Halt;
use crate::os;
use crate::repo::Repo;

/// How a shim of any version starts.
const SHIM_START: &str = "#!/bin/sh\n# git-fix shim.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hook {
    PrePush,
    PreCommit,
    CommitMsg,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::PrePush, Self::PreCommit, Self::CommitMsg];

    pub fn name(self) -> &'static str {
        match self {
            Self::PrePush => "pre-push",
            Self::PreCommit => "pre-commit",
            Self::CommitMsg => "commit-msg",
        }
    }

    fn shim(self) -> &'static str {
        match self {
            Self::PrePush => include_str!("../../hooks/pre-push"),
            Self::PreCommit => include_str!("../../hooks/pre-commit"),
            Self::CommitMsg => include_str!("../../hooks/commit-msg"),
        }
    }

    /// Whether a script, or a hook manager's configuration, runs this hook's check.
    fn is_called_in(self, text: &str) -> bool {
        let calls = [format!("run-hook {}", self.name()), format!("git-fix-{}", self.name())];
        text.lines().any(|line| !line.trim_start().starts_with('#') && calls.iter().any(|call| line.contains(call)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Installed,
    /// The shim is there, but git ignores it.
    NotExecutable,
    /// A shim that was edited, or that another version wrote.
    Modified,
    /// Another hook, or its manager, calls `git fix`.
    Called,
    /// Another hook is there.
    Other,
    Absent,
}

/// One hook of one repository, as it is now.
pub struct Slot {
    pub hook: Hook,
    pub path: PathBuf,
    pub state: State,
    /// The hook that was there before the shim.
    pub kept: Option<PathBuf>,
    pub owner: Option<Owner>,
}

impl Slot {
    pub fn of(repo: &Repo, hook: Hook) -> Result<Self> {
        let dir = repo.hooks().dir()?;
        let path = dir.join(hook.name());
        let owner = Owner::of(repo, &dir, hook)?;
        let text = read(&path);
        let runs = os::can_execute(&path);
        let state = match text {
            _ if !exists(&path) => State::Absent,
            _ if text.starts_with(SHIM_START) && text != hook.shim() => State::Modified,
            _ if text == hook.shim() && runs => State::Installed,
            _ if text == hook.shim() => State::NotExecutable,
            _ if runs && hook.is_called_in(&text) => State::Called,
            _ if runs && owner.is_some_and(|owner| owner.calls(repo.root(), &path, hook)) => State::Called,
            _ => State::Other,
        };
        Ok(Self { hook, kept: Some(kept_path(&path)).filter(|kept| exists(kept)), path, state, owner })
    }

    /// Refuses where [`Self::install`] would lose a file or have no effect.
    pub fn check_install(&self, force: bool) -> Result<(), Halt> {
        let dir = self.dir();
        if dir.exists() && !dir.is_dir() {
            return Err(Halt::new(
                format!("hooks are turned off: {} is not a directory", dir.display()),
                "unset core.hooksPath, or point it at a directory",
            ));
        }
        match (self.state, &self.kept) {
            (State::Other, Some(kept)) => Err(Halt::new(
                format!("{} has replaced the shim, and {} is still kept", self.path.display(), kept.display()),
                "merge the two or remove one, then run the command again",
            )),
            _ => self.check_unmodified(force),
        }
    }

    /// Refuses where a shim's edits would be lost.
    pub fn check_unmodified(&self, force: bool) -> Result<(), Halt> {
        if self.state == State::Modified && !force {
            return Err(Halt::new(
                format!("{} was edited, or is from another version", self.path.display()),
                "pass --force to discard it",
            ));
        }
        Ok(())
    }

    /// Returns whether anything changed.
    pub fn install(&self) -> Result<bool> {
        if matches!(self.state, State::Installed | State::Called) {
            return Ok(false);
        }
        let write = || -> std::io::Result<()> {
            fs::create_dir_all(self.dir())?;
            let mut draft = tempfile::NamedTempFile::new_in(self.dir())?;
            draft.write_all(self.hook.shim().as_bytes())?;
            draft.as_file().set_permissions(os::executable_permissions())?;
            // A rename within the directory keeps the bytes, the mode, and a relative link's meaning.
            if self.state == State::Other {
                fs::rename(&self.path, kept_path(&self.path))?;
            }
            draft.persist(&self.path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(true)
    }

    /// Returns whether anything changed.
    pub fn uninstall(&self) -> Result<bool> {
        match (self.state, &self.kept) {
            (State::Called | State::Other, _) | (State::Absent, None) => return Ok(false),
            (_, Some(kept)) => fs::rename(kept, &self.path),
            (_, None) => fs::remove_file(&self.path),
        }
        .with_context(|| format!("cannot remove {}", self.path.display()))?;
        Ok(true)
    }

    fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

fn kept_path(hook: &Path) -> PathBuf {
    hook.with_extension("before-git-fix")
}

/// A dangling link is there too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Empty for anything but a readable file.
fn read(path: &Path) -> String {
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}
