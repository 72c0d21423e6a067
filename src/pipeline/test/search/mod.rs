//! Finds the fixes that turn a check red. The search says what to try, and its caller runs the tests.
//!
//! Every trial is "all that is accepted, plus a batch". Testing halves apart
//! would accept two fixes that are bad only together.

mod ahead;
mod groups;
mod rules;
mod state;
#[cfg(test)]
mod tests;
mod unit;
mod weights;

pub use rules::MANY_CULPRITS;
pub use state::Search;
pub use unit::{Red, Unit};
