//! Stage 5, tier 3: runs the tests on a stack, and finds the fixes that fail them.

mod blame;
mod judge;
mod search;
#[cfg(test)]
mod tests;

pub use blame::{Trial, find_failures};
pub use judge::{Comparison, Judge};
