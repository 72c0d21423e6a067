//! Which suite runs, and what its result on one tree is worth.

use std::collections::HashSet;

use anyhow::Result;

use crate::config::Settings;
use crate::model::halt::{FixFault, RunHalt, WayOn};
use crate::model::text::{count, list};
use crate::model::{TestSummary, TestsStatus, Tier, Verdict};
use crate::pipeline::context::Purpose;
use crate::pipeline::item::{Item, Passed, State};
use crate::pipeline::options::{RedBase, TestOptions};
use crate::repo::Id;
use crate::verify::detect::Detection;
use crate::verify::{Check, Results, TestOutcome, TestRun, Testbed, log};

pub struct Judge<T> {
    pub testbed: T,
    options: TestOptions,
    purpose: Purpose,
    runs_canary: bool,
    /// The tree before any fix of this run.
    start: Id,
    /// The tree whose files say which suite there is.
    detects_in: Id,
    /// Chosen when it is first needed.
    suite: Option<Suite>,
    status: TestsStatus,
    reason: Option<String>,
    /// How the tests fared on a red base, when the same ones may go on failing.
    baseline: Option<Results>,
    /// The red trees that are no worse than that.
    tolerated: HashSet<Id>,
    /// Each `verify_cmd` that passes on the final tree.
    own_passed: HashSet<String>,
}

enum Suite {
    Found(Check),
    /// None was looked for, since every fix so far has its own `verify_cmd`.
    NotNeeded,
    Missing(String),
}

/// How a tree fares beside its base.
pub enum Comparison {
    NoWorse,
    Worse(TestRun),
    /// It fails, and so does the base, where that does not halt the run.
    BothFail {
        run: TestRun,
        base: TestRun,
    },
}

impl Comparison {
    pub fn failure(self) -> Option<TestRun> {
        match self {
            Self::NoWorse => None,
            Self::Worse(run) | Self::BothFail { run, .. } => Some(run),
        }
    }
}

impl<T: Testbed> Judge<T> {
    pub fn new(testbed: T, settings: &Settings, options: &TestOptions, purpose: &Purpose, start: Id) -> Self {
        Self {
            testbed,
            options: TestOptions { command: options.command.clone().or(settings.test.clone()), ..options.clone() },
            purpose: purpose.clone(),
            runs_canary: settings.canary && *purpose != Purpose::Hook,
            start,
            detects_in: start,
            suite: None,
            status: TestsStatus::NotRun,
            reason: None,
            baseline: None,
            tolerated: HashSet::new(),
            own_passed: HashSet::new(),
        }
    }

    /// For a change that exists already, and may itself have brought the suite.
    pub fn detecting_in(self, tree: Id) -> Self {
        Self { detects_in: tree, ..self }
    }

    pub fn options(&self) -> &TestOptions {
        &self.options
    }

    pub fn summary(&self) -> TestSummary {
        let command = match &self.suite {
            Some(Suite::Found(suite)) => Some(suite.command().to_owned()),
            _ => None,
        };
        TestSummary { status: self.status, reason: self.reason.clone(), command, runs: self.testbed.suite_runs() }
    }

    /// The project's suite, if it has one that may run.
    pub fn suite(&mut self) -> Result<Option<Check>> {
        self.suite_for(&[])
    }

    /// Like [`Self::suite`], but none is detected when each of `fixes` has its own `verify_cmd`.
    pub(super) fn suite_for(&mut self, fixes: &[&Item]) -> Result<Option<Check>> {
        if matches!(self.suite, None | Some(Suite::NotNeeded)) {
            self.suite = Some(self.choose_suite(fixes)?);
        }
        Ok(match &self.suite {
            Some(Suite::Found(suite)) => Some(suite.clone()),
            _ => None,
        })
    }

    fn choose_suite(&self, fixes: &[&Item]) -> Result<Suite> {
        if self.options.skip {
            return Ok(Suite::Missing("--no-test".to_owned()));
        }
        if let Some(command) = &self.options.command {
            return Ok(Suite::Found(self.check_for(command, false)));
        }
        let all_have_their_own = !fixes.is_empty() && fixes.iter().all(|item| item.finding.verify_cmd.is_some());
        if all_have_their_own && !self.purpose.needs_suite() {
            return Ok(Suite::NotNeeded);
        }
        Ok(match self.testbed.detect(self.detects_in)? {
            Detection::Found(command) => Suite::Found(self.check_for(&command, true)),
            Detection::None(reason) => Suite::Missing(reason.to_string()),
        })
    }

    fn check_for(&self, command: &str, detected: bool) -> Check {
        let mut command = command.to_owned();
        // Cargo stops at the first red target, which would hide new failures in the others.
        if self.options.red_base == RedBase::Compare
            && !command.contains("--no-fail-fast")
            && let Some(rest) = command.strip_prefix("cargo test")
            && (rest.is_empty() || rest.starts_with(' '))
        {
            command = format!("cargo test --no-fail-fast{rest}");
        }
        Check::Suite { command, detected }
    }

    /// Whether `tree` is worse than `base`, which has none of the changes under test.
    ///
    /// The base is run only when `tree` does not pass. If it is red too, the run halts and no fix is blamed,
    /// unless the options allow for that. Finding no tests, or no runner, is worse only if the base fares otherwise.
    pub fn compare(&mut self, check: &Check, base: Id, tree: Id, purpose: &str) -> Result<Comparison> {
        let Some(run) = self.failure(check, tree, purpose)? else { return Ok(Comparison::NoWorse) };
        if self.only_checks() && (base == tree || base.is_empty_tree()) {
            return Ok(if run.outcome.is_red() { Comparison::Worse(run) } else { Comparison::NoWorse });
        }
        let base_outcome = match self.run_base(check, base, &run)? {
            Some(base) if base.outcome.is_red() => return Ok(Comparison::BothFail { run, base }),
            Some(base) => base.outcome,
            None => TestOutcome::Passed,
        };
        if run.outcome == base_outcome || self.tolerates(check, tree, &run) {
            return Ok(Comparison::NoWorse);
        }
        Ok(Comparison::Worse(run))
    }

    /// Runs `check` on `tree`, and returns the run unless it passed or is no worse than a known red base.
    pub fn failure(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<Option<TestRun>> {
        if check.is_suite() && self.tolerated.contains(&tree) {
            return Ok(None);
        }
        let run = self.testbed.test(check, tree, purpose)?;
        Ok((!run.passed() && !self.tolerates(check, tree, &run)).then_some(run))
    }

    fn only_checks(&self) -> bool {
        matches!(self.purpose, Purpose::Check | Purpose::Hook)
    }

    /// The base's run, or `None` for a red base whose failures may go on. `failure` is the run that asked for it.
    fn run_base(&mut self, check: &Check, base: Id, failure: &TestRun) -> Result<Option<TestRun>> {
        if check.is_suite() && self.tolerated.contains(&base) {
            return Ok(None);
        }
        let red_base = self.options.red_base;
        if self.only_checks() && red_base == RedBase::Halts {
            // A red change fails whatever its base does. That only adds a note, for which a cached pass will do.
            let purpose = "without the change";
            return Ok(Some(match failure.outcome.is_red() {
                true => self.testbed.test(check, base, purpose)?,
                false => self.testbed.test_today(check, base, purpose)?,
            }));
        }
        let run = self.testbed.test_today(check, base, "without the fixes")?;
        if !run.outcome.is_red() || red_base == RedBase::Expected {
            return Ok(Some(run));
        }
        if red_base == RedBase::Compare && self.baseline.is_none() {
            self.baseline = run.results.clone();
        }
        if self.tolerates(check, base, &run) {
            return Ok(None);
        }
        self.status = TestsStatus::Red;
        Err(RunHalt::RedBase {
            command: check.command().to_owned(),
            output: log::tail(&log::read(&run.log)),
            log: run.log,
            is_unreadable: red_base == RedBase::Compare,
        }
        .into())
    }

    /// Whether `run` fails only as the red base does. If so, `tree` counts as passed from now on.
    fn tolerates(&mut self, check: &Check, tree: Id, run: &TestRun) -> bool {
        let (Some(baseline), Some(results)) = (&self.baseline, &run.results) else { return false };
        let is_tolerable = check.is_suite() && results.is_no_worse_than(baseline);
        if is_tolerable {
            self.tolerated.insert(tree);
        }
        is_tolerable
    }

    /// Records that `run` counts against the change, and returns the lines that show why.
    pub fn condemn(&mut self, run: &TestRun) -> String {
        self.status = TestsStatus::Red;
        match (&self.baseline, &run.results) {
            (Some(baseline), Some(results)) if !results.failed.is_subset(&baseline.failed) => {
                format!("new failures: {}\n{}", list(results.failed.difference(&baseline.failed)), run.evidence())
            }
            _ => run.evidence(),
        }
    }

    /// Names the further check, besides the suite, that has turned the status red.
    pub(super) fn set_failed_check(&mut self, command: Option<&str>) {
        self.reason = command.map(|command| format!("`{command}` failed"));
    }

    /// Settles the status of the final tree, running the canary on it. Returns the run if it is red.
    pub fn settle(&mut self, tree: Id, fixes: &[&Item]) -> Result<Option<TestRun>> {
        let Some(suite) = self.suite_for(fixes)? else {
            self.status = TestsStatus::NotRun;
            self.reason = Some(match &self.suite {
                Some(Suite::Missing(reason)) => reason.clone(),
                _ => "every fix has its own verify_cmd".to_owned(),
            });
            return Ok(None);
        };
        let failure = self.failure(&suite, tree, "all fixes")?;
        (self.status, self.reason) = match &failure {
            Some(TestRun { outcome: TestOutcome::NoTests(_), .. }) => {
                (TestsStatus::NotRun, Some("no tests collected".to_owned()))
            }
            Some(TestRun { outcome: TestOutcome::RunnerMissing, log, .. }) => {
                (TestsStatus::NotRun, Some(format!("the test runner is missing, see {}", log.display())))
            }
            Some(_) => (TestsStatus::Red, None),
            None => self.worth_of_pass(&suite, tree)?,
        };
        Ok(failure.filter(|run| run.outcome.is_red()))
    }

    fn worth_of_pass(&mut self, suite: &Check, tree: Id) -> Result<(TestsStatus, Option<String>)> {
        if let Some(doubt) = self.canary(suite, tree)? {
            return Ok((TestsStatus::NotExercised, Some(doubt.to_owned())));
        }
        Ok(match &self.baseline {
            Some(baseline) if self.tolerated.contains(&tree) => {
                (TestsStatus::NoNewFailures, Some(format!("{} failed before", count(baseline.failed.len(), "test"))))
            }
            _ => (TestsStatus::Green, None),
        })
    }

    /// Breaks the changed files, which a suite that runs them must notice. Returns why its pass proves nothing.
    fn canary(&mut self, suite: &Check, tree: Id) -> Result<Option<&'static str>> {
        if !self.runs_canary || tree == self.start {
            return Ok(None);
        }
        let Some(broken) = self.testbed.break_changes(self.start, tree)? else {
            return Ok(Some("the suite passes, but no changed file is left to prove that it reads the fork"));
        };
        let noticed = if self.tolerated.contains(&tree) {
            self.failure(suite, broken, "canary")?.is_some()
        } else {
            self.testbed.notices(suite, broken)?
        };
        Ok((!noticed).then_some("the suite also passes with the changed files broken"))
    }

    /// Settles the status of the tree that is to land, and halts if `--require-test` is not met.
    /// Returns a note for each `verify_cmd` that a later round has turned red.
    pub fn conclude(&mut self, tree: Id, fixes: &[&Item]) -> Result<Vec<String>> {
        if let Some(run) = self.settle(tree, fixes)? {
            let fault = FixFault::Tests { output: self.condemn(&run), log: run.log };
            return Err(RunHalt::FixFailed { fault, way_on: WayOn::KeepGoing }.into());
        }
        let mut notes = Vec::new();
        if !self.options.skip {
            for item in fixes {
                let Some(command) = &item.finding.verify_cmd else { continue };
                if self.testbed.test(&Check::Own(command.clone()), tree, "verify_cmd")?.passed() {
                    self.own_passed.insert(command.clone());
                } else {
                    let id = &item.finding_id;
                    notes.push(format!("the check of {id} passed with its fix, and fails after later ones: {command}"));
                }
            }
        }
        if self.options.required && !fixes.iter().all(|item| self.has_tested(item)) {
            return Err(RunHalt::TestsRequired(self.summary()).into());
        }
        Ok(notes)
    }

    /// Closes an item that has passed, and is in the final tree, as verified.
    pub fn verify(&self, item: &mut Item) {
        let State::Passed(Passed { inspected, .. }) = &item.state else { return };
        let tier = if self.has_tested(item) { Tier::Tests } else { inspected.tier() };
        item.close(Verdict::Verified { tier, inspected: inspected.clone() });
    }

    fn has_tested(&self, item: &Item) -> bool {
        self.status.is_pass() || item.finding.verify_cmd.as_ref().is_some_and(|own| self.own_passed.contains(own))
    }
}
