//! ruff, for Python.

use anyhow::Result;

use super::tool::{Arguments, Fixes, Request, Sources, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    sources: Sources::Extensions(&["py", "pyi"]),
    ..Tool::new("ruff", is_configured_by, calls, Fixes::InReport(linters::ruff::FORMAT))
};

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "pyproject.toml" => content().contains("[tool.ruff"),
        _ => matches!(file_name, "ruff.toml" | ".ruff.toml"),
    }
}

/// A project's configuration may turn fixing on, and here ruff must only report.
fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(vec![arguments(&["check", "--no-fix", "--no-fix-only", "--output-format=json"], request.extra)])
}
