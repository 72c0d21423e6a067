//! What the user asked of one run.

use std::time::Instant;

use serde::Serialize;

use super::target::Target;
use crate::fixer::Agent;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub mode: Mode,
    /// Ack mode asks before it lands.
    pub confirm: bool,
    pub accepts_risk: bool,
    pub dry_run: bool,
    pub allow_unsafe: bool,
    /// Of the unsafe fixes that are allowed, only those that the tests execute may land.
    pub unsafe_if_tested: bool,
    pub on_failure: OnFailure,
    pub target: Target,
    /// A branch to create and land on.
    pub branch: Option<String>,
    pub skip_hooks: bool,
    pub skip_formatter: bool,
    pub signoff: bool,
    pub tests: TestOptions,
    pub grouping: Grouping,
    /// Each commit is a `fixup!` for the branch's commit that last touched its lines.
    pub fixup: bool,
    pub selection: Selection,
    /// Where the repository's root was when the input was written.
    pub root: Option<String>,
    pub fixing: Fixing,
}

/// Who fixes the findings that have no exact edit.
#[derive(Debug, Clone, Default)]
pub struct Fixing {
    pub fixer: Option<Agent>,
    /// The fixer also gets a linter's findings.
    pub takes_linters: bool,
    pub reviewer: Option<Agent>,
    pub focus: Option<String>,
    pub workers: Workers,
    /// Collects the prompts, and calls no fixer.
    pub show_prompt: bool,
    /// Asks before a fixer's changes land, even where the run would not otherwise.
    pub confirm: bool,
}

impl Fixing {
    /// Whether findings go to a fixer, or would if the run did more than show the prompts.
    pub fn has_fixer(&self) -> bool {
        self.fixer.is_some() || self.show_prompt
    }

    pub fn uses_editor(&self) -> bool {
        self.fixer.as_ref().is_some_and(Agent::is_editor)
    }
}

/// How the findings are shared out among fixers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Workers {
    /// One for each file, [`Self::USUAL`] at once.
    #[default]
    Usual,
    /// One for each file, this many at once.
    AtMost(usize),
    /// One for all files, which sees every earlier fix.
    One,
}

impl Workers {
    pub const USUAL: usize = 8;
}

/// Which fixes share a commit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Grouping {
    #[default]
    Finding,
    Rule,
    File,
    All,
}

/// Which findings to take. An empty list takes all.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub only: Vec<String>,
    pub skip: Vec<String>,
    pub pathspecs: Vec<String>,
    pub changed_lines: bool,
    /// The fingerprints of the findings that an earlier run left open. The report has no others.
    pub retried: Option<std::collections::HashSet<String>>,
}

impl Selection {
    /// Without `--retry`, every finding is.
    pub fn is_retried(&self, fingerprint: &str) -> bool {
        self.retried.as_ref().is_none_or(|retried| retried.contains(fingerprint))
    }
}

#[derive(Debug, Clone, Default)]
pub struct TestOptions {
    /// Wins over `fix.test`.
    pub command: Option<String>,
    pub skip: bool,
    pub required: bool,
    pub each_commit: bool,
    /// The project's CI stands in for its suites.
    pub on_ci: bool,
    pub skip_cache: bool,
    pub red_base: RedBase,
    /// Further commands that must pass, such as a type check.
    pub also: Vec<String>,
    /// How many trials run at once. None and one are alike.
    pub jobs: usize,
    /// When `--max-time` is over.
    pub deadline: Option<Instant>,
    /// A test script's steps that lint judge only the last tree, since the fixes on the way need not satisfy them.
    pub lints_last: bool,
}

/// What it means when the suite is red before any fix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RedBase {
    #[default]
    Halts,
    /// The same tests may go on failing.
    Compare,
    /// The fixes are there to mend it, and fail if they do not.
    Expected,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Ack,
    Approve,
    Auto,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ack => "ack",
            Self::Approve => "approve",
            Self::Auto => "auto",
        }
    }
}

/// Whether a failed fix stops the run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnFailure {
    #[default]
    HaltIfRequired,
    KeepGoing,
    Halt,
}
