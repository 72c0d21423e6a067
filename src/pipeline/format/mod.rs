//! Keeps the fixed files formatted: one that satisfied the project's formatter before a fix does so after it.
//!
//! The stages build unformatted trees. Each tree is formatted when it is tested, and again when it is to land.

mod detect;
mod formatters;
mod invoke;
mod trees;
mod undone;

pub use trees::Formatting;
pub use undone::undone_fixes;
