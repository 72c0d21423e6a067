//! JSON, checked once and then parsed one level at a time.

use std::borrow::Cow;

use super::error::Result;
use super::limits::{self, MAX_DEPTH, MAX_FINDINGS};
use super::node::Node;
use super::raw_json::{INVALID_JSON, RawJson, parse_error};

/// Whether the text opens as JSON does. Broken JSON is never tried as YAML, which would read its strings differently.
pub fn recognises(text: &str) -> bool {
    let inside = text.trim_start_matches(['[', ' ', '\t', '\n']);
    inside.strip_prefix('{').is_some_and(|map| map.trim_start().starts_with('"'))
}

/// Blanks out what `npm run` or yarn prints ahead of JSON, and `//` comments there. Line numbers stay right.
pub fn without_banner(text: &str) -> Cow<'_, str> {
    let is_banner =
        |line: &&str| line.trim().is_empty() || ["//", "> ", "$ "].iter().any(|mark| line.starts_with(mark));
    let (banner, rest) = text.split_at(text.split_inclusive('\n').take_while(is_banner).map(str::len).sum());
    if banner.trim().is_empty() || !(recognises(rest) || rest.trim() == "[]") {
        return text.into();
    }
    ("\n".repeat(banner.matches('\n').count()) + rest).into()
}

/// The text's top-level values: one, or several as in JSON Lines.
pub fn parse(text: &str) -> Result<Vec<Node<'_>>> {
    check_limits(text)?;
    let values = serde_json::Deserializer::from_str(text).into_iter().take(MAX_FINDINGS + 1);
    let nodes = values.map(|raw| raw.map(|raw| Node::Json(RawJson::new(text, raw))));
    let nodes: Vec<Node> = nodes.collect::<Result<_, _>>().map_err(|error| parse_error(&error, INVALID_JSON))?;
    if nodes.len() > MAX_FINDINGS { Err(limits::too_many()) } else { Ok(nodes) }
}

/// Refuses deep nesting and overlong collections before anything is parsed.
fn check_limits(text: &str) -> Result<()> {
    // For each collection that is open, how many commas it has had.
    let mut commas: Vec<usize> = Vec::new();
    let mut in_string = false;
    let mut offset = 0;
    let bytes = text.as_bytes();
    while offset < bytes.len() {
        match bytes[offset] {
            b'"' => in_string = !in_string,
            b'\\' => offset += 1,
            _ if in_string => {}
            b'[' | b'{' if commas.len() == MAX_DEPTH => return Err(limits::too_deep().at_offset(text, offset)),
            b'[' | b'{' => commas.push(0),
            b']' | b'}' => drop(commas.pop()),
            b',' => match commas.last_mut() {
                Some(count) if *count + 1 == MAX_FINDINGS => return Err(limits::too_many()),
                Some(count) => *count += 1,
                None => {}
            },
            _ => {}
        }
        offset += 1;
    }
    Ok(())
}
