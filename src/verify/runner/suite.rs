//! A command that judges a tree, with the directory that it runs in.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::command::quote;
use super::interface::{FinishedRun, Runner, RunnerKind, SCRATCH_VARIABLE};
use super::output::{self, junit};
use super::results::{Results, Tally};
use super::steps;
use crate::model::RepoPath;
use crate::verify::log;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuiteKind {
    Tests,
    TypeCheck,
    LintCheck,
}

#[derive(Clone)]
pub struct Suite {
    pub name: String,
    pub kind: SuiteKind,
    /// `None` for the root.
    pub dir: Option<RepoPath>,
    /// As a person would type it in `dir`.
    pub command: String,
    pub detected: bool,
    /// Shell lines that enter the suite's environment.
    pub(super) prelude: String,
    /// Where its packages are installed, if that is outside the checkout and not on `PATH`.
    pub outside_prefix: Option<PathBuf>,
    /// `None` for an opaque command.
    pub(super) test_step: Option<TestStep>,
    /// The JUnit report that the user has named, from `dir`. It stands in for what the runner would tell.
    pub(super) junit: Option<PathBuf>,
    pub(super) without_linters: Option<Box<Suite>>,
    pub(super) without_checkers: Option<Box<Suite>>,
    pub(super) tests_alone: Option<Box<Suite>>,
    pub(super) unrelated: Unrelated,
}

/// The part of a command that a runner understands, between the steps that `&&` joins it to.
#[derive(Clone)]
pub(super) struct TestStep {
    pub runner: Arc<dyn Runner>,
    pub before: Vec<String>,
    pub text: String,
    pub after: Vec<String>,
}

/// The files that a suite surely does not read: those with one of the extensions, in one of the places.
#[derive(Clone, Default)]
pub(super) struct Unrelated {
    pub extensions: Vec<&'static str>,
    /// `None` stands for anywhere.
    pub places: Option<Vec<RepoPath>>,
}

/// What `sh` is to run in the suite's directory.
pub struct Invocation {
    pub script: String,
    pub env: Vec<(OsString, OsString)>,
}

pub struct Reading {
    /// `None` if the run tells of no test.
    pub results: Option<Results>,
    pub found_no_tests: bool,
    pub is_runner_missing: bool,
}

impl Suite {
    /// An opaque command at the root.
    pub fn plain(command: &str) -> Self {
        Self {
            name: "test".to_owned(),
            kind: SuiteKind::Tests,
            dir: None,
            command: command.to_owned(),
            detected: false,
            prelude: String::new(),
            outside_prefix: None,
            test_step: None,
            junit: None,
            without_linters: None,
            without_checkers: None,
            tests_alone: None,
            unrelated: Unrelated::default(),
        }
    }

    /// The command as a person would type it at the repository's root.
    pub fn command_from_root(&self) -> String {
        match &self.dir {
            Some(dir) => format!("(cd {} && {})", quote(&dir.to_string()), self.command),
            None => self.command.clone(),
        }
    }

    /// True when in doubt.
    pub fn may_depend_on(&self, path: &RepoPath) -> bool {
        let Unrelated { extensions, places } = &self.unrelated;
        let is_in_place = places.as_ref().is_none_or(|places| path.ancestors().any(|dir| places.contains(&dir)));
        !(is_in_place && extensions.contains(&path.extension().as_str()))
    }

    /// For a command that also lints: its other steps. A type check goes too, where it is a suite of its own.
    pub fn without_linters(&self) -> Option<Self> {
        self.without_linters.as_deref().map(|part| self.reduced_to(part))
    }

    /// The steps that build and test, without any that lint or only check types.
    pub fn without_checkers(&self) -> Self {
        self.without_checkers.as_deref().map_or_else(|| self.clone(), |part| self.reduced_to(part))
    }

    /// For a command that also lints, checks types or builds: the steps that run the tests.
    pub fn tests_alone(&self) -> Option<Self> {
        self.tests_alone.as_deref().map(|part| self.reduced_to(part))
    }

    fn reduced_to(&self, part: &Self) -> Self {
        let is_tests_alone = self.tests_alone.as_ref().is_some_and(|alone| alone.command == part.command);
        Self {
            command: part.command.clone(),
            prelude: part.prelude.clone(),
            test_step: part.test_step.clone(),
            without_linters: None,
            without_checkers: self.without_checkers.clone().filter(|_| !is_tests_alone),
            tests_alone: self.tests_alone.clone().filter(|_| !is_tests_alone),
            ..self.clone()
        }
    }

    pub fn runner(&self) -> RunnerKind {
        self.test_step.as_ref().map_or(RunnerKind::Unknown, |step| step.runner.kind())
    }

    /// How to run the suite, or `only` some of its tests. `None` if it cannot choose tests.
    ///
    /// `scratch` is an empty directory outside the fork. A run of chosen tests may run their neighbours too, and may
    /// miss a coverage threshold: its results say more than its exit status.
    pub fn invocation(&self, scratch: &Path, only: Option<&[String]>) -> Result<Option<Invocation>> {
        if only.is_some()
            && let Some(rest) = self.without_linters()
        {
            return rest.invocation(scratch, only);
        }
        junit::note_start(scratch)?;
        let script = match self.test_step.as_ref().filter(|_| self.junit.is_none()) {
            Some(_) if only.is_some_and(<[String]>::is_empty) => return Ok(None),
            Some(TestStep { runner, before, text, after }) => {
                let Some(script) = runner.script(text, scratch, only)? else { return Ok(None) };
                steps::join(before.iter().chain([&script]).chain(after).map(String::as_str))
            }
            None if only.is_some() => return Ok(None),
            None => self.command.clone(),
        };
        let env = vec![(SCRATCH_VARIABLE.into(), scratch.into())];
        Ok(Some(Invocation { script: format!("{}{script}", self.prelude), env }))
    }

    /// What a run tells. `exit_code` is `None` if it was killed.
    pub fn read(&self, scratch: &Path, dir_in_fork: &Path, output: &str, exit_code: Option<i32>) -> Reading {
        let Some(code) = exit_code else {
            return Reading { results: None, found_no_tests: false, is_runner_missing: false };
        };
        let is_runner_missing = self.detected && code != 0 && (code == 127 || log::shows_missing_runner(output));
        if self.kind != SuiteKind::Tests {
            return Reading { results: None, found_no_tests: false, is_runner_missing };
        }
        let mut tally = self.tally(&FinishedRun { scratch, dir: dir_in_fork, output, has_passed: code == 0 });
        // The shell and `timeout` use these for a program that was killed or never started. Mocha counts its failures.
        if code >= 124 && self.runner() != RunnerKind::Mocha {
            tally.stop_early();
        }
        let results = tally.finish();
        Reading {
            found_no_tests: results.is_none() && log::shows_no_tests(output),
            is_runner_missing: results.is_none() && is_runner_missing,
            results,
        }
    }

    fn tally(&self, run: &FinishedRun) -> Tally {
        if let Some(report) = &self.junit {
            return junit::read_new([run.dir.join(report)], run.scratch);
        }
        let own = self.test_step.as_ref().map(|step| step.runner.read(run));
        own.filter(|tally| !tally.is_empty()).unwrap_or_else(|| output::read_any(run.output))
    }
}

impl PartialEq for Suite {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.kind, &self.dir, &self.command) == (&other.name, other.kind, &other.dir, &other.command)
    }
}

impl Eq for Suite {}

impl fmt::Debug for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.command)
    }
}
