//! clippy, for Rust.

use std::path::PathBuf;

use super::tool::{Arguments, Sources, Tool, arguments};
use crate::input::linters;

pub const TOOL: Tool = Tool {
    name: "clippy",
    format: linters::cargo::FORMAT,
    is_configured_by,
    sources: Sources::None,
    find_program: Some(find_cargo),
    calls,
    finished_statuses: &[0],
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
fn calls(extra: &[String], _scripts: &[String]) -> Vec<Arguments> {
    const LEVELS: [&str; 8] = ["-A", "-W", "-D", "--allow", "--warn", "--deny", "--forbid", "--force-warn"];
    let is_level = |arg: &String| LEVELS.iter().any(|option| arg.starts_with(option));
    // `--allow-dirty` and the like are cargo's.
    let is_for_lints = |arg: &String| arg == "--" || (is_level(arg) && !arg.starts_with("--allow-"));
    let (for_cargo, for_lints) = extra.split_at(extra.iter().position(is_for_lints).unwrap_or(extra.len()));
    let mut args = arguments(&["clippy", "--message-format=json"], for_cargo);
    // As under `cargo clippy --fix`, a denied lint must not stop the build.
    args.extend(["--", "--cap-lints=warn"].map(str::to_owned));
    args.extend(for_lints.iter().filter(|arg| *arg != "--").cloned());
    vec![args]
}
