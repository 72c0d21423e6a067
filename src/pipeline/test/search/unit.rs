//! What the search knows of a fix and of a failure.

use std::rc::Rc;

/// A change that is tried as a whole. The search names it by its place in the list that it was given.
#[derive(Debug, Clone, Copy)]
pub struct Unit {
    /// Equal for the units of one file, which should be neighbours.
    pub file: usize,
    /// `None` if it is to be searched for even where its rule fails often.
    pub rule: Option<usize>,
    /// Required units come first, so that an optional one gets any shared blame.
    pub is_required: bool,
}

/// A failed trial.
#[derive(Debug, Clone, Default)]
pub struct Red {
    /// The caller's name for it.
    pub number: usize,
    /// For each unit, how closely the output points to it; 0 if not at all. Wrong leads cost runs, never the result.
    pub leads: Rc<[u8]>,
}

impl Red {
    pub(super) fn lead_to(&self, unit: usize) -> u8 {
        self.leads.get(unit).copied().unwrap_or(0)
    }
}
