//! `cargo clippy --message-format json`, and `rustc --error-format json`.

use crate::model::deferral::Unusable;
use std::path::Path;

use serde::Deserialize;

use super::edits::{self, Ranges, withheld};
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Fix, Linted, Position, Range, Unit};

pub const FORMAT: Format = Format {
    aliases: &["clippy", "rustc"],
    may_be_blank: true,
    ..Format::new("cargo", Reader::Json { recognises, read: ReadJson::WithKeys(read) })
};

const BAD_MESSAGE: &str = "bad cargo message";

/// What cargo puts around each of rustc's messages.
#[derive(Deserialize)]
struct CargoMessage {
    manifest_path: Option<String>,
    target: Option<Target>,
    message: Message,
}

#[derive(Deserialize)]
struct Target {
    src_path: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    message: String,
    code: Option<Code>,
    #[serde(default)]
    level: String,
    #[serde(default)]
    spans: Vec<Span>,
    #[serde(default)]
    children: Vec<Message>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    byte_start: u32,
    byte_end: u32,
    line_start: Option<u32>,
    line_end: Option<u32>,
    column_start: Option<u32>,
    #[serde(default)]
    is_primary: bool,
    #[serde(default)]
    text: Vec<Line>,
    suggested_replacement: Option<String>,
    suggestion_applicability: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    /// In code points, from 1.
    highlight_start: Option<usize>,
}

/// If cargo's JSON lines are mixed with its progress, or with what a macro printed, the text with those blanked out.
pub fn messages_among_prose(text: &str) -> Option<String> {
    let is_message = |line: &str| line.starts_with("{\"reason\":") || line.starts_with("{\"$message_type\":");
    let is_prose = |line: &str| !line.starts_with('{') && !line.trim().is_empty();
    if !text.lines().any(is_message) || !text.lines().any(is_prose) {
        return None;
    }
    Some(text.split_inclusive('\n').map(|line| if line.starts_with("{\"") { line } else { "\n" }).collect())
}

fn recognises(object: &Value) -> bool {
    object.has_all(&["reason", "package_id"])
        || object.has_all(&["reason", "success"])
        || (object.has_all(&["reason"]) && object.has_map_at("message"))
        || object.has_all(&["$message_type"])
        || object.has_all(&["message", "spans"])
}

fn read(item: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    let text = |key| map.get(key).and_then(Node::scalar);
    match text("reason").or_else(|| text("$message_type")).as_deref() {
        Some("compiler-message") => {
            let CargoMessage { manifest_path, target, message } = item.typed(BAD_MESSAGE)?;
            let package = manifest_path.zip(target.and_then(|target| target.src_path));
            let from_root = |file: &str| package.as_ref().and_then(|(manifest, root)| absolute(file, manifest, root));
            diagnostic(item, message, &|file| from_root(file).unwrap_or_else(|| file.to_owned()), report)
        }
        Some("diagnostic") | None => diagnostic(item, item.typed(BAD_MESSAGE)?, &str::to_owned, report),
        Some("build-finished") if text("success").as_deref() == Some("false") && !report.has_failed() => {
            report.failed("cargo", "the build did not finish");
            Ok(())
        }
        Some(_) => Ok(()),
    }
}

/// A span's path starts at the workspace's root, which cargo does not name. It is the directory, at or above the
/// package, from which the path leads into the directory of the target's root file.
fn absolute(file: &str, manifest: &str, root_file: &str) -> Option<String> {
    let [file, manifest, root_file] = [file, manifest, root_file].map(|path| path.replace('\\', "/"));
    let sources = Path::new(&root_file).parent()?;
    let readings = Path::new(&manifest).ancestors().skip(1).map(|dir| dir.join(&file));
    readings.filter(|path| path.starts_with(sources)).last()?.to_str().map(str::to_owned)
}

fn diagnostic(item: &Node, message: Message, path: &dyn Fn(&str) -> String, report: &mut LinterReport) -> Result<()> {
    let rule = message.code.as_ref().map(|code| code.code.clone());
    let tool = if rule.as_ref().is_some_and(|rule| rule.starts_with("clippy::")) { "clippy" } else { "rustc" };
    let primary = message.spans.iter().find(|span| span.is_primary).or(message.spans.first());
    if primary.is_none() {
        if message.level.starts_with("error") && !message.message.starts_with("aborting due to") {
            report.failed(tool, &message.message);
            return Ok(());
        }
        if rule.is_none() {
            return Ok(());
        }
    }
    let (hint, fix) = suggestion(&message, path);
    let diagnostic = Diagnostic {
        tool,
        file: primary.map(|span| path(&span.file_name)),
        line: primary.and_then(|span| report::lines(span.line_start, span.line_end)),
        offset: None,
        spot: primary.and_then(|span| report::column(span.column_start)),
        rule,
        hint,
        fix,
        message: message.message,
    };
    report.add_once(item, diagnostic)
}

/// All machine-applicable parts together, as `cargo fix` takes them, else the first of the other suggestions.
fn suggestion(message: &Message, path: &dyn Fn(&str) -> String) -> (Option<String>, Fix) {
    let offers = |accepts: fn(Option<&str>) -> bool| {
        message.children.iter().chain([message]).filter_map(move |offer| {
            let spans = offer.spans.iter().filter(|span| accepts(span.suggestion_applicability.as_deref()));
            let ranges: Ranges = spans.filter_map(|span| Some((path(&span.file_name), range(span)?))).collect();
            (!ranges.is_empty()).then(|| (Some(offer.message.clone()), ranges))
        })
    };
    let is_safe = |level: Option<&str>| level == Some("MachineApplicable");
    let together: Ranges = offers(is_safe).flat_map(|(_, ranges)| ranges).collect();
    if let Some((hint, first)) = offers(is_safe).next() {
        return (hint, unambiguous_fix(if edits::compete(&together) { first } else { together }, true));
    }
    let has_placeholders = |level: Option<&str>| level == Some("HasPlaceholders");
    let mut complete = offers(|level| level != Some("HasPlaceholders"));
    match (complete.next(), offers(has_placeholders).next()) {
        (Some((hint, ranges)), _) => (hint, unambiguous_fix(ranges, false)),
        (None, Some((hint, _))) => (hint, withheld(Unusable::CargoPlaceholders)),
        (None, None) => (None, Fix::Prose),
    }
}

/// The fix for one suggestion. rustc lists its parts and its alternatives in the same way, so spans that all have
/// one place are taken for alternatives, and the first is used.
fn unambiguous_fix(mut ranges: Ranges, is_safe: bool) -> Fix {
    ranges.dedup();
    let place = |(file, range): &(String, Range)| (file.clone(), range.start, range.end);
    if ranges.windows(2).all(|pair| place(&pair[0]) == place(&pair[1])) {
        ranges.truncate(1);
    }
    // `cargo fix` makes both of two insertions at one place.
    let replaced = ranges.iter().filter(|(_, range)| !is_safe || range.start != range.end).cloned().collect();
    if edits::compete(&replaced) {
        return withheld(Unusable::CargoAlternatives);
    }
    edits::nest_brackets(&mut ranges);
    edits::fix(ranges, is_safe)
}

fn range(span: &Span) -> Option<Range> {
    let [start, end] = [span.byte_start, span.byte_end].map(|offset| Position::Offset(offset as usize));
    let range = Range::new(start, end, Counting::with_bom(Unit::Byte), span.suggested_replacement.clone()?);
    Some(Range { linted: linted(&span.text), ..range })
}

/// The lines as rustc saw them, by which a file that has changed since is noticed.
fn linted(lines: &[Line]) -> Option<Linted> {
    let first = lines.first()?;
    let mut offsets = first.text.char_indices().map(|(offset, _)| offset).chain([first.text.len()]);
    let start = offsets.nth(first.highlight_start?.checked_sub(1)?)?;
    Linted::lines(&lines.iter().map(|line| &*line.text).collect::<Vec<_>>().join("\n"), start)
}
