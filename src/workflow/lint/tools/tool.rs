//! What `git fix lint` needs to know about a linter. Each linter's own file states it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::remark::Remark;
use crate::input::Format;
use crate::model::RepoPath;
use crate::verify::find_program;

/// Takes a file's name and a way to read the file, and says whether its directory uses the tool.
type IsConfiguredBy = fn(&str, &dyn Fn() -> String) -> bool;
/// Gives the arguments of each call.
type Calls = fn(&Request<'_>) -> Result<Vec<Arguments>>;

pub struct Tool {
    /// What the user calls it. It is also the name of its program, unless `find_program` is set.
    pub name: &'static str,
    pub is_configured_by: IsConfiguredBy,
    pub sources: Sources,
    pub parts: Parts,
    /// For a linter that does not look for files itself: takes the checkout's root, and picks the files to give it.
    pub takes_file: Option<fn(&Path, &RepoPath) -> bool>,
    /// For a linter that is not run as a program of its own name.
    pub find_program: Option<fn() -> Option<PathBuf>>,
    pub calls: Calls,
    /// The exit statuses which mean that it did its work, whatever it found.
    pub finished_statuses: &'static [i32],
    pub stream: Stream,
    pub fixes: Fixes,
}

pub type Arguments = Vec<String>;

/// The files for which a linter is run even in a project that has no configuration for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sources {
    None,
    Extensions(&'static [&'static str]),
    /// Those that [`Tool::takes_file`] picks.
    Taken,
}

/// In which of the directories that configure it a linter has to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    /// It covers what is below, and reads the configuration there by itself.
    Outermost,
    Each,
    /// Each Go module that is under its configuration.
    GoModules,
}

/// Where a linter writes its report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Output,
    /// Standard output or standard error, depending on its version.
    Either,
    /// [`Request::report`]
    File,
}

#[derive(Clone, Copy)]
pub enum Fixes {
    InReport(Format),
    InPlace(OwnFixer),
}

/// For a linter whose report lacks the edits, or does not say which are safe.
#[derive(Clone, Copy)]
pub struct OwnFixer {
    /// Reads a line of the report, if it is about something that has not been fixed.
    pub read_line: fn(&str) -> Option<Remark>,
    /// The arguments that make it write its safe fixes.
    pub safe: &'static [&'static str],
    /// Those for all of its fixes, if some are unsafe.
    pub all: Option<&'static [&'static str]>,
}

/// What a linter's arguments are made from.
pub struct Request<'a> {
    /// The user's arguments.
    pub extra: &'a [String],
    /// What [`Tool::takes_file`] has picked, from `dir`, each starting `./`.
    pub files: &'a [String],
    /// Where it runs, from the root of `checkout` or `fork`.
    pub dir: &'a Path,
    pub checkout: &'a Path,
    pub fork: &'a Path,
    /// An empty directory outside the fork.
    pub scratch: &'a Path,
    pub report: &'a Path,
}

impl Request<'_> {
    /// Whether the user's arguments say what to lint. An option's value has to be joined to it by `=`.
    pub fn names_paths(&self) -> bool {
        self.extra.iter().any(|argument| !argument.starts_with('-'))
    }

    /// One call, on `everything` unless the user names paths.
    pub fn one_call(&self, fixed: &[&str], everything: &str) -> Vec<Arguments> {
        let mut all = arguments(fixed, self.extra);
        if !self.names_paths() {
            all.push(everything.to_owned());
        }
        vec![all]
    }

    /// As many calls as keep each command line well under the system's limit.
    pub fn calls_on_files(&self, options: &Arguments) -> Vec<Arguments> {
        const FILES_PER_CALL: usize = 1000;
        self.files.chunks(FILES_PER_CALL).map(|chunk| [options, chunk].concat()).collect()
    }
}

impl Tool {
    pub(super) const fn new(name: &'static str, is_configured_by: IsConfiguredBy, calls: Calls, fixes: Fixes) -> Self {
        Self {
            name,
            is_configured_by,
            sources: Sources::None,
            parts: Parts::Outermost,
            takes_file: None,
            find_program: None,
            calls,
            finished_statuses: &[0, 1],
            stream: Stream::Output,
            fixes,
        }
    }

    /// The project's own install, from `dir` up to the root of each checkout in turn, or else the one on `PATH`.
    pub fn program(&self, checkouts: &[&Path], dir: &Path) -> Option<PathBuf> {
        match self.find_program {
            Some(find_own_way) => find_own_way(),
            None => find_program(self.name, checkouts, dir),
        }
    }
}

/// The arguments that a linter always gets, followed by `more`.
pub fn arguments(fixed: &[&str], more: &[String]) -> Arguments {
    fixed.iter().map(ToString::to_string).chain(more.iter().cloned()).collect()
}

/// Whether the text of a `package.json` has this key at its top level.
pub fn package_has(text: &str, key: &str) -> bool {
    let package = serde_json::from_str::<serde_json::Value>(text.trim_start_matches('\u{feff}'));
    package.is_ok_and(|package| package.get(key).is_some())
}
