//! Reads git's configuration.

use std::path::Path;

use anyhow::Result;

use super::config_list::ConfigList;
use super::git::Git;
use super::plumbing::Plumbing;

#[derive(Debug, Clone)]
pub struct ConfigEntry {
    /// Section and name in lower case.
    pub key: String,
    /// `None` for a key with no `=`, which git reads as true.
    pub value: Option<String>,
    pub origin: String,
}

pub struct GitConfig<'a> {
    repo: &'a Plumbing,
}

impl<'a> GitConfig<'a> {
    pub(super) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Every setting that applied here when the command started. Of two entries with one key, the later wins.
    pub fn entries(&self) -> Result<Vec<ConfigEntry>> {
        Ok(config_entries(&self.repo.config))
    }

    /// Reads text in git's configuration syntax, following no includes.
    pub fn parse(&self, text: Vec<u8>) -> Result<Vec<ConfigEntry>> {
        let git = self.repo.git([""; 0]).input(text);
        Ok(config_entries(&ConfigList::read(git, &["--no-includes", "--file", "-"])?))
    }

    /// The command that opens the user's editor.
    pub fn editor(&self) -> Result<String> {
        self.repo.git(["var", "GIT_EDITOR"]).text()
    }

    /// The command that pages git's output, unless that is turned off.
    pub fn pager(&self) -> Result<Option<String>> {
        let pager = self.repo.git(["var", "GIT_PAGER"]).answer()?;
        Ok(pager.filter(|pager| !matches!(pager.trim(), "" | "cat")))
    }

    /// Sets `key` in the repository's own configuration, or with no value removes it there.
    pub fn set_locally(&self, key: &str, value: Option<&str>) -> Result<()> {
        match value {
            Some(value) => self.repo.git(["config", "--local", "--replace-all", key, value]).run(),
            // Git fails where the key is not set.
            None => self.repo.git(["config", "--local", "--unset-all", key]).answer().map(drop),
        }
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        Ok(self.repo.git(["config", "--type=bool", &format!("--default={default}"), "--get", key]).text()? == "true")
    }

    pub(super) fn value(&self, key: &str) -> Result<Option<String>> {
        self.repo.git(["config", "--get", key]).answer()
    }
}

/// The configuration that applies where there is no checkout.
pub fn user_config() -> Result<Vec<ConfigEntry>> {
    Ok(config_entries(&ConfigList::read(Git::anywhere(Path::new(".")), &[])?))
}

fn config_entries(list: &ConfigList) -> Vec<ConfigEntry> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut entries = Vec::new();
    for line in &list.0 {
        let origin = text(&line.origin).trim_start_matches("file:").trim_end_matches(':').to_owned();
        entries.push(ConfigEntry { key: text(&line.key), value: line.value.as_deref().map(text), origin });
    }
    entries
}
