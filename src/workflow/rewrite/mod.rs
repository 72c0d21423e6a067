//! Turns what a tool did to the files of a fork into edits, for `git fix run` and for linters that fix in place.

mod baseline;
mod changes;

pub use baseline::Baseline;
pub use changes::{Rewrite, Split, between};
