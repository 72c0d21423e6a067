//! reviewdog's diagnostic format: `rdjson`, and `rdjsonl` with one diagnostic a line.

use crate::model::deferral::Unusable;
use serde::Deserialize;

use super::edits::{self, withheld};
use super::ruff;
use super::structure::{lacks, list};
use crate::input::error::Result;
use crate::input::format::{Format, ReadJson, Reader};
use crate::input::node::{Node, Value};
use crate::input::report::{self, Diagnostic, LinterReport};
use crate::model::{Counting, Edit, Fix, LineSpan, Op, Position, Range, Unit};

pub const FORMAT: Format = Format {
    also_reads: Some("rdjsonl"),
    ..Format::new("rdjson", Reader::Json { recognises, read: ReadJson::WithKeys(read) })
};
pub const LINES_FORMAT: Format = Format {
    may_be_blank: true,
    also_reads: Some("rdjson"),
    ..Format::new("rdjsonl", Reader::Json { recognises: is_diagnostic, read: ReadJson::WithKeys(read) })
};

/// As in all JSON from protocol buffers, a field that is empty or zero may be left out.
#[derive(Deserialize)]
struct RdDiagnostic {
    #[serde(default)]
    message: String,
    location: Option<Location>,
    source: Option<Source>,
    code: Option<Code>,
    suggestions: Option<Vec<Suggestion>>,
}

#[derive(Default, Deserialize)]
struct Location {
    path: Option<String>,
    range: Option<RdRange>,
}

#[derive(Deserialize)]
struct Source {
    name: Option<String>,
}

#[derive(Deserialize)]
struct Code {
    value: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
struct Suggestion {
    range: RdRange,
    text: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct RdRange {
    start: Point,
    end: Option<Point>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Point {
    line: u32,
    column: u32,
}

impl RdRange {
    fn end(self) -> Point {
        self.end.filter(|end| end.line > 0).unwrap_or(self.start)
    }
}

/// Who wrote a diagnostic, as far as that changes how it is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Producer {
    Ruff,
    Biome,
    Other,
    Unnamed,
}

impl Producer {
    /// A diagnostic that was taken out of its report has lost the tool's name, but still links to its rule.
    fn of(tool: &str, rule_url: &str) -> Self {
        match tool.to_ascii_lowercase().as_str() {
            "ruff" => Self::Ruff,
            "biome" => Self::Biome,
            "" if rule_url.contains("//docs.astral.sh/ruff/") => Self::Ruff,
            "" if rule_url.contains("//biomejs.dev/") => Self::Biome,
            "" => Self::Unnamed,
            _ => Self::Other,
        }
    }

    /// The specification says bytes. Tools that write the format themselves tend to count as they do elsewhere.
    fn counting(self) -> Counting {
        match self {
            Self::Ruff => ruff::COUNTING,
            Self::Biome => Counting::with_bom(Unit::CodePoint),
            Self::Other => Counting::with_bom(Unit::Unknown),
            Self::Unnamed => Counting::with_bom(Unit::Utf8),
        }
    }
}

fn recognises(object: &Value) -> bool {
    // An empty `diagnostics` may be left out.
    let is_small = matches!(object, Value::Map(entries) if entries.len() <= 2);
    let first = match object.get("diagnostics").map(Node::open) {
        Some(Ok(Value::List(items))) => items.first().and_then(|first| first.open().ok()),
        _ => None,
    };
    // Other tools use the same key, for diagnostics that name their file themselves.
    let is_foreign = first.is_some_and(|first| ["filename", "file", "path"].iter().any(|key| first.get(key).is_some()));
    (object.has_all(&["diagnostics"]) && !is_foreign) || (is_small && object.has_map_at("source"))
}

fn is_diagnostic(object: &Value) -> bool {
    let Some(Ok(Value::Map(location))) = object.get("location").map(Node::open) else { return false };
    let has_own_path = ["filename", "file", "path"].iter().any(|key| object.get(key).is_some());
    !has_own_path && location.iter().all(|entry| matches!(&*entry.key, "path" | "range"))
}

fn read(root: &Node, map: &Value, report: &mut LinterReport) -> Result<()> {
    if map.get("message").is_some() || map.get("location").is_some() {
        return read_diagnostic(root, "", report);
    }
    if map.get("diagnostics").is_none() && map.get("source").is_none() && root.typed::<EmptyReport>("").is_err() {
        return Err(lacks(root, "rdjson", "diagnostics"));
    }
    let source: Option<Source> = match map.get("source") {
        Some(node) => node.typed("bad rdjson source")?,
        None => None,
    };
    let tool = source.and_then(|source| source.name).unwrap_or_default();
    list(map, "diagnostics")?.iter().try_for_each(|item| read_diagnostic(item, &tool, report))
}

/// `{}`, which is a whole report with no diagnostics.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EmptyReport {}

fn read_diagnostic(item: &Node, tool: &str, report: &mut LinterReport) -> Result<()> {
    let RdDiagnostic { message, location, source, code, suggestions } = item.typed("bad rdjson diagnostic")?;
    let tool = source.as_ref().and_then(|source| source.name.as_deref()).unwrap_or(tool);
    let Location { path, range } = location.unwrap_or_default();
    let (range, suggestions) = (range.unwrap_or_default(), suggestions.unwrap_or_default());
    let producer = Producer::of(tool, code.as_ref().and_then(|code| code.url.as_deref()).unwrap_or_default());
    match producer {
        _ if suggestions.is_empty() => {}
        Producer::Ruff => report.note_unknown_safety("ruff", "rdjson", ruff::WITH_SAFETY),
        Producer::Biome => report.note_unknown_safety("Biome", "rdjson", "git fix lint biome"),
        Producer::Other | Producer::Unnamed => {}
    }
    let fix = match path.as_deref().filter(|path| !path.is_empty()) {
        _ if suggestions.is_empty() => Fix::Prose,
        Some(path) if edits::is_notebook(path) => withheld(Unusable::Notebook),
        Some(path) => fix(path, suggestions, producer),
        None => withheld(Unusable::RdjsonNoFile),
    };
    let diagnostic = Diagnostic {
        tool,
        file: path,
        line: report::lines(Some(range.start.line), Some(range.end().line)),
        offset: None,
        spot: report::column(Some(range.start.column)),
        rule: code.and_then(|code| code.value),
        message,
        hint: None,
        fix,
    };
    report.add(item, diagnostic)
}

/// Suggestions are the parts of one fix, unless they compete for the same text.
fn fix(path: &str, suggestions: Vec<Suggestion>, producer: Producer) -> Fix {
    let counting = producer.counting();
    let (mut ops, mut places) = (Vec::new(), Vec::new());
    for Suggestion { range, text } in suggestions {
        let (start, end, new) = (range.start, range.end(), text.unwrap_or_default());
        let whole_lines = match (start.column, end.column) {
            _ if start.line == 0 || end.line < start.line => return withheld(Unusable::RdjsonLines),
            (0, 0) => Some(LineSpan { first: start.line as usize, last: end.line as usize }),
            (_, 0) => return withheld(Unusable::RdjsonNoEndColumn),
            _ => None,
        };
        let end = match whole_lines {
            Some(lines) => Position::At { line: lines.last + 1, column: 1 },
            None => edits::at(end.line, end.column),
        };
        let range = Range::new(edits::at(start.line, start.column.max(1)), end, counting, new);
        ops.push(match whole_lines {
            Some(lines) => Op::Lines { lines, new: range.new.clone() },
            None => Op::Range(range.clone()),
        });
        places.push((String::new(), range));
    }
    if producer != Producer::Ruff && edits::compete(&places) {
        let place = |(_, range): &(String, Range)| (range.start, range.end);
        // If all compete with the first, they are plain alternatives, and the first is used.
        let competes_with_first = |other: &(String, Range)| {
            let ((start, end), (other_start, other_end)) = (place(&places[0]), place(other));
            (start, end) == (other_start, other_end) || start < other_end && other_start < end
        };
        if !places.iter().all(competes_with_first) {
            return withheld(Unusable::RdjsonAlternatives);
        }
        ops.truncate(1);
    }
    let edits = ops.into_iter().map(|op| Edit { file: path.to_owned(), op }).collect();
    if matches!(producer, Producer::Ruff | Producer::Biome) { Fix::Unsafe(edits) } else { Fix::Edits(edits) }
}
