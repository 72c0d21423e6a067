//! Moves the user's branch, and recovers from a move that was cut short.

mod advance;
mod autostash;
mod completion;
mod debris;
mod index;
mod journal;
mod recovery;

pub use advance::Landing;
pub use autostash::{Autostash, StashedWork};
pub use journal::{BranchMove, BranchSwitch, Fate, Journal};
pub use recovery::{Recovered, Recovery};
