//! clippy, for Rust.

use std::path::PathBuf;

use anyhow::Result;

use super::tool::{Arguments, Fixes, Request, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    find_program: Some(find_cargo),
    finished_statuses: &[0],
    ..Tool::new("clippy", is_configured_by, calls, Fixes::InReport(linters::cargo::FORMAT))
};

fn is_configured_by(file_name: &str, _content: &dyn Fn() -> String) -> bool {
    matches!(file_name, "Cargo.toml" | "clippy.toml" | ".clippy.toml")
}

/// Cargo, if it has clippy.
fn find_cargo() -> Option<PathBuf> {
    which::which("cargo-clippy").ok()?;
    which::which("cargo").ok()
}

/// The user's arguments are cargo's up to the first that sets a lint's level, and clippy's from there on.
fn calls(request: &Request<'_>) -> Result<Vec<Arguments>> {
    const LEVELS: [&str; 8] = ["-A", "-W", "-D", "--allow", "--warn", "--deny", "--forbid", "--force-warn"];
    let is_level = |arg: &String| LEVELS.iter().any(|option| arg.starts_with(option));
    // `--allow-dirty` and the like are cargo's.
    let is_for_lints = |arg: &String| arg == "--" || (is_level(arg) && !arg.starts_with("--allow-"));
    let extra = request.extra;
    let (for_cargo, for_lints) = extra.split_at(extra.iter().position(is_for_lints).unwrap_or(extra.len()));
    let mut args = arguments(&["clippy", "--message-format=json"], for_cargo);
    // As under `cargo clippy --fix`, a denied lint must not stop the build.
    args.extend(["--", "--cap-lints=warn"].map(str::to_owned));
    args.extend(for_lints.iter().filter(|arg| *arg != "--").cloned());
    Ok(vec![args])
}
