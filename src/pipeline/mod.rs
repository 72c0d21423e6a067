//! The one path from findings to commits. Each stage is a folder, and takes the output of the one before:
//!
//! `intake` → `place` → `stack` (tiers 1 and 2, from `inspect`) → `agents` → `test` (tier 3) → `evidence` → `land`
//!
//! `session` calls them in that order, stacks again after each change, and has
//! `format` keep what is tested and landed formatted.
//! `uncommitted` has what they need where the fixes are for work that is in no commit.
//! The files beside the folders hold what the stages share.

mod agents;
mod branch;
mod ci;
mod context;
pub mod evidence;
mod format;
mod gates;
pub mod inspect;
mod intake;
mod item;
mod land;
pub mod message;
mod options;
mod place;
mod result;
mod run;
mod session;
mod sources;
mod stack;
mod target;
pub mod test;
mod ui;
mod uncommitted;

pub use agents::{Draft, Reproducer};
pub use branch::{base_branch, fork_point};
pub use ci::{SessionTestbed, delete_left_behind, has_left_behind};
pub use context::{Context, Destination, Goal, Purpose, Rework};
pub use gates::{auto_mode_allowed, no_unfinished_operation, nothing_halfway, ready_to_land};
pub use item::{FailedRound, Item, ItemId, State};
pub use land::recover_landing;
pub use options::{Fixing, Grouping, Mode, OnFailure, Options, RedBase, Selection, TestOptions, Workers};
pub use place::as_read;
pub use result::{LandedCommit, RunResult};
pub use run::{Run, run};
pub use session::{Session, fix_and_land};
pub use target::{Snapshot, Target};
pub use ui::{Choice, Decision, Droppable, Preview, Proposal, Ui};
pub use uncommitted::reversed;
