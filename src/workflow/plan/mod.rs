//! Works through a folder of fix instructions: each is one finding, and each batch one round of the pipeline.

mod briefing;
mod code;
mod comb;
mod dialogue;
mod discovery;
mod exact;
mod folder;
mod guidance;
mod instruction;
mod order;
mod preflight;
mod read;
mod resume;
mod runner;
mod summary;

pub use order::Choices;
pub use preflight::Dirty;
pub use read::Plan;
pub use runner::run;
