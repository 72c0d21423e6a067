//! Other repositories, which this one fetches from and pushes to.

mod address;
mod remotes;

pub use address::Address;
pub use remotes::{Remote, Remotes, Upstream};
