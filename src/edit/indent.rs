//! Gives quoted code the indentation that it has in the file. Markdown and YAML blocks both lose it.

use super::Splice;
use super::miss::Miss;
use super::text::{Text, lines, without_ending};
use crate::model::deferral::Ambiguity;

fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

fn filled_lines(code: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    lines(code).map(without_ending).filter(|line| !line.trim_ascii().is_empty())
}

fn common_indentation(code: &[u8]) -> &[u8] {
    filled_lines(code).map(indentation).min_by_key(|indent| indent.len()).unwrap_or_default()
}

/// `code` with `to` in place of `from` at the start of each line. `None` if a line is indented by less.
fn moved(code: &[u8], from: &[u8], to: &[u8]) -> Option<Vec<u8>> {
    let line = |line: &[u8]| match line.trim_ascii() {
        [] => Some(line.to_vec()),
        _ => Some([to, line.strip_prefix(from)?].concat()),
    };
    Some(lines(code).map(line).collect::<Option<Vec<_>>>()?.concat())
}

/// `old` and `new` at the one depth at which the file has the lines of `old`.
pub fn at_depth_of(text: &Text, old: &[u8], new: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let from = common_indentation(old);
    let first = filled_lines(old).next()?.strip_prefix(from)?;
    let mut depths: Vec<&[u8]> = (1..=text.line_count())
        .filter_map(|number| text.line(number).strip_suffix(first))
        .filter(|depth| depth.trim_ascii().is_empty() && *depth != from)
        .collect();
    depths.sort_unstable();
    depths.dedup();
    let starts_line = |at: usize| text.line_start(text.line_at(at)) == at;
    let mut found = depths.into_iter().filter_map(|depth| {
        let old = moved(old, from, depth)?;
        text.find(&old).iter().any(|place| starts_line(place.start)).then_some((old, depth))
    });
    match (found.next(), found.next()) {
        (Some((old, depth)), None) => Some((old, moved(new, from, depth)?)),
        _ => None,
    }
}

/// For a replacement of one quoted line, which matched after the line's indentation.
pub fn fit_block(text: &Text, splice: Splice) -> Splice {
    let start = text.line_start(text.line_at(splice.start)).min(splice.start);
    let (ahead, old) = (&text.bytes()[start..splice.start], &text.bytes()[splice.range()]);
    let is_whole_line = ahead.trim_ascii().is_empty() && lines(old).count() == 1;
    match moved(&splice.text, b"", ahead) {
        Some(new) if is_whole_line => Splice::new(start..splice.end, new),
        _ => splice,
    }
}

/// Refuses a suggestion that repeats a line next to those that it replaces, since that line would be there twice.
pub fn check_neighbours(text: &Text, splice: &Splice) -> Result<(), Miss> {
    let old = &text.bytes()[splice.range()];
    let repeats = |new: Option<&[u8]>, number: usize| {
        let neighbour = if number == 0 { &[][..] } else { text.line(number).trim_ascii() };
        new.is_some_and(|new| new.trim_ascii() == neighbour)
            && neighbour.iter().any(u8::is_ascii_alphanumeric)
            && !matches!(neighbour, b"end" | b"fi" | b"done" | b"esac")
            && !filled_lines(old).any(|line| line.trim_ascii() == neighbour)
    };
    // A single line that becomes like its neighbour repeats nothing by accident.
    let grows = filled_lines(&splice.text).count() > filled_lines(old).count();
    let (above, below) = (text.line_at(splice.start) - 1, text.line_at(splice.end));
    let mut new = filled_lines(&splice.text);
    let ends = [(new.next(), above), (new.next_back(), below)];
    match ends.into_iter().find(|&(line, number)| grows && repeats(line, number)) {
        Some((_, number)) => Err(Ambiguity::RepeatsLine(number).into()),
        None => Ok(()),
    }
}

/// Indents a suggestion that starts at the margin, where the lines that it replaces do not.
pub fn fit_suggestion(text: &Text, splice: Splice) -> Result<Splice, Miss> {
    let old = &text.bytes()[splice.range()];
    let depths = |code| filled_lines(code).map(|line| indentation(line).len()).collect::<Vec<usize>>();
    let (old_depths, new_depths) = (depths(old), depths(&splice.text));
    let (Some(&depth @ 1..), Some(0)) = (old_depths.first(), new_depths.first()) else { return Ok(splice) };
    let indent = filled_lines(old).next().map(indentation).unwrap_or_default();
    let (old_rest, new_rest) = (&old_depths[1..], &new_depths[1..]);
    let is_shifted_whole = old_rest.iter().all(|&other| other >= depth)
        && (new_rest.is_empty()
            || new_rest.iter().any(|&other| other < depth)
            || old_rest.first().is_some_and(|second| second - depth == new_rest[0]));
    let new = if is_shifted_whole {
        moved(&splice.text, b"", indent)
    } else if old_rest.first() == new_rest.first() && !splice.text.starts_with(b"\n") {
        // Trimming a string takes the indentation off its first line only.
        Some([indent, &splice.text].concat())
    } else {
        None
    };
    // If that changes nothing, the fix is there already, or moving the lines out is the fix.
    let new = new.filter(|new| new != old).ok_or(Ambiguity::Indentation)?;
    Ok(Splice::new(splice.range(), new))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::{apply, locate};
    use crate::model::{LineSpan, Op};

    const FILE: &str = "def f(a):\n    if a:\n        g(a)\n    return a\n";

    fn suggest(first: usize, last: usize, new: &str) -> Result<String, Miss> {
        let text = Text::new(FILE.into());
        let splice = locate(&text, &Op::Lines { lines: LineSpan { first, last }, new: new.into() })?.remove(0);
        check_neighbours(&text, &splice)?;
        Ok(String::from_utf8(apply(text.bytes(), &[fit_suggestion(&text, splice)?])).unwrap())
    }

    #[test]
    fn a_suggestion_is_indented_as_its_lines_were() {
        let with_b = FILE.replace("if a", "if b");
        assert_eq!(suggest(2, 3, "if b:\n    g(a)\n"), Ok(with_b.clone()));
        assert_eq!(suggest(2, 3, "if b:\n        g(a)"), Ok(with_b));
        assert_eq!(suggest(4, 4, "b = a\nreturn b"), Ok(FILE.replace("return a", "b = a\n    return b")));
        assert_eq!(suggest(4, 4, "if a:\n    return 1"), Err(Ambiguity::Indentation.into()));
        assert_eq!(suggest(4, 4, "return a"), Err(Ambiguity::Indentation.into()));
    }

    #[test]
    fn a_suggestion_may_not_repeat_a_neighbour() {
        assert_eq!(suggest(3, 3, "    if a:\n        h(a)"), Err(Ambiguity::RepeatsLine(2).into()));
        assert_eq!(suggest(3, 3, "        h(a)\n    return a"), Err(Ambiguity::RepeatsLine(4).into()));
    }
}
