//! `shellcheck --format json1`, and `json`, whose columns have tab stops.

use serde::Deserialize;

use super::edits;
use super::structure::list;
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Range, Unit};

pub const FORMAT: Format = Format::new("shellcheck", Reader::Json { recognises, read: ReadJson::WithKeys(read) });

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    file: String,
    line: Option<u32>,
    end_line: Option<u32>,
    column: Option<u32>,
    code: u32,
    message: String,
    fix: Option<ShellcheckFix>,
}

#[derive(Deserialize)]
struct ShellcheckFix {
    replacements: Vec<Replacement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    replacement: String,
    /// Grows with the depth in the syntax tree.
    #[serde(default)]
    precedence: u16,
    insertion_point: Option<InsertionPoint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum InsertionPoint {
    /// The text closes what comes before it.
    BeforeStart,
    /// The text opens what comes after it.
    AfterEnd,
}

fn recognises(object: &Value) -> bool {
    let is_json1 = object.has_all(&["comments"]) && !object.has_all(&["file"]);
    is_json1 || object.has_all(&["file", "code", "level", "message"])
}

/// Reads a whole `json1` report, or one comment of a `json` one.
fn read(item: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    if map.get("comments").is_none() {
        return comment(item, Unit::TabStops, report);
    }
    list(map, "comments")?.iter().try_for_each(|item| comment(item, Unit::CodePoint, report))
}

fn comment(item: &Node, unit: Unit, report: &mut LinterReport) -> Result<()> {
    let Comment { file, line, end_line, column, code, message, fix } = item.typed("bad shellcheck comment")?;
    let ranges = fix.into_iter().flat_map(|fix| fix.replacements).map(|replacement| range(replacement, unit));
    let diagnostic = Diagnostic {
        tool: "shellcheck",
        line: report::lines(line, end_line),
        offset: None,
        spot: report::column(column),
        rule: Some(format!("SC{code}")),
        message,
        hint: None,
        fix: edits::fix(edits::in_file(&file, ranges), true),
        file: Some(file),
    };
    report.add(item, diagnostic)
}

fn range(stated: Replacement, unit: Unit) -> Range {
    let (start, end) = (edits::at(stated.line, stated.column), edits::at(stated.end_line, stated.end_column));
    // Insertions at one place must nest: an inner construct closes before an outer one, and opens after it.
    let rank = match stated.insertion_point {
        Some(InsertionPoint::BeforeStart) if start == end => -1 - i32::from(stated.precedence),
        Some(InsertionPoint::AfterEnd) if start == end => 1 + i32::from(stated.precedence),
        _ => 0,
    };
    Range { rank, ..Range::new(start, end, Counting::with_bom(unit), stated.replacement) }
}
