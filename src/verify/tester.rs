//! Runs commands on trees in a fork, and remembers the ones that passed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};

use super::detect::{self, Detection};
use super::mark::Mark;
use super::place::Place;
use super::results::Results;
use super::testbed::{Check, TestOutcome, TestRun, Testbed};
use super::{canary, log};
use crate::config::Settings;
use crate::model::halt::RunHalt;
use crate::model::{Event, Observer, RepoPath};
use crate::os::{Cmd, Exit};
use crate::repo::{Fork, Id, Repo, remove};

/// The number of runs whose logs are kept.
const LOGS_KEPT: usize = 50;

pub struct Tester<'a> {
    repo: &'a Repo,
    settings: &'a Settings,
    observer: &'a dyn Observer,
    /// The parent of the commits that the fork checks out.
    head: Id,
    logs: PathBuf,
    use_cache: bool,
    place: Option<Place<'a>>,
    /// What did not fail in this run. Failures are always tried again.
    known: HashMap<Mark, TestRun>,
    suite_runs: usize,
}

impl<'a> Tester<'a> {
    pub fn new(
        repo: &'a Repo,
        settings: &'a Settings,
        observer: &'a dyn Observer,
        head: Id,
        run: &str,
        use_cache: bool,
    ) -> Self {
        let logs = repo.state_dir().join("logs").join(run);
        Self { repo, settings, observer, head, logs, use_cache, place: None, known: HashMap::new(), suite_runs: 0 }
    }

    /// What the user should know about how the fork was prepared.
    pub fn notes(&self) -> &[String] {
        self.place.as_ref().map_or(&[], Place::notes)
    }

    fn run(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<TestRun> {
        self.observer.progress(&format!("{}: {purpose}", check.command()), None);
        let started = Instant::now();
        let (path, file) = self.new_log()?;
        let (mut outcome, mut results) = (TestOutcome::Failed, None);
        if self.prepare(tree, &file)? {
            // A copy of the user's own report must not pass for this run's.
            let junit = self.settings.junit.as_ref().and_then(|name| RepoPath::new(name.trim_start_matches("./")));
            let junit = junit.map(|name| self.fork().map(|fork| fork.path().join(name.as_path()))).transpose()?;
            let written = |file: &PathBuf| file.metadata().and_then(|file| file.modified()).ok();
            let before = junit.as_ref().and_then(written);
            let exit = self.in_fork(Cmd::shell(check.command()), &file)?;
            self.suite_runs += usize::from(matches!(check, Check::Suite { .. }));
            outcome = classify(check, exit, &path);
            results = match junit {
                _ if outcome != TestOutcome::Failed || !matches!(exit, Exit::Code(..124)) => None,
                Some(file) if written(&file) == before => None,
                Some(file) => fs::read_to_string(file).ok().and_then(|xml| Results::from_junit(&xml)),
                None => Results::from_output(&log::read(&path)),
            };
        }
        let run = TestRun { outcome, log: path, results };
        self.observer.observe(&Event::TestRun {
            command: check.command().to_owned(),
            purpose: purpose.to_owned(),
            tree: tree.to_string(),
            passed: run.passed(),
            seconds: started.elapsed().as_secs(),
            log: run.log.display().to_string(),
        });
        let mark = self.mark("passed", check, tree);
        if run.passed() {
            mark.set()
        } else {
            mark.clear()?
        }
        if !outcome.is_red() {
            self.known.insert(mark, run.clone());
        }
        Ok(run)
    }

    /// Puts `tree` in the fork and runs `fix.setup`. False if that failed, as `log` then shows.
    pub fn prepare(&mut self, tree: Id, mut log: &File) -> Result<bool> {
        let commit = self.repo.commits().scratch_commit(tree, self.head)?;
        self.place()?.check_out(commit)?;
        // A worktree of the user's is prepared already, and its ignored files are not ours to overwrite.
        let Some(setup) = self.settings.setup.as_ref().filter(|_| !self.repo.in_place().is_active()) else {
            return Ok(true);
        };
        let prepared = self.in_fork(Cmd::shell(setup), log)?.success();
        if !prepared {
            writeln!(log, "git fix: fix.setup failed: {setup}")?;
        }
        Ok(prepared)
    }

    /// When working in place, puts the worktree back as it was until it is next needed.
    pub fn leave(&mut self) -> Result<()> {
        self.place.take_if(|_| self.repo.in_place().is_active()).map_or(Ok(()), |place| place.fork().restore())
    }

    pub fn fork(&mut self) -> Result<&Fork<'a>> {
        Ok(self.place()?.fork())
    }

    /// Runs a command in the prepared fork, under the test timeout.
    pub fn in_fork(&mut self, cmd: Cmd, log: &File) -> Result<Exit> {
        let exit = self.in_fork_quietly(cmd, log)?;
        self.explain(exit, log)
    }

    /// Like [`Self::in_fork`], but the log gets only what the command writes.
    pub fn in_fork_quietly(&mut self, cmd: Cmd, log: &File) -> Result<Exit> {
        let cmd = self.place()?.entrance()?(cmd);
        cmd.supervise(log, self.settings.test_timeout)
    }

    /// Runs a command wherever it is set to run, under the test timeout.
    pub fn supervise(&self, cmd: Cmd, log: &File) -> Result<Exit> {
        self.explain(cmd.supervise(log, self.settings.test_timeout)?, log)
    }

    /// Adds to the log how the command ended, where its own output does not tell.
    pub fn explain(&self, exit: Exit, mut log: &File) -> Result<Exit> {
        match exit {
            Exit::TimedOut => {
                writeln!(log, "\ngit fix: timed out after {:?} (fix.testTimeout), killed", self.settings.test_timeout)?
            }
            Exit::Code(code) if code != 0 && log.metadata()?.len() == 0 => {
                writeln!(log, "git fix: exit status {code}, no output")?
            }
            Exit::Signal => writeln!(log, "\ngit fix: ended by a signal")?,
            Exit::Code(_) => {}
        }
        Ok(exit)
    }

    /// A name in this run's log directory that no worker has used.
    pub fn log_path(&self, suffix: &str) -> Result<PathBuf> {
        static WRITTEN: AtomicUsize = AtomicUsize::new(1);
        if !self.logs.exists() {
            fs::create_dir_all(&self.logs).with_context(|| format!("cannot create {}", self.logs.display()))?;
            let mut runs: Vec<PathBuf> =
                fs::read_dir(self.repo.state_dir().join("logs"))?.flatten().map(|run| run.path()).collect();
            runs.sort();
            // Another run may be removing them too.
            runs.iter().rev().skip(LOGS_KEPT).filter(|run| **run != self.logs).for_each(|run| drop(remove(run)));
        }
        Ok(self.logs.join(format!("{}{suffix}", WRITTEN.fetch_add(1, Ordering::Relaxed))))
    }

    pub fn new_log(&mut self) -> Result<(PathBuf, File)> {
        let path = self.log_path(".log")?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .with_context(|| format!("cannot create {}", path.display()))?;
        Ok((path, file))
    }

    /// Works in this fork, not in a numbered one.
    pub fn using(self, fork: Fork<'a>) -> Self {
        Self { place: Some(Place::new(self.repo, fork, self.settings)), ..self }
    }

    /// Like [`Self::prepare`], where a failure of `fix.setup` is no fault of any fix.
    pub fn must_prepare(&mut self, tree: Id) -> Result<()> {
        let (path, file) = self.new_log()?;
        if self.prepare(tree, &file)? {
            return Ok(());
        }
        Err(RunHalt::SetupFailed { output: log::tail(&log::read(&path)), log: path }.into())
    }

    pub fn place(&mut self) -> Result<&Place<'a>> {
        let new = || self.repo.forks().take().map(|fork| Place::new(self.repo, fork, self.settings));
        let place = self.place.take().map_or_else(new, Ok)?;
        Ok(self.place.insert(place))
    }

    fn mark(&self, fact: &str, check: &Check, tree: Id) -> Mark {
        let kind = if matches!(check, Check::Own(_)) { "own" } else { "suite" };
        let parts =
            [fact, kind, check.command(), self.settings.setup.as_deref().unwrap_or_default()].map(str::as_bytes);
        let copied = self.settings.copy.iter().map(|path| path.as_bytes());
        Mark::new(self.repo, parts.into_iter().chain([tree.as_bytes()]).chain(copied))
    }
}

impl Testbed for Tester<'_> {
    fn detect(&self, tree: Id) -> Result<Detection> {
        detect::test_command(self.repo, tree)
    }

    fn test(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<TestRun> {
        let mark = self.mark("passed", check, tree);
        match self.known.get(&mark) {
            Some(run) => Ok(run.clone()),
            None if self.use_cache && mark.is_set() => {
                Ok(TestRun { outcome: TestOutcome::Passed, log: PathBuf::new(), results: None })
            }
            None => self.run(check, tree, purpose),
        }
    }

    fn test_today(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<TestRun> {
        match self.known.get(&self.mark("passed", check, tree)) {
            Some(run) => Ok(run.clone()),
            None => self.run(check, tree, purpose),
        }
    }

    fn notices(&mut self, check: &Check, broken: Id) -> Result<bool> {
        let mark = self.mark("noticed", check, broken);
        if self.use_cache && mark.is_set() {
            return Ok(true);
        }
        let noticed = !self.test(check, broken, "canary")?.passed();
        if noticed {
            mark.set();
        }
        Ok(noticed)
    }

    fn break_changes(&self, before: Id, after: Id) -> Result<Option<Id>> {
        canary::broken_tree(self.repo, after, &self.repo.trees().changed_paths(before, after)?)
    }

    fn suite_runs(&self) -> usize {
        self.suite_runs
    }
}

fn classify(check: &Check, exit: Exit, log: &Path) -> TestOutcome {
    let plain = if exit.success() { TestOutcome::Passed } else { TestOutcome::Failed };
    match (check, exit) {
        (_, Exit::TimedOut) => TestOutcome::TimedOut,
        (Check::Suite { detected, .. }, Exit::Code(code)) => match log::read(log) {
            text if log::shows_no_tests(&text) => TestOutcome::NoTests(code),
            text if *detected && code != 0 && (code == 127 || log::shows_missing_runner(&text)) => {
                TestOutcome::RunnerMissing
            }
            _ => plain,
        },
        _ => plain,
    }
}
