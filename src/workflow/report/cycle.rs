//! The part of a report that only a fix cycle has.

use serde::Serialize;

/// How a round of a build's fix cycle went.
#[derive(Debug, Serialize)]
pub struct Cycle {
    pub task_id: String,
    pub gate: String,
    /// The last round that ran.
    pub round: usize,
    pub verdict: &'static str,
    pub timestamp: String,
    pub files_changed: Vec<String>,
    /// The commands besides the tests that the result has passed.
    pub checks_passed: Vec<String>,
}
