//! Everything that touches git: gix for objects, the git command for the rest.
//!
//! Refs, the index and worktrees always go through the command, which alone
//! knows reftable, sparse and partial clones.
//!
//! [`Repo`] hands out a handle for each subject, as in `repo.refs().head()`. The handles
//! borrow its `Plumbing`, and never `Repo` itself.

mod config;
mod config_list;
mod files;
mod fork;
mod git;
mod history;
mod hooks;
mod id;
mod landing;
mod ledger;
mod lock;
mod objects;
mod plumbing;
mod refs;
mod remote;
mod repository;
mod worktree;

pub use config::{ConfigEntry, user_config};
pub use files::{paths_in, remove, write_atomically};
pub use fork::{CherryPick, DISCARDED_REF, Fork, ForkHead, Leftovers, NamedFork, Patched};
pub use history::{FixCommit, Merged, StoredCommit};
pub use hooks::{UserHook, is_in_own_hook};
pub use id::{Id, parse_id};
pub use landing::{BranchMove, BranchSwitch, Fate, Recovered, Rewrite, Settled, StashedWork, TreePair};
pub use lock::Lock;
pub use objects::{EntryKind, TreeEntry};
pub use refs::Head;
pub use remote::{Address, Remote, Upstream};
pub use repository::Repo;
pub use worktree::{CheckedOut, OnDisk, Storage};
