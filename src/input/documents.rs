//! Reads every JSON value or YAML document of a text into one batch.

use super::error::{Error, Result};
use super::format::{Format, ReadJson, Reader};
use super::limits::{self, MAX_FINDINGS};
use super::node::{Node, Value};
use super::report::LinterReport;
use super::{formats, json, packet, yaml};
use crate::model::{Batch, Header};

/// `forced` is the format that the user has named. Without one, each document's is detected.
pub fn read(text: &str, forced: Option<Format>) -> Result<Batch> {
    let is_json = json::recognises(text) || forced.is_some_and(|format| format != packet::FORMAT);
    let roots = if is_json { json::parse(text)? } else { yaml::parse(text)? };
    if roots.is_empty() {
        let next = "check that the command that wrote it succeeded; `[]` means no findings, and so does nothing \
                    at all with --input-format ruff, rdjsonl, cargo, clang-tidy, go-vet, ast-grep, typos, diff or lines";
        return Err(Error::new("input is empty", next));
    }
    let mut all = Batch::default();
    let mut report = LinterReport::default();
    for root in &roots {
        let value = root.open()?;
        let detected = if is_json { formats::detect_json(&value)? } else { None };
        if let (Some(forced), Some(detected)) = (forced, detected)
            && !forced.accepts(detected)
        {
            let message = format!("not {}: it looks like {}", forced.name, detected.name);
            return Err(root.error(message, "correct --input-format, or leave it out"));
        }
        match forced.or(detected).map(|format| format.reader) {
            Some(Reader::Json { read, .. }) => read_report(read, root, &value, &mut report)?,
            _ => merge(&mut all, root, packet::read(root, &value)?)?,
        }
        if all.findings.len() + report.len() > MAX_FINDINGS {
            return Err(limits::too_many());
        }
    }
    let linted = report.finish()?;
    all.findings.extend(linted.findings);
    all.notes.extend(linted.notes);
    Ok(all)
}

/// Gives a linter's reader the top-level object, or each item of a top-level list. `value` is `root`, opened.
fn read_report(read: ReadJson, root: &Node, value: &Value, report: &mut LinterReport) -> Result<()> {
    match (value, read) {
        (Value::List(items), ReadJson::WithKeys(read)) => {
            items.iter().try_for_each(|item| read(item, &item.open()?, report))
        }
        (Value::List(items), ReadJson::Whole(read)) => items.iter().try_for_each(|item| read(item, report)),
        (_, ReadJson::WithKeys(read)) => read(root, value, report),
        (_, ReadJson::Whole(read)) => read(root, report),
    }
}

/// Documents that have a header must agree on it.
fn merge(all: &mut Batch, root: &Node, batch: Batch) -> Result<()> {
    // Another `head` is only worth a warning.
    let binding = |header: &Header| Header { head: None, ..header.clone() };
    if binding(&all.header) == Header::default() {
        all.header = Header { head: all.header.head.take().or(batch.header.head.clone()), ..batch.header };
    } else if binding(&batch.header) != Header::default() && binding(&batch.header) != binding(&all.header) {
        return Err(root.error("documents differ in source, pr, url, base or cycle", "apply one review at a time"));
    }
    all.findings.extend(batch.findings);
    all.notes.extend(batch.notes);
    Ok(())
}
