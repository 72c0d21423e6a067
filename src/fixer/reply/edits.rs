//! A change that a reply spells out: a unified diff, or a JSON list of replacements.

use serde::Deserialize;
use serde_json::Value;

use super::blocks::{Block, starts_diff};
use super::sections::APPLY_REQUIRED;
use crate::model::{Edit, Op};

/// Every diff of the reply, as one.
pub fn patch(blocks: &[Block<'_>]) -> Option<String> {
    let mut diffs: Vec<String> = Vec::new();
    for block in blocks {
        let Block::Code { info: "" | "diff" | "patch" | "udiff" | "text", body, indent } = block else { continue };
        let margin = " ".repeat(*indent);
        let mut diff: String =
            body.split_inclusive('\n').map(|line| line.strip_prefix(&margin).unwrap_or(line)).collect();
        if !diff.ends_with('\n') {
            diff.push('\n');
        }
        let diff = diff.trim_start().to_owned();
        if starts_diff(&diff) && !diffs.contains(&diff) {
            diffs.push(diff);
        }
    }
    (!diffs.is_empty()).then(|| diffs.concat())
}

#[derive(Deserialize)]
struct Replacement {
    file_path: String,
    old_string: String,
    new_string: String,
    #[serde(default)]
    replace_all: bool,
}

/// The replacements that the reply asks to have made, from its fences or else from JSON in its prose.
pub fn list(blocks: &[Block<'_>]) -> Result<Vec<Edit>, String> {
    let mut prose = String::new();
    let mut texts: Vec<&str> = Vec::new();
    for block in blocks {
        match block {
            Block::Line(line) if !line.trim_start().starts_with('>') => prose += &format!("{line}\n"),
            Block::Code { info, body, .. } if block.may_be_prose() || info.starts_with("json") => texts.push(body),
            _ => {}
        }
    }
    texts.retain(|text| text.contains("\"file_path\""));
    if texts.is_empty()
        && let Some(key) = prose.find("\"file_path\"")
        && let Some(object) = prose[..key].rfind('{')
    {
        // The object may be the first of a list.
        let start = prose[..object].trim_end().strip_suffix('[').map_or(object, str::len);
        texts.push(&prose[start..]);
    }
    let mut edits = Vec::new();
    for text in texts {
        edits.extend(parse(text).map_err(|error| format!("{APPLY_REQUIRED} with a bad list of edits: {error}"))?);
    }
    if edits.is_empty() {
        return Err(format!("{APPLY_REQUIRED} without a JSON list of file_path, old_string and new_string"));
    }
    Ok(edits)
}

fn parse(text: &str) -> serde_json::Result<Vec<Edit>> {
    // Prose may follow the list.
    let items = match Value::deserialize(&mut serde_json::Deserializer::from_str(text))? {
        Value::Array(items) => items,
        Value::Object(map) if !map.contains_key("file_path") => {
            map.values().filter_map(Value::as_array).flatten().cloned().collect()
        }
        one => vec![one],
    };
    let edit = |Replacement { file_path: file, old_string: old, new_string: new, replace_all: all }| {
        let op = if old.is_empty() {
            Op::Create { content: new, executable: false }
        } else {
            Op::Replace { old, new, all, near: None }
        };
        Edit { file, op }
    };
    items.into_iter().map(|item| serde_json::from_value(item).map(edit)).collect()
}
