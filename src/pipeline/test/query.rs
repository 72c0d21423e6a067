//! What a trial asks of a tree, and what a bad answer holds.

use super::lost::Lost;
use crate::repo::Id;
use crate::verify::{Check, Job, Limit, TestOutcome, TestRun};

/// "Does this check fare worse on a tree than on `base`?"
#[derive(Debug, Clone)]
pub struct Query {
    pub check: Check,
    /// The tests that it is about, if not all.
    pub only: Option<Vec<String>>,
    pub base: Id,
}

impl Query {
    pub fn whole(check: &Check, base: Id) -> Self {
        Self { check: check.clone(), only: None, base }
    }

    pub fn about(&self, tests: &[String]) -> Self {
        Self { only: Some(tests.to_vec()), check: self.check.clone(), base: self.base }
    }

    pub fn job<'a>(&'a self, tree: Id, purpose: &'a str) -> Job<'a> {
        Job { only: self.only.as_deref(), limit: Limit::Usual, ..Job::new(&self.check, tree, purpose) }
    }
}

/// A run that counts against its tree.
#[derive(Debug, Clone)]
pub struct Regression {
    pub run: TestRun,
    /// Those that do not fail on the base. Empty where the suite does not name them.
    pub failed_tests: Vec<String>,
    /// Set for a run that is green, but of fewer tests.
    pub lost: Option<Lost>,
}

impl Regression {
    /// What a run of just `tests` says of them. Its exit status may be that of a neighbour or a coverage threshold.
    pub(super) fn among(tests: &[String], run: TestRun) -> Option<Self> {
        let results = run.results.as_ref();
        let none_failed = results.is_some_and(|results| results.failed_count == Some(0));
        if none_failed || matches!(run.outcome, TestOutcome::Passed | TestOutcome::NoTests(0)) {
            return None;
        }
        let mut regression = Self { run, failed_tests: Vec::new(), lost: None };
        let not_passed = regression.not_passed(tests);
        let results = regression.run.results.as_ref();
        let named: Vec<String> =
            not_passed.iter().filter(|test| results.is_some_and(|it| it.failed.contains(*test))).cloned().collect();
        regression.failed_tests = if named.is_empty() { not_passed } else { named };
        (!regression.failed_tests.is_empty()).then_some(regression)
    }

    /// Those of `tests` that failed or that the run did not get to.
    pub(super) fn not_passed(&self, tests: &[String]) -> Vec<String> {
        let has_passed = |test: &String| self.run.results.as_ref().is_some_and(|it| it.passed.contains(test));
        tests.iter().filter(|test| !has_passed(test)).cloned().collect()
    }

    /// Whether the two may have one cause.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let are_unnamed = self.failed_tests.is_empty() && other.failed_tests.is_empty();
        are_unnamed || self.failed_tests.iter().any(|test| other.failed_tests.contains(test))
    }
}
