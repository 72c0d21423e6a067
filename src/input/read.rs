//! Decides what an input is, and hands it to the reader for that.

use std::borrow::Cow;

use super::error::Result;
use super::format::{Format, Reader};
use super::limits::{self, MAX_BYTES};
use super::linters::{cargo, human_output, lines};
use super::{diff, documents, formats, json, markdown, normalize};
use crate::model::{Batch, encoding};

/// How much of an input is enough to tell whether it is JSON.
const OPENING_BYTES: usize = 64 << 10;

/// Reads one input, whose format is detected from its content.
pub fn read(bytes: &[u8]) -> Result<Batch> {
    // A diff is read from the verbatim text, since its line endings are those of the files that it changes.
    let verbatim = decode(bytes)?;
    let with_lf = normalize::with_lf(&verbatim);
    let text = json::without_banner(&with_lf);
    let is_json = json::recognises(&text);
    let diff = if is_json { None } else { diff::find(&text) };
    if diff == Some(diff::Found::Bare) {
        return diff::read(&verbatim);
    }
    if let Some(read_report) = formats::detect_text(&text) {
        return read_report(&text);
    }
    if let Some(batch) = markdown::read(&text, read_fenced) {
        return batch;
    }
    if let Some(messages) = cargo::messages_among_prose(&text) {
        documents::read(&messages, Some(cargo::FORMAT))
    } else if diff.is_some() {
        diff::read(&verbatim)
    } else if !is_json && lines::recognises(&text) {
        lines::read(&text)
    } else if let Some(error) = human_output::refuse(&text) {
        Err(error)
    } else {
        documents::read(&text, None)
    }
}

fn read_fenced(body: &str) -> Result<Batch> {
    match formats::detect_text(body) {
        Some(read_report) => read_report(body),
        None => documents::read(body, None),
    }
}

/// Reads one input that must be in this format.
pub fn read_as(bytes: &[u8], format: Format) -> Result<Batch> {
    let verbatim = decode(bytes)?;
    let with_lf = normalize::with_lf(&verbatim);
    let text = json::without_banner(&with_lf);
    if format.may_be_blank && text.trim().is_empty() {
        return Ok(Batch::default());
    }
    if format == cargo::FORMAT
        && let Some(messages) = cargo::messages_among_prose(&text)
    {
        return documents::read(&messages, Some(format));
    }
    match format.reader {
        Reader::Diff => diff::read(&verbatim),
        Reader::Lines => lines::read(&text),
        Reader::Text { read, .. } => read_fenced_or_bare(&text, read),
        Reader::Json { .. } | Reader::Findings => {
            read_fenced_or_bare(&text, |text| documents::read(text, Some(format)))
        }
    }
}

fn read_fenced_or_bare(text: &str, read: impl Fn(&str) -> Result<Batch>) -> Result<Batch> {
    markdown::read(text, &read).unwrap_or_else(|| read(text))
}

/// The input's text, if it is within the limits on size and lines.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.len() > MAX_BYTES {
        return Err(limits::too_large());
    }
    let text = encoding::decode(bytes)?;
    let opening = normalize::with_lf(&text[..text.floor_char_boundary(OPENING_BYTES)]);
    if !json::recognises(&json::without_banner(&opening)) {
        limits::check_lines(&text)?;
    }
    Ok(text)
}
