//! What a fixer or a reviewer is given for one call, and what comes back.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::model::Finding;
use crate::os::Cmd;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Fixer,
    Reviewer,
    /// Writes a test that shows a reported bug.
    Reproducer,
}

pub struct Call<'a> {
    pub role: Role,
    /// The kind of reviewer that is wanted, such as `test-auditor`.
    pub specialty: Option<&'a str>,
    pub prompt: &'a str,
    pub finding_id: &'a str,
    pub finding: &'a Finding,
    /// The files to work on, from the fork's root; the finding's own comes first.
    pub files: &'a [String],
    pub model: Option<&'a str>,
    pub round: usize,
    /// The full evidence of each failed round. The editor shows it, since a person is not given the prompt.
    pub earlier: &'a [String],
    /// Does not apply to the editor.
    pub timeout: Duration,
    /// What `git var GIT_EDITOR` prints.
    pub editor: &'a str,
    /// An empty directory outside the fork, which is left as the log of this call.
    pub scratch: &'a Path,
    pub fork: &'a Path,
    /// A directory outside the fork with files that the prompt names.
    pub attachments: Option<&'a Path>,
    /// The command that a fixer may run.
    pub test_command: Option<&'a str>,
    /// Whether the agent may load the hooks and servers that the branch sets up for it.
    pub trusts_branch: bool,
    /// Whether the branch has a file or a directory of this name at its root.
    pub is_committed: &'a dyn Fn(&str) -> bool,
    /// Sets the fork as the command's directory, and its environment.
    pub enter: &'a dyn Fn(Cmd) -> Cmd,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// The final text.
    pub text: String,
    /// Why the call did not end well. The first line says it in short.
    pub trouble: Option<String>,
}

impl Role {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Fixer => "fixer",
            Self::Reviewer => "reviewer",
            Self::Reproducer => "reproducer",
        }
    }
}

impl Call<'_> {
    /// Makes the command run in the fork, with the call's environment.
    pub(super) fn prepare(&self, command: Cmd) -> Cmd {
        (self.enter)(command)
            .env("GIT_FIX_FINDING", self.scratch.join("finding.json"))
            .env("GIT_FIX_ROLE", self.role.name())
            .env("GIT_FIX_SPECIALTY", self.specialty.unwrap_or_default())
            .env("GIT_FIX_MODEL", self.model.unwrap_or_default())
            .env("GIT_FIX_ROUND", self.round.to_string())
    }

    pub(super) fn write_scratch(&self, name: &str, content: &str) -> Result<()> {
        let path = self.scratch.join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))
    }

    /// What a program left in the scratch directory, if anything.
    pub(super) fn read_scratch(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.scratch.join(name)).unwrap_or_default()).into_owned()
    }
}
