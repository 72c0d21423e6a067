//! The bounds on an input, and the errors that name them.

use super::error::Error;

pub const MAX_BYTES: usize = 256 << 20;
/// Also the most entries in any one list or map.
pub const MAX_FINDINGS: usize = 200_000;
pub const MAX_DEPTH: usize = 128;
pub const MAX_ALIAS_BYTES: usize = 16 << 20;
/// YAML is held as a tree, whose memory this bounds.
pub const MAX_YAML_VALUES: usize = 20 * MAX_FINDINGS;
/// Each line costs time and memory, however short. JSON is not read by lines.
pub const MAX_LINES: usize = 20 * MAX_FINDINGS;
/// Paths and names are copied into many findings and edits.
pub const MAX_NAME_BYTES: usize = 4096;

/// Several passes go over each line of a review in Markdown.
pub const MAX_REVIEW_BYTES: usize = 4 << 20;

const SPLIT: &str = "split the input into several runs";

pub fn too_large() -> Error {
    Error::new("input larger than the limit of 256 MiB", SPLIT)
}

pub fn too_many() -> Error {
    Error::new("more entries than the limit of 200,000 findings", SPLIT)
}

pub fn too_deep() -> Error {
    Error::new("nesting deeper than the limit of 128", "flatten the input, or quote text that starts with brackets")
}

pub fn too_aliased() -> Error {
    Error::new("YAML aliases expand past the limit of 16 MiB", "use fewer aliases")
}

pub fn too_many_values() -> Error {
    Error::new("more YAML values than the limit of 4,000,000", "write the input as JSON, or split it")
}

pub fn check_lines(text: &str) -> Result<(), Error> {
    if [b'\n', b'\r'].iter().any(|&ending| memchr::memchr_iter(ending, text.as_bytes()).count() > MAX_LINES) {
        return Err(Error::new("more lines than the limit of 4,000,000", SPLIT));
    }
    Ok(())
}

pub fn too_long(what: &str) -> Error {
    Error::new(format!("{what} longer than the limit of {MAX_NAME_BYTES} bytes"), "shorten it")
}

pub fn review_too_large() -> Error {
    Error::new("Markdown larger than the limit of 4 MiB", SPLIT)
}
