//! The user's files, index and stashes.

mod checkout;
mod modes;
mod staging;
mod stash;
mod status;
mod uncommitted;

pub use checkout::{CheckedOut, Checkout, Storage};
pub use modes::{FileModes, stored_name, stored_path};
pub use staging::Staging;
pub use stash::{Stash, StashList};
pub use status::{StatusLine, Worktree};
pub use uncommitted::UncommittedWork;
