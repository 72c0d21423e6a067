//! The user's files, index and stashes.

mod checkout;
mod staging;
mod stash;
mod status;
mod uncommitted;

pub use checkout::{CheckedOut, Checkout, Storage};
pub use staging::Staging;
pub use stash::Stash;
pub use status::{StatusLine, Worktree};
pub use uncommitted::UncommittedWork;
