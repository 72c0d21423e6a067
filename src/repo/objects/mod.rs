//! Blobs, trees and commits by their id, through gix.

mod database;
mod entry;
mod pack;

pub use database::Objects;
pub use entry::{EntryKind, TreeEntry};
