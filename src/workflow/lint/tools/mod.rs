//! The linters that are known by name. To add one, write a file here that has a `TOOL`, and list it in [`TOOLS`].

mod clippy;
mod eslint;
mod ruff;
pub mod shellcheck;
mod tool;

pub use tool::{Sources, Tool};

/// In the order in which they run.
pub static TOOLS: &[Tool] = &[ruff::TOOL, eslint::TOOL, clippy::TOOL, shellcheck::TOOL];
