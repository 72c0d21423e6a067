//! oxlint, for JavaScript and TypeScript.

use anyhow::Result;

use super::remark::Remark;
use super::tool::{Arguments, Fixes, OwnFixer, Request, Tool, arguments};

pub const TOOL: Tool = Tool::new("oxlint", is_configured_by, calls, Fixes::InPlace(FIXER));

const FIXER: OwnFixer =
    OwnFixer { read_line, safe: &["--fix"], all: Some(&["--fix", "--fix-suggestions", "--fix-dangerously"]) };

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        // It needs no configuration, so depending on it is enough.
        "package.json" => content().contains("\"oxlint\":"),
        _ => file_name.starts_with(".oxlintrc.") || file_name.starts_with("oxlint.config."),
    }
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(vec![arguments(&["--format=github"], request.extra)])
}

/// Some versions repeat the place in front of the message.
fn read_line(text: &str) -> Option<Remark> {
    let remark = Remark::annotation(text)?;
    match Remark::plain(&remark.message) {
        Some(Remark { file, message, .. }) if file == remark.file => Some(Remark { message, ..remark }),
        _ => Some(remark),
    }
}
