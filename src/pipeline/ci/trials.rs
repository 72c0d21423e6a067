//! Runs trials on the CI in rounds: one push of several branches, the wait for their checks, and one deletion.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::io::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};

use super::branches::{Branches, PREFIX, delete_left_behind};
use super::consent;
use super::standing::{Expected, Standing, standing};
use crate::audit::auto_mode;
use crate::forge::{Check, CheckState, Forge, Project, Target};
use crate::model::halt::CiHalt;
use crate::model::text::{count, digest, list};
use crate::model::{Event, Observer, RunCounts};
use crate::os::{self, PostponedSignals};
use crate::pipeline::context::{Context, Destination};
use crate::pipeline::gates;
use crate::pipeline::options::Mode;
use crate::repo::Id;
use crate::verify::runner::{Results, Suite};
use crate::verify::{Job, Journal, OutOfTime, TestOutcome, TestRun, Tester, Trust};

const SUITE: &str = "ci";
/// A check of the base's may take this many times the base's time to appear on another trial.
const PATIENCE: u32 = 3;
/// How long a CI gets to show any sign of a trial, unless `fix.checksGrace` is longer.
const SILENCE: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub struct Trials<'a> {
    context: Context<'a>,
    observer: &'a dyn Observer,
    forge: Rc<dyn Forge + 'a>,
    remote: String,
    branches: Branches<'a>,
    auto_log: Option<auto_mode::Log>,
    run: &'a str,
    /// The parent of every trial's commit.
    start: Id,
    /// The checks that passed on the base's trial, and how long that took. It is part of the first round.
    base: Option<(BTreeSet<String>, Duration)>,
    passes: HashMap<Id, TestRun>,
    /// By tree, the results that nobody has asked for yet.
    unread: HashMap<Id, VecDeque<TestRun>>,
    /// Each result by its tree, for the same command after an interruption.
    journal: Journal,
    rounds: usize,
    /// A run for each trial that was pushed.
    pub counts: RunCounts,
}

/// A trial in flight.
struct Trial<'j> {
    tree: Id,
    purpose: &'j str,
    branch: String,
    commit: Id,
}

impl<'a> Trials<'a> {
    /// Fails unless trials may be pushed, which the user may be asked about.
    pub fn open(
        context: Context<'a>,
        observer: &'a dyn Observer,
        destination: Destination,
        start: Id,
        run: &'a str,
    ) -> Result<Self> {
        let Context { repo, settings, options, .. } = context;
        consent::check_allowed(context, destination)?;
        let project = Project::of_target(&repo.remotes().on_network()?, settings, &Target::default())?;
        let forge = project.connect(observer)?;
        // Without a login the checks could not be read, so that must show before anything is published.
        forge.repository()?;
        consent::ask(context, &project.remote, start)?;
        delete_left_behind(repo)?.inspect(|line| context.ui.tell(line));
        let auto_log = if options.mode == Mode::Auto { Some(auto_mode::Log::open(repo)?) } else { None };
        let remote = project.remote.name;
        let branches = Branches::new(repo, &remote, run)?;
        let journal = Journal::open(repo, digest([SUITE, &remote, &start.to_string()]), !options.tests.skip_cache);
        Ok(Self {
            context,
            observer,
            forge,
            remote,
            branches,
            auto_log,
            run,
            start,
            base: None,
            passes: HashMap::new(),
            unread: HashMap::new(),
            journal,
            rounds: 0,
            counts: RunCounts::default(),
        })
    }

    /// Stands for the whole CI in the report.
    pub fn suite(&self) -> Suite {
        let mut suite = Suite::plain(&format!("CI of {}", self.remote));
        suite.name = SUITE.to_owned();
        suite
    }

    /// What the report says of the trials, if there were any.
    pub fn note(&self) -> Option<String> {
        let (trials, rounds) = (count(self.counts.tests, "trial"), count(self.rounds, "round"));
        (self.rounds > 0).then(|| format!("{trials} in {rounds} on the CI of {}", self.remote))
    }

    pub fn width(&self) -> usize {
        self.context.options.tests.jobs.max(1)
    }

    pub fn has_result(&self, job: &Job<'_>) -> bool {
        self.results_for(job) > 0 || self.journal.has(&job.tree.to_string())
    }

    pub fn begin_search(&mut self) {
        self.journal.begin_search();
    }

    pub fn keep_trials(&mut self) {
        self.journal.keep();
    }

    /// Takes up the results that an interrupted command had for `tree`.
    fn recall(&mut self, tree: Id) {
        while let Some(run) = self.journal.take(&tree.to_string()) {
            self.keep(tree, run);
        }
    }

    /// The first result is the base's.
    fn keep(&mut self, tree: Id, run: TestRun) {
        if self.base.is_none() {
            self.base = run.results.as_ref().map(|results| (results.passed.clone(), run.took));
        }
        if run.passed() {
            self.passes.insert(tree, run.clone());
        } else {
            self.passes.remove(&tree);
        }
        self.unread.entry(tree).or_default().push_back(run);
    }

    /// How often the job could be answered without a push.
    fn results_for(&self, job: &Job<'_>) -> usize {
        if job.trust != Trust::Nothing && self.passes.contains_key(&job.tree) {
            return usize::MAX;
        }
        self.unread.get(&job.tree).map_or(0, VecDeque::len)
    }

    pub fn run(&mut self, job: &Job<'_>, logs: &mut Tester<'_>) -> Result<TestRun> {
        self.run_ahead(&[*job], logs)?;
        let unread = self.unread.get_mut(&job.tree).and_then(VecDeque::pop_front);
        unread.or_else(|| self.passes.get(&job.tree).cloned()).context("a trial's result went missing")
    }

    /// One round, of the first jobs that have no result. A tree is pushed twice only for jobs that trust no pass.
    pub fn run_ahead(&mut self, jobs: &[Job<'_>], logs: &mut Tester<'_>) -> Result<()> {
        let base = self.context.repo.objects().tree_of(self.start)?;
        self.recall(base);
        let mut wanted = Vec::new();
        for (at, job) in jobs.iter().enumerate() {
            if self.base.is_some() {
                self.recall(job.tree);
            }
            let repeats = jobs[..at].iter().filter(|earlier| earlier.tree == job.tree).count();
            if repeats >= self.results_for(job) && (repeats == 0 || job.trust == Trust::Nothing) {
                wanted.push((job.tree, job.purpose));
            }
        }
        wanted.truncate(self.width());
        match wanted.first() {
            None => return Ok(()),
            Some(&(first, _)) if self.base.is_none() && first != base => wanted.insert(0, (base, "without the fixes")),
            Some(_) => {}
        }
        let deadline = jobs.iter().filter_map(|job| job.deadline).min();
        check_time(deadline)?;
        gates::auto_mode_allowed(self.context.repo, self.context.options)?;
        let trials: Vec<Trial<'_>> =
            wanted.into_iter().map(|(tree, purpose)| self.commit(tree, purpose)).collect::<Result<_>>()?;

        // A signal ends the process only when this is dropped, after the branches are gone.
        let _signals = PostponedSignals::start();
        let outcome = self.push_and_wait(&trials, deadline, logs);
        let deleted = os::without_interruption(|| self.branches.delete());
        outcome.and(deleted)
    }

    /// A forge keeps checks by commit, so each trial gets a commit of its own, even of a tree that it has seen.
    fn commit<'j>(&mut self, tree: Id, purpose: &'j str) -> Result<Trial<'j>> {
        self.counts.add(SUITE, true, true);
        let branch = format!("{PREFIX}/{}-{}", self.run, self.counts.tests);
        let message = format!("Try fixes on CI\n\nA temporary commit for {branch}.\n");
        let commit = self.context.repo.commits().committer()?.commit(tree, Some(self.start), None, &message)?;
        Ok(Trial { tree, purpose, branch, commit })
    }

    fn push_and_wait(&mut self, trials: &[Trial<'_>], deadline: Option<Instant>, logs: &mut Tester<'_>) -> Result<()> {
        self.rounds += 1;
        self.observer.progress(&format!("CI round {}: pushing {}", self.rounds, count(trials.len(), "trial")), None);
        let details = trials.iter().map(|trial| format!("{} to {} on {}", trial.commit, trial.branch, self.remote));
        let details: Vec<String> = details.collect();
        for detail in &details {
            self.observer.observe(&Event::Forge { action: "trial".to_owned(), detail: detail.clone() });
        }
        if let Some(log) = &self.auto_log {
            log.record("trial", details)?;
        }
        self.branches.push(&trials.iter().map(|trial| (trial.branch.clone(), trial.commit)).collect::<Vec<_>>())?;

        // They all run at once. Asking about one at a time spares the forge's rate limit.
        let pushed_at = Instant::now();
        for trial in trials {
            let (checks, results) = self.wait_for(trial, pushed_at, deadline)?;
            if results.passed.is_empty() && results.failed.is_empty() {
                return Err(CiHalt::NoChecks { branches: format!("{PREFIX}/**") }.into());
            }
            let run = self.record(trial, &checks, results, pushed_at.elapsed(), logs)?;
            self.journal.record(&trial.tree.to_string(), &run);
            self.keep(trial.tree, run);
        }
        Ok(())
    }

    fn wait_for(&self, trial: &Trial<'_>, since: Instant, deadline: Option<Instant>) -> Result<(Vec<Check>, Results)> {
        let settings = self.context.settings;
        let (on_base, base_time) = self.base.clone().unwrap_or_default();
        let [silence, grace, patience] =
            [SILENCE, settings.checks_grace, base_time * PATIENCE].map(|time| time.min(settings.checks_timeout));
        let expected = Expected { checks: &on_base, silence, grace, patience };
        loop {
            let checks = self.forge.checks_on(&trial.commit.to_string())?;
            let age = since.elapsed();
            let awaited = match standing(&checks, &expected, age) {
                Standing::Ended(results) => return Ok((checks, results)),
                Standing::Waiting(awaited) => awaited,
            };
            // A slow queue is no fault of the fixes, so this is no failure of the trial.
            if age >= settings.checks_timeout {
                return Err(CiHalt::TimedOut { awaited }.into());
            }
            let awaited = if awaited.is_empty() { "checks to appear".to_owned() } else { list(awaited) };
            self.observer.progress(&format!("CI round {}: waiting for {awaited}", self.rounds), None);
            let next_look = Instant::now() + (age / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            while Instant::now() < next_look {
                check_time(deadline)?;
                std::thread::sleep(SHORTEST_PAUSE / 4);
            }
        }
    }

    /// Writes the trial's log, which the search reads for leads, and its line in the audit log.
    fn record(
        &self,
        trial: &Trial<'_>,
        checks: &[Check],
        results: Results,
        took: Duration,
        logs: &mut Tester<'_>,
    ) -> Result<TestRun> {
        let (log, mut file) = logs.new_log()?;
        writeln!(file, "checks of {}; passed: {}", trial.commit, list(&results.passed))?;
        for name in &results.failed {
            match checks.iter().find(|check| check.name == *name && check.state == CheckState::Failed) {
                Some(check) => {
                    // A log may have expired, and the verdict can do without.
                    let output = self.forge.log_of(check).unwrap_or_default();
                    writeln!(file, "FAILED {name}: {}\n{output}", check.summary)?;
                }
                None => writeln!(file, "FAILED {name}: it passed without the fixes, and did not run with them")?,
            }
        }
        let outcome = if results.failed.is_empty() { TestOutcome::Passed } else { TestOutcome::Failed };
        let run = TestRun { outcome, log, results: Some(results), took };
        self.observer.observe(&Event::TestRun {
            command: self.suite().command,
            purpose: trial.purpose.to_owned(),
            tree: trial.tree.to_string(),
            passed: run.passed(),
            seconds: took.as_secs(),
            log: run.log.display().to_string(),
        });
        Ok(run)
    }
}

fn check_time(deadline: Option<Instant>) -> Result<()> {
    if os::was_interrupted() {
        bail!("interrupted");
    }
    if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
        return Err(OutOfTime.into());
    }
    Ok(())
}
