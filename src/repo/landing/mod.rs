//! Moves the user's branch or rewrites their uncommitted work, and recovers from a move that was cut short.

mod advance;
mod autostash;
mod completion;
mod debris;
mod index;
mod journal;
mod recovery;
mod rewrite;

pub use advance::Landing;
pub use autostash::{Autostash, StashedWork};
pub use journal::{BranchMove, BranchSwitch, Fate, Journal, Rewrite, TreePair};
pub use recovery::{Recovered, Recovery};
pub use rewrite::{Rewriter, Settled};
