//! Turns a tool's replacements into a fix.

use crate::model::deferral::Unusable;
use crate::model::{Deferral, Edit, Fix, Op, Position, Range};

/// Replacements, each with its file.
pub type Ranges = Vec<(String, Range)>;

/// A fix of no ranges is only prose.
pub fn fix(ranges: Ranges, is_safe: bool) -> Fix {
    let edits: Vec<Edit> = ranges.into_iter().map(|(file, range)| Edit { file, op: Op::Range(range) }).collect();
    match (edits.is_empty(), is_safe) {
        (true, _) => Fix::Prose,
        (false, true) => Fix::Edits(edits),
        (false, false) => Fix::Unsafe(edits),
    }
}

pub fn in_file(file: &str, ranges: impl IntoIterator<Item = Range>) -> Ranges {
    ranges.into_iter().map(|range| (file.to_owned(), range)).collect()
}

pub fn withheld(reason: Unusable) -> Fix {
    Fix::Withheld(Deferral::Unusable(reason))
}

pub fn at(line: u32, column: u32) -> Position {
    Position::At { line: line as usize, column: column as usize }
}

/// A notebook's positions count in its cells, not in the file.
pub fn is_notebook(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".ipynb")
}

/// Whether two of the replacements are for the same text or the same gap, as alternatives are.
pub fn compete(ranges: &Ranges) -> bool {
    let mut places: Vec<_> = ranges.iter().map(|(file, range)| (file, range.start, range.end)).collect();
    places.sort_unstable();
    places.array_windows().any(|[earlier, later]| {
        let ((file, _, end), (later_file, later_start, _)) = (earlier, later);
        earlier == later || (file == later_file && later_start < end)
    })
}

/// Whether two of the replacements put different words in place of the very same text.
pub fn has_alternatives(ranges: &Ranges) -> bool {
    let replacing = ranges.iter().filter(|(_, range)| range.start != range.end);
    let mut places: Vec<_> = replacing.map(|(file, range)| ((file, range.start, range.end), &range.new)).collect();
    places.sort_unstable();
    places.array_windows().any(|[(place, new), (other_place, other)]| place == other_place && new != other)
}

/// Ranks the inserted brackets of a fix that counts in offsets, so that those of two fixes nest.
/// Otherwise two fixes that close a bracket at one place would look like one edit.
pub fn nest_brackets(ranges: &mut Ranges) {
    let offsets = ranges.iter().flat_map(|(_, range)| [range.start, range.end]).filter_map(|position| match position {
        Position::Offset(offset) => i32::try_from(offset).ok(),
        _ => None,
    });
    let (Some(first), Some(last)) = (offsets.clone().min(), offsets.max()) else { return };
    for (_, range) in ranges.iter_mut().filter(|(_, range)| first < last && range.start == range.end) {
        let count = |brackets: [char; 3]| range.new.matches(brackets).count();
        // A closing bracket comes first if its fix starts later; an opening one, if its fix ends later.
        range.rank = match count(['(', '[', '{']).cmp(&count([')', ']', '}'])) {
            std::cmp::Ordering::Less => -1 - first,
            std::cmp::Ordering::Equal => 0,
            std::cmp::Ordering::Greater => i32::MAX - last,
        };
    }
}
