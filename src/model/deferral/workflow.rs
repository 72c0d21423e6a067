//! The reasons for a deferral that only one command has.

use std::fmt;

use crate::model::path::RepoPath;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LintDeferral {
    OutOfPasses,
    Undone,
    StillReported,
    ReadInCheckout,
    ChangedBySetup(RepoPath),
}

impl fmt::Display for LintDeferral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfPasses => f.write_str("out of passes; run git fix lint again"),
            Self::Undone => f.write_str("another fix undoes this one; turn off one of the rules"),
            Self::StillReported => f.write_str("still reported after the fixer's change; fix it by hand"),
            Self::ReadInCheckout => {
                f.write_str("the linter read your checkout instead of the fork; give it relative paths")
            }
            Self::ChangedBySetup(path) => write!(f, "fix.setup changes {path}; commit what it writes, then try again"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PlanDeferral {
    Skipped,
    ByPlan,
    NotInOrder,
    /// The group with this code does its work.
    Consolidated(String),
    TooManyDiscoveries(usize),
    /// With what is unclear about its Before and After, if it has them.
    NeedsFixer(Option<String>),
}

impl fmt::Display for PlanDeferral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skipped => f.write_str("skipped by --skip"),
            Self::ByPlan => f.write_str("deferred by the plan; name it in --order to run it"),
            Self::NotInOrder => f.write_str("not in --order"),
            Self::Consolidated(group) => write!(f, "consolidated in {group}"),
            Self::TooManyDiscoveries(most) => {
                write!(f, "{most} discoveries queued already; run the plan again to take it")
            }
            Self::NeedsFixer(Some(doubt)) => write!(f, "{doubt}; pass --fixer"),
            Self::NeedsFixer(None) => f.write_str("not all of it is spelled out as Before and After; pass --fixer"),
        }
    }
}
