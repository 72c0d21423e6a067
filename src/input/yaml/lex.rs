//! The pieces of one line of YAML.

use crate::input::keys::{self, ValueKind};

pub const BLANKS: [char; 2] = [' ', '\t'];

pub fn first_line(text: &str) -> &str {
    text.split_once('\n').map_or(text, |(line, _)| line)
}

/// A line's indentation, and the rest of it.
pub fn indented(line: &str) -> (usize, &str) {
    let indent = line.bytes().position(|b| b != b' ').unwrap_or(line.len());
    (indent, &line[indent..])
}

pub fn is_blank_or_comment(rest: &str) -> bool {
    matches!(rest.trim_ascii_start().as_bytes(), [] | [b'#', ..])
}

pub fn is_item(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'-'] | [b'-', b' ' | b'\t', ..])
}

pub fn is_document_marker(line: &str) -> bool {
    matches!(line.as_bytes(), [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..] if matches!(rest, [] | [b' ' | b'\t', ..]))
}

pub fn is_block_header(rest: &str) -> bool {
    let Some(after) = rest.strip_prefix(['|', '>']) else { return false };
    let tail = after.trim_start_matches(|c| matches!(c, '+' | '-' | '1'..='9'));
    after.len() - tail.len() <= 2 && is_blank_or_comment(tail)
}

/// Whether valid YAML can start an unquoted value so.
pub fn can_start_plain(rest: &str) -> bool {
    !is_item(rest) && !rest.starts_with(['`', '@', '%', '*', '&', '!', '|', '>', '"', '\'', '[', ']', '{', '}', ','])
}

/// The length of the quoted string that opens the text, if it is closed.
pub fn quoted_len(text: &str) -> Option<usize> {
    let (&quote, _) = text.as_bytes().split_first()?;
    let mut offset = 1;
    loop {
        offset += match *text.as_bytes().get(offset..)? {
            [b'\\', ..] if quote == b'"' => 2,
            [b'\'', b'\'', ..] if quote == b'\'' => 2,
            [byte, ..] if byte == quote => return Some(offset + 1),
            _ => 1,
        };
    }
}

/// The name of an anchor or alias that opens the text.
pub fn name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.'));
    &text[..end.unwrap_or(text.len())]
}

/// The key that opens the line, and what follows its colon.
pub fn key(rest: &str) -> Option<(&str, &str)> {
    if rest.starts_with(['"', '\'']) {
        let len = quoted_len(rest)?;
        let value = rest[len..].trim_ascii_start().strip_prefix(':')?;
        return (value.is_empty() || value.starts_with(BLANKS)).then_some((&rest[1..len - 1], value));
    }
    if !can_start_plain(rest) {
        return None;
    }
    let mut tail = rest.as_bytes();
    loop {
        tail = match tail {
            [] | [b' ' | b'\t', b'#', ..] => return None,
            [b':'] | [b':', b' ' | b'\t', ..] => {
                let colon = rest.len() - tail.len();
                return Some((rest[..colon].trim_ascii_end(), &rest[colon + 1..]));
            }
            [_, tail @ ..] => tail,
        };
    }
}

fn without_dash(rest: &str) -> &str {
    if is_item(rest) { rest[1..].trim_ascii_start() } else { rest }
}

/// The line's key, if it is a single word.
pub fn word_key(rest: &str) -> Option<&str> {
    key(without_dash(rest)).map(|(key, _)| key).filter(|key| name(key) == *key || *key == "<<")
}

pub fn has_known_key(rest: &str) -> bool {
    word_key(rest).and_then(keys::field).is_some()
}

/// If a text value starts on this line, the indentation of its key. Lines that are indented further continue it.
pub fn opens_text(line: &str) -> Option<usize> {
    let (indent, rest) = indented(line);
    let item = without_dash(rest);
    match key(item) {
        Some((key, value)) => (ValueKind::of(key) != ValueKind::Data || is_block_header(value.trim_ascii_start()))
            .then_some(line.len() - item.len()),
        None => is_block_header(item).then_some(indent),
    }
}

/// Where the comment starts in a line of an unquoted value. Prose keeps a `#` that is clearly part of it.
pub fn comment_start(text: &str, kind: ValueKind) -> Option<usize> {
    // After one of these words a `#` is what the sentence is about, as in `remove the # sign`.
    const LEAD_INS: [&str; 12] =
        ["a", "an", "the", "of", "with", "use", "add", "remove", "delete", "drop", "stale", "unused"];
    let mut open_quote = None;
    let mut previous = b' ';
    for (offset, &byte) in text.as_bytes().iter().enumerate() {
        match byte {
            b'`' | b'"' | b'\'' if open_quote == Some(byte) => open_quote = None,
            b'`' | b'"' | b'\'' if open_quote.is_none() && !previous.is_ascii_alphanumeric() => open_quote = Some(byte),
            b'#' if previous.is_ascii_whitespace() => {
                let (before, after) = (&text[..offset], &text[offset + 1..]);
                let set_apart = before.ends_with("  ") || before.ends_with('\t');
                let is_text = match kind {
                    ValueKind::Code => false,
                    ValueKind::Data => !set_apart && after.starts_with(|c: char| c.is_ascii_digit()),
                    ValueKind::Prose => {
                        let word = before.trim_ascii_end().rsplit(BLANKS).next().unwrap_or("");
                        let glued = !after.is_empty() && !after.starts_with(BLANKS);
                        let led_in = LEAD_INS.iter().any(|lead| lead.eq_ignore_ascii_case(word));
                        open_quote.is_some() || !set_apart && (glued || led_in)
                    }
                };
                if !is_text {
                    return Some(offset);
                }
            }
            _ => {}
        }
        previous = byte;
    }
    None
}
