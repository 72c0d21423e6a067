//! Biome, for JavaScript, TypeScript, JSON and CSS. Its rdjson has edits, but only `--write` knows which are safe.

use anyhow::Result;

use super::remark::Remark;
use super::tool::{Arguments, Fixes, OwnFixer, Request, Tool};

pub const TOOL: Tool = Tool::new("biome", is_configured_by, calls, Fixes::InPlace(FIXER));

const FIXER: OwnFixer =
    OwnFixer { read_line: Remark::annotation, safe: &["--write"], all: Some(&["--write", "--unsafe"]) };

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    matches!(file_name, "biome.json" | "biome.jsonc")
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(request.one_call(&["lint", "--reporter=github", "--max-diagnostics=none", "--no-errors-on-unmatched"], "."))
}
