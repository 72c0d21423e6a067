//! Decides what an input is, and hands it to the reader for that.

use std::borrow::Cow;

use super::error::{Error, Result};
use super::events::{self, Payload};
use super::format::{Format, Reader};
use super::limits::{self, MAX_BYTES};
use super::linters::{cargo, human_output, lines};
use super::{diff, documents, embedded, formats, json, keys, normalize, review};
use crate::model::{Batch, Finding, encoding};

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
    if !is_json && review::is_from_codex(&text) && !text.starts_with("diff ") && !text.starts_with("From ") {
        return review::read(&text);
    }
    if diff == Some(diff::Found::Bare) {
        return diff::read(&verbatim);
    }
    if let Some(read_report) = formats::detect_text(&text) {
        return read_report(&text);
    }
    if let Some(batch) = embedded::read(&text, read_fenced) {
        return batch.and_then(|batch| unless_review_places_more(batch, &text));
    }
    if let Some(messages) = cargo::messages_among_prose(&text) {
        documents::read(&messages, Some(cargo::FORMAT))
    } else if diff.is_some() {
        read_diff_among_prose(&verbatim, &text)
    } else if is_json {
        read_json(&text)
    } else if lines::recognises(&text) && !review::has_markup(&text) {
        lines::read(&text)
    } else {
        read_other_text(&text)
    }
}

fn read_json(text: &str) -> Result<Batch> {
    let error = match documents::read(text, None) {
        Ok(batch) => return Ok(batch),
        Err(error) => error,
    };
    match events::read(text)? {
        Some(Payload::Findings(findings)) => Ok(Batch { findings, ..Batch::default() }),
        Some(Payload::Answer(answer)) => read(answer.as_bytes()).map_err(Error::in_answer),
        None => Err(error),
    }
}

/// YAML, a review in Markdown, or a linter's lines that look a little like Markdown.
fn read_other_text(text: &str) -> Result<Batch> {
    let as_yaml = || human_output::refuse(text).map_or_else(|| documents::read(text, None), Err);
    let is_tool_output =
        human_output::refuse(text).is_some() && !review::has_headings(text) && !lines::recognises(text);
    if starts_as_yaml(text) || is_tool_output {
        return as_yaml();
    }
    let yaml = as_yaml();
    if yaml.as_ref().is_ok_and(has_places) {
        return yaml;
    }
    let review = review::find(text);
    if lines::recognises(text) && !matches!(&review, Ok(Some(batch)) if outdoes_lines(batch, text)) {
        return lines::read(text);
    }
    match review? {
        Some(batch) if has_places(&batch) => Ok(batch),
        review => match (embedded::read_loosely(text, read_fenced), review) {
            (Some(Ok(fenced)), Some(batch)) if fenced.findings.is_empty() => Ok(batch),
            (Some(fenced), _) => fenced,
            (None, Some(batch)) if yaml.is_err() || review::has_markup(text) => Ok(batch),
            (None, None) if yaml.is_err() && review::has_headings(text) => review::read(text),
            (None, _) => yaml,
        },
    }
}

/// Whether the first line that says anything opens a YAML map or list. Markdown's labels start with a capital.
fn starts_as_yaml(text: &str) -> bool {
    let is_filler = |line: &&str| matches!(line.trim(), "" | "---") || line.trim_start().starts_with(['#', '%']);
    let Some(first) = review::after_front_matter(text).find(|line| !is_filler(line)) else { return true };
    let entry = first.trim_start().trim_start_matches("- ");
    let key = entry.split_once(": ").map(|(key, _)| key).or_else(|| entry.trim_end().strip_suffix(':'));
    let is_key = |key: &str| key.chars().all(|c| c.is_ascii_lowercase() || matches!(c, '_' | '-' | '"'));
    let is_section = |key: &str| keys::field(key) == Some("must_fix") && !key.contains(' ');
    entry.starts_with('{') || entry.trim_end() == "[]" || key.is_some_and(|key| is_key(key) || is_section(key))
}

fn has_places(batch: &Batch) -> bool {
    batch.findings.iter().any(|finding| finding.file.is_some())
}

/// Whether reading the text as a review finds as many places as reading it line by line.
fn outdoes_lines(review: &Batch, text: &str) -> bool {
    let placed = review.findings.iter().filter(|finding| finding.line.is_some()).count();
    placed > 0 && (review::has_headings(text) || lines::read(text).is_ok_and(|lines| lines.findings.len() <= placed))
}

/// A fence that names no place was only quoted, if the review around it names some.
fn unless_review_places_more(fenced: Batch, text: &str) -> Result<Batch> {
    if has_places(&fenced) || fenced.findings.is_empty() {
        return Ok(fenced);
    }
    Ok(review::find(text)?.filter(has_places).unwrap_or(fenced))
}

/// An answer that is one diff with words around it, or a review some of whose findings have a diff.
fn read_diff_among_prose(verbatim: &str, text: &str) -> Result<Batch> {
    let patch = diff::read(verbatim);
    let Ok(Some(review)) = review::find(text) else { return patch };
    let Ok(mut patch) = patch else { return if has_places(&review) { Ok(review) } else { patch } };
    let edits = |batch: &Batch| batch.findings.iter().map(|finding| finding.fix.edits().len()).sum::<usize>();
    let has_diff = |finding: &Finding| finding.brief.context.as_ref().is_some_and(|text| text.contains("+++ "));
    let keeps_every_diff = review.findings.iter().all(|finding| !has_diff(finding) || !finding.fix.edits().is_empty());
    if review.findings.len() > 1 && keeps_every_diff && edits(&review) >= edits(&patch) {
        return Ok(review);
    }
    patch.findings.extend(review.findings.into_iter().filter(|finding| finding.file.is_some() && !has_diff(finding)));
    Ok(patch)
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
        Reader::Review => review::read(&text),
        Reader::Lines => lines::read(&text),
        Reader::Text { read, .. } => read_fenced_or_bare(&text, read),
        Reader::Json { .. } | Reader::Findings => {
            read_fenced_or_bare(&text, |text| documents::read(text, Some(format)))
        }
    }
}

fn read_fenced_or_bare(text: &str, read: impl Fn(&str) -> Result<Batch>) -> Result<Batch> {
    embedded::read(text, &read).or_else(|| embedded::read_loosely(text, &read)).unwrap_or_else(|| read(text))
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
