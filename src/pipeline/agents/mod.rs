//! Fixers and reviewers give a change, or a verdict, to each item that needs an agent.
//!
//! Findings are partitioned by file, and a partition's result depends on nothing outside it,
//! so the commits are the same however many workers run at once.

mod assign;
mod briefing;
mod cache;
mod checks;
mod collect;
mod notes;
mod overlap;
mod pool;
mod reproducer;
mod worker;
mod workspace;
mod written;

pub use assign::assign;
pub use briefing::{Briefing, Scene};
pub use cache::forget;
pub use notes::{deletions, notes};
pub use overlap::{halt_on_undone_fix, join_overlapping};
pub use pool::work;
pub use reproducer::{Draft, Reproducer};
