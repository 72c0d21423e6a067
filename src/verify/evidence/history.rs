//! Follows a file through the fixes, and keeps for each where the code that it changed is now.

use std::ops::Range;

use super::diff::{self, Hunk};
use super::languages::{Grammar, indent_at, text_before, text_from};
use super::source::{CodeLine, Source};
use crate::edit::changed_lines;
use crate::model::RepoPath;

/// A place where a fix changed code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Spot {
    pub range: Range<usize>,
    /// Set where whole lines were deleted: how far the first was indented, which tells the block that it was in.
    pub deleted_indent: Option<usize>,
}

pub struct History {
    path: RepoPath,
    pub source: Source,
    /// Each with the number of its fix.
    pub spots: Vec<(usize, Spot)>,
}

impl History {
    pub fn new(path: &RepoPath, grammar: Option<&'static dyn Grammar>, text: Vec<u8>) -> Self {
        Self { path: path.clone(), source: Source::new(path, grammar, text), spots: Vec::new() }
    }

    /// Goes on to the next version. `fix` made it, unless it is only the way to a later fix's starting point.
    pub fn advance(&mut self, text: Vec<u8>, fix: Option<usize>) {
        let hunks = diff::hunks(&self.source.text, &text);
        let (Some(first), Some(last)) = (hunks.first(), hunks.last()) else { return };
        let next = self.source.edited(&self.path, text, first.old.start..last.old.end, first.new.start..last.new.end);
        let trimmed: Vec<Hunk> = hunks.iter().map(|hunk| hunk.trimmed(&self.source.text, &next.text)).collect();
        for (_, spot) in &mut self.spots {
            spot.range = diff::carry(&trimmed, spot.range.clone());
        }
        if let Some(fix) = fix {
            let spots = hunks.iter().flat_map(|hunk| changed_code(&self.source, &next, hunk));
            self.spots.extend(spots.map(|spot| (fix, spot)));
        }
        self.source = next;
    }
}

fn changed_code(old: &Source, new: &Source, hunk: &Hunk) -> Vec<Spot> {
    let (old_lines, new_lines) = (old.code_lines(hunk.old.clone()), new.code_lines(hunk.new.clone()));
    let deletion =
        |at: usize, first: usize| Spot { range: at..at, deleted_indent: Some(indent_at(&old.text, first).len()) };
    let mut spots = Vec::new();
    for (removed, added) in changed_lines(&codes(&old_lines), &codes(&new_lines)) {
        let place = new_lines.get(added.start).map_or(hunk.new.end, |next| next.range.start);
        let (removed, added) = (&old_lines[removed], &new_lines[added]);
        if added.is_empty() {
            spots.extend(match removed.iter().find(|line| !only_closes(line)) {
                Some(first) => Some(deletion(place, first.range.start)),
                // A closing brace is no statement, and its place may be behind a `return`. What it closed must run.
                None => end_of_code_before(new, place),
            });
            continue;
        }
        if removed.len() > added.len() {
            spots.extend(cut_from_neighbours(old, removed, new, added));
        }
        for (at, line) in added.iter().enumerate() {
            let range = match removed.len() == added.len() {
                true => changed_part(old, &removed[at], new, line),
                false => line.range.clone(),
            };
            spots.push(Spot { range, deleted_indent: None });
        }
    }
    // A comment's opening mark on a line of its own turns the code below it off.
    let is_commented = (old.resumes_in_comment(hunk.old.end), new.resumes_in_comment(hunk.new.end));
    if spots.is_empty() && is_commented.0 != is_commented.1 {
        spots.push(deletion(hunk.new.end, hunk.old.end));
    }
    spots
}

fn end_of_code_before(source: &Source, offset: usize) -> Option<Spot> {
    let last = source.last_code_before(offset)?;
    Some(Spot { range: last..last + 1, deleted_indent: None })
}

fn only_closes(line: &CodeLine) -> bool {
    line.code.trim_ascii() == b"}"
}

/// Where `added` replaces more lines, those at either end may be gone from a block above or below it.
fn cut_from_neighbours(old: &Source, removed: &[CodeLine], new: &Source, added: &[CodeLine]) -> Vec<Spot> {
    let depth = |source: &Source, offset: usize| indent_at(&source.text, offset).len();
    let (start, end) = (added[0].range.start, added[added.len() - 1].range.end);
    let (above, below) = (text_before(&new.text, start), text_from(&new.text, end));
    let ends = [(&removed[0], start, above, Some(start)), (&removed[removed.len() - 1], end, below, below)];
    let mut spots = Vec::new();
    for (gone, beside, neighbour, place) in ends {
        let indent = depth(old, gone.range.start);
        if indent > depth(new, beside) && neighbour.is_some_and(|at| depth(new, at) == indent) {
            spots.extend(place.map(|at| Spot { range: at..at, deleted_indent: Some(indent) }));
        }
    }
    spots
}

fn codes(lines: &[CodeLine]) -> Vec<&[u8]> {
    lines.iter().map(|line| line.code.as_slice()).collect()
}

/// A line may hold several statements, of which only one was changed.
fn changed_part(old: &Source, old_line: &CodeLine, new: &Source, line: &CodeLine) -> Range<usize> {
    let part = Hunk { old: old_line.range.clone(), new: line.range.clone() }.trimmed(&old.text, &new.text).new;
    if !new.text[part.clone()].trim_ascii().is_empty() {
        return part;
    }
    // Something was taken out, or only spaces changed: the text on either side stands for that.
    let is_text = |at: &usize| !new.text[*at].is_ascii_whitespace();
    let start = (line.range.start..part.start).rfind(is_text).unwrap_or(part.start);
    start..(part.end..line.range.end).find(is_text).map_or(part.end, |at| at + 1)
}
