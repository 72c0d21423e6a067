//! Puts the shims of `hooks/` into a repository, and takes them out again.

mod hook;
pub mod owner;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use hook::Hook;
use hook::read_or_empty;
use serde::Serialize;

use crate::model::HookOwner;
use crate::model::halt::SetupHalt;
use crate::os;
use crate::repo::Repo;

/// How a shim of any version starts.
const SHIM_START: &str = "#!/bin/sh\n# git-fix shim.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum HookState {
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
pub struct HookFile {
    pub hook: Hook,
    pub path: PathBuf,
    pub state: HookState,
    /// The hook that was there before the shim.
    pub kept: Option<PathBuf>,
    pub owner: Option<HookOwner>,
}

impl HookFile {
    pub fn of(repo: &Repo, hook: Hook) -> Result<Self> {
        let dir = repo.hooks().dir()?;
        let path = dir.join(hook.name());
        let owner = owner::detect(repo, &dir, hook)?;
        let text = read_or_empty(&path);
        let runs = os::can_execute(&path);
        let is_called = || {
            hook.is_called_in(&text) || owner.is_some_and(|owner| owner::calls_git_fix(owner, repo.root(), &path, hook))
        };
        let state = if !exists(&path) {
            HookState::Absent
        } else if text == hook.shim() {
            if runs { HookState::Installed } else { HookState::NotExecutable }
        } else if text.starts_with(SHIM_START) {
            HookState::Modified
        } else if runs && is_called() {
            HookState::Called
        } else {
            HookState::Other
        };
        Ok(Self { hook, kept: Some(kept_path(&path)).filter(|kept| exists(kept)), path, state, owner })
    }

    /// Refuses where [`Self::install`] would lose a file or have no effect.
    pub fn check_install(&self, force: bool) -> Result<(), SetupHalt> {
        let dir = self.dir();
        if dir.exists() && !dir.is_dir() {
            return Err(SetupHalt::HooksTurnedOff { dir: dir.to_owned() });
        }
        match (self.state, &self.kept) {
            // An install that was killed leaves the user's hook under both names.
            (HookState::Other, Some(kept)) if !is_same_hook(&self.path, kept) => {
                Err(SetupHalt::ShimReplaced { hook: self.path.clone(), kept: kept.clone() })
            }
            _ => self.check_unmodified(force),
        }
    }

    /// Refuses if the user has edited the shim, since replacing or removing it would lose the edits.
    pub fn check_unmodified(&self, force: bool) -> Result<(), SetupHalt> {
        if self.state == HookState::Modified && !force {
            return Err(SetupHalt::ShimEdited { path: self.path.clone() });
        }
        Ok(())
    }

    /// Returns whether anything changed.
    pub fn install(&self) -> Result<bool> {
        if matches!(self.state, HookState::Installed | HookState::Called) {
            return Ok(false);
        }
        let write = || -> std::io::Result<()> {
            fs::create_dir_all(self.dir())?;
            let mut draft = tempfile::NamedTempFile::new_in(self.dir())?;
            draft.write_all(self.hook.shim().as_bytes())?;
            draft.as_file().set_permissions(os::executable_permissions())?;
            // The user's hook is copied, not moved, so that it is in force until the shim takes its place.
            if self.state == HookState::Other {
                keep(&self.path)?;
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
            (HookState::Called | HookState::Other, _) | (HookState::Absent, None) => return Ok(false),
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

/// Within the directory, a copy keeps the bytes, the mode, and a relative link's meaning.
fn keep(hook: &Path) -> std::io::Result<()> {
    let copy = |draft: &Path| match fs::read_link(hook) {
        Ok(target) => os::symlink(target, draft),
        Err(_) => fs::copy(hook, draft).map(drop),
    };
    tempfile::Builder::new().make_in(hook.parent().unwrap_or(hook), copy)?.persist(kept_path(hook))?;
    Ok(())
}

fn is_same_hook(a: &Path, b: &Path) -> bool {
    fs::read_link(a).ok() == fs::read_link(b).ok() && fs::read(a).ok() == fs::read(b).ok()
}

/// Unlike `Path::exists`, this is true of a dangling link.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
