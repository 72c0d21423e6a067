//! Finds the end of a `[…]` or `{…}`, and refuses text in it that YAML would cut.

use std::collections::HashSet;

use super::ambiguity::{HOLDS_HASH, ambiguous};
use super::lex;
use crate::input::error::{Error, Result};
use crate::input::keys::ValueKind;
use crate::input::limits::{self, MAX_DEPTH, MAX_FINDINGS};

/// A collection in brackets, which YAML calls flow style.
#[derive(Default)]
pub struct Flow<'a> {
    /// Its length in bytes; `None` if it is never closed.
    pub len: Option<usize>,
    pub values: usize,
    pub anchors: Vec<&'a str>,
    /// The first value that can be read in two ways. Its line counts from the opening bracket's.
    pub ambiguity: Option<Error>,
}

/// The state of the scan inside one pair of brackets.
#[derive(Default)]
struct Level<'a> {
    is_map: bool,
    commas: usize,
    /// Where the current entry's text starts.
    start: Option<usize>,
    /// Whether the current entry has had its colon.
    in_value: bool,
    /// The latest key, unless its value is quoted.
    key: &'a str,
}

/// Scans the collection that opens the text. It fails only when a limit is passed.
/// `aliased` are the names that the document uses as `*name`.
pub fn scan<'a>(text: &'a str, aliased: &HashSet<&str>) -> Result<Flow<'a>> {
    let mut flow = Flow::default();
    let mut level = Level::default();
    let mut outer = Vec::new();
    let mut in_unquoted_text = false;
    let mut offset = 0;
    let bytes = text.as_bytes();
    while let Some(&byte) = bytes.get(offset) {
        let mut step = 1;
        let mut ambiguity = None;
        let key = level.key;
        let is_code = |level: &Level| level.in_value && ValueKind::of(key) == ValueKind::Code;
        match byte {
            b' ' | b'\t' | b'\n' => {}
            b'[' | b'{' if outer.len() == MAX_DEPTH => return Err(limits::too_deep().at_offset(text, offset)),
            b'[' | b'{' => {
                outer.push(std::mem::replace(&mut level, Level { is_map: byte == b'{', ..Level::default() }));
                flow.values += 1;
                in_unquoted_text = false;
            }
            b',' | b']' | b'}' => {
                if level.is_map && level.start.is_some() && !level.in_value && ValueKind::of(key) != ValueKind::Data {
                    ambiguity = Some("holds a comma, which ends a value inside `{…}`");
                }
                level.start = None;
                level.in_value = false;
                in_unquoted_text = false;
                if byte != b',' {
                    level = outer.pop().unwrap_or_default();
                } else if level.commas == MAX_FINDINGS {
                    return Err(limits::too_many());
                } else {
                    level.commas += 1;
                    flow.values += 1;
                }
            }
            b'"' | b'\'' if !in_unquoted_text => {
                let Some(len) = lex::quoted_len(&text[offset..]) else { break };
                level.start.get_or_insert(offset);
                level.key = "";
                step = len;
            }
            b'#' if text[..offset].ends_with([' ', '\t', '\n']) => {
                if is_code(&level) {
                    ambiguity = Some(HOLDS_HASH);
                }
                step = lex::first_line(&text[offset..]).len();
            }
            b':' if !level.in_value
                && (!in_unquoted_text || bytes.get(offset + 1).is_none_or(|b| b" \t\n,]}".contains(b))) =>
            {
                level.key = text[level.start.unwrap_or(offset)..offset].trim_ascii_end().trim_matches(['"', '\'']);
                level.in_value = true;
                in_unquoted_text = false;
            }
            b'&' | b'!' if !in_unquoted_text => {
                let word = text[offset..].split([' ', '\t', '\n', ',', '[', ']', '{', '}']).next().unwrap_or("");
                let anchor = word.strip_prefix('&');
                flow.anchors.extend(anchor);
                if is_code(&level) && word != "!!str" && !anchor.is_some_and(|name| aliased.contains(name)) {
                    ambiguity = Some("starts with a character that YAML takes for markup");
                }
                step = word.len().max(1);
            }
            _ => {
                level.start.get_or_insert(offset);
                in_unquoted_text = true;
            }
        }
        if let (None, Some(problem)) = (&flow.ambiguity, ambiguity) {
            flow.ambiguity = Some(ambiguous(key, problem).at_offset(text, offset));
        }
        offset += step;
        if outer.is_empty() {
            flow.len = Some(offset);
            break;
        }
    }
    Ok(flow)
}
