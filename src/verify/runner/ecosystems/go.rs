//! Go: `go test`, once for each module.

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
    name: "go",
    manifests: &["go.mod"],
    unrelated: WEB_SOURCES,
    tests,
    type_checks: no_type_checks,
    runner_of: |command| command.find_subcommand("go", "test").map(|_| Arc::new(Go) as _),
};

/// More names than this could pass the system's limit on an argument's length.
const MAX_CHOSEN: usize = 500;

fn tests(dir: &Directory) -> Result<Found> {
    // A module without tests is often one that only pins tools.
    let is_wanted = dir.path.is_none() || dir.files().any(|file| file.ends_with("_test.go"));
    if !dir.has("go.mod") || !is_wanted {
        return Ok(Found::Nothing);
    }
    Ok(Found::if_installed("go", suite(dir, "go test ./...", Arc::new(Go))))
}

struct Go;

impl Runner for Go {
    fn script(&self, step: &str, _: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        let Some(command) = SimpleCommand::parse(step) else { return Ok(None) };
        // `-C` must come first, so nothing can go before it.
        let Some(test) = command.find_subcommand("go", "test").filter(|_| !command.has("-C")) else {
            return Ok(only.is_none().then(|| step.to_owned()));
        };
        // Go would replay a cached pass, which hides a flaky test. The user's own flags come later, and win.
        let mut flags = "-v -count=1".to_owned();
        if let Some(names) = only {
            let functions: BTreeSet<&str> =
                names.iter().filter_map(|name| name.split_once(' ')?.1.split('/').next()).collect();
            if functions.len() > MAX_CHOSEN || command.has("-run") {
                return Ok(None);
            }
            flags += &format!(" -run {}", quote(&format!("^({})$", Vec::from_iter(functions).join("|"))));
        }
        Ok(Some(command.with_after(test, &flags)))
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        output::read_with(&[output::go::read], run.output)
    }
}
