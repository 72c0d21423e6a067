//! GitHub and GitHub Enterprise, through `gh api`.

mod client;
mod issues;
mod merging;
mod platform;

pub use platform::GITHUB;
