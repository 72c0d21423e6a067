//! What an ecosystem's file provides.

use std::sync::Arc;

use anyhow::Result;

use crate::verify::runner::command::SimpleCommand;
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::Runner;
use crate::verify::runner::suite::{Suite, TestStep};

pub const PYTHON_SOURCES: &[&str] = &["py", "pyi"];
pub const WEB_SOURCES: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"];

pub struct Ecosystem {
    pub name: &'static str,
    /// The files that make a directory below the root one of its projects.
    pub manifests: &'static [&'static str],
    /// The extensions of source files that its tools do not load.
    pub unrelated: &'static [&'static str],
    pub tests: fn(&Directory) -> Result<Found>,
    pub type_checks: fn(&Directory) -> Result<Vec<Suite>>,
    /// The runner that a command of the user's starts, if it is one of this ecosystem's.
    pub runner_of: fn(&SimpleCommand) -> Option<Arc<dyn Runner>>,
}

pub enum Found {
    Suite(Box<Suite>),
    /// There are tests that cannot run here. It says why, and how to mend it.
    CannotRun(String),
    /// There is only a placeholder for tests.
    Stub(&'static str),
    Nothing,
}

impl Found {
    /// The suite, if the program that it starts is on `PATH`.
    pub fn if_installed(program: &str, suite: Suite) -> Self {
        match which::which(program) {
            Ok(_) => Self::Suite(Box::new(suite)),
            Err(_) => Self::CannotRun(format!("found `{}`, but {program} is not installed", suite.command)),
        }
    }
}

/// A suite whose whole command the runner understands.
pub fn suite(dir: &Directory, command: &str, runner: Arc<dyn Runner>) -> Suite {
    let step = TestStep { runner, before: Vec::new(), text: command.to_owned(), after: Vec::new() };
    Suite { dir: dir.path.clone(), test_step: Some(step), ..Suite::plain(command) }
}

pub fn no_type_checks(_: &Directory) -> Result<Vec<Suite>> {
    Ok(Vec::new())
}
