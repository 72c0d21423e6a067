//! `clang-tidy --export-fixes`

use super::edits::{self, Ranges, withheld};
use super::structure::{lacks, list};
use crate::input::error::Result;
use crate::input::format::{Format, Reader};
use crate::input::limits::{self, MAX_FINDINGS};
use crate::input::node::{Node, Value};
use crate::input::report::{Diagnostic, LinterReport};
use crate::input::yaml;
use crate::model::deferral::Unusable;
use crate::model::{Batch, Counting, Fix, Position, Range, Unit};

pub const FORMAT: Format =
    Format { may_be_blank: true, ..Format::new("clang-tidy", Reader::Text { recognises, read }) };

const COMPILE_ERROR: &str = "clang-diagnostic-error";

/// These delete a constructor's initializer, and leave its comma or colon to a later step of clang-tidy's own fixer.
const LEAVE_PUNCTUATION: [&str; 4] =
    ["-redundant-member-init", "-use-default-member-init", "-use-equals-default", "-redundant-string-init"];

fn recognises(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(['#', '-', '%']));
    lines.next().is_some_and(|line| line.starts_with("MainSourceFile:") || line.starts_with("Diagnostics:"))
}

fn read(text: &str) -> Result<Batch> {
    if text.matches("DiagnosticName:").count() > MAX_FINDINGS {
        return Err(limits::too_many());
    }
    let mut report = LinterReport::default();
    for root in yaml::parse_strict(text)? {
        let unit = root.open()?;
        unit.get("Diagnostics").ok_or_else(|| lacks(&root, "clang-tidy", "Diagnostics"))?;
        let items = list(&unit, "Diagnostics")?;
        let is_error = |item: &Node| item.open().is_ok_and(|map| text_of(&map, "DiagnosticName") == COMPILE_ERROR);
        let compiles = !items.iter().any(is_error);
        if !compiles {
            report.note("clang-tidy met compile errors; like its --fix-errors, --unsafe tries the fixes all the same");
        }
        for item in items.iter() {
            report.add_once(item, diagnostic(item, compiles)?)?;
        }
    }
    report.finish()
}

fn text_of(map: &Value, key: &str) -> String {
    map.get(key).and_then(Node::scalar).map(|text| text.to_string()).unwrap_or_default()
}

fn diagnostic(item: &Node, compiles: bool) -> Result<Diagnostic<'static>> {
    let map = item.open()?;
    map.get("DiagnosticName").ok_or_else(|| lacks(item, "clang-tidy", "DiagnosticName"))?;
    // Up to LLVM 8, the message's keys are the diagnostic's own.
    let message = map.get("DiagnosticMessage").unwrap_or(item).open()?;
    let (rule, directory) = (text_of(&map, "DiagnosticName"), text_of(&map, "BuildDirectory"));
    let mut ranges = replacements(&message, &directory)?;
    let mut is_safe = compiles;
    let mut hint = None;
    // Fixes in notes are alternatives, which clang-tidy makes only with --fix-notes.
    for note in list(&map, "Notes")?.iter() {
        if ranges.is_empty() {
            let note = note.open()?;
            ranges = replacements(&note, &directory)?;
            is_safe = false;
            hint = (!ranges.is_empty()).then(|| text_of(&note, "Message"));
        }
    }
    let offset = text_of(&message, "FileOffset").parse().ok();
    Ok(Diagnostic {
        tool: "clang-tidy",
        file: Some(path(&message, &directory)),
        line: None,
        offset,
        spot: offset.map(|offset| format!("byte {offset}")),
        message: text_of(&message, "Message"),
        hint,
        fix: fix(&rule, ranges, is_safe),
        rule: Some(rule),
    })
}

fn fix(rule: &str, mut ranges: Ranges, is_safe: bool) -> Fix {
    let deletes = ranges.iter().any(|(_, range)| range.new.is_empty());
    if deletes && LEAVE_PUNCTUATION.iter().any(|check| rule.contains(check)) {
        return withheld(Unusable::ClangTidyPunctuation);
    }
    edits::nest_brackets(&mut ranges);
    edits::fix(ranges, is_safe)
}

fn path(map: &Value, directory: &str) -> String {
    let file = text_of(map, "FilePath");
    let is_relative = !file.is_empty() && !file.starts_with(['/', '\\']) && file.get(1..2) != Some(":");
    if is_relative && !directory.is_empty() { format!("{}/{file}", directory.trim_end_matches('/')) } else { file }
}

fn replacements(message: &Value, directory: &str) -> Result<Ranges> {
    let replacement = |item: &Node| {
        let map = item.open()?;
        let required = |key| map.get(key).ok_or_else(|| lacks(item, "clang-tidy", key));
        let number = |key| {
            let number = required(key)?.scalar().and_then(|text| text.parse::<u32>().ok());
            let error = || item.error(format!("`{key}` is not a number"), "pass the report as the tool wrote it");
            number.map(|number| number as usize).ok_or_else(error)
        };
        let (start, length) = (number("Offset")?, number("Length")?);
        required("FilePath").and(required("ReplacementText"))?;
        let (end, new) = (Position::Offset(start + length), text_of(&map, "ReplacementText"));
        Ok((path(&map, directory), Range::new(Position::Offset(start), end, Counting::with_bom(Unit::Byte), new)))
    };
    list(message, "Replacements")?.iter().map(replacement).collect()
}
