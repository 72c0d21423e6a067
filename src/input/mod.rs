//! Readers: bytes in, findings out.
//!
//! `read` decodes the bytes and decides what they are. A diff, plain lines and a `review` in Markdown are read straight
//! from the text. Otherwise `embedded` finds the fence that holds findings, `json` or `yaml` parses it into nodes, and
//! `documents` hands each to `packet` or to one of the `linters`. The table in `formats` lists every format, and the
//! one in `names` what other programs call the parts of a finding.

mod advice;
mod described;
mod diff;
mod documents;
mod embedded;
mod error;
mod events;
mod fence;
mod fields;
mod finding;
mod fix;
mod format;
mod formats;
mod groups;
mod hint;
mod json;
mod keys;
mod limits;
pub mod linters;
mod location;
mod names;
mod node;
mod normalize;
mod packet;
pub mod prose;
mod raw_json;
mod read;
mod report;
mod review;
#[cfg(test)]
mod tests;
mod yaml;

pub use advice::{is_rewording, may_be_advice};
pub use format::Format;
pub use formats::all_formats;
pub use limits::{MAX_BYTES, MAX_FINDINGS};
pub use location::split as split_place;
pub use read::{read, read_as};
pub use review::findings as markdown_findings;
