//! GitHub and GitHub Enterprise, through `gh api`.

mod checks;
mod client;
mod issues;
mod merging;
mod platform;

pub use platform::GITHUB;
