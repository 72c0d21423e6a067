//! Fixers and reviewers: what they are told, how they are run, and how their work is read.

mod agent;
mod call;
mod describe;
mod editor;
mod hidden;
pub mod overflow;
mod preset;
pub mod prompt;
pub mod reply;
pub mod rules;

pub use agent::Agent;
pub use call::{Answer, Call, Role};
pub use preset::{PROJECT_SETTINGS, presets_on_path};
