//! How a workflow wants one finding fixed and reviewed. The default suits a finding from a file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Brief {
    /// Its place among the commits, ahead of path and line.
    pub order: usize,
    /// The commit's subject, in place of the generated one.
    pub subject: Option<String>,
    pub origin: Origin,
    pub scope: Scope,
    /// The paths of a reproduction, which no fixer may change.
    pub frozen: Vec<String>,
    /// Every try that it gets, in order. When empty, its severity decides.
    pub attempts: Vec<Attempt>,
    /// When empty, a fixer's change gets one review and an exact edit none.
    pub reviews: Vec<Review>,
    /// Added to the context in the fixer's prompt.
    pub context: Option<String>,
    /// Added to the standards in the fixer's prompt.
    pub standards: Option<String>,
    /// The whole output of a test that fails now.
    pub test_output: Option<String>,
}

/// What a commit's message has to go by.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Origin {
    /// Somebody found a fault, and said what it is.
    #[default]
    Finding,
    /// A part of a diff. `has_subject` says that the finding's summary is the subject of the diff's commit.
    Patch { has_subject: bool },
    /// A part of what this command changed.
    Command(Arc<CommandLine>),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct CommandLine {
    pub words: Vec<String>,
    /// Where it ran, from the repository's root.
    pub dir: String,
    /// The user's own message for the commit.
    pub message: Option<String>,
}

impl CommandLine {
    /// The program's name, without its directory.
    pub fn program(&self) -> &str {
        self.words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
    }
}

/// Which files a fixer may change.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Scope {
    /// The finding's own, and those that the fixer's diagnosis names.
    #[default]
    Declared,
    /// These; others only as a divergence that a reviewer accepts.
    Listed(Vec<String>),
    Anywhere,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Attempt {
    /// The finding's own edit.
    Exact,
    /// `model` wins over the tier's setting.
    Fixer { tier: ModelTier, model: Option<String> },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModelTier {
    #[default]
    Standard,
    Strong,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Review {
    /// The reviewer's specialty.
    pub role: Option<String>,
    pub model: Option<String>,
    /// What to hold the change to, in place of the finding.
    pub instruction: Option<String>,
    /// Added to the standards in the reviewer's prompt.
    pub standards: Option<String>,
}
