//! Tier 3: runs the tests on a stack, and finds the fixes that fail them.
//!
//! `judge` says whether one tree is worse than its base. `blame` takes a stack through each check, and on a failure
//! has `finder` run a `search`, `by_test` where it can. `conclude` says what the tree that lands has proven.

mod blame;
mod by_test;
mod conclude;
mod finder;
mod flakes;
mod judge;
mod lost;
mod own;
mod query;
mod search;
mod suites;
#[cfg(test)]
mod tests;
mod under_test;

pub use blame::find_failures;
pub use judge::{Comparison, Judge};
pub use under_test::UnderTest;
