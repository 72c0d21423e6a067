//! Settings, resolved once: defaults, then the committed `.gitfix`, then `git config fix.*`.

mod keys;
mod values;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
pub use keys::KEYS;

use crate::model::{ForgeKind, MergeMethod, RepoPath};
use crate::repo::{ConfigEntry, Id, Repo, user_config};

const FILE: &str = ".gitfix";

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub test: Option<String>,
    pub test_timeout: Duration,
    pub canary: bool,
    pub copy: Vec<RepoPath>,
    pub setup: Option<String>,
    /// Commands by file extension.
    pub checkers: BTreeMap<String, String>,
    pub base: Option<String>,
    pub protect_base: bool,
    pub max_must_fix: usize,
    pub junit: Option<String>,
    /// Commands by name. An empty one turns a detected linter off.
    pub linters: BTreeMap<String, String>,
    pub fixer: Option<String>,
    pub reviewer: Option<String>,
    pub standard_model: Option<String>,
    pub strong_model: Option<String>,
    pub fixer_timeout: Duration,
    pub scoped_test: Option<String>,
    pub type_check: Option<String>,
    pub lint_check: Option<String>,
    pub forge: Option<ForgeKind>,
    pub forge_url: Option<String>,
    pub trusted_reviewers: Vec<String>,
    pub merge_method: MergeMethod,
    pub checks_timeout: Duration,
    pub checks_grace: Duration,
    /// What was set, in the order read, each with the name of its row in [`KEYS`].
    pub given: Vec<(&'static str, ConfigEntry)>,
    pub warnings: Vec<String>,
}

fn file_in(repo: &Repo, commit: Id) -> Result<Option<Vec<u8>>> {
    repo.objects().file(repo.objects().tree_of(commit)?, FILE)
}

impl Settings {
    fn defaults() -> Self {
        Self {
            test_timeout: Duration::from_secs(30 * 60),
            fixer_timeout: Duration::from_secs(20 * 60),
            checks_timeout: Duration::from_secs(60 * 60),
            checks_grace: Duration::from_secs(30),
            canary: true,
            protect_base: true,
            max_must_fix: 3,
            ..Self::default()
        }
    }

    /// The settings outside any repository.
    pub fn of_user() -> Result<Self> {
        Self::defaults().with(&user_config()?)
    }

    /// `.gitfix` is read from HEAD, so that neither a fix nor a stray file changes what judges the fixes.
    pub fn load(repo: &Repo) -> Result<Self> {
        let committed = repo.refs().commit_named("HEAD")?.map(|head| file_in(repo, head)).transpose()?.flatten();
        let on_disk = std::fs::read(repo.root().join(FILE)).ok();
        let plain = |bytes: &Option<Vec<u8>>| bytes.as_deref().map(crate::model::text::to_lf);
        let is_unread = on_disk.is_some() && plain(&on_disk) != plain(&committed);
        let mut settings = Self::read(repo, committed)?;
        settings.warnings.extend(is_unread.then(|| format!("uncommitted changes to {FILE} are not read; commit them")));
        Ok(settings)
    }

    /// The settings that hold where `commit` is checked out.
    pub fn at(repo: &Repo, commit: Id) -> Result<Self> {
        Self::read(repo, file_in(repo, commit)?)
    }

    fn read(repo: &Repo, committed: Option<Vec<u8>>) -> Result<Self> {
        let mut settings = Self::defaults();
        if let Some(text) = committed {
            for entry in
                repo.git_config().parse(text).with_context(|| format!("{FILE} is not in git's configuration syntax"))?
            {
                settings.set(&ConfigEntry { origin: FILE.to_owned(), ..entry })?;
            }
        }
        settings.with(&repo.git_config().entries()?)
    }

    fn with(mut self, config: &[ConfigEntry]) -> Result<Self> {
        config.iter().filter(|entry| entry.key.starts_with("fix.")).try_for_each(|entry| self.set(entry))?;
        Ok(self)
    }

    fn set(&mut self, entry: &ConfigEntry) -> Result<()> {
        let ConfigEntry { key, value, origin } = entry;
        match KEYS.iter().find_map(|known| Some((known, known.matches(key)?))) {
            Some((known, _)) if origin == FILE && !known.shared => {
                self.warnings.push(format!("{FILE} cannot set {}; set it with `git config`", known.name));
            }
            Some((known, part)) => {
                (known.set)(self, part, value.as_deref()).map_err(|expected| {
                    let name = if part.is_empty() { known.name } else { key.as_str() };
                    anyhow!("bad {name} in {origin}: `{}` is not {expected}", value.as_deref().unwrap_or_default())
                })?;
                self.given.push((known.name, entry.clone()));
            }
            None => {
                let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&name.to_ascii_lowercase(), key);
                let nearest = KEYS.iter().map(|known| known.name).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
                self.warnings
                    .push(format!("unknown setting {key} in {origin}; the nearest is {}", nearest.unwrap_or_default()));
            }
        }
        Ok(())
    }
}
