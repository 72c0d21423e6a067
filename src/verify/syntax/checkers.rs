//! Sends each file to the checker for its language.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::dialects::Dialect;
use super::language::Language;
use super::pool::Pool;
use super::programs::Programs;
use super::result::SyntaxResult;
use super::timeout::TIMEOUT;
use super::typescript::TypeScript;
use super::{custom, in_process, javascript, json, python, rust, toml, yaml};
use crate::model::RepoPath;

/// The checkers of one run. Each is found and started only for a file that needs it.
pub struct Checkers {
    root: PathBuf,
    custom: BTreeMap<String, String>,
    python: Option<Pool>,
    javascript: Option<Pool>,
    pub(super) typescript: TypeScript,
    programs: Programs,
}

impl Checkers {
    /// `root` is the user's checkout, which is read to find the project's own tools.
    /// `custom` maps an extension (lower case, no dot) to `fix.checker.<ext>.command`.
    pub fn new(root: &Path, custom: BTreeMap<String, String>) -> Self {
        Self {
            root: std::path::absolute(root).unwrap_or_else(|_| root.to_owned()),
            custom,
            python: None,
            javascript: None,
            typescript: TypeScript::default(),
            programs: Programs::default(),
        }
    }

    /// Checks `content` as if it were the file at `path`.
    pub fn check(&mut self, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        if let Some(command) = self.custom.get(&path.extension()) {
            return custom::check(&self.root, command, path, content, TIMEOUT);
        }
        let result = self.check_as_named(path, content);
        let SyntaxResult::Fail(error) = &result else { return result };
        match Dialect::of(path, content, error) {
            Some(Dialect::Template) => SyntaxResult::Skipped("a template".to_owned()),
            Some(Dialect::Flow) => SyntaxResult::Skipped("no checker for Flow".to_owned()),
            Some(Dialect::Jsx) => self.typescript.check(&self.root, path, content),
            None => result,
        }
    }

    /// By the language that the file's name or shebang gives.
    fn check_as_named(&mut self, path: &RepoPath, content: &[u8]) -> SyntaxResult {
        match Language::of(path, content) {
            Language::Python => self.python().check("py", path, content),
            Language::JavaScript => {
                let mode = javascript::mode(&self.root, path);
                self.javascript().check(mode, path, content)
            }
            Language::TypeScript => self.typescript.check(&self.root, path, content),
            Language::Program(program) => self.programs.check(&self.root, program, path, content),
            Language::Json => in_process::check(json::strict, path, content),
            Language::JsonWithComments => in_process::check(json::with_comments, path, content),
            Language::Yaml => in_process::check(yaml::parse, path, content),
            Language::Toml => in_process::check(toml::parse, path, content),
            Language::Rust => in_process::check(rust::parse, path, content),
            Language::Unknown(files) => SyntaxResult::Skipped(format!("no checker for {files}")),
        }
    }

    /// Has the interpreter that will check `path` start in the background.
    pub fn warm_up(&mut self, path: &RepoPath) {
        match Language::of(path, b"") {
            _ if self.custom.contains_key(&path.extension()) => {}
            Language::Python => _ = self.python(),
            Language::JavaScript => _ = self.javascript(),
            _ => {}
        }
    }

    fn python(&mut self) -> &mut Pool {
        self.python.get_or_insert_with(|| Pool::new(python::worker(&self.root)))
    }

    fn javascript(&mut self) -> &mut Pool {
        self.javascript.get_or_insert_with(|| Pool::new(javascript::worker(&self.root)))
    }

    /// Starts a check without waiting for it, so that the caller can go on while the interpreter works.
    /// [`Self::confirm`] gives the answer. Returns false, and starts nothing, if the file needs [`Self::check`].
    pub fn presume(&mut self, path: &RepoPath, content: &[u8]) -> bool {
        if self.custom.contains_key(&path.extension()) {
            return false;
        }
        match Language::of(path, content) {
            Language::Python => self.python().presume("py", content),
            Language::JavaScript => {
                let mode = javascript::mode(&self.root, path);
                self.javascript().presume(mode, content)
            }
            _ => false,
        }
    }

    /// Whether a check that [`Self::presume`] started is already known not to have passed. It does not wait.
    pub fn is_refuted(&self) -> bool {
        self.python.iter().chain(&self.javascript).any(Pool::is_refuted)
    }

    /// Waits for the checks that [`Self::presume`] has started since the last call, and tells whether all passed.
    pub fn confirm(&mut self) -> bool {
        // Ask both, even if the first says no: asking also clears a worker's record.
        let python_passed = self.python.as_mut().is_none_or(Pool::confirm);
        let javascript_passed = self.javascript.as_mut().is_none_or(Pool::confirm);
        python_passed && javascript_passed
    }
}
