//! What the tests have proven of the tree that is to land.

use anyhow::Result;

use super::judge::Judge;
use super::query::{Query, Regression};
use crate::model::TestsStatus;
use crate::model::halt::{FixFault, RunHalt, WayOn};
use crate::model::text::count;
use crate::pipeline::item::{Item, ItemId};
use crate::repo::Id;
use crate::verify::{Check, Job, TestOutcome, Testbed, log};

impl<T: Testbed> Judge<T> {
    /// Settles the status of the final tree. Returns the test suite that is red, if any.
    pub fn settle(&mut self, tree: Id, fixes: &[&Item]) -> Result<Option<(Check, Regression)>> {
        let mut passed = Vec::new();
        let mut not_run = Vec::new();
        for check in self.checks(fixes, self.start, tree)? {
            let status = match self.run_check(&check, tree, "all fixes")? {
                None if self.failed_before(&check, tree).is_some() => TestsStatus::NoNewFailures,
                None => TestsStatus::Green,
                Some(failure) if failure.run.outcome.is_red() && check.runs_tests() => {
                    self.status = TestsStatus::Red;
                    return Ok(Some((check, failure)));
                }
                Some(failure) => {
                    not_run.extend(check.runs_tests().then(|| why_not_run(&failure)));
                    TestsStatus::NotRun
                }
            };
            self.suites().set_status(&check, status);
            if status.is_pass() && check.runs_tests() {
                self.run_whole_script(&check, tree)?;
                passed.push(check);
            }
        }
        if passed.is_empty() {
            let reason = not_run.into_iter().next().unwrap_or_else(|| self.suites().why_none.clone());
            (self.status, self.reason) = (TestsStatus::NotRun, Some(reason));
        } else {
            self.suites().cannot_run.extend(not_run);
            self.set_passed(&passed, tree);
        }
        Ok(None)
    }

    /// Where only some steps of the test script have judged the fixes, all of it judges the end.
    fn run_whole_script(&mut self, check: &Check, tree: Id) -> Result<()> {
        let Some(script) = self.suites().script_of(check) else { return Ok(()) };
        let Some(Regression { run, .. }) = self.run_check(&script, tree, "the whole script")? else {
            self.suites().note_script_passed(check);
            return Ok(());
        };
        let command = script.command();
        if self.run_check(&script, self.start, "the whole script without the fixes")?.is_none() {
            self.status = TestsStatus::Red;
            return Err(RunHalt::ScriptRed { command, output: log::tail(&log::read(&run.log)), log: run.log }.into());
        }
        self.notes.push(format!(
            "`{command}` is still red, as before the fixes: its tests pass, but another step fails; see {}",
            run.log.display()
        ));
        Ok(())
    }

    /// The test suites that pass on `tree`. They have all run on it before.
    pub fn passing_suites(&mut self, tree: Id, fixes: &[&Item]) -> Result<Vec<Check>> {
        let mut passed = Vec::new();
        for check in self.checks(fixes, self.start, tree)? {
            if check.runs_tests() && self.run_check(&check, tree, "all fixes")?.is_none() {
                passed.push(check);
            }
        }
        Ok(passed)
    }

    pub fn set_passed(&mut self, suites: &[Check], tree: Id) {
        let failed_before = suites.iter().filter_map(|suite| Some(self.failed_before(suite, tree)?.failed.len()));
        (self.status, self.reason) = match failed_before.reduce(|a, b| a + b) {
            Some(tests) => (TestsStatus::NoNewFailures, Some(format!("{} failed before", count(tests, "test")))),
            None => (TestsStatus::Green, None),
        };
    }

    /// Takes back a pass that vouches for no fix.
    pub fn set_not_exercised(&mut self, reason: String) {
        (self.status, self.reason) = (TestsStatus::NotExercised, Some(reason));
    }

    /// The names of the tests that pass on `tree`, if the suite tells. It has passed on `tree` before.
    pub fn passed_tests(&mut self, suite: &Check, tree: Id) -> Result<Option<Vec<String>>> {
        let run = match self.tolerated_run(suite, tree) {
            Some(run) => run,
            None => self.testbed.run(&Job::new(suite, tree, "all fixes"))?,
        };
        Ok(run.results.filter(|results| results.is_complete).map(|results| results.passed.into_iter().collect()))
    }

    /// Whether any of `tests` fails on `tree`, or with `None`, any test at all. `None` if the run does not tell.
    pub fn fail_on(
        &mut self,
        suite: &Check,
        tests: Option<&[String]>,
        tree: Id,
        purpose: &str,
    ) -> Result<Option<bool>> {
        let whole = Query::whole(suite, Id::null(tree.kind()));
        let query = match tests {
            Some(tests) if self.can_choose(suite, tests) => whole.about(tests),
            _ => whole,
        };
        Ok(match self.ask(&query, query.job(tree, purpose))? {
            None => Some(false),
            Some(failure) => (failure.run.outcome == TestOutcome::Failed).then_some(true),
        })
    }

    /// Settles the status of the tree that is to land, and runs each fix's own check on it.
    pub fn conclude(&mut self, tree: Id, fixes: &[&Item]) -> Result<()> {
        if let Some((suite, failure)) = self.settle(tree, fixes)? {
            let fault = FixFault::Tests { output: self.record_failure(&suite, &failure), log: failure.run.log };
            return Err(RunHalt::FixFailed { fault, way_on: WayOn::KeepGoing }.into());
        }
        for item in fixes {
            let lost = self.history.lost_by.get(&item.id).map(|lost| lost.names());
            self.history.lost.extend(lost.into_iter().flatten());
            let Some(command) = item.finding.verify_cmd.as_ref().filter(|_| !self.options.skip) else { continue };
            if self.run_check(&Check::Own(command.clone()), tree, "verify_cmd")?.is_none() {
                self.history.own_passed.insert(command.clone());
            } else {
                let id = &item.finding_id;
                self.notes
                    .push(format!("the check of {id} passed with its fix, and fails after later ones: {command}"));
            }
        }
        Ok(())
    }

    pub fn has_own_check_passed(&self, item: &Item) -> bool {
        item.finding.verify_cmd.as_ref().is_some_and(|own| self.history.own_passed.contains(own))
    }

    /// Whether tests that passed before no longer run with the fix.
    pub fn has_lost_tests(&self, id: ItemId) -> bool {
        self.history.lost_by.contains_key(&id)
    }
}

fn why_not_run(failure: &Regression) -> String {
    match failure.run.outcome {
        TestOutcome::RunnerMissing => format!("the test runner is missing, see {}", failure.run.log.display()),
        _ => "no tests collected".to_owned(),
    }
}
