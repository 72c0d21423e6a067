//! Rust: `cargo test`, once for each workspace.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::ecosystem::{Ecosystem, Found, WEB_SOURCES, no_type_checks, suite};
use crate::verify::runner::command::{SimpleCommand, quote};
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::{FinishedRun, Runner};
use crate::verify::runner::output;
use crate::verify::runner::results::Tally;

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "cargo",
    manifests: &["Cargo.toml"],
    unrelated: WEB_SOURCES,
    tests,
    type_checks: no_type_checks,
    runner_of: |command| command.find_subcommand("cargo", "test").map(|_| Arc::new(Cargo) as _),
};

/// More names than this could pass the system's limit on a command's length.
const MAX_CHOSEN: usize = 500;

fn tests(dir: &Directory) -> Result<Found> {
    if !dir.has("Cargo.toml") || is_member(dir)? {
        return Ok(Found::Nothing);
    }
    Ok(Found::if_installed("cargo", suite(dir, "cargo test --workspace", Arc::new(Cargo))))
}

/// Whether a workspace above has a say in this package. One that it excludes is left out on purpose.
fn is_member(dir: &Directory) -> Result<bool> {
    let is_workspace = |dir: &Directory| -> Result<bool> {
        Ok(dir.read("Cargo.toml")?.parse::<toml::Table>().is_ok_and(|manifest| manifest.contains_key("workspace")))
    };
    if !is_workspace(dir)? {
        for parent in dir.parents() {
            if is_workspace(&parent)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

struct Cargo;

impl Runner for Cargo {
    fn script(&self, step: &str, _: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        let Some(command) = SimpleCommand::parse(step) else { return Ok(None) };
        // Cargo would stop at the first red target, and hide the results of the others.
        let whole = match command.find_subcommand("cargo", "test") {
            Some(test) if !command.has("--no-fail-fast") => command.with_after(test, "--no-fail-fast"),
            _ => step.to_owned(),
        };
        let Some(names) = only else { return Ok(Some(whole)) };
        // A doc test's exact name holds its line, and with --quiet the names lack their binary.
        let is_doc_test = |name: &String| name.contains(' ');
        if names.len() > MAX_CHOSEN
            || names.iter().any(is_doc_test)
            || ["--", "-q", "--quiet"].iter().any(|word| command.has(word))
        {
            return Ok(None);
        }
        let paths: BTreeSet<String> =
            names.iter().filter_map(|name| name.split_once("::")).map(|(_, path)| quote(path)).collect();
        Ok(Some(format!("{whole} -- --exact {}", Vec::from_iter(paths).join(" "))))
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        output::read_with(&[output::cargo::read], run.output)
    }
}
