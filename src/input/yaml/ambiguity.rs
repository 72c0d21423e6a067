//! The error for an unquoted value that can be read in two ways.

use crate::input::error::{Error, excerpt};

pub fn ambiguous(key: &str, problem: &str) -> Error {
    let key = excerpt(key);
    Error::new(
        format!("unquoted `{key}` {problem}"),
        format!("quote the whole value, or write `{key}: |-` with the text on indented lines below"),
    )
}

pub const HOLDS_HASH: &str = "holds a `#`, which YAML takes for a comment";
