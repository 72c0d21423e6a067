//! A finding on its way through the stages.

mod id;
mod job;
mod state;
mod stop;

pub use id::ItemId;
pub use job::{Draft, FailedRound, Job, Work};
pub use state::{Input, Item, Passed, State};
pub use stop::Stop;
