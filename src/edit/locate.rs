//! Finds the bytes that a stated edit means.

use crate::model::deferral::Ambiguity;
use std::ops::Range;

use super::miss::{Miss, past_the_end};
use super::text::{Text, lines, without_ending};
use super::{Splice, hunk, indent, position};
use crate::model::text::to_lf;
use crate::model::{LineSpan, Op};

/// The limits on one `replace_all`, since each match is held with its own copy of the new text.
const MOST_MATCHES: usize = 200_000;
const MOST_NEW_BYTES: usize = 32 << 20;

/// Places an edit of a file's content. An operation on the whole file has no splices.
pub fn locate(text: &Text, op: &Op) -> Result<Vec<Splice>, Miss> {
    match op {
        Op::Replace { old, new, all, near } => replace(text, old.as_bytes(), new.as_bytes(), *all, *near),
        Op::Token { old, new, lines } => token(text, old, new, *lines).map(|splice| vec![splice]),
        Op::Lines { lines, new } => whole_lines(text, *lines, new.as_bytes()).map(|splice| vec![splice]),
        Op::Hunk(stated) => hunk::locate(text, stated),
        Op::Range(range) => position::locate(text, range).map(|splice| vec![splice]),
        Op::Rewrite { lines, new } => {
            // A byte order mark is part of the first line here.
            let start = |line: usize| if line == 0 { 0 } else { text.line_start(line + 1) };
            Ok(vec![Splice::new(start(lines.start)..start(lines.end), new.clone())])
        }
        Op::Create { .. } | Op::CreateBytes { .. } | Op::Delete { .. } | Op::Rename { .. } | Op::SetExecutable(_) => {
            Ok(Vec::new())
        }
    }
}

fn replace(text: &Text, old: &[u8], new: &[u8], all: bool, near: Option<LineSpan>) -> Result<Vec<Splice>, Miss> {
    let (old, new) = (to_lf(old), to_lf(new));
    if old == new {
        return Err(Ambiguity::NoChange.into());
    }
    let mut old_matches = text.find(&old);
    // A YAML block scalar ends in a newline that the file's last line may lack.
    if old_matches.is_empty() && old.ends_with(b"\n") && !text.bytes().ends_with(b"\n") {
        let last = text.find(without_ending(&old)).pop().filter(|found| found.end == text.bytes().len());
        if let Some(last) = last {
            return Ok(vec![trimmed(text, last, without_ending(&new))]);
        }
    }
    let new_matches = text.find(&new);
    let cited = |found: &Range<usize>| near.is_some_and(|near| touches(text.lines_of(found), near));
    // Old text that is part of the new text is what the fix leaves behind, and needs no fixing.
    old_matches.retain(|found| !is_inside(found, &new_matches));
    if near.is_some() && !all {
        // Away from the cited line, `x = 1` inside `max = 10` is chance, not text that moved.
        old_matches.retain(|found| cited(found) || text.is_whole_token(found));
    }

    // If the new text is part of the old, as `if a` is of `if a and b`, finding it shows that the fix is there only
    // when it makes up whole lines.
    let shortens = memchr::memmem::find(&old, &new).is_some();
    let shows_fix = |found: &Range<usize>| {
        let fills_lines =
            text.bytes()[text.whole_lines(found)].trim_ascii() == text.bytes()[found.clone()].trim_ascii();
        text.is_whole_token(found) && (fills_lines || !shortens)
    };
    let fixed_where_cited = new_matches.iter().any(|found| cited(found) && shows_fix(found));
    if old_matches.is_empty() {
        let is_block = lines(&old).count() > 1;
        if is_block
            && text.find(&old).is_empty()
            && let Some((old, new)) = indent::at_depth_of(text, &old, &new)
        {
            return replace(text, &old, &new, all, near);
        }
        return Err(match new_matches.as_slice() {
            [] if !shortens && lines(&new).count() > 1 && indent::at_depth_of(text, &new, &new).is_some() => {
                Miss::AlreadyThere
            }
            _ if fixed_where_cited => Miss::AlreadyThere,
            [only] if shows_fix(only) => Miss::AlreadyThere,
            _ if all && new_matches.iter().any(shows_fix) => Miss::AlreadyThere,
            _ => not_found(text, &old),
        });
    }
    if all {
        old_matches.dedup_by(|next, kept| next.start < kept.end);
        if old_matches.len() > MOST_MATCHES || old_matches.len().saturating_mul(new.len()) > MOST_NEW_BYTES {
            return Err(Miss::TooLarge);
        }
        return Ok(old_matches.into_iter().map(|found| trimmed(text, found, &new)).collect());
    }
    let on_line: Vec<&Range<usize>> = old_matches.iter().filter(|found| cited(found)).collect();
    match (on_line.as_slice(), old_matches.as_slice()) {
        ([], _) if fixed_where_cited => Err(Miss::AlreadyThere),
        (&[found], _) | ([], [found]) => Ok(vec![trimmed(text, found.clone(), &new)]),
        _ => Err(Ambiguity::TextMatches(old_matches.iter().map(|found| text.line_at(found.start)).collect()).into()),
    }
}

/// Says why `old` is not in the file.
fn not_found(text: &Text, old: &[u8]) -> Miss {
    let squeeze = |bytes: &[u8]| -> Vec<u8> { bytes.iter().copied().filter(|b| !b.is_ascii_whitespace()).collect() };
    let indented_differently = lines(old).count() > 1
        && !old.trim_ascii().is_empty()
        && memchr::memmem::find(&squeeze(text.bytes()), &squeeze(old)).is_some();
    Miss::Gone(if indented_differently {
        "old text differs from the file in white space; quote it exactly".into()
    } else {
        "old text not found".into()
    })
}

fn touches(a: LineSpan, b: LineSpan) -> bool {
    a.first <= b.last && b.first <= a.last
}

/// Whether one of `others`, which are sorted, covers `range`.
fn is_inside(range: &Range<usize>, others: &[Range<usize>]) -> bool {
    let before = others.partition_point(|other| other.start <= range.start);
    others[..before].last().is_some_and(|other| range.end <= other.end)
}

fn token(text: &Text, old: &str, new: &str, cited: LineSpan) -> Result<Splice, Miss> {
    let tokens = |needle: &str| -> Vec<Range<usize>> {
        text.find(needle.as_bytes()).into_iter().filter(|found| text.is_whole_token(found)).collect()
    };
    let on_lines = |found: &Range<usize>| touches(text.lines_of(found), cited);
    let (old_matches, new_matches) = (tokens(old), tokens(new));
    let matches: Vec<&Range<usize>> =
        old_matches.iter().filter(|found| on_lines(found) && !is_inside(found, &new_matches)).collect();
    match matches.as_slice() {
        &[found] => Ok(Splice::new(found.clone(), text.in_local_endings(new.as_bytes(), found.start))),
        [] if new_matches.iter().any(on_lines) && !old.contains(new) => Err(Miss::AlreadyThere),
        [] if text.find(old.as_bytes()).is_empty() => Err(Miss::Gone(format!("`{old}` not found"))),
        _ => Err(Ambiguity::TokenMatches { token: old.to_owned(), lines: cited, times: matches.len() }.into()),
    }
}

fn whole_lines(text: &Text, cited: LineSpan, new: &[u8]) -> Result<Splice, Miss> {
    let wanted: Vec<&[u8]> = lines(new).map(without_ending).collect();
    let is_already_there = wanted.len() > cited.last.saturating_sub(cited.first)
        && cited.first.saturating_add(wanted.len() - 1) <= text.line_count()
        && wanted.iter().zip(cited.first..).all(|(line, number)| text.line(number) == *line);
    if is_already_there {
        return Err(Miss::AlreadyThere);
    }
    let range = text.range_of(cited).ok_or_else(|| past_the_end(text, cited.last))?;
    let mut new = without_ending(new).to_vec();
    if !wanted.is_empty() && text.bytes()[range.clone()].ends_with(b"\n") {
        new.push(b'\n');
    }
    Ok(trimmed(text, range, &new))
}

/// Replaces `range`, less the lines at either end that only quote context, so
/// that edits which quote each other's lines still compose.
fn trimmed(text: &Text, range: Range<usize>, new: &[u8]) -> Splice {
    let old = &text.bytes()[range.clone()];
    let (old_head, new_head) = equal_lines_length(lines(old), lines(new));
    let (old, new) = (&old[old_head..], &new[new_head..]);
    let (old_tail, new_tail) = equal_lines_length(lines(old).rev(), lines(new).rev());
    let start = range.start + old_head;
    Splice::new(start..range.end - old_tail, text.in_local_endings(&new[..new.len() - new_tail], start))
}

/// How many bytes the equal lines at the start take on each side. The two differ if the line endings do.
fn equal_lines_length<'a>(old: impl Iterator<Item = &'a [u8]>, new: impl Iterator<Item = &'a [u8]>) -> (usize, usize) {
    let mut old_length = 0;
    let mut new_length = 0;
    for (old_line, new_line) in old.zip(new).take_while(|(old, new)| to_lf(old) == to_lf(new)) {
        old_length += old_line.len();
        new_length += new_line.len();
    }
    (old_length, new_length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::splice::apply;

    fn run(file: &str, op: Op) -> Result<String, Miss> {
        let text = Text::new(file.into());
        locate(&text, &op).map(|splices| String::from_utf8(apply(text.bytes(), &splices)).unwrap())
    }

    fn swap(old: &str, new: &str, line: Option<usize>) -> Op {
        Op::Replace { old: old.into(), new: new.into(), all: false, near: line.map(LineSpan::one) }
    }

    fn suggest(first: usize, last: usize, new: &str) -> Op {
        Op::Lines { lines: LineSpan { first, last }, new: new.into() }
    }

    #[test]
    fn places_edits() {
        let word = |old: &str, new: &str| Op::Token { old: old.into(), new: new.into(), lines: LineSpan::one(1) };
        let all = Op::Replace { old: "aa".into(), new: "b".into(), all: true, near: None };
        for (file, op, want) in [
            ("a\nb\na\n", swap("a", "c", Some(3)), "a\nb\nc\n"),
            ("\n\nx = 1\n", swap("x = 1", "x = 2", Some(1)), "\n\nx = 2\n"),
            ("a\r\nb\r\nc\r\n", swap("a\nb", "x\ny\nz", None), "x\r\ny\r\nz\r\nc\r\n"),
            ("a\nb", swap("b\n", "c\n", None), "a\nc"),
            ("a\nb\n", swap("a\nb\n", "a\nx\nb\n", None), "a\nx\nb\n"),
            ("aaaaa", all, "bba"),
            ("\u{feff}a\nb", suggest(1, 1, "x"), "\u{feff}x\nb"),
            ("a\nb", suggest(2, 2, "x\n"), "a\nx"),
            ("a\r\nb\r\n", suggest(1, 1, "x\ny"), "x\r\ny\r\nb\r\n"),
            ("a\nb\nc\n", suggest(1, 2, ""), "c\n"),
            ("a\nb\n", suggest(1, 1, "\n"), "\nb\n"),
            ("a\nb\n", suggest(1, 2, "a"), "a\n"),
            ("teh tehran “x”\n", word("teh", "the"), "the tehran “x”\n"),
            ("“teh”\n", word("teh", "the"), "“the”\n"),
        ] {
            assert_eq!(run(file, op.clone()).as_deref(), Ok(want), "{op:?}");
        }
    }

    #[test]
    fn knows_a_fix_that_is_already_there() {
        for (file, op) in [
            ("x = 2\n", swap("x = 1", "x = 2", Some(9))),
            ("f()\ng()\n", swap("f()", "f()\ng()", None)),
            ("x = 2\nx = 1\n", swap("x = 1", "x = 2", Some(1))),
            ("a\nb\nc\n", suggest(1, 1, "a\nb")),
        ] {
            assert_eq!(run(file, op.clone()), Err(Miss::AlreadyThere), "{op:?}");
        }
    }

    #[test]
    fn never_guesses() {
        assert!(matches!(run("a\nb\na\n", swap("a", "c", Some(2))), Err(Miss::Unclear(_))));
        assert!(matches!(run("a a\n", swap("a", "c", Some(1))), Err(Miss::Unclear(_))));
        assert!(matches!(run("y\nmax = 10\n", swap("x = 1", "x = 2", Some(1))), Err(Miss::Gone(_))));
        assert!(matches!(run("if a or c:\n", swap("if a and b", "if a", Some(1))), Err(Miss::Gone(_))));
        assert!(matches!(run("a\n", suggest(2, usize::MAX, "x")), Err(Miss::Gone(_))));
    }
}
