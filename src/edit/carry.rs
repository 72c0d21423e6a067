//! Moves an edit from the version of a file that it was written for to a later one.

use std::ops::Range;

use super::Splice;
use super::diff::changed_lines;
use super::text::Text;

/// Knows how the lines of a file have moved between the version `then` and the version `now`.
pub struct Carrier<'a> {
    then: Text,
    now: &'a Text,
    runs: Vec<ChangedLines>,
}

/// Lines that changed, as indices into the earlier version.
struct ChangedLines {
    lines: Range<usize>,
    /// `lines`, widened by equal lines beside them: of two equal lines, a diff cannot tell which was added or removed.
    possible_lines: Range<usize>,
    /// Where the run ends in the later version.
    end_now: usize,
}

impl<'a> Carrier<'a> {
    pub fn new(then: Text, now: &'a Text) -> Self {
        let (old, new) = (lines(&then), lines(now));
        let runs = changed_lines(&old, &new).into_iter().map(|(removed, added)| {
            let (up, down) = match (removed.is_empty(), added.is_empty()) {
                (false, true) => slack(&old, &removed),
                (true, false) => slack(&new, &added),
                _ => (0, 0),
            };
            ChangedLines {
                possible_lines: removed.start.saturating_sub(up)..removed.end + down,
                lines: removed,
                end_now: added.end,
            }
        });
        let runs = runs.collect();
        Self { then, now, runs }
    }

    /// The earlier version.
    pub fn then(&self) -> &Text {
        &self.then
    }

    /// The same edit in the later version, unless its lines, or `margin` lines around them, have changed.
    pub fn carry(&self, splice: &Splice, margin: usize) -> Option<Splice> {
        let span = self.then.lines_of(&splice.range());
        let (first, end) = ((span.first - 1).saturating_sub(margin), span.last + margin);
        let inserts = splice.start == splice.end;
        let disturbs = |run: &ChangedLines| {
            // If lines were added just where this edit adds some, it may have been made already.
            let same_gap =
                inserts && run.lines.is_empty() && run.possible_lines.start <= end && first <= run.possible_lines.end;
            let may_overlap = run.possible_lines.start < end && first < run.possible_lines.end;
            same_gap || may_overlap
        };
        if self.runs.iter().any(disturbs) {
            return None;
        }
        let line_now = match self.runs.iter().rfind(|run| run.lines.end < span.first) {
            Some(run) => span.first - run.lines.end + run.end_now,
            None => span.first,
        };
        let start = (self.now.line_start(line_now) + splice.start).checked_sub(self.then.line_start(span.first))?;
        let range = start..start + splice.end - splice.start;
        let same = self.now.bytes().get(range.clone()) == self.then.bytes().get(splice.range());
        same.then(|| Splice { start: range.start, end: range.end, ..splice.clone() })
    }
}

fn lines(text: &Text) -> Vec<&[u8]> {
    (1..=text.line_count()).map(|n| &text.bytes()[text.line_start(n)..text.line_start(n + 1)]).collect()
}

/// How far up and down a block of `lines` can slide and still be the same difference.
fn slack(lines: &[&[u8]], block: &Range<usize>) -> (usize, usize) {
    let up = (1..=block.start).take_while(|n| lines[block.start - n] == lines[block.end - n]).count();
    let down = (0..lines.len() - block.end).take_while(|n| lines[block.start + n] == lines[block.end + n]).count();
    (up, down)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carried(then: &str, now: &str, range: Range<usize>) -> Option<Range<usize>> {
        let (then, now) = (Text::new(then.into()), Text::new(now.into()));
        Carrier::new(then, &now).carry(&Splice::new(range, b"x".to_vec()), 0).map(|splice| splice.range())
    }

    #[test]
    fn follows_lines_that_moved() {
        assert_eq!(carried("a\nbb\nc\n", "new\na\nbb\nd\n", 3..4), Some(7..8));
        assert_eq!(carried("a\nbb\nc\n", "bb\nc\n", 2..5), Some(0..3));
        assert_eq!(carried("a\nb\n", "a\nnew\nb\n", 2..3), Some(6..7));
        assert_eq!(carried("a\nb\n", "long\nb\n", 4..4), Some(7..7));
    }

    #[test]
    fn drops_an_edit_whose_place_changed() {
        assert_eq!(carried("a\nb\n", "a\nB\n", 2..3), None);
        assert_eq!(carried("a\nb\n", "a\nx\nb\n", 2..2), None);
        assert_eq!(carried("a\nb\n", "a\nnew\nb\n", 0..4), None);
        for either_copy in [0..2, 2..4] {
            assert_eq!(carried("a\na\nb\n", "a\nb\n", either_copy), None);
        }
    }
}
