//! Finds a project's checks, builds their commands, and reads each test's result.
//!
//! Nothing is installed in the project. What a runner needs in order to report its results is written to a scratch
//! directory outside the fork.

mod command;
mod detect;
mod directory;
mod ecosystems;
mod interface;
mod output;
mod results;
mod steps;
mod suite;
#[cfg(test)]
mod tests;

pub use detect::{Checks, detect};
pub use interface::RunnerKind;
pub use results::Results;
pub use steps::checkers;
pub use suite::{Invocation, Suite, SuiteKind};
