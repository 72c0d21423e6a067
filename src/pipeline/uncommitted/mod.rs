//! Fixes for work that is in no commit: `--staged` and `--no-commit`.
//!
//! The stages work on a snapshot, which is a commit that no ref points to. The user's files may have edits that the
//! snapshot lacks, so a fix reaches them by a merge.

mod collisions;
mod files;
mod positions;

pub use collisions::Collisions;
pub use files::{reversed, rewrite_for};
pub use positions::defer_unclear;
