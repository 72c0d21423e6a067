//! RuboCop, for Ruby.

use anyhow::Result;

use super::remark::Remark;
use super::tool::{Arguments, Fixes, OwnFixer, Request, Tool, arguments};

pub const TOOL: Tool = Tool::new("rubocop", is_configured_by, calls, Fixes::InPlace(FIXER));

const FIXER: OwnFixer = OwnFixer { read_line, safe: &["-a"], all: Some(&["-A"]) };

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    file_name == ".rubocop.yml"
}

fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    Ok(vec![arguments(&["--format", "emacs", "--cache", "false"], request.extra)])
}

/// `a.rb:3:3: C: [Correctable] Style/RedundantReturn: Redundant return detected.`
fn read_line(text: &str) -> Option<Remark> {
    let remark = Remark::plain(text)?;
    let (_severity, rest) = remark.message.split_once(": ")?;
    if rest.starts_with("[Corrected] ") {
        return None;
    }
    let rest = rest.trim_start_matches("[Correctable] ");
    let (rule, message) = match rest.split_once(": ") {
        Some((cop, message)) if !cop.contains(' ') => (Some(cop.to_owned()), message.to_owned()),
        _ => (None, rest.to_owned()),
    };
    Some(Remark { rule, message, ..remark })
}
