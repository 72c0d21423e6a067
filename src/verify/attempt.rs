//! One run of a check in a fork that has its tree already. Several can run at once, each on a thread.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::log;
use super::place::Place;
use super::runner::{Invocation, RunnerKind};
use super::testbed::{Check, Job, OutOfTime, TestOutcome, TestRun};
use crate::os::{Cmd, Exit};

/// Changes a fork and a command, in order to watch a run.
pub trait Instrument {
    /// The tree has just been checked out at `root`.
    fn before_setup(&mut self, root: &Path) -> Result<()>;

    fn before_tests(&mut self, invocation: &mut Invocation) -> Result<()>;
}

/// How long a command may take.
#[derive(Debug, Clone, Copy)]
pub struct Timeout {
    pub time: Duration,
    /// Whether it is `fix.testTimeout`, and not derived from the base's time.
    pub is_setting: bool,
}

pub struct Attempt<'a> {
    job: Job<'a>,
    /// `fix.setup`, with its text and its limit.
    setup: Option<(Cmd, &'a str, Timeout)>,
    command: Cmd,
    timeout: Timeout,
    /// Where the command runs.
    dir: PathBuf,
    /// Where the runner leaves its results.
    scratch: TempDir,
    log: (PathBuf, File),
}

/// A run, and whether it got as far as the check's command.
pub struct Ended {
    pub run: TestRun,
    pub has_started: bool,
}

impl Ended {
    /// For a run whose `fix.setup` failed.
    pub fn before_start(log: PathBuf) -> Self {
        let run = TestRun { outcome: TestOutcome::Failed, log, results: None, took: Duration::ZERO };
        Self { run, has_started: false }
    }
}

impl<'a> Attempt<'a> {
    pub fn new(
        place: &Place<'_>,
        job: Job<'a>,
        timeout: Timeout,
        log: (PathBuf, File),
        instrument: Option<&mut dyn Instrument>,
    ) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot create a directory for the test results")?;
        let mut invocation = match job.check {
            Check::Suite(suite) => {
                suite.invocation(scratch.path(), job.only)?.context("the test runner cannot run chosen tests")?
            }
            Check::Own(command) => Invocation { script: command.clone(), env: Vec::new() },
        };
        let root = place.fork().path();
        if let Some(instrument) = instrument {
            instrument.before_tests(&mut invocation)?;
        }
        let subdirectory = job.check.suite().and_then(|suite| suite.dir.as_ref());
        let dir = subdirectory.map_or_else(|| root.to_owned(), |dir| root.join(dir.as_path()));
        let mut command = match subdirectory {
            // This tree lacks the directory. The shell says so in the log, and the suite has no tests.
            Some(_) if !dir.is_dir() => place.entrance()?(Cmd::shell(&job.check.command())),
            _ => place.entrance_at(subdirectory)?(Cmd::shell(&invocation.script)),
        };
        for (name, value) in invocation.env {
            command = command.env(name, value);
        }
        Ok(Self { job, setup: None, command, timeout, dir, scratch, log })
    }

    pub fn after_setup(self, place: &Place<'_>, setup: &'a str, timeout: Timeout) -> Result<Self> {
        Ok(Self { setup: Some((place.entrance()?(Cmd::shell(setup)), setup, timeout)), ..self })
    }

    pub fn run(self) -> Result<Ended> {
        let Self { job, setup, command, timeout, dir, scratch, log: (path, file) } = self;
        if let Some((command, text, timeout)) = setup
            && !run_setup(command, text, &file, timeout, job.deadline)?
        {
            return Ok(Ended::before_start(path));
        }
        let started = Instant::now();
        let exit = supervise(command, &file, timeout, job.deadline)?;
        let outcome = match exit {
            Exit::TimedOut => TestOutcome::TimedOut,
            _ if exit.success() => TestOutcome::Passed,
            _ => TestOutcome::Failed,
        };
        let mut run = TestRun { outcome, log: path, results: None, took: started.elapsed() };
        if let (Check::Suite(suite), Exit::Code(code)) = (job.check, exit) {
            let reading = suite.read(scratch.path(), &dir, &log::read(&run.log), Some(code));
            run.results = reading.results;
            // A hand-written `runtests.py` may forget to pass the result on as its exit status.
            let names_a_failure = run.results.as_ref().is_some_and(|results| !results.failed.is_empty());
            if suite.detected && suite.runner() == RunnerKind::Unittest && names_a_failure {
                run.outcome = TestOutcome::Failed;
            }
            if reading.found_no_tests || !dir.is_dir() {
                run.outcome = TestOutcome::NoTests(code);
            } else if reading.is_runner_missing {
                run.outcome = TestOutcome::RunnerMissing;
            }
        }
        Ok(Ended { run, has_started: true })
    }
}

/// Runs `fix.setup`, whose `text` is in `command`. False if it failed, as `log` then shows.
pub fn run_setup(
    command: Cmd,
    text: &str,
    mut log: &File,
    timeout: Timeout,
    deadline: Option<Instant>,
) -> Result<bool> {
    let has_passed = supervise(command, log, timeout, deadline)?.success();
    if !has_passed {
        writeln!(log, "git fix: fix.setup failed: {text}")?;
    }
    Ok(has_passed)
}

fn supervise(command: Cmd, log: &File, timeout: Timeout, deadline: Option<Instant>) -> Result<Exit> {
    let time_left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    match command.supervise(log, timeout.time.min(time_left))? {
        Exit::TimedOut if time_left < timeout.time => Err(OutOfTime.into()),
        exit => explain(exit, log, timeout),
    }
}

/// Adds to the log how a command ended, where its own output does not tell.
pub fn explain(exit: Exit, mut log: &File, timeout: Timeout) -> Result<Exit> {
    match exit {
        Exit::TimedOut => {
            let source = if timeout.is_setting { "fix.testTimeout" } else { "to allow more, set fix.testTimeout" };
            writeln!(log, "\ngit fix: timed out after {:?} ({source}), killed", timeout.time)?;
        }
        Exit::Code(code) if code != 0 && log.metadata()?.len() == 0 => {
            writeln!(log, "git fix: exit status {code}, no output")?;
        }
        Exit::Signal => writeln!(log, "\ngit fix: ended by a signal")?,
        Exit::Code(_) => {}
    }
    Ok(exit)
}
