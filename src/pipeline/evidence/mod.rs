//! Finds out which of the fixes that passed the tests were run by them, and gives each its tier.

mod changed_tests;
mod gatherer;
mod requirements;

pub use gatherer::Gatherer;
pub use requirements::{halt_if_untested, nothing_tested, unsafe_in_tests, untested};
