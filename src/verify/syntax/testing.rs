//! What the tests of the checkers share.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use tempfile::TempDir;

use super::{Checkers, SyntaxResult};
use crate::model::RepoPath;
use crate::model::text;
use crate::os::Cmd;

/// An outcome, by how its text starts.
#[derive(Debug)]
pub enum Expect {
    Pass,
    Fail(&'static str),
    Skipped(&'static str),
}

pub fn path(name: &str) -> RepoPath {
    RepoPath::new(name).unwrap()
}

/// Whether the tool is installed; see [`missing`] for when it is not.
pub fn has(tool: &str) -> bool {
    which::which(tool).inspect_err(|_| missing(tool)).is_ok()
}

/// Says that a test is skipped, past the harness's capture, unless every tool is required.
pub fn missing(tool: &str) {
    assert!(std::env::var_os("GIT_FIX_REQUIRE_TOOLS").is_none(), "{tool} is required and not installed");
    std::io::stderr().write_all(format!("skipped: {tool} is not installed\n").as_bytes()).unwrap();
}

/// A checkout and its checkers.
pub struct Project {
    pub checkers: Checkers,
    dir: TempDir,
}

impl Project {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        Self { checkers: Checkers::new(dir.path(), BTreeMap::new()), dir }
    }

    pub fn with_checker(extension: &str, command: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        Self { checkers: Checkers::new(dir.path(), [(extension.into(), command.into())].into()), dir }
    }

    pub fn root(&self) -> &Path {
        self.dir.path()
    }

    pub fn write(&self, name: &str, content: &str) {
        let file = self.root().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    /// A child writes it: a file open here could leak into another test's fork, and be too busy to run.
    pub fn write_program(&self, name: &str, script: &str) {
        let write = Cmd::shell(r#"mkdir -p "$(dirname "$1")" && cat >"$1" && chmod +x "$1""#);
        let written = write.arg(name).dir(self.root()).input(format!("#!/bin/sh\n{script}\n")).capture().unwrap();
        assert!(written.status.success());
    }

    /// The names at the top of the checkout, sorted.
    pub fn entries(&self) -> Vec<String> {
        let entries = fs::read_dir(self.root()).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Checks rows of path, content and outcome.
    #[track_caller]
    pub fn expect(&mut self, cases: &[(&str, &str, Expect)]) {
        for (name, content, expected) in cases {
            self.expect_bytes(name, content.as_bytes(), expected);
        }
    }

    #[track_caller]
    pub fn expect_bytes(&mut self, name: &str, content: &[u8], expected: &Expect) {
        let outcome = self.checkers.check(&path(name), content);
        let matches = match (&outcome, expected) {
            (SyntaxResult::Pass, Expect::Pass) => true,
            (SyntaxResult::Fail(words), Expect::Fail(start))
            | (SyntaxResult::Skipped(words), Expect::Skipped(start)) => {
                words.starts_with(start) && !words.contains("git-fix-")
            }
            _ => false,
        };
        let content = text::truncate(&String::from_utf8_lossy(content), 80);
        assert!(matches, "{name} {content:?}: expected {expected:?}, got {outcome:?}");
    }
}
