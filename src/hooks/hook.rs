//! The hooks that `git fix` offers, and their shims.

use std::fs;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hook {
    PrePush,
    PreCommit,
    CommitMsg,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::PrePush, Self::PreCommit, Self::CommitMsg];

    pub fn name(self) -> &'static str {
        match self {
            Self::PrePush => "pre-push",
            Self::PreCommit => "pre-commit",
            Self::CommitMsg => "commit-msg",
        }
    }

    pub(super) fn shim(self) -> &'static str {
        match self {
            Self::PrePush => include_str!("../../hooks/pre-push"),
            Self::PreCommit => include_str!("../../hooks/pre-commit"),
            Self::CommitMsg => include_str!("../../hooks/commit-msg"),
        }
    }

    /// Whether a script, or a hook manager's configuration, runs this hook's check.
    pub(super) fn is_called_in(self, text: &str) -> bool {
        let calls = [format!("run-hook {}", self.name()), format!("git-fix-{}", self.name())];
        text.lines().any(|line| !line.trim_start().starts_with('#') && calls.iter().any(|call| line.contains(call)))
    }
}

/// The text of a hook or of a manager's configuration. Empty for anything but a readable file.
pub(super) fn read_or_empty(path: &Path) -> String {
    if !path.is_file() {
        return String::new();
    }
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}
