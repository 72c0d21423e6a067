//! Tiers 2 and 3: syntax checkers, and the project's tests in a fork.

mod attempt;
pub mod evidence;
mod installed;
mod local;
pub mod log;
mod mark;
mod memory;
mod mentions;
mod place;
pub mod runner;
mod sandbox;
mod step;
pub mod syntax;
mod testbed;
mod tester;
mod tool_variables;

pub use installed::find_program;
pub use local::{LocalOptions, LocalTestbed};
pub use mark::Mark;
pub use memory::Journal;
pub use mentions::Mentions;
pub use step::{Reach, Step};
pub use testbed::{Check, Job, Limit, OutOfTime, TestOutcome, TestRun, Testbed, Trust};
pub use tester::Tester;
