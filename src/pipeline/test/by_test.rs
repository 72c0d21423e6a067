//! Searches with the failing tests alone, each on its own. The whole suite then judges what is left.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::finder::{CulpritFinder, Flake, SearchScope};
use super::query::{Query, Regression};
use super::search::MANY_CULPRITS;
use super::under_test::Group;
use crate::pipeline::item::ItemId;
use crate::verify::{Testbed, Trust};

/// More failures than this wait for the next run of the whole suite. Most will have gone by then.
const MOST_TESTS: usize = 200;
/// A test that failed in the whole suite and passes alone is run alone this many times more.
const RETRIES_ALONE: usize = 3;

impl<T: Testbed> CulpritFinder<'_, T> {
    /// Adds the culprits of the tests that fail by themselves as they did in `whole`, if there are any.
    pub fn search_by_test(&mut self, suite: &Query, groups: &[Group], whole: &Regression) -> Result<Option<Flake>> {
        let tests = &whole.failed_tests[..whole.failed_tests.len().min(MOST_TESTS)];
        if !self.judge.can_choose(&suite.check, tests) {
            return Ok(None);
        }
        let members = groups.concat();
        let Some(failure) = self.ask(&suite.about(tests), &members, Trust::ThisRun)? else {
            // Either they fail only in company, or the whole suite does not fail every time.
            let is_steady = self.ask(suite, &members, Trust::Nothing)?.is_some();
            return Ok((!is_steady).then(|| Flake { query: suite.clone(), members, failure: whole.clone() }));
        };
        let failing = failure.not_passed(tests);
        // They may need other tests to run first, or come with a fix.
        if self.ask(&suite.about(&failing), &[], Trust::ThisRun)?.is_some() {
            return Ok(None);
        }
        let passing: Vec<String> = tests.iter().filter(|test| !failing.contains(test)).cloned().collect();
        if let Some(flake) = self.retry_alone(&suite.about(&passing), &members)? {
            return Ok(Some(flake));
        }
        let flake = self.search_each(suite, groups.to_vec(), &failing, failure)?;
        if flake.is_none() && failing.len() > 1 {
            self.name_failed_tests(&suite.about(&failing))?;
        }
        Ok(flake)
    }

    fn retry_alone(&mut self, query: &Query, members: &[ItemId]) -> Result<Option<Flake>> {
        if query.only.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        for _ in 0..RETRIES_ALONE {
            if let Some(failure) = self.ask(query, members, Trust::Nothing)? {
                return Ok(Some(Flake { query: query.clone(), members: members.to_vec(), failure }));
            }
        }
        Ok(None)
    }

    /// `failure` is that of `tests` with all of `left`.
    fn search_each(
        &mut self,
        suite: &Query,
        mut left: Vec<Group>,
        tests: &[String],
        failure: Regression,
    ) -> Result<Option<Flake>> {
        let (mut tests, mut failure) = (tests.to_vec(), Some(failure));
        while let Some(together) = failure {
            tests = together.not_passed(&tests);
            let Some(test) = together.failed_tests.first().cloned() else { break };
            let query = suite.about(std::slice::from_ref(&test));
            let alone = match tests.len() {
                1 => Some(together),
                _ => self.ask(&query, &left.concat(), Trust::ThisRun)?,
            };
            // One that needs another test to run first fails alone on any tree, and is left to the whole suite.
            if let Some(alone) = alone
                && self.ask(&query, &[], Trust::ThisRun)?.is_none()
                && let Some(flake) = self.search(&SearchScope::new(&query, &left), alone)?
            {
                return Ok(Some(flake));
            }
            self.drop_judged(&mut left);
            tests.retain(|other| *other != test);
            if tests.is_empty() {
                break;
            }
            self.set_aside_bad_rules(&suite.about(&tests), &mut left)?;
            failure = self.ask(&suite.about(&tests), &left.concat(), Trust::ThisRun)?;
        }
        Ok(None)
    }

    fn drop_judged(&mut self, left: &mut Vec<Group>) {
        let blamed = self.culprits.iter().flat_map(|culprit| &culprit.group);
        let judged: HashSet<&ItemId> = blamed.chain(&self.set_aside).collect();
        left.retain(|group| !judged.contains(&group[0]));
        self.cleared = left.concat();
    }

    /// A fix that passes one test may still fail another, so only the culprits have been judged. To tell a rule that
    /// mostly fails, each test of `pending` that passes without the rule is counted as one more of its culprits.
    fn set_aside_bad_rules(&mut self, pending: &Query, left: &mut Vec<Group>) -> Result<()> {
        let (under_test, tests) = (self.under_test, pending.only.as_deref().unwrap_or_default());
        let mut culprits_of = BTreeMap::<&String, usize>::new();
        for rule in self.culprits.iter().filter_map(|culprit| under_test.rule_of(&culprit.group)) {
            *culprits_of.entry(rule).or_default() += 1;
        }
        for (rule, culprits) in culprits_of.into_iter().filter(|&(_, culprits)| culprits >= MANY_CULPRITS) {
            let (of_rule, others): (Vec<Group>, Vec<Group>) =
                left.iter().cloned().partition(|group| under_test.rule_of(group) == Some(rule));
            let is_half = |failures: usize| failures > 0 && 2 * (culprits + failures) >= culprits + of_rule.len();
            if of_rule.is_empty() || !is_half(tests.len()) {
                continue;
            }
            let mut failures_with = |groups: &[Group]| -> Result<usize> {
                let failure = self.ask(pending, &groups.concat(), Trust::ThisRun)?;
                Ok(failure.map_or(0, |failure| failure.not_passed(tests).len()))
            };
            if is_half(failures_with(left)?.saturating_sub(failures_with(&others)?)) {
                self.put_aside(of_rule.iter());
                self.drop_judged(left);
            }
        }
        Ok(())
    }

    /// Each culprit was found by one test. This finds which others of `query` it fails.
    fn name_failed_tests(&mut self, query: &Query) -> Result<()> {
        let cleared = self.cleared.clone();
        let of_others = self.ask(query, &cleared, Trust::ThisRun)?.map(|it| it.failed_tests).unwrap_or_default();
        for at in 0..self.culprits.len() {
            let members = [cleared.as_slice(), &self.culprits[at].group].concat();
            if let Some(mut failure) = self.ask(query, &members, Trust::ThisRun)? {
                failure.failed_tests.retain(|test| !of_others.contains(test));
                if failure.failed_tests.len() > 1 {
                    self.culprits[at].failure = failure;
                }
            }
        }
        Ok(())
    }
}
