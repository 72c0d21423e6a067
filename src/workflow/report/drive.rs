//! The part of a report that only `git fix drive` has.

use serde::{Deserialize, Serialize};

/// What `git fix drive` did.
#[derive(Debug, Default, Serialize)]
pub struct Drive {
    pub outcome: Outcome,
    /// The target's, and each child's.
    pub issues: Vec<Progress>,
    /// What it said on its way.
    pub steps: Vec<String>,
    /// How many pushes and writes to the forge it made.
    pub writes: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    NotOpen,
    Planned,
    /// A comment is the result.
    Reported,
    /// A parent with a blocked child.
    LeftOpen,
    Refused,
    #[default]
    Halted,
}

/// How far one issue has come. The ledger stores this too.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Progress {
    /// `#12`, or `owner/name#12`.
    pub issue: String,
    pub status: IssueStatus,
    pub pull_requests: Vec<u64>,
    /// What proves that it is fixed.
    pub evidence: Option<String>,
    /// Why it is skipped or blocked.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IssueStatus {
    #[default]
    Pending,
    InProgress,
    Closed,
    Skipped,
    Blocked,
}
