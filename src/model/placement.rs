//! Where a run puts the fixes that pass.

use serde::Serialize;

/// The serialised form is part of the report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// In new commits.
    #[default]
    Commits,
    /// In the commit that HEAD is on.
    Amend,
    /// In the index and the files.
    Staged,
    /// In the files alone.
    Files,
}

impl Placement {
    pub fn is_commits(&self) -> bool {
        *self == Self::Commits
    }
}
