//! Turns a linter's positions into byte offsets.

use super::miss::Miss;
use super::text::{BOM, Text};
use super::{Encoding, Splice};
use crate::model::deferral::Ambiguity;
use crate::model::text::to_lf;
use crate::model::{Counting, Linted, Position, Range, Unit};

type ByteRange = std::ops::Range<usize>;

const TAB_STOP: usize = 8;

pub fn locate(text: &Text, range: &Range) -> Result<Splice, Miss> {
    let place = match range.counting.unit {
        Unit::Unknown => in_any_unit(text, range)?,
        _ => place(text, range, range.counting)?,
    };
    Ok(Splice { rank: range.rank, ..splice(text, range, place) })
}

fn place(text: &Text, range: &Range, counting: Counting) -> Result<ByteRange, Miss> {
    let is_offset = matches!(range.start, Position::Offset(_));
    if is_offset && counting.unit == Unit::Utf8 && text.encoding() != Encoding::Bytes {
        return Err(Ambiguity::Utf8OffsetInUtf16.into());
    }
    let (start, end) = (offset(text, range.start, counting), offset(text, range.end, counting));
    if range.linted.as_ref().is_some_and(|linted| !still_holds(text, linted, start)) {
        return Err(Miss::Gone("file has changed since it was linted; run the linter again, or pass --at".into()));
    }
    match start.zip(end) {
        None => Err(Miss::Gone("position is not in the file; run the linter again".into())),
        Some((start, end)) if end < start => Err(Ambiguity::EndsBeforeStart.into()),
        Some((start, end)) => Ok(start..end),
    }
}

/// For a report that does not say how it counts: the place, if every usual way of counting gives the same one.
/// A way is left out if the text that the report quotes is not where it leads.
fn in_any_unit(text: &Text, range: &Range) -> Result<ByteRange, Miss> {
    let read = |unit, counts_bom| place(text, range, Counting { unit, counts_bom, ..range.counting });
    let (first, others) = (read(Unit::CodePoint, false), [read(Unit::Utf16, false), read(Unit::Byte, true)]);
    let mut readings: Vec<&Result<ByteRange, Miss>> = others.iter().chain([&first]).collect();
    if readings.iter().all(|reading| reading.is_err()) {
        return first;
    }
    if matches!(range.linted, Some(Linted::Around { .. })) {
        readings.retain(|reading| reading.is_ok());
    }
    readings.dedup();
    match readings.as_slice() {
        &[only] => only.clone(),
        _ => Err(Ambiguity::ColumnUnit.into()),
    }
}

fn splice(text: &Text, range: &Range, mut place: ByteRange) -> Splice {
    let (bytes, mut new) = (text.bytes(), range.new.as_bytes());
    // An insertion at the start of the file goes after its byte order mark.
    if place == (0..0) && bytes.starts_with(BOM) && range.start != Position::Start {
        place = BOM.len()..BOM.len();
    }
    let old = &bytes[place.clone()];
    // An edit that changes only line endings must keep its own, or it would change nothing.
    if to_lf(old) == to_lf(new) || (old == b"\r" && new.is_empty()) {
        return Splice::new(place, new.to_vec());
    }
    // A tool that takes the CR of a CRLF for part of the line would leave the file with mixed endings.
    let splits_crlf = |at: usize| at > 0 && bytes[at - 1..].starts_with(b"\r\n");
    if splits_crlf(place.end) {
        place.end -= 1;
        new = new.strip_suffix(b"\r").unwrap_or(new);
    }
    if splits_crlf(place.start) {
        place.start -= 1;
    }
    let verbatim = text.has_mixed_endings() && new.contains(&b'\r');
    let new = if verbatim { new.to_vec() } else { text.in_local_endings(new, place.start) };
    Splice::new(place, new)
}

/// Whether the file still has the text that the linter saw.
fn still_holds(text: &Text, linted: &Linted, start: Option<usize>) -> bool {
    /// Ignores CRs, and takes the end of the file for line breaks.
    fn starts_with<'a>(file: impl Iterator<Item = &'a u8>, shown: impl Iterator<Item = u8>) -> bool {
        let file = file.copied().filter(|&byte| byte != b'\r').chain(std::iter::repeat(b'\n'));
        shown.filter(|&byte| byte != b'\r').zip(file).all(|(a, b)| a == b)
    }
    let bytes = text.bytes();
    match linted {
        Linted::File(_) => Linted::file(&String::from_utf8_lossy(bytes)) == *linted,
        Linted::Around { before, after } => start.is_some_and(|start| {
            let (head, tail) = bytes[text.line_start(1)..].split_at(start.saturating_sub(text.line_start(1)));
            starts_with(head.iter().rev(), before.bytes().rev()) && starts_with(tail.iter(), after.bytes())
        }),
        Linted::OnLines { lines, text: shown } => {
            let there = to_lf(&bytes[text.line_start(lines.first)..text.line_start(lines.last.saturating_add(1))]);
            let shown = to_lf(shown.trim_start_matches('\u{feff}').trim().as_bytes());
            memchr::memmem::find(String::from_utf8_lossy(&there).as_bytes(), &shown).is_some()
        }
    }
}

/// `None` if the position is outside the file or inside a character.
fn offset(text: &Text, position: Position, counting: Counting) -> Option<usize> {
    let bytes = text.bytes();
    let (from, to, units) = match position {
        Position::Start => return Some(0),
        Position::Offset(units) => (line_start(text, 1, counting)?, bytes.len(), units),
        Position::LineEnd(line) => {
            let line = line_of(text, line, counting)?;
            return Some(line.end - usize::from(bytes[line].ends_with(b"\r")));
        }
        Position::At { line, column } => {
            let line = line_of(text, line, counting)?;
            (line.start, bytes.len().min(line.end + usize::from(counting.counts_ending)), column.checked_sub(1)?)
        }
    };
    let (unit, units) = match (counting.unit, text.encoding()) {
        // The tool counted the bytes of the UTF-16 file, which is held as UTF-8 here.
        (Unit::Byte, Encoding::Utf16 { .. }) if units.is_multiple_of(2) => (Unit::Utf16, units / 2),
        (Unit::Byte, Encoding::Utf16 { .. }) => return None,
        (unit, _) => (unit, units),
    };
    Some(from + advance(&bytes[from..to], units, unit)?)
}

/// A line, up to the character that ends it.
fn line_of(text: &Text, line: usize, counting: Counting) -> Option<ByteRange> {
    let start = line_start(text, line, counting)?;
    let rest = &text.bytes()[start..];
    let length = if counting.lone_cr { memchr::memchr2(b'\n', b'\r', rest) } else { memchr::memchr(b'\n', rest) };
    let ends_in_crlf = |length: &usize| counting.counts_ending && rest[*length..].starts_with(b"\r\n");
    Some(start..start + length.map_or(rest.len(), |length| length + usize::from(ends_in_crlf(&length))))
}

fn line_start(text: &Text, line: usize, counting: Counting) -> Option<usize> {
    let bytes = text.bytes();
    if line == 1 && counting.counts_bom {
        return Some(0);
    }
    if counting.lone_cr && text.has_lone_cr() && line > 1 {
        let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
        return memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line).nth(line - 2).map(|at| at + 1);
    }
    (1..=text.line_count() + 1).contains(&line).then(|| text.line_start(line))
}

/// The length in bytes of the first `units` of `bytes`, unless that is past the end or inside a character.
fn advance(bytes: &[u8], units: usize, unit: Unit) -> Option<usize> {
    if matches!(unit, Unit::Byte | Unit::Utf8) {
        // Whether a character that starts this many bytes back reaches past the position.
        let covers = |back: usize| first_character(&bytes[units - back..]).is_some_and(|c| c.len_utf8() > back);
        return (units <= bytes.len() && !(1..=units.min(3)).any(covers)).then_some(units);
    }
    let mut counted = 0;
    let mut length = 0;
    while counted < units {
        let rest = bytes.get(length..).filter(|rest| !rest.is_empty())?;
        // ASCII is skipped a block at a time, since an offset can be far into a large file.
        let block = &rest[..rest.len().min(units - counted).min(64)];
        let (width, size) = match (first_character(rest), unit) {
            (Some('\t'), Unit::TabStops) => (TAB_STOP - counted % TAB_STOP, 1),
            _ if unit != Unit::TabStops && block.is_ascii() => (block.len(), block.len()),
            (Some(c), Unit::Utf16) => (c.len_utf16(), c.len_utf8()),
            (Some(c), _) => (1, c.len_utf8()),
            // Tools that count in UTF-16 put one U+FFFD for a broken sequence; the others take it byte by byte.
            (None, Unit::Utf16) => (1, rest[..rest.len().min(4)].utf8_chunks().next()?.invalid().len()),
            (None, _) => (1, 1),
        };
        counted += width;
        length += size;
    }
    (counted == units).then_some(length)
}

fn first_character(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::splice::apply;

    const FILE: &str = "\u{feff}😀\té\r\nb\r\n";

    fn at(line: usize, column: usize) -> Position {
        Position::At { line, column }
    }

    /// The file with `|` in place of the range.
    fn mark(file: &[u8], start: Position, end: Position, counting: Counting) -> Result<String, Miss> {
        let text = Text::new(file.to_vec());
        let splice = locate(&text, &Range::new(start, end, counting, "|".into()))?;
        Ok(String::from_utf8_lossy(&apply(text.bytes(), [&splice])).into_owned())
    }

    #[test]
    fn every_unit_finds_the_same_place() {
        let utf16: Vec<u8> = FILE.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (file, position, counting) in [
            (FILE.as_bytes(), at(1, 3), Counting::after_bom(Unit::CodePoint)),
            (FILE.as_bytes(), at(1, 4), Counting::with_bom(Unit::CodePoint)),
            (FILE.as_bytes(), at(1, 9), Counting::with_bom(Unit::TabStops)),
            (FILE.as_bytes(), at(1, 9), Counting::with_bom(Unit::Utf8)),
            (FILE.as_bytes(), at(1, 4), Counting::after_bom(Unit::Utf16)),
            (FILE.as_bytes(), Position::Offset(3), Counting::after_bom(Unit::Utf16)),
            (FILE.as_bytes(), Position::Offset(8), Counting::with_bom(Unit::Byte)),
            (&utf16, Position::Offset(8), Counting::with_bom(Unit::Byte)),
            (&utf16, at(1, 3), Counting::after_bom(Unit::CodePoint)),
        ] {
            let marked = mark(file, position, position, counting);
            assert_eq!(marked.as_deref(), Ok("\u{feff}😀\t|é\r\nb\r\n"), "{position:?} {counting:?}");
        }
    }

    #[test]
    fn a_position_outside_the_file_or_inside_a_character_has_no_place() {
        for (position, unit) in [
            (Position::Offset(1), Unit::Byte),
            (Position::Offset(6), Unit::Byte),
            (Position::Offset(16), Unit::Byte),
            (Position::Offset(usize::MAX), Unit::Byte),
            (Position::Offset(usize::MAX), Unit::Utf16),
            (Position::Offset(2), Unit::Utf16),
            (at(1, 5), Unit::TabStops),
            (at(1, 0), Unit::CodePoint),
            (at(0, 1), Unit::CodePoint),
            (at(2, 4), Unit::CodePoint),
            (at(4, 1), Unit::Unknown),
        ] {
            let marked = mark(FILE.as_bytes(), position, position, Counting::with_bom(unit));
            assert!(matches!(marked, Err(Miss::Gone(_))), "{position:?} {unit:?}: {marked:?}");
        }
    }

    #[test]
    fn a_byte_order_mark_stays_first_and_a_crlf_whole() {
        let bytes = |start, end| mark(FILE.as_bytes(), start, end, Counting::with_bom(Unit::Byte)).unwrap();
        assert_eq!(bytes(Position::Offset(0), Position::Offset(0)), "\u{feff}|😀\té\r\nb\r\n");
        assert_eq!(bytes(at(2, 1), at(2, 3)), "\u{feff}😀\té\r\n|\r\n");
        assert_eq!(bytes(at(2, 3), at(2, 3)), "\u{feff}😀\té\r\nb|\r\n");
        assert_eq!(bytes(at(2, 1), Position::LineEnd(2)), "\u{feff}😀\té\r\n|\r\n");
    }

    #[test]
    fn bytes_that_are_not_utf8_are_counted_as_their_tools_do() {
        let insert = |units, unit| {
            mark(b"\xe2\x82a\xa9b", Position::Offset(units), Position::Offset(units), Counting::with_bom(unit))
        };
        for (units, unit) in [(3, Unit::Byte), (3, Unit::CodePoint), (2, Unit::Utf16)] {
            assert_eq!(insert(units, unit).as_deref(), Ok("\u{fffd}a|\u{fffd}b"), "{unit:?}");
        }
    }
}
