//! Every reason to leave a finding for later, and its wording.
//!
//! The rest of the code builds and matches variants. It never reads or edits the words.

mod edit;
mod path;
mod workflow;

use std::fmt;

pub use edit::{Ambiguity, Hazard, Unusable};
pub use path::{BadPath, PathFault};
use serde::{Serialize, Serializer};
pub use workflow::{LintDeferral, PlanDeferral};

use super::evidence::Evidence;
use super::halt::{Distrust, Halt};
use super::path::RepoPath;
use super::text::{list, short};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Deferral {
    LeftOut(Filter),
    ByUser,
    ForFollowUp,
    Skipped,
    NoAnswer,
    Dropped,
    BuildsOnDropped,

    LogicBug,
    LongNit,
    Unsafe,
    /// Under `--unsafe-if-tested`.
    UnsafeInTests,
    UnsafeUntested(Evidence),
    /// Under `--require-test`.
    Untested(Evidence),
    /// `fixers` are those that `--fixer` could name on this machine.
    NoEdit {
        kind: Prose,
        fixers: Vec<&'static str>,
    },
    BadPath(BadPath),
    Uncommitted(RepoPath),
    NotInIndex(RepoPath),
    CollidesWithUnstaged(RepoPath),
    /// The finding's place is one in the staged file and another in the file on disk.
    TwoVersionsOnDisk(RepoPath),
    Unusable(Unusable),
    Ambiguous(Ambiguity),
    Hazard(Hazard),

    Overlaps {
        winner: String,
        location: String,
    },
    OverlapsEarlier,
    OverlapsLanded,
    UndoneByFormatter,
    UndoneByHook,
    /// Other findings of its input were applied on this commit, and it is not known which version its line counts in.
    TwoVersions {
        commit: String,
    },

    FixerDeclined(String),
    OutOfScope(String),
    UnchangedInEditor,

    /// So many other fixes of its rule failed the tests that it was not tried.
    RuleSetAside(String),
    OutOfTime,
    /// A trial with it failed these tests, if the suite names any, and the time was over before the second.
    FailedOnce(Vec<String>),
    /// This command failed on a tree with the fix, and neither a fix nor the suite could be shown to be at fault.
    FailedUnexplained(String),

    /// The run's own fixes have caused the finding, which is left for this reason.
    Introduced(Box<Deferral>),
    Lint(LintDeferral),
    Plan(PlanDeferral),
    Untrusted(Distrust),

    Halted(Halt),
    /// A halted run reports what it found stale as deferred.
    Stale(String),
    AlreadyThere,
    NotReached,
}

/// A flag that chooses among the findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Only,
    Skip,
    Path,
    Changed,
    Retry,
}

/// What kind of finding came without an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prose {
    FromLinter,
    MissingAwait,
    Other,
}

impl Deferral {
    /// Whether nobody needs to come back to the finding.
    pub fn is_settled(&self) -> bool {
        matches!(self, Self::LeftOut(_) | Self::Skipped | Self::AlreadyThere)
    }

    /// The reason without its particulars, so that a long list can be counted by kind.
    pub fn in_general(&self) -> String {
        match self {
            Self::Overlaps { .. } | Self::OverlapsEarlier | Self::OverlapsLanded => {
                "overlaps another fix; review again once that has landed".to_owned()
            }
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Deferral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut(filter) => {
                let flag = match filter {
                    Filter::Only => "--only",
                    Filter::Skip => "--skip",
                    Filter::Path => "--path",
                    Filter::Changed => "--changed",
                    Filter::Retry => "--retry",
                };
                write!(f, "left out by {flag}")
            }
            Self::ByUser => f.write_str("deferred by user"),
            Self::ForFollowUp => f.write_str("left for a follow-up by user"),
            Self::Skipped => f.write_str("skipped by user"),
            Self::Dropped => f.write_str("dropped by user before landing"),
            Self::BuildsOnDropped => f.write_str("made on top of a fix that was dropped"),
            Self::NoAnswer => f.write_str("no answer given; apply again to be asked"),

            Self::LogicBug => f.write_str("logic bug, never patched automatically; review it and fix it by hand"),
            Self::LongNit => f.write_str("nit is not a one-line edit; list it under consider to apply it"),
            Self::Unsafe => f.write_str("unsafe fix; pass --unsafe to try it"),
            Self::UnsafeInTests => f.write_str("unsafe fix to a test; make it by hand, or pass --unsafe"),
            Self::UnsafeUntested(evidence) => write!(f, "unsafe fix, and {evidence}; pass --unsafe to take it anyway"),
            Self::Untested(evidence) => write!(f, "tests required, but {evidence}"),
            Self::NoEdit { kind, fixers } => {
                let start = match kind {
                    Prose::FromLinter => "the linter offers no fix; fix it by hand",
                    Prose::MissingAwait => {
                        "missing await with no exact edit; check that the caller is async, then give old and new"
                    }
                    Prose::Other => "no exact edit; give old and new, a suggestion or a patch",
                };
                write!(f, "{start}, or pass --fixer {}", fixers.join("|"))
            }
            Self::BadPath(path) => path.fmt(f),
            Self::Uncommitted(path) => {
                write!(f, "{path} has uncommitted changes; commit, stash or move them, then apply again")
            }
            Self::NotInIndex(path) => write!(f, "{path} is untracked or ignored; `git add` it, then apply again"),
            Self::CollidesWithUnstaged(path) => {
                write!(f, "collides with an unstaged edit to {path}; stage that edit, or pass --no-commit")
            }
            Self::TwoVersionsOnDisk(path) => write!(
                f,
                "its line may count in {path} as it is staged or as it is on disk; stage the file, or pass --no-commit"
            ),
            Self::Unusable(reason) => reason.fmt(f),
            Self::Ambiguous(reason) => reason.fmt(f),
            Self::Hazard(reason) => reason.fmt(f),

            Self::Overlaps { winner, location } => {
                write!(f, "overlaps {winner} at {location}; review again once that has landed")
            }
            Self::UndoneByFormatter => {
                f.write_str("the formatter undoes it; turn off the rule, or pass --no-formatter")
            }
            Self::UndoneByHook => f.write_str("the pre-commit hook undoes it; turn off the rule, or pass --no-verify"),
            Self::OverlapsEarlier => f.write_str("overlaps an earlier fix; review again once that has landed"),
            Self::OverlapsLanded => f.write_str("overlaps a fix that has landed; review again"),
            Self::TwoVersions { commit } => write!(
                f,
                "its line may count in {}, where the rest of this input was applied; apply it from an input of its own",
                short(commit)
            ),

            Self::FixerDeclined(reason) => write!(f, "fixer declined: {reason}"),
            Self::OutOfScope(reason) => write!(f, "out of scope, left for a follow-up: {reason}"),
            Self::UnchangedInEditor => f.write_str("left unchanged in the editor"),

            Self::RuleSetAside(rule) => write!(
                f,
                "not tried, since most tested fixes of {rule} fail; to search them all, pass --only {}",
                shlex::try_quote(rule).unwrap_or_default()
            ),
            Self::OutOfTime => f.write_str("not proven within --max-time; run the command again"),
            Self::FailedOnce(tests) => {
                let tests = if tests.is_empty() { "the tests".to_owned() } else { list(tests) };
                write!(f, "failed {tests} once, but --max-time left no second trial; run the command again")
            }
            Self::FailedUnexplained(command) => {
                write!(f, "`{command}` failed now and then with the fixes, and not without them; run the command again")
            }

            Self::Introduced(reason) => write!(f, "new since these fixes; {reason}"),
            Self::Lint(reason) => reason.fmt(f),
            Self::Plan(reason) => reason.fmt(f),
            Self::Untrusted(reason) => reason.fmt(f),

            Self::Halted(halt) => write!(f, "run halted: {}", halt.wording().brief),
            Self::Stale(evidence) => f.write_str(evidence),
            Self::AlreadyThere => f.write_str("fix already there"),
            Self::NotReached => f.write_str("not reached; apply again"),
        }
    }
}

/// As its words. Those of a withheld edit are part of the finding's fingerprint, which journals store.
impl Serialize for Deferral {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
