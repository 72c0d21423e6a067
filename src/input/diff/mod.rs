//! Unified diffs, from git, from `diff -u` or written by hand.

mod findings;
mod hunk;
mod mail;
mod names;
mod section;
#[cfg(test)]
mod tests;

pub use findings::{FORMAT, Found, find, read};
pub use section::parse;
