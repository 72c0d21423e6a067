//! Templates: `{{name}}` is a slot, and a line that starts with `{{?name}}` or `{{!name}}` is kept only when that
//! slot is filled, or empty. Values are never scanned for slots.

use crate::model::text::fence_for;

/// The info string of a fence that holds other people's text.
const DATA: &str = "data";

pub fn fill(template: &str, slots: &[(&str, String)]) -> String {
    let value = |name: &str| slots.iter().find(|(slot, _)| *slot == name).map_or("", |(_, value)| value.as_str());
    let mut out = String::new();
    'lines: for mut line in template.lines() {
        while let Some((before, rest)) = line.split_once("{{")
            && let Some((name, after)) = rest.split_once("}}")
        {
            out.push_str(before);
            match name.split_at_checked(1) {
                Some(("?", name)) if value(name).is_empty() => continue 'lines,
                Some(("!", name)) if !value(name).is_empty() => continue 'lines,
                Some(("?" | "!", _)) => {}
                _ => out.push_str(value(name)),
            }
            line = after;
        }
        out.push_str(line);
        // Lines that were left out must not leave several blank ones in a row.
        if !out.ends_with("\n\n") {
            out.push('\n');
        }
    }
    out
}

/// The value of a slot that is only tested with `{{?name}}` or `{{!name}}`.
pub fn flag(is_on: bool) -> String {
    if is_on { "yes".to_owned() } else { String::new() }
}

/// The text in a fence that is longer than any run of backticks in it; nothing for blank text.
pub fn data(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let fence = fence_for(text);
    format!("{fence}{DATA}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}
