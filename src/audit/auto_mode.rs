//! `.claude/auto-mode.log`, where other tools look for what ran unattended.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::model::text::one_line;
use crate::repo::Repo;

const PATH: &str = ".claude/auto-mode.log";

pub struct Log(PathBuf);

impl Log {
    /// Fails if the log cannot be written, so that nothing is done unrecorded.
    pub fn open(repo: &Repo) -> Result<Self> {
        let path = repo.root().join(PATH);
        let leads_out = |at: &std::path::Path| {
            at.is_symlink() && !at.canonicalize().is_ok_and(|real| real.starts_with(repo.root()))
        };
        if path.is_symlink() || path.parent().is_some_and(leads_out) {
            bail!("{PATH} is behind a symbolic link, so auto mode cannot write it");
        }
        repo.worktree().exclude(&format!("/{PATH}"))?;
        super::append(&path, b"")?;
        Ok(Self(path))
    }

    pub fn record(&self, action: &str, details: impl IntoIterator<Item = String>) -> Result<()> {
        let time = super::now();
        let lines: String =
            details.into_iter().map(|detail| format!("{time}  git-fix  {action}  {}\n", one_line(&detail))).collect();
        super::append(&self.0, lines.as_bytes())
    }
}
