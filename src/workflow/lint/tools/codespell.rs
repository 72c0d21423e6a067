//! codespell, a spell checker for source code.

use anyhow::Result;

use super::remark::Remark;
use super::tool::{Arguments, Fixes, OwnFixer, Parts, Request, Tool, arguments};

pub const TOOL: Tool = Tool {
    parts: Parts::Each,
    finished_statuses: &[0, 65],
    ..Tool::new("codespell", is_configured_by, calls, Fixes::InPlace(FIXER))
};

const FIXER: OwnFixer = OwnFixer { read_line: Remark::plain, safe: &["--write-changes"], all: None };

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "pyproject.toml" => content().contains("[tool.codespell"),
        "setup.cfg" => content().contains("[codespell]"),
        _ => file_name == ".codespellrc",
    }
}

/// It does not read `.gitignore`, and would rewrite the dependencies that the tests use.
fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(vec![arguments(&["--disable-colors", "--skip=node_modules,venv,.venv"], request.extra)])
}
