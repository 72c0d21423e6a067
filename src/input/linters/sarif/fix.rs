//! A SARIF fix, read the way its producer meant it.

use crate::model::deferral::Unusable;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::log::{self, ColumnKind, PhysicalLocation, Region, Replacement, Run, SarifFix};
use super::producer::Producer;
use super::uri;
use crate::input::linters::edits::{self, Ranges};
use crate::input::linters::{ruff, semgrep};
use crate::input::report;
use crate::model::{Counting, Linted, Position, Range, Unit};

/// How the run counts columns: as its `columnKind` says, or else as its tool is known to. Few tools state it.
pub fn counting(run: &Run, producer: Producer) -> Counting {
    let counting = match (run.column_kind, producer) {
        (Some(ColumnKind::Utf16CodeUnits), _) | (None, Producer::Eslint) => Counting::after_bom(Unit::Utf16),
        (None | Some(ColumnKind::UnicodeCodePoints), Producer::Ruff) => return ruff::COUNTING,
        (Some(ColumnKind::UnicodeCodePoints), _) | (None, Producer::Clippy) => Counting::after_bom(Unit::CodePoint),
        (None, Producer::Semgrep) => return semgrep::COUNTING,
        (None, Producer::Typos | Producer::Other) => Counting::after_bom(Unit::Unknown),
    };
    let lone_cr = run.newline_sequences.iter().flatten().any(|newline| newline == "\r");
    Counting { lone_cr, counts_ending: true, ..counting }
}

/// The replacements, or the reason why they must not be made. `place` is the result's own location.
pub fn ranges(
    run: &Run,
    producer: Producer,
    sarif_fix: &SarifFix,
    place: Option<&PhysicalLocation>,
) -> Result<Ranges, Unusable> {
    let counting = counting(run, producer);
    let own_file = place.and_then(|place| uri::path(run, place.artifact_location.as_ref()?));
    // The first replacement in the result's own file carries the snippet, by which a changed file is noticed.
    let mut snippet =
        place.and_then(|place| [&place.region, &place.context_region].into_iter().flatten().find_map(on_lines));
    let mut ranges = Ranges::new();
    for change in &sarif_fix.artifact_changes {
        let file = uri::path(run, &change.artifact_location).ok_or(Unusable::SarifNoFile)?;
        if edits::is_notebook(&file) {
            return Err(Unusable::Notebook);
        }
        for replacement in &change.replacements {
            let mut range = range(replacement, counting)?;
            if producer == Producer::Semgrep {
                let lines = place.and_then(|place| place.region.as_ref()?.snippet());
                range = lines.and_then(|lines| semgrep::of_whole_lines(range, lines)).ok_or(Unusable::SemgrepSarif)?;
            } else if range.linted.is_none() && own_file.as_ref() == Some(&file) {
                range.linted = snippet.take();
            }
            ranges.push((file.clone(), range));
        }
    }
    edits::nest_brackets(&mut ranges);
    Ok(ranges)
}

/// Many tools put a region's whole lines in its snippet.
fn on_lines(region: &Region) -> Option<Linted> {
    Some(Linted::OnLines {
        lines: report::lines(region.start_line, region.end_line)?,
        text: region.snippet()?.to_owned(),
    })
}

fn range(replacement: &Replacement, counting: Counting) -> Result<Range, Unusable> {
    let Replacement { deleted_region: region, inserted_content: content } = replacement;
    let (new, bytes) = match content.as_ref().map(|content| (&content.text, &content.binary)) {
        Some((Some(text), _)) => (text.clone(), Unit::Byte),
        Some((None, Some(binary))) => {
            let text = STANDARD.decode(binary).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            (text.filter(|text| !text.contains('\0')).ok_or(Unusable::SarifNotText)?, Unit::Utf8)
        }
        _ => (String::new(), Unit::Byte),
    };
    let offsets = |start: usize, length: Option<u32>| {
        (Position::Offset(start), Position::Offset(start.saturating_add(length.unwrap_or(0) as usize)))
    };
    let has_columns = region.start_column.and(region.end_column).is_some();
    // A region that is stated in several ways means the same in each: the one that leaves the least room for doubt is used.
    let ((start, end), counting) =
        match (log::index(region.byte_offset), log::index(region.char_offset), region.start_line) {
            (Some(start), ..) => (offsets(start, region.byte_length), Counting::with_bom(bytes)),
            (None, Some(start), line) if line.is_none() || !has_columns => {
                (offsets(start, region.char_length), counting)
            }
            (None, _, Some(first)) => {
                let last = region.end_line.unwrap_or(first);
                let end = region.end_column.map_or(Position::LineEnd(last as usize), |column| edits::at(last, column));
                ((edits::at(first, region.start_column.unwrap_or(1)), end), counting)
            }
            (None, _, None) => return Err(Unusable::SarifNoPosition),
        };
    let linted = region.snippet().map(|old| Linted::Around { before: String::new(), after: old.to_owned() });
    Ok(Range { linted, ..Range::new(start, end, counting, new) })
}
