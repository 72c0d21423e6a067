//! `ruff check --output-format json`, and `json-lines`.

use crate::model::deferral::Unusable;
use serde::Deserialize;

use super::edits::{self, withheld};
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Fix, Range, Unit};

pub const FORMAT: Format =
    Format { may_be_blank: true, ..Format::new("ruff", Reader::Json { recognises, read: ReadJson::Whole(read) }) };

pub const COUNTING: Counting = Counting { lone_cr: true, ..Counting::after_bom(Unit::CodePoint) };
/// The option for the one report of ruff that says which fixes are safe.
pub const WITH_SAFETY: &str = "--output-format json";

#[derive(Deserialize)]
struct Violation {
    code: Option<String>,
    message: String,
    filename: String,
    /// In a notebook, rows count within this cell.
    cell: Option<u32>,
    location: Option<Point>,
    end_location: Option<Point>,
    fix: Option<RuffFix>,
}

#[derive(Deserialize)]
struct RuffFix {
    applicability: Option<String>,
    message: Option<String>,
    edits: Vec<RuffEdit>,
}

#[derive(Deserialize)]
struct RuffEdit {
    content: String,
    location: Point,
    end_location: Point,
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    row: u32,
    column: u32,
}

fn recognises(object: &Value) -> bool {
    object.has_all(&["filename", "end_location"])
}

fn read(item: &Node, report: &mut LinterReport) -> Result<()> {
    let Violation { code, message, filename, cell, location, end_location, fix } = item.typed("bad ruff diagnostic")?;
    let rows = report::lines(location.map(|start| start.row), end_location.map(|end| end.row));
    let column = report::column(location.map(|start| start.column));
    let spot = match (cell.zip(rows), column) {
        (Some((cell, rows)), Some(column)) => Some(format!("cell {cell} line {rows} {column}")),
        (Some((cell, rows)), None) => Some(format!("cell {cell} line {rows}")),
        (None, column) => column,
    };
    let diagnostic = Diagnostic {
        tool: "ruff",
        line: if cell.is_some() { None } else { rows },
        offset: None,
        spot,
        rule: code,
        message,
        hint: fix.as_ref().and_then(|fix| fix.message.clone()),
        fix: fix.map(|fix| convert_fix(fix, &filename, cell.is_some())).unwrap_or_default(),
        file: Some(filename),
    };
    report.add(item, diagnostic)
}

fn convert_fix(fix: RuffFix, file: &str, in_notebook: bool) -> Fix {
    let is_safe = match fix.applicability.map(|level| level.to_ascii_lowercase()).as_deref() {
        _ if fix.edits.is_empty() => return Fix::Prose,
        _ if in_notebook => return withheld(Unusable::RuffNotebook),
        Some("safe" | "automatic") => true,
        Some("unsafe" | "suggested" | "unspecified") | None => false,
        Some(_) => return withheld(Unusable::RuffDisplayOnly),
    };
    let range = |RuffEdit { content, location: start, end_location: end }| {
        Range::new(edits::at(start.row, start.column), edits::at(end.row, end.column), COUNTING, content)
    };
    edits::fix(edits::in_file(file, fix.edits.into_iter().map(range)), is_safe)
}
