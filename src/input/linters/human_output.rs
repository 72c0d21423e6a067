//! Output that a tool meant for people, which holds no usable edits.

use crate::input::error::Error;
use crate::input::keys;

/// An error that says how to get a report instead, if the text is such output.
pub fn refuse(text: &str) -> Option<Error> {
    if text.lines().any(keys::opens_entry) {
        return None;
    }
    let next = text.lines().find_map(|line| match line {
        _ if line.starts_with("Diff in ") => Some("rustfmt's --check is not a unified diff; run cargo fmt itself"),
        _ if line.trim_start().starts_with("--> ") => {
            Some("pass --output-format json to ruff, or --message-format json to cargo")
        }
        _ if line.starts_with("In ") && line.contains(" line ") && line.ends_with(':') => {
            Some("pass --format json1 to shellcheck")
        }
        _ if line.starts_with("✖ ") => Some("pass --format json to eslint"),
        _ => None,
    })?;
    Some(Error::new("a tool's output for people, not a report", next))
}
