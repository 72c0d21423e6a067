//! The placed changes become a stack, one tree on top of another, each held to tiers 1 and 2.

mod build;
mod overlap;
mod pass;
mod single_steps;
mod steps;

pub use build::StackBuilder;
pub use overlap::Overlap;
pub use single_steps::single_steps;
pub use steps::{Stack, Step, tree_with};
