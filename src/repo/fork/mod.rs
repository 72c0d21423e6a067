//! Forks: checkouts outside the repository, where tests, linters, hooks and fixers run.
//!
//! They must be outside, or a runner that looks upwards for `node_modules` or a
//! workspace finds the user's files and tests those instead.
//!
//! A numbered fork has a git directory of its own. A named fork and a worktree that a run works in
//! are linked worktrees, which share the user's refs, and so have a guard.

mod changes;
mod git_config;
mod git_dir;
mod guard;
mod handle;
mod home;
mod in_place;
mod named;
mod pool;
mod slot;
mod submodules;
mod tool_files;
mod usage;

pub use changes::{CherryPick, Patched};
pub use handle::Fork;
pub use home::ForkHome;
pub use in_place::{DISCARDED_REF, Discards, InPlace, Leftovers};
pub use named::{NamedFork, NamedForks};
pub use pool::Forks;
pub use usage::{ForkHead, ForkUsage};
