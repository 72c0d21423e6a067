//! stylelint, which is given the committed style sheets. Only some of its rules put their edits in a report.

use std::path::Path;

use anyhow::Result;

use super::remark::Remark;
use super::tool::{Arguments, Fixes, OwnFixer, Request, Stream, Tool, arguments, package_has};
use crate::model::RepoPath;

pub const TOOL: Tool = Tool {
    takes_file: Some(is_style_sheet),
    finished_statuses: &[0, 2],
    stream: Stream::Either,
    ..Tool::new("stylelint", is_configured_by, calls, Fixes::InPlace(FIXER))
};

const FIXER: OwnFixer = OwnFixer { read_line, safe: &["--fix"], all: None };

fn is_configured_by(file_name: &str, content: &dyn Fn() -> String) -> bool {
    match file_name {
        "package.json" => package_has(&content(), "stylelint"),
        _ => file_name.starts_with(".stylelintrc") || file_name.starts_with("stylelint.config."),
    }
}

fn is_style_sheet(_root: &Path, path: &RepoPath) -> bool {
    matches!(path.extension().as_str(), "css" | "scss" | "less")
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    let options = arguments(&["--formatter=unix", "--allow-empty-input"], request.extra);
    Ok(if request.names_paths() { vec![options] } else { request.calls_on_files(&options) })
}

/// `a.css:1:46: Disallowed unit (length-zero-no-unit) [error]`
fn read_line(text: &str) -> Option<Remark> {
    let (text, _severity) = text.rsplit_once(" [")?;
    Remark::plain(text).map(Remark::with_trailing_rule)
}
