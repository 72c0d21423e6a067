//! xo, which is eslint with its own rules.

use anyhow::Result;

use super::tool::{Arguments, Fixes, Parts, Request, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool =
    Tool { parts: Parts::Each, ..Tool::new("xo", is_configured_by, calls, Fixes::InReport(linters::eslint::FORMAT)) };

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        // It needs no configuration, so depending on it is enough.
        "package.json" => content().contains("\"xo\":"),
        _ => file_name.starts_with("xo.config.") || file_name.starts_with(".xo-config"),
    }
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(vec![arguments(&["--reporter=json"], request.extra)])
}
