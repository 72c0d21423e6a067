//! Commits and trees: reads them, compares them and makes new ones.

mod commits;
mod log;
mod trees;

pub use commits::Commits;
pub use log::{FixCommit, History, StoredCommit};
pub use trees::{Merged, Trees};
