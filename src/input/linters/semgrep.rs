//! `semgrep scan --json`

use crate::model::deferral::Unusable;
use serde::Deserialize;

use super::edits::{self, withheld};
use super::structure::{lacks, list};
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Fix, Linted, Position, Range, Unit};

pub const FORMAT: Format = Format::new("semgrep", Reader::Json { recognises, read: ReadJson::WithKeys(read) });

pub const COUNTING: Counting = Counting::with_bom(Unit::Byte);

#[derive(Deserialize)]
struct Match {
    check_id: String,
    path: String,
    start: Point,
    end: Point,
    extra: Extra,
}

#[derive(Deserialize)]
struct Point {
    line: u32,
    col: u32,
    offset: Option<u32>,
}

#[derive(Deserialize)]
struct Extra {
    #[serde(default)]
    message: String,
    fix: Option<String>,
    /// The whole lines of the match, or "requires login" where semgrep keeps them back.
    lines: Option<String>,
    fixed_lines: Option<Vec<String>>,
    fix_regex: Option<serde::de::IgnoredAny>,
    is_ignored: Option<bool>,
}

#[derive(Deserialize)]
struct Problem {
    level: Option<String>,
    message: Option<String>,
    long_msg: Option<String>,
}

fn recognises(object: &Value) -> bool {
    ["errors", "paths", "version"].iter().any(|other| object.has_all(&["results", other]))
}

fn read(root: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    map.get("results").ok_or_else(|| lacks(root, "semgrep", "results"))?;
    for item in list(map, "errors")?.iter() {
        let Problem { level, message, long_msg } = item.typed("bad semgrep error")?;
        match level.map(|level| level.to_ascii_lowercase()).as_deref() {
            Some("info") => {}
            Some("warn" | "warning") => {
                report.note("semgrep could not read all of some files; see `errors` in its report")
            }
            _ => report.failed("semgrep", &message.or(long_msg).unwrap_or_else(|| "see `errors` in its report".into())),
        }
    }
    for item in list(map, "results")?.iter() {
        let found: Match = item.typed("bad semgrep result")?;
        if found.extra.is_ignored == Some(true) {
            continue;
        }
        let diagnostic = Diagnostic {
            tool: "semgrep",
            line: report::lines(Some(found.start.line), Some(found.end.line)),
            offset: None,
            spot: report::column(Some(found.start.col)),
            fix: fix(&found),
            file: Some(found.path),
            rule: Some(found.check_id),
            message: found.extra.message,
            hint: None,
        };
        report.add(item, diagnostic)?;
    }
    Ok(())
}

fn fix(Match { path, start, end, extra, .. }: &Match) -> Fix {
    let Some(new) = &extra.fix else {
        let has_other_fix = extra.fix_regex.is_some() || extra.fixed_lines.is_some();
        return if has_other_fix { withheld(Unusable::SemgrepNoText) } else { Fix::Prose };
    };
    let has_offsets = start.offset.is_some() && end.offset.is_some();
    let position = |point: &Point| match point.offset {
        Some(offset) if has_offsets => Position::Offset(offset as usize),
        _ => edits::at(point.line, point.col),
    };
    // A dry run of some versions puts the fixed text in `lines` too.
    let is_fixed = |lines: &str| extra.fixed_lines.as_ref().is_some_and(|fixed| lines.lines().eq(fixed));
    let lines = extra.lines.as_deref().filter(|lines| !matches!(*lines, "" | "requires login") && !is_fixed(lines));
    let linted = lines.and_then(|lines| Linted::lines(without_last_newline(lines), start.col.checked_sub(1)? as usize));
    let range = Range { linted, ..Range::new(position(start), position(end), COUNTING, new.clone()) };
    edits::fix(edits::in_file(path, [range]), true)
}

fn without_last_newline(lines: &str) -> &str {
    lines.trim_end_matches(['\r', '\n'])
}

/// semgrep's SARIF pairs the match's region with the text of its whole `fixed` lines. This takes off what the
/// `linted` lines have in front of the match and behind it. The columns are in bytes.
pub fn of_whole_lines(range: Range, linted: &str) -> Option<Range> {
    let (Position::At { line: first, column: start }, Position::At { line: last, column: end }) =
        (range.start, range.end)
    else {
        return None;
    };
    let (linted, start) = (without_last_newline(linted), start.checked_sub(1)?);
    let behind = linted.split('\n').nth(last.checked_sub(first)?)?.get(end.checked_sub(1)?..)?.trim_end_matches('\r');
    let new = without_last_newline(&range.new).strip_prefix(linted.get(..start)?)?.strip_suffix(behind)?.to_owned();
    Some(Range { new, linted: Linted::lines(linted, start), ..range })
}
