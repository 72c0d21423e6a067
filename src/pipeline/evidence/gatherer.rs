//! Gathers the evidence for a run's fixes.

use std::collections::HashMap;

use anyhow::Result;

use super::changed_tests::ChangedTests;
use crate::model::{Doubt, Evidence, Support};
use crate::pipeline::ci::SessionTestbed;
use crate::pipeline::context::{Context, Purpose};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::test::Judge;
use crate::repo::Id;
use crate::verify::evidence::{PassedSuite, Tracer};
use crate::verify::{Check, Step};

/// Fixes in the order in which they were made. Two findings with the same edit have the same step.
pub type Fixes = [(ItemId, Step)];

pub struct Gatherer<'a> {
    context: Context<'a>,
    /// `None` if no evidence is wanted.
    tracer: Option<Tracer<'a>>,
    /// Those that have passed so far.
    accepted: Vec<(ItemId, Step)>,
}

impl<'a> Gatherer<'a> {
    pub fn new(context: Context<'a>, purpose: &Purpose) -> Self {
        let Context { repo, settings, options, .. } = context;
        let is_wanted =
            (settings.canary || options.unsafe_if_tested) && *purpose != Purpose::Hook && !options.tests.on_ci;
        Self { context, tracer: is_wanted.then(|| Tracer::new(repo, settings)), accepted: Vec::new() }
    }

    /// Whether it has any use for the fixes' steps.
    pub fn needs_steps(&self) -> bool {
        let options = self.context.options;
        self.tracer.is_some() && (!options.tests.skip || options.unsafe_if_tested)
    }

    pub fn accept(&mut self, fixes: impl IntoIterator<Item = (ItemId, Step)>) {
        self.accepted.extend(fixes);
    }

    /// For a session that builds its commits anew.
    pub fn forget_accepted(&mut self) {
        self.accepted.clear();
    }

    /// What speaks for each of `items`, once `tree` is known to be the last.
    pub fn conclude(
        &mut self,
        judge: &mut Judge<SessionTestbed<'_>>,
        items: &[&Item],
        tree: Id,
    ) -> Result<Vec<Support>> {
        let suites = judge.passing_suites(tree, items)?;
        let found = self.gather(judge, &suites, items, &[], tree)?;
        let mut supports = Vec::new();
        for (item, evidence) in items.iter().zip(found) {
            supports.push(Support {
                evidence,
                own_check: judge.has_own_check_passed(item) && !judge.has_lost_tests(item.id),
                test_fails_without_fix: self.try_changed_tests(judge, &suites, item, tree)?,
            });
        }
        Ok(supports)
    }

    /// The evidence for `items`, which are accepted or `pending`. All are in `tree`, on which `suites` have passed.
    pub(super) fn gather(
        &mut self,
        judge: &mut Judge<SessionTestbed<'_>>,
        suites: &[Check],
        items: &[&Item],
        pending: &Fixes,
        tree: Id,
    ) -> Result<Vec<Evidence>> {
        if suites.is_empty() || items.is_empty() {
            return Ok(vec![Evidence::NoSuite; items.len()]);
        }
        judge.set_passed(suites, tree);
        let mut found = HashMap::new();
        if let Some(tracer) = &mut self.tracer {
            let fixes: Vec<&(ItemId, Step)> = self.accepted.iter().chain(pending).collect();
            let twins: Vec<&[&(ItemId, Step)]> = fixes.chunk_by(|(_, one), (_, other)| one == other).collect();
            let steps: Vec<&Step> = twins.iter().map(|same| &same[0].1).collect();
            for (same, evidence) in twins.iter().zip(trace(self.context, tracer, judge, suites, &steps, tree)?) {
                found.extend(same.iter().map(|(id, _)| (*id, evidence.clone())));
            }
        }
        let is_red = suites.iter().any(|suite| judge.failed_before(suite, tree).is_some());
        let evidence = |item: &&Item| {
            // It has a verdict already if no suite could judge it.
            if item.verdict().is_some() {
                Evidence::NoSuite
            } else if judge.has_lost_tests(item.id) {
                Evidence::Inconclusive(Doubt::LostTests)
            } else if self.tracer.is_none() {
                Evidence::NotGathered { is_red }
            } else {
                found.remove(&item.id).unwrap_or(Evidence::NoSuite)
            }
        };
        Ok(items.iter().map(evidence).collect())
    }

    /// Whether the tests that a fixer wrote fail without the rest of its change. `None` if there is no such pair.
    fn try_changed_tests(
        &self,
        judge: &mut Judge<SessionTestbed<'_>>,
        suites: &[Check],
        item: &Item,
        tree: Id,
    ) -> Result<Option<bool>> {
        let repo = self.context.repo;
        if item.job.is_none() || self.tracer.is_none() {
            return Ok(None);
        }
        let Some((_, step)) = self.accepted.iter().find(|(id, _)| *id == item.id) else { return Ok(None) };
        let Some(changed) = ChangedTests::of(repo, step)? else { return Ok(None) };
        let without_code = changed.without_the_code(repo, step)?;
        if without_code == step.after {
            return Ok(None);
        }
        let mut fail = None;
        for suite in suites {
            let tests = judge.passed_tests(suite, tree)?.map(|names| changed.among(repo, names)).transpose()?;
            if tests.as_ref().is_none_or(|tests| !tests.is_empty()) {
                let purpose = format!("the tests of {} without its code", item.finding_id);
                // A failure in any suite counts.
                fail = fail.max(judge.fail_on(suite, tests.as_deref(), without_code, &purpose)?);
            }
        }
        Ok(fail)
    }
}

/// The evidence for each step. What it says of the run as a whole goes to the judge.
fn trace(
    context: Context<'_>,
    tracer: &mut Tracer<'_>,
    judge: &mut Judge<SessionTestbed<'_>>,
    suites: &[Check],
    steps: &[&Step],
    tree: Id,
) -> Result<Vec<Evidence>> {
    let passed: Vec<PassedSuite<'_>> = suites
        .iter()
        .filter_map(|check| Some(PassedSuite { suite: check.suite()?, red_base: judge.failed_before(check, tree) }))
        .collect();
    let trace = tracer.trace(&mut judge.testbed.local, &passed, steps, tree)?;
    if !trace.loads_any_file {
        let doubt = trace.doubt.as_ref().or_else(|| trace.evidence.iter().find_map(Evidence::doubt));
        let none_loaded = || "the suite passes, but loads none of the changed files".to_owned();
        judge.set_not_exercised(doubt.map_or_else(none_loaded, Doubt::to_string));
    }
    if let Some(report) = context.settings.coverage.as_ref().filter(|_| trace.lacks_coverage) {
        let note = format!("fix.coverage names {report}, but the tests wrote no LCOV or Cobertura file there");
        if !judge.notes.contains(&note) {
            judge.notes.push(note);
        }
    }
    Ok(trace.evidence)
}
