//! The id of an object.

use anyhow::{Context, Result};

pub use gix::ObjectId as Id;

pub fn parse_id(hex: &str) -> Result<Id> {
    Id::from_hex(hex.trim().as_bytes()).ok().with_context(|| format!("`{hex}` is not an object id"))
}
