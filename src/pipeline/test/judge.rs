//! Whether a tree is worse than its base.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Instant;

use anyhow::Result;

use super::lost::Lost;
use super::query::{Query, Regression};
use super::suites::Suites;
use crate::config::Settings;
use crate::fixer::rules::is_test_file;
use crate::model::halt::{RedBaseCause, RunHalt};
use crate::model::text::list;
use crate::model::{RepoPath, TestSummary, TestsStatus};
use crate::pipeline::context::Purpose;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::{RedBase, TestOptions};
use crate::repo::Id;
use crate::verify::runner::Results;
use crate::verify::{Check, Job, Limit, TestRun, Testbed, Trust, log};

/// A red base runs this many times more before it counts as red.
const BASE_RETRIES: usize = 2;
/// A failure that a flaky suite also has on the base must come this many times in a row to count.
const FLAKY_TRIES: usize = 5;

pub struct Judge<T> {
    pub testbed: T,
    pub(super) options: TestOptions,
    purpose: Purpose,
    /// Whether a time limit follows the base's time, and so may be too short.
    derives_limits: bool,
    /// The tree before any fix of this run.
    pub(super) start: Id,
    /// The tree whose files say which suites there are.
    detects_in: Id,
    /// Chosen when they are first needed.
    suites: Option<Suites>,
    /// By the check's key.
    records: HashMap<String, Record>,
    /// When the runs under way must end, if ever.
    pub(super) deadline: Option<Instant>,
    pub(super) history: History,
    pub(super) status: TestsStatus,
    pub(super) reason: Option<String>,
    pub notes: Vec<String>,
}

/// What the earlier stacks of this run have shown.
#[derive(Default)]
pub(super) struct History {
    /// Whether the last stack lost fixes to the tests, so that this one is what is left of it.
    pub follows_search: bool,
    /// The number of the last run that a search has shown the user.
    pub announced_run: usize,
    pub rules_set_aside: BTreeSet<String>,
    /// The `verify_cmd` of each fix that has passed, with that finding's id.
    pub standing_checks: BTreeMap<String, String>,
    pub flaky: BTreeSet<String>,
    /// The fixes that may land although tests no longer run with them.
    pub lost_by: BTreeMap<ItemId, Lost>,
    /// Of those, the tests that the fixes which land have lost.
    pub lost: BTreeSet<String>,
    /// Each `verify_cmd` that passes on the final tree.
    pub own_passed: BTreeSet<String>,
}

/// What is known of one check.
#[derive(Default)]
struct Record {
    /// Each base's run, and whether it may be an earlier command's.
    bases: HashMap<Id, (TestRun, Trust)>,
    /// How the tests fared on a red base, when the same ones may go on failing.
    baseline: Option<Results>,
    /// The red trees that are no worse than that.
    tolerated: HashMap<Id, TestRun>,
    /// The tests that fail now and then without any fix, and whether the check does so without naming one.
    flaky_tests: BTreeSet<String>,
    flakes_unnamed: bool,
    /// By base, the tests that the fixes on top of it may lose.
    may_lose: HashMap<Id, Lost>,
}

/// How a tree fares beside its base.
pub enum Comparison {
    NoWorse,
    Worse(Regression),
    /// It fails, and so does the base, where that does not halt the run.
    BothFail {
        failure: Regression,
        base: Box<TestRun>,
    },
}

impl Comparison {
    pub fn failure(self) -> Option<Regression> {
        match self {
            Self::NoWorse => None,
            Self::Worse(failure) | Self::BothFail { failure, .. } => Some(failure),
        }
    }
}

impl<T: Testbed> Judge<T> {
    pub fn new(testbed: T, settings: &Settings, options: &TestOptions, purpose: &Purpose, start: Id) -> Self {
        Self {
            testbed,
            options: TestOptions { command: options.command.clone().or(settings.test.clone()), ..options.clone() },
            purpose: purpose.clone(),
            derives_limits: !settings.has_test_timeout(),
            start,
            detects_in: start,
            suites: None,
            records: HashMap::new(),
            deadline: None,
            history: History::default(),
            status: TestsStatus::NotRun,
            reason: None,
            notes: Vec::new(),
        }
    }

    /// For a change that exists already, and may itself have brought the suite.
    pub fn detecting_in(self, tree: Id) -> Self {
        Self { detects_in: tree, ..self }
    }

    pub fn summary(&self) -> TestSummary {
        let counts = self.testbed.counts();
        let suites = self.suites.as_ref();
        let command = suites.and_then(Suites::test_command);
        TestSummary {
            status: self.status,
            reason: self.reason.clone(),
            runs: counts.tests,
            full_runs: counts.whole_tests,
            suites: suites.map(|suites| suites.summaries(counts)).unwrap_or_default(),
            // Where none ran at all, the reason says so already.
            could_not_run: suites.filter(|_| command.is_some()).map(|it| it.cannot_run.clone()).unwrap_or_default(),
            command,
            flaky: self.history.flaky.iter().cloned().collect(),
            lost: self.history.lost.iter().cloned().collect(),
        }
    }

    pub(super) fn suites(&mut self) -> &mut Suites {
        self.suites.get_or_insert_default()
    }

    /// The project's checks that the change from `base` to `tree` must pass.
    /// None is detected when each of `fixes` has its own `verify_cmd`.
    pub fn checks(&mut self, fixes: &[&Item], base: Id, tree: Id) -> Result<Vec<Check>> {
        let all_have_their_own = !fixes.is_empty() && fixes.iter().all(|item| item.finding.verify_cmd.is_some());
        let named_only = all_have_their_own && !self.purpose.needs_suite() && !self.options.required;
        if self.options.skip {
            self.suites = Some(Suites::none("--no-test"));
            return Ok(Vec::new());
        }
        if self.suites.as_ref().is_none_or(|suites| suites.are_named_only && !named_only) {
            let checks = self.testbed.detect(self.detects_in, self.options.command.as_deref())?;
            self.suites = Some(Suites::choose(checks, &self.options, named_only));
        }
        let paths = self.testbed.changed_paths(base, tree)?;
        Ok(self.suites().for_change(&paths))
    }

    /// What the fixes so far have had to pass besides the project's checks.
    pub fn further_checks(&self) -> Vec<Check> {
        if self.options.skip {
            return Vec::new();
        }
        self.history.standing_checks.keys().chain(&self.options.also).cloned().map(Check::Own).collect()
    }

    fn record(&mut self, check: &Check) -> &mut Record {
        self.records.entry(check.key()).or_default()
    }

    fn only_checks(&self) -> bool {
        matches!(self.purpose, Purpose::Check | Purpose::Hook)
    }

    /// Whether `tree` is worse than `base`, which has none of the changes under test.
    ///
    /// If the tests are red on both, the run halts and no fix is blamed, unless the options allow for that.
    /// Any other check that is red on both is left out.
    pub fn compare(&mut self, check: &Check, base: Id, tree: Id, purpose: &str) -> Result<Comparison> {
        let query = Query::whole(check, base);
        // The base says how long a trial may take, and which tests must go on passing.
        if check.runs_tests() && !self.only_checks() && self.options.red_base != RedBase::Expected {
            if !self.record(check).bases.contains_key(&base) {
                let jobs = [(base, "without the fixes"), (tree, purpose)];
                self.testbed
                    .expect(&jobs.map(|(tree, purpose)| Job { deadline: self.deadline, ..query.job(tree, purpose) }))?;
            }
            self.run_base(&query, Trust::Cache)?;
        }
        let job = query.job(tree, purpose);
        let Some(failure) = self.ask(&query, job)? else { return Ok(Comparison::NoWorse) };
        if self.only_checks() && (base == tree || base.is_empty_tree()) {
            let counts = failure.run.outcome.is_red() && check.runs_tests();
            return Ok(if counts { Comparison::Worse(failure) } else { Comparison::NoWorse });
        }
        let may_be_slow = failure.run.timed_out() && self.derives_limits && self.has_timed_base(&query);
        let fails_anyway = self.only_checks() && self.options.red_base == RedBase::Halts;
        let trust = match () {
            // Coming after the tree, this run has to build again what the fixes changed, and is timed with that.
            () if may_be_slow => Trust::Nothing,
            // The base only adds a note then, for which a cached pass will do.
            () if fails_anyway && failure.run.outcome.is_red() && check.runs_tests() => Trust::Cache,
            () => Trust::ThisRun,
        };
        let was_flaky = self.is_explained(check, &failure);
        let base_run = self.run_base(&query, trust)?;
        if self.is_red(check, base, &base_run) {
            return self.both_fail(check, failure, base_run);
        }
        let failure = if may_be_slow {
            self.ask(&query, Job { limit: Limit::Long, ..job })?
        } else if !was_flaky && self.is_explained(check, &failure) {
            self.ask(&query, job)?
        } else {
            self.weigh(&query, tree, failure.run)
        };
        Ok(failure.map_or(Comparison::NoWorse, Comparison::Worse))
    }

    fn both_fail(&mut self, check: &Check, failure: Regression, base: TestRun) -> Result<Comparison> {
        // What is detected beside the project's first suite may be a sample, or lack what it needs.
        let has_a_pass =
            base.results.as_ref().is_some_and(|results| !results.passed.is_empty() || results.passed_count > Some(0));
        if !has_a_pass && self.suites().is_a_further_find(check) {
            let (command, log) = (check.command(), base.log.display());
            self.suites().leave_out(check);
            self.suites().cannot_run.push(format!("`{command}` passes no test without the changes either, see {log}"));
            return Ok(Comparison::NoWorse);
        }
        let red_base = self.options.red_base;
        let is_expected = red_base == RedBase::Expected && (check.runs_tests() || check.suite().is_none());
        let is_a_failure = self.purpose == Purpose::Hook || (self.only_checks() && red_base == RedBase::Halts);
        if is_expected || (check.runs_tests() && is_a_failure) {
            return Ok(Comparison::BothFail { failure, base: Box::new(base) });
        }
        if !check.runs_tests() {
            self.suites().leave_out(check);
            let (command, log) = (check.command(), base.log.display());
            self.notes.push(format!("`{command}` is left out, since it is red without the changes too; see {log}"));
            return Ok(Comparison::NoWorse);
        }
        self.status = TestsStatus::Red;
        self.suites().set_status(check, TestsStatus::Red);
        let (command, output) = (check.command(), log::tail(&log::read(&base.log)));
        let cause = match red_base {
            _ if self.options.on_ci => RedBaseCause::OnCi,
            RedBase::Compare => RedBaseCause::Unreadable,
            _ => RedBaseCause::InFork,
        };
        Err(RunHalt::RedBase { command, output, log: base.log, cause }.into())
    }

    /// Whether `check` fails on `base`, in a way that the options do not allow.
    pub(super) fn is_red_on(&mut self, check: &Check, base: Id) -> Result<bool> {
        let run = self.run_base(&Query::whole(check, base), Trust::Cache)?;
        Ok(self.is_red(check, base, &run))
    }

    fn is_red(&mut self, check: &Check, tree: Id, run: &TestRun) -> bool {
        run.outcome.is_red() && !self.record(check).tolerated.contains_key(&tree)
    }

    fn run_base(&mut self, query: &Query, trust: Trust) -> Result<TestRun> {
        let Query { check, base, .. } = query;
        let record = self.record(check);
        let known = record.bases.get(base).cloned().filter(|&(_, had)| had != Trust::Cache || trust == Trust::Cache);
        let known = known.or_else(|| Some((record.tolerated.get(base)?.clone(), Trust::ThisRun)));
        if let Some(known) = known.filter(|_| trust != Trust::Nothing) {
            record.bases.insert(*base, known.clone());
            return Ok(known.0);
        }
        let purpose = if self.only_checks() { "without the change" } else { "without the fixes" };
        let job = Job { trust, limit: Limit::Base, deadline: self.deadline, ..Job::new(check, *base, purpose) };
        let mut run = self.testbed.run(&job)?;
        let red_base = self.options.red_base;
        if run.outcome.is_red() && red_base == RedBase::Compare && check.runs_tests() {
            // Nobody has asked a hook to go on from a red base. Where no test passes, it is the fork that is broken.
            let is_hook = self.purpose == Purpose::Hook;
            let results = run.results.clone().filter(|results| !is_hook || results.passed_count > Some(0));
            let record = self.record(check);
            record.baseline = record.baseline.take().or(results);
            self.tolerates(check, *base, &run);
        } else if run.outcome.is_red() && red_base == RedBase::Halts && check.runs_tests() && !self.only_checks() {
            run = self.retry_base(job, run)?;
        }
        let trust = if run.passed() { trust } else { Trust::ThisRun };
        self.record(check).bases.insert(*base, (run.clone(), trust));
        Ok(run)
    }

    /// Finds out whether a red base is only flaky. Returns a green run if it is.
    fn retry_base(&mut self, job: Job<'_>, red: TestRun) -> Result<TestRun> {
        if red.timed_out() {
            return Ok(red);
        }
        let failed: Vec<String> = red.results.iter().flat_map(|results| results.failed.iter().cloned()).collect();
        let retries = if self.is_flaky(job.check) { FLAKY_TRIES - 1 } else { BASE_RETRIES };
        let job = Job { trust: Trust::Nothing, purpose: "without the fixes, again", ..job };
        for _ in 0..retries {
            if self.can_choose(job.check, &failed) {
                let alone = self.testbed.run(&Job { only: Some(&failed), limit: Limit::Setting, ..job })?;
                if Regression::among(&failed, alone).is_some() {
                    continue;
                }
            }
            let run = self.testbed.run(&job)?;
            if !run.outcome.is_red() {
                self.note_flaky_suite(job.check, &failed);
                return Ok(run);
            }
        }
        Ok(red)
    }

    pub(super) fn can_choose(&self, check: &Check, tests: &[String]) -> bool {
        !tests.is_empty() && check.suite().is_some_and(|suite| self.testbed.can_choose(suite, tests))
    }

    /// Runs `check` on `tree`, and says how it fails unless it passes or is no worse than a known red base.
    pub fn run_check(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<Option<Regression>> {
        // The null id stands for a base that has never run, so nothing is compared with one.
        let query = Query::whole(check, Id::null(tree.kind()));
        self.ask(&query, query.job(tree, purpose))
    }

    /// Like [`Self::ask_once`], but a failure that the suite is known to have by itself must keep coming.
    pub(super) fn ask(&mut self, query: &Query, job: Job<'_>) -> Result<Option<Regression>> {
        let mut failure = self.ask_once(query, job)?;
        for _ in 1..FLAKY_TRIES {
            if !failure.as_ref().is_some_and(|failure| self.is_explained(&query.check, failure)) {
                break;
            }
            failure = self.ask_once(query, Job { trust: Trust::Nothing, ..job })?;
        }
        Ok(failure)
    }

    pub(super) fn ask_once(&mut self, query: &Query, job: Job<'_>) -> Result<Option<Regression>> {
        let may_recall = job.only.is_none() && job.trust != Trust::Nothing;
        if may_recall && self.record(job.check).tolerated.contains_key(&job.tree) {
            return Ok(None);
        }
        let run = self.testbed.run(&self.with_limits(query, job))?;
        Ok(self.weigh(query, job.tree, run))
    }

    pub(super) fn with_limits<'j>(&self, query: &Query, job: Job<'j>) -> Job<'j> {
        let limit = if self.has_timed_base(query) { job.limit } else { Limit::Setting };
        Job { limit, deadline: self.deadline, ..job }
    }

    /// A base that stopped early says nothing of how long the whole suite takes.
    fn has_timed_base(&self, query: &Query) -> bool {
        let Some(record) = self.records.get(&query.check.key()).filter(|_| !self.only_checks()) else {
            return false;
        };
        record.tolerated.contains_key(&query.base) || record.bases.get(&query.base).is_some_and(|(run, _)| run.passed())
    }

    fn weigh(&mut self, query: &Query, tree: Id, run: TestRun) -> Option<Regression> {
        if let Some(tests) = &query.only {
            return Regression::among(tests, run);
        }
        if self.tolerates(&query.check, tree, &run) {
            return None;
        }
        let watches_losses = !self.only_checks();
        let record = self.record(&query.check);
        let base = record.bases.get(&query.base).map(|(run, _)| run);
        if run.passed() {
            let lost = Lost::between(base.filter(|_| watches_losses)?.results.as_ref()?, run.results.as_ref()?);
            let lost = lost.beyond(record.may_lose.entry(query.base).or_default())?;
            return Some(Regression { run, failed_tests: Vec::new(), lost: Some(lost) });
        }
        // Finding no tests, or no runner, is worse only if the base fares otherwise.
        if !run.outcome.is_red() && base.is_some_and(|base| base.outcome == run.outcome) {
            return None;
        }
        let failed_before = |test: &&String| record.baseline.as_ref().is_some_and(|it| it.failed.contains(*test));
        let failed = run.results.iter().flat_map(|results| &results.failed).filter(|test| !failed_before(test));
        let (flaky, others): (Vec<String>, Vec<String>) =
            failed.cloned().partition(|test| record.flaky_tests.contains(test));
        Some(Regression { failed_tests: if others.is_empty() { flaky } else { others }, run, lost: None })
    }

    /// Whether `run` fails only as the red base does. If so, `tree` counts as passed from now on.
    fn tolerates(&mut self, check: &Check, tree: Id, run: &TestRun) -> bool {
        let record = self.record(check);
        let (Some(baseline), Some(results)) = (&record.baseline, &run.results) else { return false };
        let is_tolerable = run.outcome.is_red() && results.is_no_worse_than(baseline);
        if is_tolerable {
            record.tolerated.insert(tree, run.clone());
        }
        is_tolerable
    }

    /// How the tests fared on the base, if `tree` has passed only by comparison with that.
    pub fn failed_before(&mut self, check: &Check, tree: Id) -> Option<Results> {
        let record = self.record(check);
        record.baseline.clone().filter(|_| record.tolerated.contains_key(&tree))
    }

    pub(super) fn tolerated_run(&mut self, check: &Check, tree: Id) -> Option<TestRun> {
        self.record(check).tolerated.get(&tree).cloned()
    }

    fn is_flaky(&mut self, check: &Check) -> bool {
        let record = self.record(check);
        record.flakes_unnamed || !record.flaky_tests.is_empty()
    }

    /// Whether the suite has been seen to fail in this way without any fix.
    fn is_explained(&mut self, check: &Check, failure: &Regression) -> bool {
        let record = self.record(check);
        match failure.failed_tests.as_slice() {
            _ if failure.run.timed_out() => false,
            [] => record.flakes_unnamed,
            tests => tests.iter().all(|test| record.flaky_tests.contains(test)),
        }
    }

    /// Adds to the report that `tests` gave two results on one tree.
    pub(super) fn note_flaky(&mut self, check: &Check, tests: &[String]) {
        if tests.is_empty() {
            self.history.flaky.insert(check.command());
        }
        self.history.flaky.extend(tests.iter().cloned());
    }

    /// Like [`Self::note_flaky`], where no fix is at fault.
    pub(super) fn note_flaky_suite(&mut self, check: &Check, tests: &[String]) {
        self.note_flaky(check, tests);
        let record = self.record(check);
        record.flakes_unnamed |= tests.is_empty();
        record.flaky_tests.extend(tests.iter().cloned());
    }

    /// For a base that has just failed: what it needs, such as a database, may have gone for good.
    pub(super) fn forget_base(&mut self, check: &Check, base: Id) {
        self.record(check).bases.remove(&base);
    }

    /// Lets `fixes`, which write `paths`, land below tier 3 if all that is wrong is that they took tests away,
    /// and they change a test file and so may mean to.
    pub fn excuses<'p>(
        &mut self,
        check: &Check,
        base: Id,
        failure: &Regression,
        fixes: &[ItemId],
        mut paths: impl Iterator<Item = &'p RepoPath>,
    ) -> bool {
        let Some(lost) = &failure.lost else { return false };
        if self.options.required || !paths.any(is_test_file) {
            return false;
        }
        self.record(check).may_lose.entry(base).or_default().add(lost);
        for &id in fixes {
            self.history.lost_by.entry(id).or_default().add(lost);
        }
        true
    }

    /// Records that `failure` counts against the change, and returns the lines that show why.
    pub fn record_failure(&mut self, check: &Check, failure: &Regression) -> String {
        self.status = TestsStatus::Red;
        self.suites().set_status(check, TestsStatus::Red);
        if let Some(lost) = &failure.lost {
            return format!("tests that passed before no longer run: {}", list(lost.names()));
        }
        let evidence = failure.run.evidence();
        if check.suite().is_some() && !check.runs_tests() {
            self.reason = Some(format!("`{}` failed", check.command()));
            return format!("failed: {}\n{evidence}", check.command());
        }
        if self.record(check).baseline.is_some() && !failure.failed_tests.is_empty() {
            return format!("new failures: {}\n{evidence}", list(&failure.failed_tests));
        }
        evidence
    }
}
