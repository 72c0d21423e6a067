//! What the tests have proven of the tree that is to land.

use anyhow::Result;

use super::judge::Judge;
use super::question::Regression;
use crate::model::halt::{FixFault, RunHalt, WayOn};
use crate::model::text::count;
use crate::model::{TestsStatus, Tier, Verdict};
use crate::pipeline::item::{Item, Passed, State};
use crate::repo::Id;
use crate::verify::{Check, TestOutcome, Testbed, log};

impl<T: Testbed> Judge<T> {
    /// Settles the status of the final tree, running the canary on it. Returns the test suite that is red, if any.
    pub fn settle(&mut self, tree: Id, fixes: &[&Item]) -> Result<Option<(Check, Regression)>> {
        let mut passed = Vec::new();
        let mut not_run = Vec::new();
        for check in self.checks(fixes, self.start, tree)? {
            let status = match self.failure(&check, tree, "all fixes")? {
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
        (self.status, self.reason) = if passed.is_empty() {
            (TestsStatus::NotRun, Some(not_run.into_iter().next().unwrap_or_else(|| self.suites().why_none.clone())))
        } else {
            self.suites().cannot_run.extend(not_run);
            self.worth_of_pass(&passed, tree)?
        };
        Ok(None)
    }

    /// Where only some steps of the test script have judged the fixes, all of it judges the end.
    fn run_whole_script(&mut self, check: &Check, tree: Id) -> Result<()> {
        let Some(script) = self.suites().script_of(check) else { return Ok(()) };
        let Some(Regression { run, .. }) = self.failure(&script, tree, "the whole script")? else {
            self.suites().note_script_passed(check);
            return Ok(());
        };
        let command = script.command();
        if self.failure(&script, self.start, "the whole script without the fixes")?.is_none() {
            self.status = TestsStatus::Red;
            return Err(RunHalt::ScriptRed { command, output: log::tail(&log::read(&run.log)), log: run.log }.into());
        }
        self.notes.push(format!(
            "`{command}` is still red, as before the fixes: its tests pass, but its other steps find what no fix mends; \
             see {}",
            run.log.display()
        ));
        Ok(())
    }

    fn worth_of_pass(&mut self, suites: &[Check], tree: Id) -> Result<(TestsStatus, Option<String>)> {
        if let Some(doubt) = self.canary(suites, tree)? {
            return Ok((TestsStatus::NotExercised, Some(doubt.to_owned())));
        }
        let failed_before = suites.iter().filter_map(|suite| self.failed_before(suite, tree)).reduce(|a, b| a + b);
        Ok(match failed_before {
            Some(tests) => (TestsStatus::NoNewFailures, Some(format!("{} failed before", count(tests, "test")))),
            None => (TestsStatus::Green, None),
        })
    }

    /// Breaks the changed files, which a suite that runs them must notice. Returns why the pass proves nothing.
    fn canary(&mut self, suites: &[Check], tree: Id) -> Result<Option<&'static str>> {
        if !self.runs_canary || tree == self.start {
            return Ok(None);
        }
        let Some(broken) = self.testbed.break_changes(self.start, tree)? else {
            return Ok(Some("the suite passes, but no changed file is left to prove that it reads the fork"));
        };
        for suite in suites {
            let noticed = match self.failed_before(suite, tree) {
                Some(_) => self.failure(suite, broken, "canary")?.is_some(),
                None => self.testbed.notices(suite, broken)?,
            };
            if noticed {
                return Ok(None);
            }
        }
        Ok(Some("the suite also passes with the changed files broken"))
    }

    /// Settles the status of the tree that is to land, and halts if `--require-test` is not met.
    pub fn conclude(&mut self, tree: Id, fixes: &[&Item]) -> Result<()> {
        if let Some((suite, failure)) = self.settle(tree, fixes)? {
            let fault = FixFault::Tests { output: self.condemn(&suite, &failure), log: failure.run.log };
            return Err(RunHalt::FixFailed { fault, way_on: WayOn::KeepGoing }.into());
        }
        for item in fixes {
            let lost = self.history.lost_by.get(&item.id).map(|lost| lost.names());
            self.history.lost.extend(lost.into_iter().flatten());
            let Some(command) = item.finding.verify_cmd.as_ref().filter(|_| !self.options.skip) else { continue };
            if self.failure(&Check::Own(command.clone()), tree, "verify_cmd")?.is_none() {
                self.history.own_passed.insert(command.clone());
            } else {
                let id = &item.finding_id;
                self.notes
                    .push(format!("the check of {id} passed with its fix, and fails after later ones: {command}"));
            }
        }
        if self.options.required && !fixes.iter().all(|item| self.has_tested(item)) {
            return Err(RunHalt::TestsRequired(Box::new(self.summary())).into());
        }
        Ok(())
    }

    /// Closes an item that has passed, and is in the final tree, as verified.
    pub fn verify(&self, item: &mut Item) {
        let State::Passed(Passed { inspected, .. }) = &item.state else { return };
        let tier = if self.has_tested(item) { Tier::Tests } else { inspected.tier() };
        item.close(Verdict::Verified { tier, inspected: inspected.clone() });
    }

    fn has_tested(&self, item: &Item) -> bool {
        let has_own = item.finding.verify_cmd.as_ref().is_some_and(|own| self.history.own_passed.contains(own));
        (self.status.is_pass() || has_own) && !self.history.lost_by.contains_key(&item.id)
    }
}

fn why_not_run(failure: &Regression) -> String {
    match failure.run.outcome {
        TestOutcome::RunnerMissing => format!("the test runner is missing, see {}", failure.run.log.display()),
        _ => "no tests collected".to_owned(),
    }
}
