//! ruff, for Python.

use super::tool::{Arguments, Sources, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    name: "ruff",
    format: linters::ruff::FORMAT,
    is_configured_by,
    sources: Sources::Extensions(&["py", "pyi"]),
    find_program: None,
    calls,
    finished_statuses: &[0, 1],
};

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "pyproject.toml" => content().contains("[tool.ruff"),
        _ => matches!(file_name, "ruff.toml" | ".ruff.toml"),
    }
}

/// A project's configuration may turn fixing on, and here ruff must only report.
fn calls(extra: &[String], _scripts: &[String]) -> Vec<Arguments> {
    vec![arguments(&["check", "--no-fix", "--no-fix-only", "--output-format=json"], extra)]
}
