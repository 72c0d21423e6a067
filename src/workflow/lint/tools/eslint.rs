//! eslint, for JavaScript and TypeScript.

use super::tool::{Arguments, Sources, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    name: "eslint",
    format: linters::eslint::FORMAT,
    is_configured_by,
    sources: Sources::None,
    find_program: None,
    calls,
    finished_statuses: &[0, 1],
};

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "package.json" => content().contains("\"eslintConfig\""),
        _ => file_name.starts_with("eslint.config.") || file_name.starts_with(".eslintrc"),
    }
}

fn calls(extra: &[String], _scripts: &[String]) -> Vec<Arguments> {
    let mut args = arguments(&["--format=json"], extra);
    if extra.is_empty() {
        args.push(".".to_owned());
    }
    vec![args]
}
