//! Bitbucket Cloud, by REST.

mod client;
mod merging;
mod platform;

pub use platform::BITBUCKET;
