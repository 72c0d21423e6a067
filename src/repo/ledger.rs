//! Where `drive` keeps its ledgers: in the checkout, for other tools to read, and out of git's sight.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::files::write_atomically;
use super::plumbing::Plumbing;
use super::worktree::Worktree;

const DIR: &str = ".clud/fix";

pub struct Ledgers<'a> {
    repo: &'a Plumbing,
}

impl<'a> Ledgers<'a> {
    pub(super) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Where the ledger `name` is kept. Fails if a file there could not be trusted.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let path = Path::new(DIR).join(name);
        if path.ancestors().take(3).any(|part| self.repo.root.join(part).is_symlink()) {
            bail!("{} is behind a symbolic link, so the ledger cannot be kept there", path.display());
        }
        // A ledger names a command that is run without asking, so one that arrived in somebody's commit is refused.
        let tracked = self.repo.git(["ls-files", "-z", "--", ":(icase).clud"]).paths()?;
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        if let Some(found) = tracked.iter().find(|file| lower(&path).starts_with(lower(file.as_path()))) {
            bail!("{found} is tracked, and a ledger must be this clone's own: `git rm` it");
        }
        Ok(self.repo.root.join(path))
    }

    pub fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        Worktree::new(self.repo).exclude(&format!("/{DIR}/"))?;
        write_atomically(&self.path(name)?, content)
    }
}
