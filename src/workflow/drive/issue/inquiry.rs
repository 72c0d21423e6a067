//! What was learnt in the search for a reproduction. If none is found, this is what gets posted.

use crate::fixer::reply::Notes;
use crate::model::halt::NoProof;
use crate::workflow::drive::read::intake::Gap;

#[derive(Debug, Default)]
pub struct Inquiry {
    pub gaps: Vec<Gap>,
    pub attempts: Vec<Attempt>,
    /// What the fixer has found out, with a digest of the text that it read.
    pub notes: Option<(Notes, String)>,
}

/// A command that did not show the bug.
#[derive(Debug)]
pub struct Attempt {
    pub command: String,
    pub is_by_fixer: bool,
    /// Such as `main at 1a2b3c4`.
    pub place: String,
    pub result: NoProof,
}

impl Inquiry {
    /// Names what the issue lacks by how its own command fared.
    pub fn concluded(mut self) -> Self {
        self.gaps = vec![match self.attempts.iter().find(|attempt| !attempt.is_by_fixer).map(|own| own.result) {
            None => Gap::Reproduction,
            Some(NoProof::Passes) => Gap::Passes,
            Some(NoProof::Unjudged) => Gap::Expectation,
            Some(_) => Gap::Runs,
        }];
        self
    }
}
