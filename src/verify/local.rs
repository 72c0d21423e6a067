//! Tier 3 on this machine: runs jobs in forks, and remembers their results.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::attempt::{Attempt, Ended, Instrument, Timeout};
use super::memory::Memory;
use super::place::Place;
use super::runner::{self, Checks, Suite};
use super::testbed::{Job, Limit, OutOfTime, TestRun, Testbed};
use super::tester::Tester;
use crate::model::{Event, RepoPath, RunCounts, SearchNews};
use crate::os::{self, PostponedSignals};
use crate::repo::Id;

/// A trial may take this many times the base's slowest run, and a second try this many times more.
const TIME_FACTOR: u32 = 3;
const SHORTEST_LIMIT: Duration = Duration::from_secs(10);

/// How a command uses the results of earlier ones, and the machine.
#[derive(Debug, Clone, Copy)]
pub struct LocalOptions {
    pub uses_cache: bool,
    /// Whether an interrupted search goes on.
    pub resumes: bool,
    pub jobs: usize,
}

pub struct LocalTestbed<'a> {
    /// Has the first fork.
    pub tester: Tester<'a>,
    options: LocalOptions,
    /// Opened at the first job, since that looks at every installed package.
    memory: Option<Memory>,
    more_forks: Vec<Place<'a>>,
    /// Each check that has run to its end in one of `more_forks`, with that fork's index.
    warm: HashSet<(String, usize)>,
    counts: RunCounts,
    signals: Option<PostponedSignals>,
}

impl<'a> LocalTestbed<'a> {
    pub fn new(tester: Tester<'a>, options: LocalOptions) -> Self {
        let counts = RunCounts::default();
        Self { tester, options, memory: None, more_forks: Vec::new(), warm: HashSet::new(), counts, signals: None }
    }

    /// Runs a job on files that `instrument` has changed. The result is not remembered, since it is not the tree's.
    pub(super) fn run_instrumented(&mut self, job: Job<'_>, instrument: &mut dyn Instrument) -> Result<TestRun> {
        self.show(&job);
        let (timeout, (path, file)) = (self.timeout(&job)?, self.tester.new_log()?);
        self.tester.check_out(job.tree)?;
        instrument.before_setup(self.tester.fork()?.path())?;
        let ended = if self.tester.run_setup(&file, job.deadline)? {
            Attempt::new(self.tester.place()?, job, timeout, (path, file), Some(instrument))?.run()?
        } else {
            Ended::before_start(path)
        };
        Ok(self.record(&job, ended))
    }

    pub(super) fn memory(&mut self) -> Result<&mut Memory> {
        let LocalOptions { uses_cache, resumes, .. } = self.options;
        let Tester { repo, settings, head, .. } = self.tester;
        let memory = match self.memory.take() {
            Some(memory) => memory,
            None => Memory::open(repo, settings, uses_cache, resumes.then_some(head))?,
        };
        Ok(self.memory.insert(memory))
    }

    fn timeout(&mut self, job: &Job<'_>) -> Result<Timeout> {
        let setting = self.tester.timeout();
        let slowest = self.memory()?.slowest(job.check).filter(|_| !self.tester.settings.has_test_timeout());
        let Some(slowest) = slowest else { return Ok(setting) };
        let usual = Duration::from_secs((slowest * TIME_FACTOR).as_secs() + 1).max(SHORTEST_LIMIT).min(setting.time);
        Ok(match job.limit {
            Limit::Setting | Limit::Base => setting,
            Limit::Usual => Timeout { time: usual, is_setting: false },
            Limit::Long => Timeout { time: usual * TIME_FACTOR, is_setting: false },
        })
    }

    fn show(&self, job: &Job<'_>) {
        self.tester.observer.progress(&format!("{}: {}", job.check.command(), job.purpose), None);
    }

    /// Puts the job's tree in the first fork, or in one of `more_forks`.
    fn stage<'j>(&mut self, job: Job<'j>, further_fork: Option<usize>) -> Result<Attempt<'j>>
    where
        'a: 'j,
    {
        if job.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(OutOfTime.into());
        }
        let Tester { repo, settings, head, .. } = self.tester;
        let (timeout, log) = (self.timeout(&job)?, self.tester.new_log()?);
        let (setup, setup_timeout) = (self.tester.setup(), self.tester.timeout());
        let place = match further_fork {
            None => self.tester.place()?,
            Some(index) => {
                while self.more_forks.len() <= index {
                    self.more_forks.push(Place::new(repo, repo.forks().for_worker().take()?, settings));
                }
                &self.more_forks[index]
            }
        };
        place.check_out(repo.commits().scratch_commit(job.tree, head)?)?;
        let attempt = Attempt::new(place, job, timeout, log, None)?;
        match setup {
            Some(setup) => attempt.after_setup(place, setup, setup_timeout),
            None => Ok(attempt),
        }
    }

    /// Counts a run, and writes it to the audit log.
    fn record(&mut self, job: &Job<'_>, Ended { run, has_started }: Ended) -> TestRun {
        if let Some(suite) = job.check.suite().filter(|_| has_started) {
            self.counts.add(&suite.name, job.check.runs_tests(), job.only.is_none());
        }
        self.tester.observer.observe(&Event::TestRun {
            command: job.check.command(),
            purpose: job.purpose.to_owned(),
            tree: job.tree.to_string(),
            passed: run.passed(),
            seconds: run.took.as_secs(),
            log: run.log.display().to_string(),
        });
        run
    }

    /// The first jobs without a result, one for each fork.
    fn unanswered<'j>(&mut self, jobs: &[Job<'j>]) -> Result<Vec<Job<'j>>> {
        let width = self.width();
        let memory = self.memory()?;
        let mut keys = HashSet::new();
        Ok(jobs.iter().copied().filter(|job| !memory.has(job) && keys.insert(memory.key(job))).take(width).collect())
    }
}

impl Testbed for LocalTestbed<'_> {
    fn detect(&self, tree: Id, named: Option<&str>) -> Result<Checks> {
        runner::detect(self.tester.repo, self.tester.settings, tree, named)
    }

    fn changed_paths(&self, before: Id, after: Id) -> Result<Vec<RepoPath>> {
        self.tester.repo.trees().changed_paths(before, after)
    }

    fn can_choose(&self, suite: &Suite, tests: &[String]) -> bool {
        let Ok(scratch) = tempfile::tempdir() else { return false };
        suite.invocation(scratch.path(), Some(tests)).is_ok_and(|invocation| invocation.is_some())
    }

    fn run(&mut self, job: &Job<'_>) -> Result<TestRun> {
        if let Some(run) = self.memory()?.take(job) {
            return Ok(run);
        }
        self.show(job);
        let ended = self.stage(*job, None)?.run()?;
        let run = self.record(job, ended);
        self.memory()?.put(job, &run);
        Ok(run)
    }

    fn width(&self) -> usize {
        // The user's own worktree is the only place there is.
        if self.tester.repo.in_place().is_active() { 1 } else { self.options.jobs.max(1) }
    }

    fn has_result(&mut self, job: &Job<'_>) -> Result<bool> {
        Ok(self.memory()?.has(job))
    }

    fn run_ahead(&mut self, jobs: &[Job<'_>]) -> Result<()> {
        let jobs = self.unanswered(jobs)?;
        let mut attempts = Vec::new();
        for (at, job) in jobs.iter().enumerate() {
            self.show(job);
            attempts.push(self.stage(*job, at.checked_sub(1))?);
        }
        let endings: Vec<Result<Ended>> = thread::scope(|scope| {
            let threads: Vec<_> = attempts.into_iter().map(|attempt| scope.spawn(|| attempt.run())).collect();
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        });
        let mut error = None;
        for (at, (job, ended)) in jobs.iter().zip(endings).enumerate() {
            let run = match ended {
                Ok(ended) => self.record(job, ended),
                Err(cause) => {
                    error.get_or_insert(cause);
                    continue;
                }
            };
            let fork = at.checked_sub(1).map(|index| (job.check.key(), index));
            let is_cold = fork.as_ref().is_some_and(|fork| !self.warm.contains(fork));
            // A fork that has yet to build everything may time out through no fault of its tree.
            if !run.timed_out() {
                self.warm.extend(fork);
            } else if is_cold {
                continue;
            }
            self.memory()?.put_ahead(job, run);
        }
        error.map_or(Ok(()), Err)
    }

    fn begin_search(&mut self) {
        self.signals = Some(PostponedSignals::ctrl_c_only());
        if let Some(memory) = &mut self.memory {
            memory.begin_search();
        }
    }

    fn keep_trials(&mut self) {
        if let Some(memory) = &mut self.memory {
            memory.keep_trials();
        }
    }

    fn announce(&self, news: SearchNews) {
        self.tester.observer.observe(&Event::Search(news));
    }

    fn end_search(&mut self, known: SearchNews) {
        if os::was_interrupted() {
            self.announce(known);
        }
        self.signals = None;
        self.tester.observer.observe(&Event::SearchEnded);
    }

    fn counts(&self) -> &RunCounts {
        &self.counts
    }
}
