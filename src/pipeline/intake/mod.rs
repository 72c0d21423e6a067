//! Findings as their inputs state them become items, with real paths, ids and a fixed order.

mod items;
mod paths;

pub use items::take_in;
pub use paths::{Reading, Resolved, Resolver};
