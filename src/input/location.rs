//! The many ways to write a file and its lines.

use super::error::{Result, excerpt};
use super::fields::Fields;
use super::node::{Node, Value};
use crate::model::LineSpan;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location {
    pub file: Option<String>,
    pub line: Option<LineSpan>,
}

/// Reads `file` and `line`.
pub fn read(fields: &Fields) -> Result<Location> {
    let stated = match fields.get("line")? {
        Some(node) => line(node)?,
        None => None,
    };
    let Some(file) = fields.name("file")? else { return Ok(Location { file: None, line: stated }) };
    let (file, suffix) = split(&file);
    if let (Some(suffix), Some(stated)) = (suffix, stated)
        && suffix != stated
    {
        let message = format!("`file` says line {suffix}, but `line` says {stated}");
        return Err(fields.node_of("line").error(message, "keep one of the two"));
    }
    let is_named = !file.is_empty() && !file.eq_ignore_ascii_case("n/a");
    Ok(Location { file: is_named.then(|| file.to_owned()), line: stated.or(suffix) })
}

fn line(node: &Node) -> Result<Option<LineSpan>> {
    let text = |node: &Node| match node.open()? {
        Value::Text(text) => Ok(text.to_string()),
        // Stands for a collection in the error below.
        _ => Ok("…".to_owned()),
    };
    let text = match node.open()? {
        Value::List(ends) => ends.iter().map(text).collect::<Result<Vec<_>>>()?.join("-"),
        _ => text(node)?,
    };
    if matches!(&*text.trim().to_ascii_lowercase(), "" | "0" | "n/a" | "na" | "none" | "null" | "-" | "unknown") {
        return Ok(None);
    }
    let error = || node.error(format!("bad `line`: {}", excerpt(&text)), "write 42, \"42-45\" or null");
    span(&text).map(Some).ok_or_else(error)
}

fn number(text: &str) -> Option<usize> {
    let digits = text.trim().trim_start_matches(['L', 'l']);
    let digits = digits.strip_suffix(".0").unwrap_or(digits);
    if !digits.bytes().all(|b| b.is_ascii_digit()) {
        return None;
    }
    let number: u32 = digits.parse().ok()?;
    (number > 0).then_some(number as usize)
}

/// `42`, `L42`, `line 42`, `42-45`, `L42–L45`, `42..45`, `42 to 45`.
pub fn span(text: &str) -> Option<LineSpan> {
    let text = text.trim().to_ascii_lowercase();
    let text = text.strip_prefix("lines").or_else(|| text.strip_prefix("line")).unwrap_or(&text);
    let ends = ["-", "–", "—", "..", " to "].iter().find_map(|dash| text.split_once(dash));
    let (first, last) = ends.unwrap_or((text, text));
    let (first, last) = (number(first)?, number(last)?);
    (first <= last).then_some(LineSpan { first, last })
}

/// Splits `a.py:42`, `a.py:42-45`, `a.py:42:7` or `a.py#L42`, any of them in backticks.
pub fn split(text: &str) -> (&str, Option<LineSpan>) {
    fn suffix(text: &str) -> Option<(&str, LineSpan)> {
        let (path, lines) = text.rsplit_once("#L").or_else(|| text.rsplit_once(':'))?;
        Some((path, span(lines)?))
    }
    let text = text.trim_matches('`');
    match suffix(text) {
        Some((path, last)) => {
            // Of two numbers, the last is a column.
            let (path, lines) = suffix(path).unwrap_or((path, last));
            (path.trim_end_matches('`'), Some(lines))
        }
        None => (text, None),
    }
}

/// Takes a leading `path:line` off a sentence.
pub fn leading(text: &str) -> (Location, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    match split(word.trim_end_matches([':', ','])) {
        (file, Some(line)) if file.contains(char::is_alphabetic) && !file.contains("://") => {
            let rest = rest.trim_start();
            let rest = ["- ", "– ", "— "].iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest);
            (Location { file: Some(file.to_owned()), line: Some(line) }, rest)
        }
        _ => (Location::default(), text),
    }
}
