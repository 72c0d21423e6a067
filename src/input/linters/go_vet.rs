//! `go vet -json`, which `go fix -json` and other tools that are built on Go's analysis framework write too.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::edits;
use crate::input::error::Result;
use crate::input::format::{Format, Reader};
use crate::input::json;
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Batch, Counting, Fix, Position, Range, Unit};

pub const FORMAT: Format = Format { may_be_blank: true, ..Format::new("go-vet", Reader::Text { recognises, read }) };

const TOOL: &str = "go vet";

/// By package, and then by analyzer.
type Packages = BTreeMap<String, BTreeMap<String, Analysis>>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of diagnostics")]
enum Analysis {
    Found(Vec<Found>),
    Failed { error: String },
}

#[derive(Deserialize)]
struct Found {
    /// `file:line:column`
    posn: String,
    message: String,
    /// Alternatives, of which `go vet -fix` makes the first.
    suggested_fixes: Option<Vec<SuggestedFix>>,
}

#[derive(Deserialize)]
struct SuggestedFix {
    message: Option<String>,
    edits: Option<Vec<TextEdit>>,
}

#[derive(Deserialize)]
struct TextEdit {
    filename: String,
    start: u32,
    end: u32,
    new: String,
}

/// Before Go 1.26 the report is on standard error, among the names of the packages and of what is downloaded.
fn is_progress(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with("# ") || line.starts_with("go: downloading ")
}

fn recognises(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !is_progress(line)).peekable();
    if !lines.peek().is_some_and(|first| first.starts_with('{')) {
        return false;
    }
    text.contains("\"posn\":") || (text.starts_with("# ") && lines.all(|line| line == "{}"))
}

fn read(text: &str) -> Result<Batch> {
    let mut report = LinterReport::default();
    // Other lines are blanked out, so that an error's line number stays right.
    let mut only_json = String::new();
    for line in text.lines() {
        if line.starts_with(['{', '}', '\t', ' ']) {
            only_json.push_str(line);
        } else if !is_progress(line) {
            report.failed(TOOL, line);
        }
        only_json.push('\n');
    }
    for root in json::parse(&only_json)? {
        let packages: Packages = root.typed("bad go vet report")?;
        for (analyzer, analysis) in packages.into_values().flatten() {
            match analysis {
                Analysis::Failed { error } => report.failed(TOOL, &error),
                Analysis::Found(all) => {
                    for found in all {
                        // A package is analysed once more together with its tests.
                        report.add_once(&root, diagnostic(&analyzer, found))?;
                    }
                }
            }
        }
    }
    report.finish()
}

fn diagnostic(analyzer: &str, Found { posn, message, suggested_fixes }: Found) -> Diagnostic<'static> {
    let (file, line, column) = match without_number(&posn) {
        Some((rest, last)) => match without_number(rest) {
            Some((file, line)) => (Some(file), Some(line), Some(last)),
            None => (Some(rest), Some(last), None),
        },
        None => (None, None, None),
    };
    let (hint, fix) = match suggested_fixes.into_iter().flatten().next() {
        Some(SuggestedFix { message, edits }) => {
            let mut ranges = edits.into_iter().flatten().map(range).collect();
            edits::nest_brackets(&mut ranges);
            (message, edits::fix(ranges, true))
        }
        None => (None, Fix::Prose),
    };
    Diagnostic {
        tool: TOOL,
        file: file.map(str::to_owned),
        line: report::lines(line, None),
        offset: None,
        spot: report::column(column),
        rule: Some(analyzer.to_owned()),
        message,
        hint,
        fix,
    }
}

fn without_number(place: &str) -> Option<(&str, u32)> {
    let (rest, number) = place.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

fn range(TextEdit { filename, start, end, new }: TextEdit) -> (String, Range) {
    let [start, end] = [start, end].map(|offset| Position::Offset(offset as usize));
    (filename, Range::new(start, end, Counting::with_bom(Unit::Byte), new))
}
