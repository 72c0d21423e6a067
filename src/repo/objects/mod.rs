//! Blobs, trees and commits by their id, through gix.

mod database;
mod entry;
mod pack;
mod stores;
mod transfer;

pub use database::Objects;
pub use entry::{EntryKind, TreeEntry};
pub use stores::{Stores, as_alternate};
pub use transfer::despite_pruning;
