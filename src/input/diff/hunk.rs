//! One hunk. The counts on its `@@` line are used only if they fit its lines, since people and models miscount.

use crate::input::error::{Error, Result};
use crate::model::{Hunk, HunkLine};

/// The advice for any diff that cannot be read.
pub const NEXT: &str = "write it as `git diff` would";

/// What an `@@` line states.
struct Header {
    start: usize,
    /// How many lines the hunk has on each side.
    old: usize,
    new: usize,
}

fn header(line: &str) -> Option<Header> {
    let range = |text: &str| -> Option<(usize, usize)> {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u32>().ok()? as usize, count.parse().ok()?))
    };
    let mut words = line.strip_prefix("@@")?.split([' ', '@']).filter(|word| !word.is_empty());
    let (start, old) = range(words.next()?.strip_prefix('-')?)?;
    let (_, new) = range(words.next()?.strip_prefix('+')?)?;
    Some(Header { start, old, new })
}

/// Whether a `---` and `+++` pair opens these lines, and is not just a changed line that starts with dashes.
pub fn is_file_header(lines: &[&str]) -> bool {
    names_a_file(lines) || sides(lines).is_some() && lines.get(2).is_some_and(|line| line.starts_with("@@"))
}

/// What follows `---` and `+++`, if the lines start with those.
fn sides<'a>(lines: &[&'a str]) -> Option<(&'a str, &'a str)> {
    Some((lines.first()?.strip_prefix("--- ")?, lines.get(1)?.strip_prefix("+++ ")?))
}

fn names_a_file(lines: &[&str]) -> bool {
    sides(lines).is_some_and(|(old, new)| {
        old == new
            || old.starts_with("/dev/null")
            || new.starts_with("/dev/null")
            || old.trim_start_matches('"').starts_with("a/") && new.trim_start_matches('"').starts_with("b/")
    })
}

/// The end of a mail from `git format-patch`.
pub fn is_signature(lines: &[&str]) -> bool {
    matches!(lines, ["-- " | "--", version, ..] if version.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn only_adds(lines: &[HunkLine]) -> bool {
    lines.iter().all(|line| matches!(line, HunkLine::Add(_)))
}

fn is_blank(line: &str) -> bool {
    matches!(line, "" | "\r")
}

fn ends_body(lines: &[&str]) -> bool {
    let is_body = |line: &&str| is_blank(line) || line.starts_with([' ', '+', '-', '\\']);
    !lines.first().is_some_and(is_body) || is_file_header(lines) || is_signature(lines)
}

/// The length of the body, if the header's counts end it where a body can end.
fn length_by_counts(body: &[&str], header: &Header) -> Option<usize> {
    let (mut old, mut new, mut len) = (header.old, header.new, 0);
    while old > 0 || new > 0 || body.get(len).is_some_and(|line| line.starts_with('\\')) {
        match body.get(len)?.as_bytes() {
            _ if names_a_file(&body[len..]) => return None,
            [] | [b'\r'] | [b' ', ..] => (old, new) = (old.checked_sub(1)?, new.checked_sub(1)?),
            [b'-', ..] => old = old.checked_sub(1)?,
            [b'+', ..] => new = new.checked_sub(1)?,
            [b'\\', ..] => {}
            _ => return None,
        }
        len += 1;
    }
    let blanks = body[len..].iter().take_while(|line| is_blank(line)).count();
    ends_body(&body[len + blanks..]).then_some(len)
}

/// Reads the hunk that opens the lines, with or without its `@@` line, and says how many it took.
/// A hunk that changes nothing is `None`.
pub fn read(lines: &[&str]) -> Result<(Option<Hunk>, usize)> {
    let at_line = lines.first().filter(|line| line.starts_with("@@"));
    let header = at_line.and_then(|line| header(line));
    let skipped = usize::from(at_line.is_some());
    let rest = &lines[skipped..];
    let len = header.as_ref().and_then(|header| length_by_counts(rest, header)).unwrap_or_else(|| {
        let end = (0..rest.len()).find(|&n| ends_body(&rest[n..])).unwrap_or(rest.len());
        rest[..end].iter().rposition(|line| !is_blank(line)).map_or(0, |last| last + 1)
    });
    let mut parsed = Vec::new();
    for line in &rest[..len] {
        let text = || format!("{}\n", line.get(1..).unwrap_or(""));
        match line.as_bytes().first() {
            Some(b'+') => parsed.push(HunkLine::Add(text())),
            Some(b'-') => parsed.push(HunkLine::Remove(text())),
            Some(b' ') => parsed.push(HunkLine::Keep(text())),
            Some(b'\\') => match parsed.last_mut() {
                Some(HunkLine::Add(text) | HunkLine::Remove(text) | HunkLine::Keep(text)) if text.ends_with('\n') => {
                    text.pop();
                }
                _ => return Err(Error::new("a `\\` line follows no text", NEXT)),
            },
            _ => parsed.push(HunkLine::Keep(format!("{line}\n"))),
        }
    }
    // A hunk that only adds states the line after which it does, and has no place if it claims to have context.
    let start = header.and_then(|header| match (only_adds(&parsed), header.old) {
        (true, 0) => Some(header.start + 1),
        (true, _) => None,
        (false, _) => Some(header.start.max(1)),
    });
    let changes = parsed.iter().any(|line| !matches!(line, HunkLine::Keep(_)));
    Ok((changes.then_some(Hunk { start, lines: parsed }), (skipped + len).max(1)))
}
