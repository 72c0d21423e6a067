//! Runs the git command for internal steps: on a named repository, with no hooks.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Result, bail};

use super::id::{Id, parse_id};
use crate::model::RepoPath;
use crate::os::{self, Cmd, FORGE_TOKENS};

/// These carry `git -c key=value`, which applies to our own git calls.
pub const CONFIG_VARIABLES: &[&str] = &["GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"];

pub struct Git {
    pub cmd: Cmd,
    /// The subcommand, for error messages.
    name: String,
}

impl Git {
    pub fn new(work_tree: &Path, git_dir: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self::as_configured(work_tree, git_dir, ["-c", "core.hooksPath=/dev/null"]).args(args)
    }

    /// Leaves `core.hooksPath` as the user set it, which [`Self::new`] overrides to keep hooks from running.
    pub fn as_configured(work_tree: &Path, git_dir: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self::anywhere(work_tree).with(|cmd| cmd.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", work_tree)).args(args)
    }

    /// Lets git find the repository from `dir`.
    pub fn anywhere(dir: &Path) -> Self {
        // A credential helper may need a token when a partial clone fetches.
        let cmd =
            Cmd::new("git").dir(dir).inherit(CONFIG_VARIABLES).inherit(FORGE_TOKENS).env("GIT_OPTIONAL_LOCKS", "0");
        Self { cmd, name: String::new() }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        for arg in args {
            let text = arg.as_ref().to_string_lossy();
            if self.name.is_empty() && !text.starts_with('-') && !text.contains('=') {
                self.name = text.into_owned();
            }
            self.cmd = self.cmd.arg(arg);
        }
        self
    }

    pub fn with(self, change: impl FnOnce(Cmd) -> Cmd) -> Self {
        Self { cmd: change(self.cmd), ..self }
    }

    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.with(|cmd| cmd.input(bytes))
    }

    pub fn bytes(self) -> Result<Vec<u8>> {
        let output = self.cmd.capture()?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let cause = if said.trim().is_empty() { output.status.to_string() } else { said.trim().to_owned() };
            bail!("git {} failed: {cause}", self.name);
        }
        Ok(output.stdout)
    }

    pub fn run(self) -> Result<()> {
        self.bytes().map(drop)
    }

    pub fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end_matches('\n').to_owned())
    }

    pub fn id(self) -> Result<Id> {
        parse_id(&self.text()?)
    }

    /// The output, or `None` if git exits with a failing status, which for many commands means "no".
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.cmd.capture()?;
        if output.status.code().is_none() {
            bail!("git {} was interrupted", self.name);
        }
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()))
    }

    /// The paths that a `-z` command prints.
    pub fn paths(self) -> Result<Vec<RepoPath>> {
        Ok(fields(&self.bytes()?).filter_map(listed_path).collect())
    }
}

/// The NUL-terminated fields of `output`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|&b| b == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}

/// A path as git lists it, which for a directory is with a slash at the end.
pub fn listed_path(path: &[u8]) -> Option<RepoPath> {
    RepoPath::new(path.strip_suffix(b"/").unwrap_or(path))
}

/// The input of a `-z --stdin` command.
pub fn nul_separated<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.as_bytes().iter().copied().chain([0])).collect()
}

/// The options that keep `git clean` off these paths.
pub fn clean_exclusions(paths: &[RepoPath]) -> impl Iterator<Item = OsString> {
    paths.iter().map(|path| {
        let mut option = b"--exclude=/".to_vec();
        for &byte in path.as_bytes() {
            // The option takes a pattern, in which these are special.
            if b"\\*?[ ".contains(&byte) {
                option.push(b'\\');
            }
            option.push(byte);
        }
        os::path_from_bytes(&option).into()
    })
}
