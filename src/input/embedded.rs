//! Findings inside a Markdown fence, with prose around it.

use super::error::{Error, Result};
use super::fence::{Around, Fence, fences};
use super::names::{self, Meaning};
use super::{formats, json, keys};
use crate::model::Batch;

/// Reads the fence that holds findings, if there is one. A fence with a linter's report counts only when no fence
/// has written findings, since a review may quote a report.
pub fn read(text: &str, read: impl Fn(&str) -> Result<Batch>) -> Option<Result<Batch>> {
    if !text.contains("```") && !text.contains("~~~") {
        return None;
    }
    read_the_one(text, holds_findings, &read).or_else(|| read_the_one(text, holds_report, &read))
}

/// Like [`read`], for a fence with findings under other names, or with none. A review may quote such data, so this
/// is for a text that has no findings of its own.
pub fn read_loosely(text: &str, read: impl Fn(&str) -> Result<Batch>) -> Option<Result<Batch>> {
    if let Some(batch) = read_the_one(text, holds_foreign_findings, &read) {
        return Some(batch);
    }
    let is_empty_list = |fence: Fence| may_hold_data(&fence) && fence.body().trim() == "[]";
    fences(text, Around::ProseOrYaml).any(is_empty_list).then(|| Ok(Batch::default()))
}

/// Reads the fence whose body `holds` accepts. Several such fences must all say the same.
fn read_the_one(text: &str, holds: fn(&str) -> bool, read: impl Fn(&str) -> Result<Batch>) -> Option<Result<Batch>> {
    let mut found: Option<(usize, Batch)> = None;
    for fence in fences(text, Around::ProseOrYaml).filter(may_hold_data) {
        let body = fence.body();
        if !holds(&body) {
            continue;
        }
        if !fence.closed {
            let error = Error::new("a fence is never closed", "check that the input is not cut short");
            return Some(Err(error.on_line(fence.line)));
        }
        match (read(&body), &found) {
            (Err(error), _) => return Some(Err(error.moved_down(fence.line))),
            (Ok(batch), None) => found = Some((fence.line, batch)),
            (Ok(batch), Some((_, first))) if batch == *first => {}
            (Ok(_), Some((line, _))) => {
                let message = format!("ambiguous: this fence and the one on line {line} hold different findings");
                return Some(Err(Error::new(message, "keep one of them").on_line(fence.line)));
            }
        }
    }
    found.map(|(_, batch)| Ok(batch))
}

fn holds_report(body: &str) -> bool {
    let json_format = || {
        let values = json::parse(body).ok()?;
        formats::detect_json(&values.first()?.open().ok()?).ok()?
    };
    formats::detect_text(body).is_some() || (json::recognises(body) && json_format().is_some())
}

fn may_hold_data(fence: &Fence) -> bool {
    let language = fence.info.split([' ', ':', '{']).next().unwrap_or("").to_ascii_lowercase();
    matches!(&*language, "" | "yaml" | "yml" | "json" | "jsonl" | "jsonc" | "text" | "txt" | "plaintext")
}

/// Goes by the keys alone, so that a broken packet is reported and not passed over.
fn holds_findings(body: &str) -> bool {
    let mut has_place = false;
    let mut has_content = false;
    for (key, _) in body.split(['\n', '{', ',']).filter_map(|piece| piece.split_once(':')) {
        let key = key.trim_matches([' ', '\t', '-', '"', '\'']);
        match keys::field(key).unwrap_or(key) {
            "must_fix" | "should_fix" | "merge_blocking" | "findings" | "fix_hint" | "edits" => return true,
            "file" | "severity" => has_place = true,
            "summary" if has_content => return true,
            "summary" | "description" | "old" | "suggestion" => has_content = true,
            "patch" if has_content || body.contains("+++ ") => return true,
            _ => {}
        }
        if has_place && has_content {
            return true;
        }
    }
    false
}

fn holds_foreign_findings(body: &str) -> bool {
    let keys = body.split(['\n', '{', ',']).filter_map(|piece| piece.split_once(':'));
    let meanings: Vec<Meaning> = keys.filter_map(|(key, _)| names::meaning(key)).collect();
    meanings.contains(&Meaning::File) && (meanings.contains(&Meaning::Text) || meanings.contains(&Meaning::Title))
}
