//! What a run is given: the repository and the user's wishes, and the goal that its workflow sets.

use serde::Serialize;

use super::options::Options;
use super::ui::Ui;
use crate::config::Settings;
use crate::repo::{Id, Repo};

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub repo: &'a Repo,
    pub settings: &'a Settings,
    pub options: &'a Options,
    pub ui: &'a dyn Ui,
}

#[derive(Debug, Clone)]
pub struct Goal {
    /// Names the run in the audit log.
    pub command: &'static str,
    pub purpose: Purpose,
    pub destination: Destination,
}

impl Goal {
    /// Findings from some input, to land on the current branch.
    pub fn of(command: &'static str) -> Self {
        Self { command, purpose: Purpose::Findings, destination: Destination::Branch }
    }
}

/// What kind of work a run is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Purpose {
    /// Findings that were written earlier, perhaps on another commit, and perhaps applied before.
    Findings,
    /// Findings that a tool has just made on the run's own tip.
    FreshFindings,
    /// Work that is described for the run's own tip, in which a fixer may change any file.
    Tasks,
    /// Findings against an earlier fix, which is in the branch and was found wanting.
    Rework(Rework),
    /// A change that exists already is judged, and nothing lands.
    Check,
    /// The same for a git hook, which only passes or blocks and so claims no tier.
    Hook,
}

/// The serialised form is part of the key under which a finished fix is cached.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Rework {
    pub task_id: String,
    /// What sent the work back.
    pub gate: String,
    /// The number of this try, counted from 1.
    pub round: usize,
}

impl Purpose {
    /// Whether the findings' positions count in the run's tip, whatever the history says.
    pub fn is_about_tip(&self) -> bool {
        matches!(self, Self::FreshFindings | Self::Tasks)
    }

    /// Whether a fixer may change so much that a finding's own `verify_cmd` cannot stand in for the suite.
    pub fn needs_suite(&self) -> bool {
        matches!(self, Self::Tasks | Self::Rework(_))
    }

    pub fn rework(&self) -> Option<&Rework> {
        match self {
            Self::Rework(rework) => Some(rework),
            _ => None,
        }
    }
}

/// What the fixes build on, and where they go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// The user's checkout: by default the current branch, and otherwise as the options' branch and target say.
    Branch,
    /// The same, with the user's uncommitted work stashed during the landing, so that it is in no fix's way.
    BranchUnderStash,
    /// Commits on top of this one. No branch or file moves.
    Detached(Id),
    /// The user's files, of which this commit is a snapshot. No commit is made.
    WorkingTree(Id),
    /// Nowhere: the caller wants only the tree that the fixes give on top of this commit.
    Preview(Id),
}

impl Destination {
    /// The commit to build on, where that is not HEAD. Such a run needs neither the lock nor a branch to land on.
    pub fn own_start(self) -> Option<Id> {
        match self {
            Self::Branch | Self::BranchUnderStash => None,
            Self::Detached(commit) | Self::WorkingTree(commit) | Self::Preview(commit) => Some(commit),
        }
    }
}
