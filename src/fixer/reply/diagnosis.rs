//! The `## Diagnosis` section: labelled lines, bullets, subheadings, or a block of YAML or JSON.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::blocks::{Block, bare, is_nothing, is_placeholder, label};
use super::sections::{DIAGNOSIS, body, section_start, unquote};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub root_cause: String,
    /// As the fixer wrote them, without remarks and line numbers. A path may be absolute.
    pub affected_files: Vec<String>,
    pub approach: String,
}

const FIELDS: [&str; 3] = ["root_cause", "affected_files", "approach"];

/// One field is enough, unless it `must_be_whole`.
pub fn read(blocks: &[Block<'_>], must_be_whole: bool) -> Result<Diagnosis, String> {
    let Some(at) = blocks.iter().rposition(|block| section_start(block, DIAGNOSIS) == Some("")) else {
        return Err(format!("the reply has no `## Diagnosis` with {}", FIELDS.join(", ")));
    };
    let found = fields(body(&blocks[at + 1..]))
        .map(|text| text.map(|text| text.trim().to_owned()).filter(|t| !is_placeholder(t)));
    let missing: Vec<&str> = (FIELDS.into_iter().zip(&found))
        .filter(|(name, text)| text.as_ref().is_none_or(|text| text.is_empty() && *name != "affected_files"))
        .map(|(name, _)| name)
        .collect();
    if missing.len() == FIELDS.len() || (must_be_whole && !missing.is_empty()) {
        return Err(format!("the reply's `## Diagnosis` lacks {}", missing.join(", ")));
    }
    let [root_cause, files, approach] = found.map(Option::unwrap_or_default);
    Ok(Diagnosis { root_cause, affected_files: paths(&files), approach })
}

/// The text of each of [`FIELDS`], in their order.
fn fields(blocks: &[Block<'_>]) -> [Option<String>; 3] {
    let mut found = [None, None, None];
    // The field that a line with no label continues.
    let mut current = None;
    for block in blocks {
        let lines = match block {
            Block::Line(line) => vec![(*line).to_owned()],
            Block::Code { body, .. } => match serde_json::from_str(body) {
                Ok(Value::Object(map)) => map.iter().map(|(key, value)| format!("{key}: {}", plain(value))).collect(),
                _ if block.may_be_prose() => body.lines().map(str::to_owned).collect(),
                _ => Vec::new(),
            },
        };
        for line in lines {
            let (name, value) = label(&line);
            if let Some(field) = FIELDS.iter().position(|field| *field == name) {
                let value = if matches!(value, "|" | ">" | "|-" | ">-") { "" } else { unquote(value) };
                found[field] = Some(value.to_owned());
                current = Some(field);
            } else if let Some(text) = current.and_then(|field| found[field].as_mut()) {
                // A blank line ends the field.
                if line.trim().is_empty() && !text.trim().is_empty() {
                    current = None;
                }
                *text += &format!("\n{}", line.trim());
            }
        }
    }
    found
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn paths(text: &str) -> Vec<String> {
    if let Ok(list) = serde_json::from_str::<Vec<String>>(text) {
        return list.iter().filter_map(|item| path(item)).collect();
    }
    let text = text.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(text);
    text.lines().flat_map(items).filter_map(|item| path(&item)).collect()
}

/// The names on one line, without the remarks that go with them.
fn items(line: &str) -> Vec<String> {
    let line = line.trim();
    let line = line.split_once(' ').map_or(line, |(mark, rest)| {
        let is_number = mark.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok());
        if is_number || matches!(mark, "-" | "*" | "+" | "•") { rest } else { line }
    });
    let mut kept = String::new();
    let mut rest = line;
    while let Some((before, remark)) = rest.split_once(" (") {
        kept.push_str(before);
        rest = remark.split_once(')').map_or("", |(_, after)| after);
    }
    kept.push_str(rest);
    let end = [" — ", " – ", " - ", ": ", " #"].iter().filter_map(|mark| kept.find(mark)).min();
    kept[..end.unwrap_or(kept.len())]
        .split([',', ';'])
        .flat_map(|item| item.split(" and "))
        .map(str::to_owned)
        .collect()
}

/// The path without the quotes, link syntax or line numbers around it.
fn path(item: &str) -> Option<String> {
    let item = bare(item.trim().trim_end_matches('.'));
    let item = item.strip_prefix('[').and_then(|link| link.split_once("](")).map_or(item, |(text, _)| bare(text));
    let is_lines = |text: &str| text.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | '–' | ':' | 'L'));
    let item = item.split_once([':', '#']).filter(|(_, lines)| is_lines(lines)).map_or(item, |(path, _)| bare(path));
    (!is_nothing(item)).then(|| item.trim_start_matches("./").to_owned())
}
