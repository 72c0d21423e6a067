//! Readers: bytes in, findings out.
//!
//! `read` decodes the bytes and decides what they are. A diff and plain lines are read straight from the text.
//! Otherwise `markdown` finds the part that holds findings, `json` or `yaml` parses it into nodes, and `documents`
//! hands each to `packet` or to one of the `linters`. The table in `formats` lists every format.

mod diff;
mod documents;
mod error;
mod fence;
mod fields;
mod finding;
mod fix;
mod format;
mod formats;
mod hint;
mod json;
mod keys;
mod limits;
pub mod linters;
mod location;
mod markdown;
mod node;
mod normalize;
mod packet;
mod raw_json;
mod read;
mod report;
#[cfg(test)]
mod tests;
mod yaml;

pub use format::Format;
pub use formats::all_formats;
pub use limits::{MAX_BYTES, MAX_FINDINGS};
pub use location::split as split_place;
pub use read::{read, read_as};
