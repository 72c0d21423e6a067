//! The value of every setting, and its default.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::model::{ForgeKind, MergeMethod, RepoPath};
use crate::repo::ConfigEntry;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub test: Option<String>,
    pub suites: BTreeMap<String, SuiteSetting>,
    pub test_timeout: Duration,
    pub canary: bool,
    /// From a suite's directory.
    pub coverage: Option<String>,
    pub copy: Vec<RepoPath>,
    pub keep_env: Vec<String>,
    pub setup: Option<String>,
    /// Commands by file extension.
    pub checkers: BTreeMap<String, String>,
    pub base: Option<String>,
    pub protect_base: bool,
    pub max_must_fix: usize,
    pub junit: Option<String>,
    /// Commands by name. An empty one turns a detected linter off.
    pub linters: BTreeMap<String, String>,
    /// A name or a command. An empty one turns formatting off.
    pub formatter: Option<String>,
    pub commit_subject: Option<String>,
    pub lint_staged: bool,
    pub fixer: Option<String>,
    pub reviewer: Option<String>,
    pub standard_model: Option<String>,
    pub strong_model: Option<String>,
    pub fixer_timeout: Duration,
    pub scoped_test: Option<String>,
    pub type_check: Option<String>,
    pub lint_check: Option<String>,
    pub forge: Option<ForgeKind>,
    pub forge_url: Option<String>,
    pub trusted_reviewers: Vec<String>,
    pub merge_method: MergeMethod,
    pub checks_timeout: Duration,
    pub checks_grace: Duration,
    /// What was set, in the order read, each with its key's name as the manual spells it.
    pub given: Vec<(&'static str, ConfigEntry)>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct SuiteSetting {
    /// `None` leaves it to be detected, and an empty one turns a detected suite off.
    pub command: Option<String>,
    /// `None` for the root.
    pub dir: Option<RepoPath>,
}

impl Settings {
    /// Whether the user has set `fix.testTimeout`.
    pub fn has_test_timeout(&self) -> bool {
        self.given.iter().any(|(key, _)| *key == "fix.testTimeout")
    }

    pub(super) fn defaults() -> Self {
        Self {
            test_timeout: Duration::from_secs(30 * 60),
            fixer_timeout: Duration::from_secs(20 * 60),
            checks_timeout: Duration::from_secs(60 * 60),
            checks_grace: Duration::from_secs(30),
            canary: true,
            protect_base: true,
            max_must_fix: 3,
            ..Self::default()
        }
    }
}
