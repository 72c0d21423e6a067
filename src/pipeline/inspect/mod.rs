//! Tiers 1 and 2, for every kind of change: a stacked fix, an agent's work, or somebody's commit.

mod inspector;
mod reread;
mod runs;
mod trees;

pub use inspector::Inspector;
pub use reread::{Edits, FileChange};
pub use runs::changed_runs;
pub use trees::{ChangeKind, ChangedFile, as_one, changed_files};
