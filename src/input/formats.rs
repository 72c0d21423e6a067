//! The table of input formats, and how one is detected.
//!
//! To add a format, write a file in `linters/` that has a `FORMAT`, and give it a row here.

use super::error::Result;
use super::format::{Format, Reader};
use super::node::Value;
use super::{diff, linters, packet, review};
use crate::model::Batch;

/// Each format, with its place in the help. Detection goes from top to bottom and takes the first match, so a
/// format that is easily matched belongs further down.
static FORMATS: &[(Format, u8)] = &[
    (linters::sarif::FORMAT, 2),
    (linters::ruff::FORMAT, 10),
    (linters::eslint::FORMAT, 5),
    (linters::semgrep::FORMAT, 9),
    (linters::shellcheck::FORMAT, 7),
    (linters::cargo::FORMAT, 6),
    (linters::ast_grep::FORMAT, 14),
    (linters::typos::FORMAT, 15),
    (linters::rdjson::LINES_FORMAT, 4),
    (linters::rdjson::FORMAT, 3),
    (linters::clang_tidy::FORMAT, 8),
    (linters::checkstyle::FORMAT, 30),
    (linters::go_vet::FORMAT, 13),
    (packet::FORMAT, 1),
    (review::FORMAT, 31),
    (diff::FORMAT, 11),
    (linters::lines::FORMAT, 12),
];

/// In the order in which the help lists them.
pub fn all_formats() -> Vec<Format> {
    let mut rows = FORMATS.to_vec();
    rows.sort_by_key(|&(_, place)| place);
    rows.into_iter().map(|(format, _)| format).collect()
}

/// The linter's format that a top-level JSON value has the keys of. A list goes by its first item.
pub fn detect_json(value: &Value) -> Result<Option<Format>> {
    match value {
        Value::List(items) => match items.first() {
            Some(first) => Ok(detect_object(&first.open()?)),
            None => Ok(None),
        },
        _ => Ok(detect_object(value)),
    }
}

fn detect_object(object: &Value) -> Option<Format> {
    // Findings may have any other key as well, a linter's among them.
    if packet::has_key_of_findings(object) {
        return None;
    }
    FORMATS.iter().find_map(|(format, _)| match format.reader {
        Reader::Json { recognises, .. } if recognises(object) => Some(*format),
        _ => None,
    })
}

/// The reader for a linter's report that is not JSON, if the text starts as one.
pub fn detect_text(text: &str) -> Option<fn(&str) -> Result<Batch>> {
    FORMATS.iter().find_map(|(format, _)| match format.reader {
        Reader::Text { recognises, read } if recognises(text) => Some(read),
        _ => None,
    })
}
