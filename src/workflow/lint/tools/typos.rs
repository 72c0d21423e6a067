//! typos, a spell checker for source code.

use anyhow::Result;

use super::tool::{Arguments, Fixes, Parts, Request, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    parts: Parts::Each,
    finished_statuses: &[0, 2],
    ..Tool::new("typos", is_configured_by, calls, Fixes::InReport(linters::typos::FORMAT))
};

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "pyproject.toml" => content().contains("[tool.typos"),
        "Cargo.toml" => content().contains(".metadata.typos"),
        _ => matches!(file_name, "typos.toml" | "_typos.toml" | ".typos.toml"),
    }
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(vec![arguments(&["--format=json"], request.extra)])
}
