//! `go vet`.

use std::path::PathBuf;

use anyhow::Result;

use super::tool::{Arguments, Fixes, Parts, Request, Stream, Tool};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    parts: Parts::GoModules,
    find_program: Some(find_go),
    finished_statuses: &[0],
    stream: Stream::Either,
    ..Tool::new("go-vet", is_configured_by, calls, Fixes::InReport(linters::go_vet::FORMAT))
};

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    file_name == "go.mod"
}

fn find_go() -> Option<PathBuf> {
    which::which("go").ok()
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(request.one_call(&["vet", "-json"], "./..."))
}
