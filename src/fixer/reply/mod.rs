//! Reads what a fixer or a reviewer said, in the shapes that models really write.

mod blocks;
mod diagnosis;
mod edits;
mod fixer;
mod reproducer;
mod review;
mod sections;
#[cfg(test)]
mod tests;

pub use diagnosis::Diagnosis;
pub use fixer::{Decision, Reply, read};
pub use reproducer::{Notes, ReproducerReply, read_reproducer};
pub use review::read_review;
