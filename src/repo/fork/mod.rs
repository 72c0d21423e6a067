//! Forks: worktrees outside the repository, where tests and hooks run.
//!
//! They must be outside, or a runner that looks upwards for `node_modules` or a
//! workspace finds the user's files and tests those instead.

mod changes;
mod handle;
mod home;
mod in_place;
mod named;
mod pool;
mod submodules;

pub use changes::{CherryPick, Patched};
pub use handle::Fork;
pub use home::ForkHome;
pub use in_place::{DISCARDED_REF, Discards, InPlace, Leftovers};
pub use named::{NamedFork, NamedForks};
pub use pool::Forks;
