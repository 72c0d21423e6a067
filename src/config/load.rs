//! Reads the settings from `.gitfix` and from git's configuration.

use anyhow::{Context, Result, anyhow};

use super::keys::KEYS;
use super::settings::Settings;
use crate::model::text::to_lf;
use crate::repo::{ConfigEntry, Id, Repo, user_config};

const FILE: &str = ".gitfix";

fn file_in(repo: &Repo, commit: Id) -> Result<Option<Vec<u8>>> {
    repo.objects().file(repo.objects().tree_of(commit)?, FILE)
}

impl Settings {
    /// The settings outside any repository.
    pub fn of_user() -> Result<Self> {
        Self::defaults().overridden_by(&user_config()?)
    }

    /// `.gitfix` is read from HEAD, so that neither a fix nor a stray file changes what judges the fixes.
    pub fn load(repo: &Repo) -> Result<Self> {
        let committed = match repo.refs().commit_named("HEAD")? {
            Some(head) => file_in(repo, head)?,
            None => None,
        };
        let on_disk = std::fs::read(repo.root().join(FILE)).ok();
        let has_uncommitted_changes =
            on_disk.is_some() && on_disk.as_deref().map(to_lf) != committed.as_deref().map(to_lf);
        let mut settings = Self::read(repo, committed)?;
        if has_uncommitted_changes {
            settings.warnings.push(format!("uncommitted changes to {FILE} are not read; commit them"));
        }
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
        settings.overridden_by(&repo.git_config().entries()?)
    }

    fn overridden_by(mut self, config: &[ConfigEntry]) -> Result<Self> {
        for entry in config.iter().filter(|entry| entry.key.starts_with("fix.")) {
            self.set(entry)?;
        }
        Ok(self)
    }

    fn set(&mut self, entry: &ConfigEntry) -> Result<()> {
        let ConfigEntry { key, value, origin } = entry;
        match KEYS.iter().find_map(|known| Some((known, known.matches(key)?))) {
            Some((known, _)) if origin == FILE && !known.allowed_in_gitfix => {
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
