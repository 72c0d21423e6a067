//! What a command tells its caller. The serialised form is a contract: add to it, never change it.

mod cycle;
mod drive;
mod finding;
mod whole;

pub use cycle::Cycle;
pub use drive::{Drive, IssueStatus, Outcome, Progress};
pub use finding::{FindingReport, Reply};
pub use whole::Report;
