//! Takes one pull request from open to merged.

mod comments;
mod decide;
mod driver;
mod head;
mod merge;
mod repair;
mod snapshot;

pub use driver::{Goal, PullDriver};
