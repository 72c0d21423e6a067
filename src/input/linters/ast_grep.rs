//! `ast-grep run --json` and `ast-grep scan --json`, in each of their styles.

use serde::Deserialize;

use super::edits;
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Fix, Linted, Position, Range, Unit};

pub const FORMAT: Format =
    Format { may_be_blank: true, ..Format::new("ast-grep", Reader::Json { recognises, read: ReadJson::Whole(read) }) };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Match {
    file: String,
    text: String,
    range: Place,
    replacement: Option<String>,
    /// Wider than the match, if the rule's fix expands it.
    replacement_offsets: Option<Offsets>,
    rule_id: Option<String>,
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    byte_offset: Offsets,
    start: Point,
    end: Point,
}

#[derive(Clone, Copy, Deserialize)]
struct Offsets {
    start: u32,
    end: u32,
}

/// Both count from 0.
#[derive(Deserialize)]
struct Point {
    line: u32,
    column: u32,
}

fn recognises(object: &Value) -> bool {
    object.has_all(&["file", "text", "lines", "language"]) && object.has_map_at("range")
}

fn read(item: &Node, report: &mut LinterReport) -> Result<()> {
    let Match { file, text, range, replacement, replacement_offsets, rule_id, message } =
        item.typed("bad ast-grep match")?;
    let message = message.filter(|message| !message.is_empty());
    let message = message.unwrap_or_else(|| format!("rewrite `{}`", text.lines().next().unwrap_or_default()));
    let fix = replacement.map_or(Fix::Prose, |new| {
        let replaced = replacement_offsets.unwrap_or(range.byte_offset);
        let starts_at_match = replaced.start == range.byte_offset.start;
        let linted = starts_at_match.then_some(Linted::Around { before: String::new(), after: text });
        let [start, end] = [replaced.start, replaced.end].map(|offset| Position::Offset(offset as usize));
        let range = Range { linted, ..Range::new(start, end, Counting::with_bom(Unit::Utf8), new) };
        edits::fix(edits::in_file(&file, [range]), true)
    });
    let diagnostic = Diagnostic {
        tool: "ast-grep",
        file: Some(file),
        line: report::lines(range.start.line.checked_add(1), range.end.line.checked_add(1)),
        spot: report::column(range.start.column.checked_add(1)),
        rule: rule_id,
        message,
        fix,
        ..Diagnostic::default()
    };
    report.add(item, diagnostic)
}
