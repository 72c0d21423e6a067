//! Git's configuration as it was when the command started.

use std::ffi::OsString;

use anyhow::Result;

use super::git::{Git, fields};
use crate::os::path_from_bytes;

/// One line of the configuration, in the bytes that git prints.
pub struct ConfigLine {
    /// `system`, `global`, `local`, `worktree` or `command`.
    pub scope: Vec<u8>,
    pub origin: Vec<u8>,
    /// Section and name in lower case.
    pub key: Vec<u8>,
    /// `None` for a key with no `=`, which git reads as true.
    pub value: Option<Vec<u8>>,
}

/// Of two lines with one key, the later wins.
pub struct ConfigList(pub Vec<ConfigLine>);

impl ConfigList {
    /// `git` says where to look, and `options` go to `git config`.
    pub fn read(git: Git, options: &[&str]) -> Result<Self> {
        let output = git.args(["config", "--list", "-z", "--show-scope", "--show-origin"]).args(options).bytes()?;
        let parts: Vec<&[u8]> = fields(&output).collect();
        let mut lines = Vec::new();
        for &[scope, origin, setting] in parts.as_chunks().0 {
            let (key, value) = match memchr::memchr(b'\n', setting) {
                Some(at) => (&setting[..at], Some(setting[at + 1..].to_vec())),
                None => (setting, None),
            };
            lines.push(ConfigLine { scope: scope.to_vec(), origin: origin.to_vec(), key: key.to_vec(), value });
        }
        Ok(Self(lines))
    }

    /// The value of `key`, which is given in lower case.
    pub fn value(&self, key: &str) -> Option<&[u8]> {
        let line = self.0.iter().rfind(|line| line.key == key.as_bytes())?;
        Some(line.value.as_deref().unwrap_or(b"true"))
    }

    /// The name and the event of each hook that the configuration defines. Git runs those from 2.54 on.
    pub fn hooks(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.0.iter().filter_map(|line| {
            Some((line.key.strip_prefix(b"hook.")?.strip_suffix(b".event")?, line.value.as_deref()?))
        })
    }

    /// Turns those hooks off for a command that has no subcommand yet. `core.hooksPath` reaches only hook files.
    pub fn without_hooks(&self, mut git: Git) -> Git {
        for (name, _) in self.hooks() {
            // Unlike `-c`, this option takes a name with `=` in it.
            let option = [b"--config-env=hook.", name, b".enabled=GIT_FIX_FALSE"].concat();
            git = git.args([OsString::from(path_from_bytes(&option))]).with(|cmd| cmd.env("GIT_FIX_FALSE", "false"));
        }
        git
    }
}
