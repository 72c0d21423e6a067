//! The user's files, index and stashes.

mod checkout;
mod disk;
mod modes;
mod staging;
mod stash;
mod status;
mod uncommitted;

pub use checkout::{CheckedOut, Checkout, Storage};
pub use disk::{Disk, OnDisk};
pub use modes::{FileModes, stored_name, stored_path};
pub use staging::Staging;
pub use stash::{Stash, StashList};
pub use status::{StatusLine, Worktree};
pub use uncommitted::UncommittedWork;
