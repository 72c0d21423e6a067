//! Places one hunk of a unified diff. Context must match exactly; only the line number may be off.

use super::Splice;
use super::miss::{Miss, past_the_end};
use super::text::{BOM, Text, without_ending};
use crate::model::deferral::Ambiguity;
use crate::model::{Hunk, HunkLine};

pub fn locate(text: &Text, hunk: &Hunk) -> Result<Vec<Splice>, Miss> {
    let side = |new: bool| -> Vec<&[u8]> {
        let on_side = hunk.lines.iter().filter_map(|line| match line {
            HunkLine::Keep(line) => Some(line),
            HunkLine::Remove(line) => (!new).then_some(line),
            HunkLine::Add(line) => new.then_some(line),
        });
        on_side.map(|line| without_ending(without_bom(line))).collect()
    };
    let (old, new) = (side(false), side(true));
    // Whether the file has these lines from line `first` on.
    let holds = |side: &[&[u8]], first: usize| {
        first.saturating_add(side.len()) <= text.line_count() + 1
            && side.iter().zip(first..).all(|(line, number)| text.line(number) == *line)
    };
    let places = |side: &[&[u8]]| -> Vec<usize> {
        (1..=text.line_count()).filter(|&first| !side.is_empty() && holds(side, first)).collect()
    };
    // A hunk that has context on one side only still matches after it has been applied, so look for its new side too.
    let applied_around = |first: usize| {
        let earliest = (first + old.len()).saturating_sub(new.len()).max(1);
        new.len() > old.len() && (earliest..=first).any(|at| holds(&new, at))
    };

    let first = match hunk.start {
        Some(start) if start >= 1 && holds(&old, start) => start,
        Some(start) if old.is_empty() => return Err(past_the_end(text, start)),
        Some(start) if start >= 1 && !new.is_empty() && holds(&new, start) && !old.starts_with(&new) => {
            return Err(Miss::AlreadyThere);
        }
        _ => match places(&old).as_slice() {
            [only] => *only,
            [] if places(&new).len() == 1 => return Err(Miss::AlreadyThere),
            [] => return Err(Miss::Gone("hunk does not match the file".into())),
            several => {
                return Err(Ambiguity::HunkMatches(several.to_vec()).into());
            }
        },
    };
    if applied_around(first) {
        return Err(Miss::AlreadyThere);
    }
    Ok(splices(text, hunk, first))
}

fn without_bom(line: &str) -> &[u8] {
    line.as_bytes().strip_prefix(BOM).unwrap_or(line.as_bytes())
}

/// One splice for each run of changed lines.
fn splices(text: &Text, hunk: &Hunk, first: usize) -> Vec<Splice> {
    let is_kept = |line: &HunkLine| matches!(line, HunkLine::Keep(_));
    let mut found = Vec::new();
    let mut number = first;
    for run in hunk.lines.chunk_by(|a, b| is_kept(a) == is_kept(b)) {
        let start = text.line_start(number);
        let mut added = Vec::new();
        let mut ends_in_newline = true;
        for line in run {
            match line {
                HunkLine::Add(line) if start == text.line_start(1) => added.extend_from_slice(without_bom(line)),
                HunkLine::Add(line) => added.extend_from_slice(line.as_bytes()),
                HunkLine::Keep(line) | HunkLine::Remove(line) => {
                    number += 1;
                    ends_in_newline = line.ends_with('\n');
                }
            }
        }
        if run.iter().all(is_kept) {
            continue;
        }
        let end = text.line_start(number);
        // A diff written by hand does not mark a missing final newline, so a file that lacks one goes on lacking it.
        let unterminated = text.line_count() > 0 && !text.bytes().ends_with(b"\n");
        if end == text.bytes().len() && unterminated && ends_in_newline {
            added.truncate(without_ending(&added).len());
            if start == end {
                added.insert(0, b'\n');
            }
        }
        found.push(Splice::new(start..end, text.in_local_endings(&added, start)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::splice::apply;

    fn run(file: &str, start: Option<usize>, diff: &str) -> Result<String, Miss> {
        let line = |line: &str| match line.split_at(1) {
            ("-", rest) => HunkLine::Remove(rest.into()),
            ("+", rest) => HunkLine::Add(rest.into()),
            (_, rest) => HunkLine::Keep(rest.into()),
        };
        let text = Text::new(file.into());
        let hunk = Hunk { start, lines: diff.split_inclusive('\n').map(line).collect() };
        locate(&text, &hunk).map(|splices| String::from_utf8(apply(text.bytes(), &splices)).unwrap())
    }

    #[test]
    fn places_hunks() {
        assert_eq!(run("z\na\nb\n", Some(1), " a\n-b\n+c\n").unwrap(), "z\na\nc\n");
        assert_eq!(run("a\r\nb\r\n", None, "-a\n+x\n b\n+y\n").unwrap(), "x\r\nb\r\ny\r\n");
        assert_eq!(run("a\nb", None, " b\n+c\n").unwrap(), "a\nb\nc");
        assert_eq!(run("a\nb\n", Some(2), "-b\n+b").unwrap(), "a\nb");
        assert_eq!(run("a\nb\n", Some(3), "+c\n").unwrap(), "a\nb\nc\n");
        assert_eq!(run("\u{feff}a\n", Some(1), "-\u{feff}a\n+\u{feff}b\n").unwrap(), "\u{feff}b\n");
    }

    #[test]
    fn refuses_hunks() {
        assert_eq!(run("a\nc\n", Some(1), " a\n-b\n+c\n"), Err(Miss::AlreadyThere));
        assert_eq!(run("a\nb\n", Some(1), " a\n+b\n"), Err(Miss::AlreadyThere));
        assert!(matches!(run("b\nz\nb\n", Some(2), "-b\n+c\n"), Err(Miss::Unclear(_))));
        assert!(matches!(run("a\n", Some(1), "-b\n+c\n"), Err(Miss::Gone(_))));
    }
}
