//! Readers: bytes in, findings out.
//!
//! `decode` makes text. A diff and plain lines are read from that. Otherwise `markdown` finds the part that holds
//! findings, `json` or `yaml` parses it into [`node::Node`]s, and their shape picks the reader.

mod decode;
mod diff;
mod fence;
mod fields;
mod finding;
mod fix;
mod format;
mod hint;
mod json;
mod keys;
mod limits;
mod linters;
mod location;
mod markdown;
mod node;
mod packet;
#[cfg(test)]
mod tests;
mod yaml;

use std::borrow::Cow;

use crate::model::encoding::{self, NotText};
use crate::model::{Batch, Header};
use node::{Node, Value};

pub use format::Format;
pub use limits::{MAX_BYTES, MAX_FINDINGS};
pub use location::split as split_place;

/// Why an input cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The line of the input, counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// One line on how to mend it.
    pub next: String,
}

impl Error {
    fn new(message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), next: next.into() }
    }

    fn on(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Puts the error on the line that holds byte `offset` of `text`.
    fn at(self, text: &str, offset: usize) -> Self {
        self.on(1 + text.bytes().take(offset).filter(|&b| b == b'\n').count())
    }

    /// Accounts for `lines` in front of the text that was read.
    fn after(self, lines: usize) -> Self {
        Self { line: self.line.map(|line| line + lines), ..self }
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Reads one input, whose format is detected from its content.
pub fn read(bytes: &[u8]) -> Result<Batch> {
    let verbatim = text_of(bytes)?;
    let with_lf = decode::with_lf(&verbatim);
    let text = json::without_banner(&with_lf);
    let is_json = json::recognises(&text);
    let diff = if is_json { None } else { diff::find(&text) };
    if diff == Some(diff::Found::Bare) {
        return diff::read(&verbatim);
    }
    let read = |text: &str| match linters::clang_tidy::recognises(text) {
        true => linters::clang_tidy::read(text),
        false => documents(text, None),
    };
    if linters::clang_tidy::recognises(&text) {
        return read(&text);
    }
    if let Some(batch) = markdown::read(&text, read) {
        return batch;
    }
    if linters::cargo::is_among_prose(&text) {
        linters::cargo::read_among_prose(&text)
    } else if diff.is_some() {
        diff::read(&verbatim)
    } else if !is_json && linters::lines::recognises(&text) {
        linters::lines::read(&text)
    } else if let Some(error) = linters::for_people(&text) {
        Err(error)
    } else {
        documents(&text, None)
    }
}

/// Reads one input that must be in this format.
pub fn read_as(bytes: &[u8], format: Format) -> Result<Batch> {
    let verbatim = text_of(bytes)?;
    let with_lf = decode::with_lf(&verbatim);
    let text = json::without_banner(&with_lf);
    let read = |text: &str| documents(text, Some(format));
    match format {
        _ if text.trim().is_empty() && format.may_be_blank() => Ok(Batch::default()),
        Format::Diff => diff::read(&verbatim),
        Format::Lines => linters::lines::read(&text),
        Format::ClangTidy => {
            markdown::read(&text, linters::clang_tidy::read).unwrap_or_else(|| linters::clang_tidy::read(&text))
        }
        Format::Cargo if linters::cargo::is_among_prose(&text) => linters::cargo::read_among_prose(&text),
        _ => markdown::read(&text, read).unwrap_or_else(|| read(&text)),
    }
}

fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.len() > MAX_BYTES {
        return Err(limits::too_large());
    }
    let text = encoding::decode(bytes).map_err(|error| Error::new(error.to_string(), NotText::NEXT).on(error.line))?;
    let opening = decode::with_lf(&text[..text.floor_char_boundary(64 << 10)]);
    if !json::recognises(&json::without_banner(&opening)) {
        limits::check_lines(&text)?;
    }
    Ok(text)
}

/// Reads every JSON value or YAML document of the text into one batch.
fn documents(text: &str, forced: Option<Format>) -> Result<Batch> {
    let is_json = json::recognises(text) || forced.is_some_and(|format| format != Format::Findings);
    let roots = if is_json { json::parse(text)? } else { yaml::parse(text)? };
    if roots.is_empty() {
        let next = "check that the command that wrote it succeeded; `[]` means no findings, and so does \
                    nothing at all with --input-format ruff, rdjsonl, cargo, clang-tidy, diff or lines";
        return Err(Error::new("input is empty", next));
    }
    let (mut all, mut report) = (Batch::default(), linters::Report::default());
    for root in &roots {
        let value = root.open()?;
        let detected = if is_json { Format::of(&value)? } else { None };
        match (forced, detected) {
            (Some(forced), Some(detected)) if !forced.covers(detected) => {
                let message = format!("not {}: it looks like {}", forced.name(), detected.name());
                return Err(root.error(message, "correct --input-format, or leave it out"));
            }
            (Some(Format::Findings), _) | (None, None) => merge(&mut all, root, findings(root, &value)?)?,
            (Some(format), _) | (None, Some(format)) => linters::read(format, root, &value, &mut report)?,
        }
        if all.findings.len() + report.len() > MAX_FINDINGS {
            return Err(limits::too_many());
        }
    }
    let linted = report.finish()?;
    all.findings.extend(linted.findings);
    all.notes.extend(linted.notes);
    Ok(all)
}

fn merge(all: &mut Batch, root: &Node, batch: Batch) -> Result<()> {
    if all.header == Header::default() {
        all.header = batch.header;
    } else if batch.header != Header::default() && batch.header != all.header {
        return Err(root.error("documents differ in source, pr, url, base or cycle", "apply one review at a time"));
    }
    all.findings.extend(batch.findings);
    all.notes.extend(batch.notes);
    Ok(())
}

fn findings<'a>(root: &Node<'a>, value: &Value<'a>) -> Result<Batch> {
    match value {
        Value::List(items) => packet::read_list(items),
        Value::Map(entries) => packet::read_map(root, entries),
        Value::Text(text) if text.contains(":\u{a0}") => {
            Err(root.error("invalid YAML: a no-break space follows a key", "put an ordinary space there"))
        }
        Value::Null | Value::Text(_) => Err(root.error(
            "not a packet, a finding list, a linter's report or a diff",
            "pass findings as YAML or JSON, or ask the linter for JSON or SARIF",
        )),
    }
}

/// The user's text, made fit for a message.
fn shown(text: &str) -> String {
    use crate::model::text::{one_line, truncate};
    one_line(&truncate(text, 60))
}
