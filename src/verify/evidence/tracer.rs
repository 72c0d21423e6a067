//! Runs the suites with probes in them, and remembers what they did.

use std::collections::HashMap;

use anyhow::Result;

use super::plan::Plan;
use super::recorder::{Observed, record};
use crate::config::Settings;
use crate::model::text::digest;
use crate::model::{Doubt, Evidence};
use crate::repo::{Id, Repo};
use crate::verify::local::LocalTestbed;
use crate::verify::log;
use crate::verify::runner::{Results, Suite};
use crate::verify::step::Step;
use crate::verify::testbed::{Check, Job, Limit, TestOutcome, TestRun, Testbed};

const PURPOSE: &str = "with probes";

pub struct Tracer<'a> {
    repo: &'a Repo,
    settings: &'a Settings,
    /// The answers that came with a doubt. They hold for this run, and are not cached.
    doubtful: HashMap<String, (Observed, Doubt)>,
}

/// A suite that has passed without probes.
pub struct PassedSuite<'s> {
    pub suite: &'s Suite,
    /// How it fared on the base, if it has passed only by being no worse than that.
    pub red_base: Option<Results>,
}

/// What the suites did with the fixes in one tree.
pub struct Trace {
    /// For each step.
    pub evidence: Vec<Evidence>,
    pub loads_any_file: bool,
    /// Why a suite may have run more than is known.
    pub doubt: Option<Doubt>,
    /// The suites ran, and none wrote a coverage report.
    pub lacks_coverage: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(repo: &'a Repo, settings: &'a Settings) -> Self {
        Self { repo, settings, doubtful: HashMap::new() }
    }

    /// `steps` are in the order in which they were made, and `tree` holds them all.
    pub fn trace(
        &mut self,
        testbed: &mut LocalTestbed<'_>,
        suites: &[PassedSuite<'_>],
        steps: &[&Step],
        tree: Id,
    ) -> Result<Trace> {
        let plan = Plan::new(self.repo, steps, tree)?;
        let (mut observed, mut doubt) = (Observed::default(), None);
        if plan.needs_a_run() {
            for suite in suites {
                let (seen, new_doubt) = self.recall_or_observe(testbed, &plan, suite, tree)?;
                observed.absorb(seen);
                doubt = doubt.or(new_doubt);
            }
        }
        Ok(Trace {
            evidence: (0..steps.len()).map(|fix| plan.evidence(fix, &observed, doubt.as_ref())).collect(),
            loads_any_file: plan.loads_any(&observed),
            lacks_coverage: plan.needs_a_run() && doubt.is_none() && !observed.has_coverage,
            doubt,
        })
    }

    fn recall_or_observe(
        &mut self,
        testbed: &mut LocalTestbed<'_>,
        plan: &Plan,
        passed: &PassedSuite<'_>,
        tree: Id,
    ) -> Result<(Observed, Option<Doubt>)> {
        let check = Check::from(passed.suite.without_checkers());
        let job = Job { limit: Limit::Long, ..Job::new(&check, tree, PURPOSE) };
        let name = Observed::cache_name(plan, self.settings);
        let key = digest([&name, &testbed.memory()?.key(&job)]);
        if let Some((observed, doubt)) = self.doubtful.get(&key) {
            return Ok((observed.clone(), Some(doubt.clone())));
        }
        if let Some(observed) = testbed.memory()?.fact(&name, &job) {
            return Ok((observed, None));
        }
        let (observed, doubt) = observe(testbed, plan, passed, job)?;
        testbed.memory()?.note_fact(&name, &job, doubt.is_none().then_some(&observed));
        if let Some(doubt) = &doubt {
            self.doubtful.insert(key, (observed.clone(), doubt.clone()));
        }
        Ok((observed, doubt))
    }
}

fn observe(
    testbed: &mut LocalTestbed<'_>,
    plan: &Plan,
    passed: &PassedSuite<'_>,
    job: Job<'_>,
) -> Result<(Observed, Option<Doubt>)> {
    let (run, observed) = record(testbed, plan, job)?;
    if have_tests_passed(&run, passed) {
        return Ok((observed, None));
    }
    if run.timed_out() {
        return Ok((Observed::default(), Some(Doubt::TimedOut(run.log))));
    }
    // A test that reads the source, say, fails by the probes. What the others run can still be found out.
    let others: Vec<String> = run.results.map(|results| results.passed).into_iter().flatten().collect();
    let doubt = Some(Doubt::Failed(run.log));
    if !others.is_empty() && job.check.suite().is_some_and(|suite| testbed.can_choose(suite, &others)) {
        let (run, observed) = record(testbed, plan, Job { only: Some(&others), ..job })?;
        if have_tests_passed(&run, passed) {
            return Ok((observed, doubt));
        }
    }
    Ok((Observed::default(), doubt))
}

/// Probes are statements too, and may take a suite below its coverage threshold.
fn have_tests_passed(run: &TestRun, passed: &PassedSuite<'_>) -> bool {
    let Some(results) = run.results.as_ref().filter(|_| run.outcome == TestOutcome::Failed) else {
        return run.passed();
    };
    let misses_threshold = results.failed_count == Some(0) && log::read(&run.log).to_lowercase().contains("coverage");
    misses_threshold || passed.red_base.as_ref().is_some_and(|base| results.is_no_worse_than(base))
}
