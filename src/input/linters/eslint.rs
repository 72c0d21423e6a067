//! `eslint --format json`, and `json-with-metadata`.

use crate::model::deferral::Unusable;
use serde::Deserialize;

use super::edits::{self, withheld};
use super::structure::list;
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Fix, Linted, Position, Range, Unit};

pub const FORMAT: Format = Format::new("eslint", Reader::Json { recognises, read: ReadJson::WithKeys(read) });

const BOM: char = '\u{feff}';

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileResult {
    file_path: String,
    messages: Vec<Message>,
    /// The text that the messages count in.
    source: Option<String>,
    /// Takes the place of `source` when eslint has made fixes itself.
    output: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    message: String,
    line: Option<u32>,
    end_line: Option<u32>,
    column: Option<u32>,
    fatal: Option<bool>,
    fix: Option<Replacement>,
    suggestions: Option<Vec<Suggestion>>,
}

#[derive(Deserialize)]
struct Suggestion {
    desc: Option<String>,
    fix: Replacement,
}

#[derive(Deserialize)]
struct Replacement {
    /// UTF-16 offsets, from after a byte order mark, which is at -1.
    range: (i64, i64),
    text: String,
}

fn recognises(object: &Value) -> bool {
    object.has_all(&["filePath", "messages"]) || object.has_all(&["results", "metadata"])
}

fn read(item: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    if map.get("results").is_some() {
        return list(map, "results")?.iter().try_for_each(|result| read_file(result, report));
    }
    read_file(item, report)
}

fn read_file(item: &Node, report: &mut LinterReport) -> Result<()> {
    let FileResult { file_path, mut messages, source, output } = item.typed("bad eslint result")?;
    if output.is_some() {
        report.note("eslint ran with --fix or --fix-dry-run, which leaves its fixes out of the report");
    }
    let source = output.or(source);
    let linted = source.as_deref().map(Linted::file);
    if let Some(source) = &source {
        overlap_doubtful_neighbours(source.strip_prefix(BOM).unwrap_or(source), &mut messages);
    }
    let edit = |stated: Replacement, is_safe| match range(stated) {
        Some(range) => edits::fix(edits::in_file(&file_path, [Range { linted: linted.clone(), ..range }]), is_safe),
        None => withheld(Unusable::EslintRange),
    };
    for Message { rule_id, message, line, end_line, column, fatal, fix, suggestions } in messages {
        let (hint, fix) = match (fix, suggestions.into_iter().flatten().next()) {
            _ if fatal == Some(true) => {
                report.failed("eslint", &format!("{file_path}: {message}"));
                (None, withheld(Unusable::EslintUnparsed))
            }
            (Some(fix), _) => (None, edit(fix, true)),
            (None, Some(first)) => (first.desc, edit(first.fix, false)),
            (None, None) => (None, Fix::Prose),
        };
        let diagnostic = Diagnostic {
            tool: "eslint",
            file: Some(file_path.clone()),
            line: report::lines(line, end_line),
            offset: None,
            spot: report::column(column),
            rule: rule_id,
            message,
            hint,
            fix,
        };
        report.add(item, diagnostic)?;
    }
    Ok(())
}

fn range(Replacement { range: (start, end), text }: Replacement) -> Option<Range> {
    let offset = |at: i64| usize::try_from(at).ok().map(Position::Offset);
    let is_on_bom = start == -1 || (start == 0 && text.starts_with(BOM));
    let start = if is_on_bom { Position::Start } else { offset(start)? };
    let range = Range::new(start, offset(end)?, Counting::after_bom(Unit::Utf16), text);
    Some(Range { rank: if is_on_bom { i32::MIN } else { 0 }, ..range })
}

/// Makes fixes overlap where it is not safe to make both.
///
/// Of two fixes that touch, eslint makes only one, and its rules rely on that: `curly` and `semi` together give
/// `{f()};`. Touching is harmless if one of the two keeps the kind of character at the seam where they meet. In any
/// other pair, one fix is widened by a character that it leaves unchanged, so that one waits for the next pass.
fn overlap_doubtful_neighbours(source: &str, messages: &mut [Message]) {
    let mut fixes: Vec<&mut Replacement> = messages.iter_mut().filter_map(|message| message.fix.as_mut()).collect();
    if fixes.len() < 2 {
        return;
    }
    let units: Vec<u16> = source.encode_utf16().collect();
    let text = |(start, end): (i64, i64)| {
        String::from_utf16(units.get(usize::try_from(start).ok()?..usize::try_from(end).ok()?)?).ok()
    };
    // Whether the character at this edge of the range is of the same kind before and after the fix.
    let keeps_kind = |fix: &Replacement, edge: fn(&str) -> Option<char>| {
        let old = text(fix.range).and_then(|old| edge(&old)).map(kind);
        old.is_some() && old == edge(&fix.text).map(kind)
    };
    // The sorted offsets at which a fix changes the kind of character at this edge.
    let seams = |at: fn(&Replacement) -> i64, edge| {
        let mut seams: Vec<i64> =
            fixes.iter().filter(|fix| fix.range.0 >= 0 && !keeps_kind(fix, edge)).map(|fix| at(fix)).collect();
        seams.sort_unstable();
        seams
    };
    let starts = seams(|fix| fix.range.0, |text| text.chars().next());
    let ends = seams(|fix| fix.range.1, |text| text.chars().next_back());
    let count =
        |seams: &[i64], at| seams.partition_point(|&seam| seam <= at) - seams.partition_point(|&seam| seam < at);
    for fix in fixes.iter_mut().filter(|fix| fix.range.0 >= 0 && !fix.text.starts_with(BOM)) {
        let (start, end) = fix.range;
        // An insertion starts and ends at one offset, so it is among the seams that it is compared with.
        let itself = usize::from(start == end);
        // One character, or the two units of a surrogate pair or a CRLF.
        let character = |one, two| text(two).filter(|pair| pair == "\r\n").or_else(|| text(one)).or_else(|| text(two));
        let width = |kept: &str| kept.encode_utf16().count() as i64;
        if end < units.len() as i64 {
            if count(&starts, end) > itself
                && !keeps_kind(fix, |text| text.chars().next_back())
                && let Some(kept) = character((end, end + 1), (end, end + 2))
            {
                fix.range.1 += width(&kept);
                fix.text.push_str(&kept);
            }
        } else if start == end
            && count(&ends, end) > itself
            && let Some(kept) = character((end - 1, end), (end - 2, end))
        {
            fix.range.0 -= width(&kept);
            fix.text.insert_str(0, &kept);
        }
    }
}

/// One character that stands for all quotes, one for all that a word is made of, and one for all white space.
fn kind(c: char) -> char {
    match c {
        '\'' | '"' | '`' => '"',
        '_' | '$' => 'a',
        _ if c.is_alphanumeric() => 'a',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}
