//! Tier 3: which suite runs, and what its result on one tree is worth.

use std::collections::HashSet;

use anyhow::Result;

use super::policy::{RedBase, TestPolicy};
use crate::config::Settings;
use crate::model::text::{count, list};
use crate::model::{Halt, TestsStatus};
use crate::repo::{Id, Repo};
use crate::verify::{Check, Outcome, Ran, Results, Tester, canary, detect, log};

const ALL_HAVE_THEIR_OWN: &str = "every fix has its own verify_cmd";

#[derive(Debug, Clone, Default)]
pub struct Summary {
    pub status: TestsStatus,
    /// Why the status is neither green nor red.
    pub reason: Option<String>,
    pub command: Option<String>,
    pub runs: usize,
}

impl Summary {
    /// One line for people.
    pub fn describe(&self) -> String {
        let runs = if self.runs == 0 && self.status != TestsStatus::NotRun {
            "cached".to_owned()
        } else {
            count(self.runs, "run")
        };
        let how = self.command.as_ref().map(|command| format!(" (`{command}`, {runs})")).unwrap_or_default();
        let why = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("tests {}{how}{why}", self.status.name().replace('_', " "))
    }

    /// The refusal under `--require-test`.
    pub fn not_enough(&self) -> Halt {
        let (status, reason) = (self.status.name().replace('_', " "), self.reason.as_deref().unwrap_or_default());
        let next = "name a command that tests the change with --test, or drop --require-test";
        Halt::new(format!("tests required, but {status}: {reason}"), next)
    }
}

pub struct Judge<'a> {
    repo: &'a Repo,
    settings: &'a Settings,
    pub(super) policy: &'a TestPolicy,
    pub tester: Tester<'a>,
    /// The tree before any fix of this run.
    start: Id,
    /// The tree whose files say which suite there is.
    pub(super) describing: Id,
    /// The suite, or why there is none; chosen when first needed.
    suite: Option<Result<Check, String>>,
    pub(super) status: TestsStatus,
    pub(super) reason: Option<String>,
    /// How the tests fared on a red base, when the same ones may go on failing.
    baseline: Option<Results>,
    /// The red trees that are no worse than that.
    tolerated: HashSet<Id>,
    /// Each `verify_cmd` that passes on the final tree.
    pub(super) own_passed: HashSet<String>,
}

impl<'a> Judge<'a> {
    pub fn new(repo: &'a Repo, settings: &'a Settings, policy: &'a TestPolicy, tester: Tester<'a>, start: Id) -> Self {
        Self {
            repo,
            settings,
            policy,
            tester,
            start,
            describing: start,
            suite: None,
            status: TestsStatus::NotRun,
            reason: None,
            baseline: None,
            tolerated: HashSet::new(),
            own_passed: HashSet::new(),
        }
    }

    pub fn summary(&self) -> Summary {
        let command = self.suite.as_ref().and_then(|suite| suite.as_ref().ok()).map(|suite| suite.command().to_owned());
        Summary { status: self.status, reason: self.reason.clone(), command, runs: self.tester.suite_runs() }
    }

    /// The suite, or why there is none.
    pub fn suite(&mut self, all_have_their_own: bool) -> Result<Result<Check, String>> {
        let all_have_their_own = all_have_their_own && !self.policy.always_detects;
        let named = self.policy.command.as_ref().or(self.settings.test.as_ref());
        let suite = match (self.suite.take(), named) {
            (Some(chosen), _) if all_have_their_own || chosen != Err(ALL_HAVE_THEIR_OWN.to_owned()) => chosen,
            _ if self.policy.skip => Err("--no-test".to_owned()),
            (_, Some(command)) => Ok(self.to_its_end(command, false)),
            _ if all_have_their_own => Err(ALL_HAVE_THEIR_OWN.to_owned()),
            _ => match detect::test_command(self.repo, self.describing)? {
                detect::Detection::Found(command) => Ok(self.to_its_end(&command, true)),
                detect::Detection::None(reason) => Err(reason.to_string()),
            },
        };
        Ok(self.suite.insert(suite).clone())
    }

    /// Cargo stops at the first red target, which would hide new failures in the others.
    fn to_its_end(&self, command: &str, detected: bool) -> Check {
        let compares = self.policy.red_base == RedBase::Compare && !command.contains("--no-fail-fast");
        let rest =
            command.strip_prefix("cargo test").filter(|rest| compares && (rest.is_empty() || rest.starts_with(' ')));
        let command = rest.map_or_else(|| command.to_owned(), |rest| format!("cargo test --no-fail-fast{rest}"));
        Check::Suite { command, detected }
    }

    /// Runs `check` on `tree`, and returns the run unless it passed or is no worse than a red base.
    pub fn failure(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<Option<Ran>> {
        if matches!(check, Check::Suite { .. }) && self.tolerated.contains(&tree) {
            return Ok(None);
        }
        let ran = self.tester.test(check, tree, purpose)?;
        Ok((!ran.passed() && !self.tolerates(check, tree, &ran)).then_some(ran))
    }

    /// Like [`Self::failure`], but finding no tests or no runner counts only if `before` fares otherwise.
    pub(super) fn regression(&mut self, check: &Check, before: Id, tree: Id, purpose: &str) -> Result<Option<Ran>> {
        let Some(ran) = self.failure(check, tree, purpose)? else { return Ok(None) };
        let has_before = before != tree && before != self.repo.objects().empty_tree();
        let is_worse = ran.outcome.is_red()
            || (has_before && self.tester.test_today(check, before, "without the change")?.outcome != ran.outcome);
        Ok(is_worse.then_some(ran))
    }

    pub(super) fn tolerates(&mut self, check: &Check, tree: Id, ran: &Ran) -> bool {
        let compared =
            self.baseline.as_ref().zip(ran.results.as_ref()).filter(|_| matches!(check, Check::Suite { .. }));
        let is_tolerable = compared.is_some_and(|(baseline, results)| results.is_no_worse_than(baseline));
        self.tolerated.extend(is_tolerable.then_some(tree));
        is_tolerable
    }

    /// The lines that show why `ran` is a failure.
    pub fn evidence(&self, ran: &Ran) -> String {
        match (&self.baseline, &ran.results) {
            (Some(baseline), Some(results)) if !results.failed.is_subset(&baseline.failed) => {
                format!("new failures: {}\n{}", list(results.failed.difference(&baseline.failed)), ran.evidence())
            }
            _ => ran.evidence(),
        }
    }

    /// How `check` fares on `tree`, which has none of the fixes under test.
    /// Red there halts the run and blames no fix, unless the policy allows for it.
    pub(super) fn base(&mut self, check: &Check, tree: Id) -> Result<Outcome> {
        if matches!(check, Check::Suite { .. }) && self.tolerated.contains(&tree) {
            return Ok(Outcome::Passed);
        }
        let ran = self.tester.test_today(check, tree, "without the fixes")?;
        if !ran.outcome.is_red() || self.policy.red_base == RedBase::Expected {
            return Ok(ran.outcome);
        }
        let compares = self.policy.red_base == RedBase::Compare;
        if compares && self.baseline.is_none() {
            self.baseline = ran.results.clone();
        }
        if self.tolerates(check, tree, &ran) {
            return Ok(Outcome::Passed);
        }
        self.status = TestsStatus::Red;
        let message = format!(
            "tests red on the base too, before any fix: `{}` ran in a fork, see {}",
            check.command(),
            ran.log.display()
        );
        let next = if compares {
            "cannot tell which tests fail: let the whole suite run, and name its JUnit XML in fix.junit; or pass --no-test"
        } else {
            "mend the suite; if it passes in your checkout, prepare the fork with fix.setup or fix.copy; \
             or pass --allow-red-base or --no-test"
        };
        Err(Halt::new(message, next).showing(log::tail(&log::read(&ran.log))).into())
    }

    /// Settles the status of the final tree, running the canary on it. Returns the run if it is red.
    pub fn settle(&mut self, tree: Id, all_have_their_own: bool) -> Result<Option<Ran>> {
        let suite = match self.suite(all_have_their_own)? {
            Ok(suite) => suite,
            Err(reason) => {
                (self.status, self.reason) = (TestsStatus::NotRun, Some(reason));
                return Ok(None);
            }
        };
        let failure = self.failure(&suite, tree, "all fixes")?;
        (self.status, self.reason) = match &failure {
            Some(Ran { outcome: Outcome::NoTests(_), .. }) => {
                (TestsStatus::NotRun, Some("no tests collected".to_owned()))
            }
            Some(Ran { outcome: Outcome::RunnerMissing, log, .. }) => {
                (TestsStatus::NotRun, Some(format!("the test runner is missing, see {}", log.display())))
            }
            Some(_) => (TestsStatus::Red, None),
            None => {
                match (self.doubt(&suite, tree)?, self.baseline.as_ref().filter(|_| self.tolerated.contains(&tree))) {
                    (Some(doubt), _) => (TestsStatus::NotExercised, Some(doubt.to_owned())),
                    (None, Some(baseline)) => (
                        TestsStatus::NoNewFailures,
                        Some(format!("{} failed before", count(baseline.failed.len(), "test"))),
                    ),
                    (None, None) => (TestsStatus::Green, None),
                }
            }
        };
        Ok(failure.filter(|ran| ran.outcome.is_red()))
    }

    /// Why a pass on `tree` proves nothing, if the canary says so.
    fn doubt(&mut self, suite: &Check, tree: Id) -> Result<Option<&'static str>> {
        if !self.settings.canary || self.policy.is_hook || tree == self.start {
            return Ok(None);
        }
        let Some(broken) = canary::broken_tree(self.repo, tree, &self.repo.trees().changed_paths(self.start, tree)?)?
        else {
            return Ok(Some("the suite passes, but no changed file is left to prove that it reads the fork"));
        };
        let noticed = if self.tolerated.contains(&tree) {
            self.failure(suite, broken, "canary")?.is_some()
        } else {
            self.tester.notices(suite, broken)?
        };
        Ok((!noticed).then_some("the suite also passes with the changed files broken"))
    }
}
