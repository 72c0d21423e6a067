//! eslint, for JavaScript and TypeScript.

use anyhow::Result;

use super::tool::{Arguments, Fixes, Request, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool::new("eslint", is_configured_by, calls, Fixes::InReport(linters::eslint::FORMAT));

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "package.json" => content().contains("\"eslintConfig\""),
        _ => file_name.starts_with("eslint.config.") || file_name.starts_with(".eslintrc"),
    }
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    let mut args = arguments(&["--format=json"], request.extra);
    if request.extra.is_empty() {
        args.push(".".to_owned());
    }
    Ok(vec![args])
}
