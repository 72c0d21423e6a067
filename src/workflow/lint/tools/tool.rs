//! What `git fix lint` needs to know about a linter. Each linter's own file states it.

use std::path::{Path, PathBuf};

use crate::input::Format;
use crate::verify::find_program;

pub struct Tool {
    /// What the user calls it. It is also the name of its program, unless `find_program` is set.
    pub(super) name: &'static str,
    pub(super) format: Format,
    /// Takes a file's name, and a way to read the file.
    pub(super) is_configured_by: fn(&str, &dyn Fn() -> String) -> bool,
    pub(super) sources: Sources,
    /// For a linter that is not run as a program of its own name.
    pub(super) find_program: Option<fn() -> Option<PathBuf>>,
    /// Takes the user's arguments and the shell scripts, and gives the arguments of each call.
    pub(super) calls: fn(&[String], &[String]) -> Vec<Arguments>,
    /// The exit statuses which mean that it did its work, whatever it found.
    pub(super) finished_statuses: &'static [i32],
}

pub type Arguments = Vec<String>;

/// The files for which a linter is run even in a project that has no configuration for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sources {
    None,
    Extensions(&'static [&'static str]),
    ShellScripts,
}

impl Tool {
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn sources(&self) -> Sources {
        self.sources
    }

    /// Whether a file with this name says that its directory uses the tool.
    pub fn is_configured_by(&self, file_name: &str, content: impl Fn() -> String) -> bool {
        (self.is_configured_by)(file_name, &content)
    }

    /// The project's own install, from `dir` up to the root of each checkout in turn, or else the one on `PATH`.
    pub fn program(&self, checkouts: &[&Path], dir: &Path) -> Option<PathBuf> {
        match self.find_program {
            Some(find_own_way) => find_own_way(),
            None => find_program(self.name, checkouts, dir),
        }
    }

    /// The arguments of each call. `extra` are the user's, and `scripts` are the committed shell scripts.
    pub fn calls(&self, extra: &[String], scripts: &[String]) -> Vec<Arguments> {
        (self.calls)(extra, scripts)
    }

    pub fn has_finished(&self, status: i32) -> bool {
        self.finished_statuses.contains(&status)
    }
}

/// The arguments that a linter always gets, followed by `more`.
pub fn arguments(fixed: &[&str], more: &[String]) -> Arguments {
    fixed.iter().map(ToString::to_string).chain(more.iter().cloned()).collect()
}
