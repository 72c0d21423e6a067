//! Why an edit has no place in a file.

use super::text::Text;
use crate::model::Deferral;
use crate::model::deferral::Ambiguity;
use crate::model::text::count;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Miss {
    AlreadyThere,
    /// The code no longer matches.
    Gone(String),
    /// Placing it would be a guess.
    Unclear(Deferral),
    /// A `replace_all` would pass the limit on its matches or on its new text.
    TooLarge,
}

impl From<Ambiguity> for Miss {
    fn from(ambiguity: Ambiguity) -> Self {
        Self::Unclear(Deferral::Ambiguous(ambiguity))
    }
}

pub fn past_the_end(text: &Text, line: usize) -> Miss {
    Miss::Gone(format!("line {line} is past the end of the file ({})", count(text.line_count(), "line")))
}
