//! Results that need not be had again: from this run, from an earlier command, or from an interrupted search.
//!
//! Errors in reading or writing them are ignored, since the check then simply runs again.

mod files;
mod journal;
mod recall;

pub use journal::Journal;
pub use recall::Memory;
