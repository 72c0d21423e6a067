//! golangci-lint, for Go. Its plain report is the only one that versions 1 and 2 are asked for in the same way.

use anyhow::Result;

use super::remark::Remark;
use super::tool::{Arguments, Fixes, OwnFixer, Parts, Request, Tool, arguments};

pub const TOOL: Tool =
    Tool { parts: Parts::GoModules, ..Tool::new("golangci-lint", is_configured_by, calls, Fixes::InPlace(FIXER)) };

const FIXER: OwnFixer = OwnFixer { read_line, safe: &["--fix"], all: None };

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    matches!(file_name, ".golangci.yml" | ".golangci.yaml" | ".golangci.toml" | ".golangci.json")
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    let options = [
        "run",
        "--fix=false",
        "--color=never",
        "--issues-exit-code=1",
        "--max-issues-per-linter=0",
        "--max-same-issues=0",
        "--allow-parallel-runners",
    ];
    Ok(vec![arguments(&options, request.extra)])
}

/// `a.go:7:17: self-assignment of x (govet)`
fn read_line(text: &str) -> Option<Remark> {
    Remark::plain(text).map(Remark::with_trailing_rule).filter(|remark| remark.rule.is_some())
}
