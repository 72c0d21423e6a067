//! What is known of one head commit of a pull request. A push makes all of it void.

use std::time::Instant;

use crate::repo::Id;

/// How many bases one head is tested with, so that a busy base cannot keep the merge off for ever.
const MOST_BASES: usize = 3;

pub struct HeadState {
    pub id: Id,
    pub first_seen: Instant,
    /// Each base that it has been tested with, or is about to be.
    bases: Vec<Id>,
    /// `None` until they have run. A failure is the output that shows it.
    pub tiers: Option<Result<(), String>>,
    /// `None` until they have run.
    pub reproductions: Option<Result<(), FailedCommand>>,
    /// The user has agreed to merge this head.
    pub is_merge_agreed: bool,
}

#[derive(Clone, Default)]
pub struct FailedCommand {
    pub command: String,
    pub output: String,
}

impl HeadState {
    pub fn new(id: Id) -> Self {
        Self {
            id,
            first_seen: Instant::now(),
            bases: Vec::new(),
            tiers: None,
            reproductions: None,
            is_merge_agreed: false,
        }
    }

    /// Forgets the local results if the base has moved since they were got.
    pub fn note_base(&mut self, base: Id) {
        // A base that nothing was tested with does not count towards the limit.
        if self.tiers.is_none() && self.reproductions.is_none() {
            self.bases.pop();
        }
        if self.bases.last() != Some(&base) && self.bases.len() < MOST_BASES {
            self.bases.push(base);
            self.tiers = None;
            self.reproductions = None;
        }
    }
}
