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

    /// The whole of `git config`, later entries winning.
    pub fn entries(&self) -> Result<Vec<ConfigEntry>> {
        Ok(config_entries(
            &Git::as_configured(&self.repo.root, &self.repo.git_dir, ["config", "--list", "-z", "--show-origin"])
                .bytes()?,
        ))
    }

    /// Reads text in git's configuration syntax, following no includes.
    pub fn parse(&self, text: Vec<u8>) -> Result<Vec<ConfigEntry>> {
        Ok(config_entries(
            &self
                .repo
                .git(["config", "--list", "-z", "--show-origin", "--no-includes", "--file", "-"])
                .input(text)
                .bytes()?,
        ))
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

fn config_entries(output: &[u8]) -> Vec<ConfigEntry> {
    let parts: Vec<_> = fields(output).map(String::from_utf8_lossy).collect();
    let entry = |origin: &str, text: &str| {
        let (key, value) = text.split_once('\n').map_or((text, None), |(key, value)| (key, Some(value.to_owned())));
        ConfigEntry {
            key: key.to_owned(),
            value,
            origin: origin.trim_start_matches("file:").trim_end_matches(':').to_owned(),
        }
    };
    parts.chunks_exact(2).map(|pair| entry(&pair[0], &pair[1])).collect()
}
