//! Reads git's configuration.

use std::path::Path;

use anyhow::Result;

use super::git::{Git, fields};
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

    /// Every setting that applies here. Of two entries with one key, the later wins.
    pub fn entries(&self) -> Result<Vec<ConfigEntry>> {
        let list = Git::as_configured(&self.repo.root, &self.repo.git_dir, ["config", "--list", "-z", "--show-origin"]);
        Ok(config_entries(&list.bytes()?))
    }

    /// Reads text in git's configuration syntax, following no includes.
    pub fn parse(&self, text: Vec<u8>) -> Result<Vec<ConfigEntry>> {
        let list = self.repo.git(["config", "--list", "-z", "--show-origin", "--no-includes", "--file", "-"]);
        Ok(config_entries(&list.input(text).bytes()?))
    }

    /// The command that opens the user's editor.
    pub fn editor(&self) -> Result<String> {
        self.repo.git(["var", "GIT_EDITOR"]).text()
    }

    pub(super) fn flag(&self, key: &str, default: bool) -> Result<bool> {
        Ok(self.repo.git(["config", "--type=bool", &format!("--default={default}"), "--get", key]).text()? == "true")
    }

    pub(super) fn value(&self, key: &str) -> Result<Option<String>> {
        self.repo.git(["config", "--get", key]).answer()
    }
}

/// The configuration that applies where there is no checkout.
pub fn user_config() -> Result<Vec<ConfigEntry>> {
    let git = Git::anywhere(Path::new(".")).args(["config", "--list", "-z", "--show-origin"]);
    Ok(config_entries(&git.bytes()?))
}

/// Reads the output of `git config --list -z --show-origin`.
fn config_entries(output: &[u8]) -> Vec<ConfigEntry> {
    let parts: Vec<_> = fields(output).map(String::from_utf8_lossy).collect();
    let mut entries = Vec::new();
    for [origin, setting] in parts.as_chunks().0 {
        let (key, value) = match setting.split_once('\n') {
            Some((key, value)) => (key, Some(value.to_owned())),
            None => (setting.as_ref(), None),
        };
        let origin = origin.trim_start_matches("file:").trim_end_matches(':');
        entries.push(ConfigEntry { key: key.to_owned(), value, origin: origin.to_owned() });
    }
    entries
}
