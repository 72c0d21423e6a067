//! GitLab, through `glab api`.

mod client;
mod issues;
mod merging;
mod platform;

pub use platform::GITLAB;
