//! One finding's way through a fixer's rounds.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::id::ItemId;
use crate::edit::Change;
use crate::fixer::reply::Diagnosis;
use crate::model::{Attempt, Failure, ModelTier, Status};
use crate::repo::Id;

#[derive(Debug, Default)]
pub struct Job {
    /// The finding's own edit, if it has a place.
    pub stated: Option<Change>,
    /// The try that is under way, then those that are left.
    pub attempts: VecDeque<Attempt>,
    /// The number of the round that is under way.
    pub round: usize,
    pub failed: Vec<FailedRound>,
    /// What came with the latest change.
    pub work: Work,
    pub builds_on: Vec<ItemId>,
    /// The diff of the try that is under way, once it has one.
    pub diff: Option<String>,
    /// The other worker's item that it overlapped, and the change that did so.
    pub overlapped: Option<(ItemId, Change)>,
    pub cache_key: Option<String>,
    /// The change is one that an earlier run had finished.
    pub is_from_cache: bool,
    /// What the user last handed in at the editor.
    pub draft: Option<Draft>,
}

/// An edit by hand, as the trees before and after it and as a saved patch.
#[derive(Debug)]
pub struct Draft {
    pub before: Id,
    pub after: Id,
    pub patch: PathBuf,
}

/// The serialised form is part of the report.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FailedRound {
    pub round: usize,
    /// `None` for the finding's own edit.
    pub model_tier: Option<ModelTier>,
    pub status: Status,
    pub evidence: String,
    /// The whole of the evidence.
    pub log: Option<PathBuf>,
    #[serde(skip)]
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Work {
    pub subject: Option<String>,
    pub diagnosis: Option<Diagnosis>,
    /// The reply's `## Follow-up` section.
    pub follow_up: Option<String>,
    /// The new files that the fixer made and did not name.
    pub strays: Vec<String>,
    /// The files that the fixer deleted, and the finding does not name.
    #[serde(default)]
    pub deleted: Vec<String>,
    /// What each reviewer said in passing it; empty if it was not reviewed.
    pub reviews: Vec<String>,
    /// Other problems that reviewers saw, in any round.
    pub discovered: Vec<String>,
}

impl Job {
    pub fn new(stated: Option<Change>) -> Self {
        Self { stated, round: 1, ..Self::default() }
    }

    pub fn has_another_try(&self) -> bool {
        self.attempts.len() > 1
    }

    /// The model tier of the try that is under way.
    pub fn tier(&self) -> Option<ModelTier> {
        match self.attempts.front()? {
            Attempt::Fixer { tier, .. } => Some(*tier),
            Attempt::Exact => None,
        }
    }

    /// Records the round under way as failed, and moves on to the next try.
    pub fn fail(&mut self, failure: &Failure) {
        self.failed.push(FailedRound {
            round: self.round,
            model_tier: self.tier(),
            status: failure.status(),
            evidence: failure.evidence.clone(),
            log: failure.log.clone(),
            diff: self.diff.take(),
        });
        self.attempts.pop_front();
        if !self.attempts.is_empty() {
            self.round += 1;
        }
    }
}
