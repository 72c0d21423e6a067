//! Ruby: rspec or `rake test`, through Bundler if the project has a Gemfile.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::ecosystem::{Ecosystem, Found, WEB_SOURCES, no_type_checks, suite};
use super::reporting::Reporting;
use crate::verify::runner::command::SimpleCommand;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::{FinishedRun, Runner, SCRATCH_VARIABLE};
use crate::verify::runner::output::reports;
use crate::verify::runner::results::Tally;

pub const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "ruby",
    manifests: &["Gemfile", "Rakefile", ".rspec"],
    unrelated: WEB_SOURCES,
    tests,
    type_checks: no_type_checks,
    runner_of,
};

fn runner_of(command: &SimpleCommand) -> Option<Arc<dyn Runner>> {
    if command.find(&["rspec"]).is_some() {
        return Some(Arc::new(Rspec));
    }
    command.find_subcommand("rake", "test").map(|_| rake())
}

fn rake() -> Arc<dyn Runner> {
    Arc::new(Reporting::InModules("test/reports"))
}

fn tests(dir: &Directory) -> Result<Found> {
    let has_file = |start: &str, end: &str| dir.files().any(|file| file.starts_with(start) && file.ends_with(end));
    let (program, command, runner) = if has_file("spec/", "_spec.rb") {
        ("rspec", "rspec", Arc::new(Rspec) as _)
    } else if dir.has("Rakefile") && has_file("test/", ".rb") {
        ("rake", "rake test", rake())
    } else {
        return Ok(Found::Nothing);
    };
    Ok(if dir.has("Gemfile") {
        Found::if_installed("bundle", suite(dir, &format!("bundle exec {command}"), runner))
    } else {
        Found::if_installed(program, suite(dir, command, runner))
    })
}

/// It writes JSON by itself, and JUnit XML only with a further gem.
struct Rspec;

impl Runner for Rspec {
    fn script(&self, step: &str, _: &Path, only: Option<&[String]>) -> Result<Option<String>> {
        let script = format!("{step} --format progress --format json --out \"${SCRATCH_VARIABLE}/report-rspec.json\"");
        Ok(only.is_none().then_some(script))
    }

    fn read(&self, run: &FinishedRun) -> Tally {
        reports::read_all(run, 1)
    }
}
