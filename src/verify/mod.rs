//! Tiers 2 and 3: syntax checkers, and the project's tests in a fork.

mod canary;
pub mod detect;
pub mod log;
mod mark;
mod mentions;
mod place;
mod results;
#[allow(dead_code, unused_imports)]
pub mod runner;
mod sandbox;
pub mod syntax;
mod testbed;
mod tester;

pub use mark::Mark;
pub use mentions::Mentions;
pub use results::Results;
#[allow(unused_imports)]
pub use sandbox::environment_digest;
pub use testbed::{Check, TestOutcome, TestRun, Testbed};
pub use tester::Tester;
