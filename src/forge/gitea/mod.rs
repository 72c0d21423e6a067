//! Gitea and Forgejo, by REST.

mod client;
mod issues;
mod merging;
mod platform;

pub use platform::{FORGEJO, GITEA};
