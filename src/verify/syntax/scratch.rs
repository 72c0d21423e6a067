//! A file's content in a private temporary directory, for checkers that run once per file.

use std::fs;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::result::SyntaxResult;
use crate::model::RepoPath;
use crate::model::text;
use crate::os::{self, Cmd, Exit};

const MAX_OUTPUT: u64 = 64 << 10;
const UNWRITABLE: &str = "cannot write a temporary file";

pub struct ScratchFile {
    dir: TempDir,
    file: PathBuf,
}

/// A checker that ran to its end.
pub struct CheckerOutput {
    pub code: i32,
    pub output: String,
}

impl ScratchFile {
    pub fn new(name: impl AsRef<Path>, content: &[u8]) -> Result<Self> {
        // Resolved, so that a checker which resolves links prints the same path.
        let parent = std::env::temp_dir().canonicalize().context(UNWRITABLE)?;
        let private = os::private_permissions();
        let dir = tempfile::Builder::new().prefix("git-fix-").permissions(private).tempdir_in(parent);
        let dir = dir.context(UNWRITABLE)?;
        let file = dir.path().join(name);
        fs::write(&file, content).context(UNWRITABLE)?;
        Ok(Self { dir, file })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Writes another file in the same directory.
    pub fn add(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let file = self.dir.path().join(name);
        fs::write(&file, content).context(UNWRITABLE)?;
        Ok(file)
    }

    /// Runs a checker. An error's text is shown to the user as the reason why the check was skipped.
    pub fn run(&self, name: &str, command: Cmd, timeout: Duration) -> Result<CheckerOutput> {
        let mut log = tempfile::tempfile().context(UNWRITABLE)?;
        let code = match command.supervise(&log, timeout)? {
            Exit::Code(code) => code,
            Exit::Signal => bail!("{name} was killed by a signal"),
            Exit::TimedOut => bail!("{name} timed out"),
        };
        let mut output = Vec::new();
        log.rewind()?;
        log.take(MAX_OUTPUT).read_to_end(&mut output)?;
        Ok(CheckerOutput { code, output: String::from_utf8_lossy(&output).into_owned() })
    }

    /// Rewrites a checker's output to speak of `path` instead of the temporary file.
    pub fn with_repo_path(&self, output: &str, path: &RepoPath) -> String {
        let dir = self.dir.path();
        let dir_name = dir.file_name().unwrap_or_default().to_string_lossy();
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let mut pieces = output.split(&*dir_name);
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // Drop the path in front of the directory's name. It is absolute, or relative to where the checker ran.
            let lead = format!("{}/", dir.parent().unwrap_or(dir).display());
            let rest = out.strip_suffix(&lead).unwrap_or(&out);
            out.truncate(rest.trim_end_matches(|c: char| c.is_alphanumeric() || "/._-".contains(c)).len());
            match piece.strip_prefix('/').and_then(|piece| piece.strip_prefix(&*name)) {
                Some(after) => out.extend([&path.to_string(), after]),
                None => out.extend([&path.parent().map_or(".".into(), |parent| parent.to_string()), piece]),
            }
        }
        text::printable(out.trim())
    }
}

impl CheckerOutput {
    /// The outcome when the checker itself is at fault, such as a version manager's stub.
    pub fn skip_as_broken(&self, name: &str) -> SyntaxResult {
        SyntaxResult::Skipped(match self.output.lines().find(|line| !line.trim().is_empty()) {
            Some(line) => format!("{name} failed: {}", text::truncate(&text::one_line(line), 200)),
            None => format!("{name} failed with exit code {}", self.code),
        })
    }
}
