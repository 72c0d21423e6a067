//! The project's checks as this run uses them, and how each has fared.

use crate::model::{RepoPath, RunCounts, SuiteSummary, TestsStatus};
use crate::pipeline::options::TestOptions;
use crate::verify::Check;
use crate::verify::runner::{Checks, Suite};

#[derive(Default)]
pub struct Suites {
    /// Type and lint checks come first: they are quicker, and point to the line.
    listed: Vec<Listed>,
    pub cannot_run: Vec<String>,
    /// Why no test runs, if none does.
    pub why_none: String,
    /// Whether the detected ones were passed over, since every fix so far has its own `verify_cmd`.
    pub are_named_only: bool,
}

struct Listed {
    /// What judges the fixes.
    check: Check,
    /// The project's own script, where `check` has only some of its steps.
    script: Option<Check>,
    has_script_passed: bool,
    status: TestsStatus,
    is_left_out: bool,
}

impl Suites {
    pub fn none(why: &str) -> Self {
        Self { why_none: why.to_owned(), ..Self::default() }
    }

    pub fn choose(checks: Checks, options: &TestOptions, are_named_only: bool) -> Self {
        let mut suites = match are_named_only {
            true => Self { are_named_only, ..Self::none("every fix has its own verify_cmd") },
            false => Self { why_none: checks.why_none(), cannot_run: checks.cannot_run, ..Self::default() },
        };
        for suite in checks.suites {
            if (are_named_only && suite.detected) || options.also.contains(&suite.command) {
                continue;
            }
            let part = suite.without_linters().filter(|_| options.lints_last);
            let mut listed = Listed::new(suite);
            if let Some(part) = part {
                listed.reduce_to(part);
            }
            suites.listed.push(listed);
        }
        suites.listed.sort_by_key(|listed| listed.check.runs_tests());
        suites
    }

    /// The checks that a change to `paths` must pass. If no test suite is known to read them, that is every one.
    pub fn for_change(&self, paths: &[RepoPath]) -> Vec<Check> {
        let in_use = || self.listed.iter().filter(|listed| !listed.is_left_out).map(|listed| &listed.check);
        let reads = |check: &Check| paths.iter().any(|path| check.suite().is_some_and(|it| it.may_depend_on(path)));
        let is_in_doubt = !in_use().any(|check| check.runs_tests() && reads(check));
        in_use().filter(|check| reads(check) || (is_in_doubt && check.runs_tests())).cloned().collect()
    }

    /// Whether `check` is a test suite that was detected, and not the first.
    pub fn is_a_further_find(&self, check: &Check) -> bool {
        let mut further = self.listed.iter().filter(|listed| listed.check.runs_tests()).skip(1);
        check.suite().is_some_and(|suite| suite.detected) && further.any(|listed| listed.check == *check)
    }

    fn find(&mut self, check: &Check) -> Option<&mut Listed> {
        self.listed.iter_mut().find(|listed| listed.check == *check)
    }

    /// From now on `part`, some of the steps of `check`, stands in for it.
    pub fn reduce(&mut self, check: &Check, part: Suite) {
        if let Some(listed) = self.find(check) {
            listed.reduce_to(part);
        }
    }

    /// The script of which `check` has only some steps.
    pub fn script_of(&mut self, check: &Check) -> Option<Check> {
        self.find(check)?.script.clone()
    }

    pub fn note_script_passed(&mut self, check: &Check) {
        if let Some(listed) = self.find(check) {
            listed.has_script_passed = true;
        }
    }

    pub fn set_status(&mut self, check: &Check, status: TestsStatus) {
        if let Some(listed) = self.find(check) {
            listed.status = status;
        }
    }

    pub fn leave_out(&mut self, check: &Check) {
        if let Some(listed) = self.find(check) {
            listed.is_left_out = true;
            listed.status = TestsStatus::NotRun;
        }
    }

    /// One command that runs every test suite.
    pub fn test_command(&self) -> Option<String> {
        Check::test_command(self.listed.iter().map(Listed::shown))
    }

    /// The test suites first.
    pub fn summaries(&self, counts: &RunCounts) -> Vec<SuiteSummary> {
        let mut listed: Vec<&Listed> = self.listed.iter().collect();
        listed.sort_by_key(|listed| !listed.check.runs_tests());
        let summary = |listed: &Listed| {
            let suite = listed.shown().suite()?;
            Some(SuiteSummary {
                name: suite.name.clone(),
                dir: suite.dir.as_ref().map_or(".".to_owned(), RepoPath::to_string),
                command: suite.command.clone(),
                status: listed.status,
                runs: counts.by_suite.get(&suite.name).copied().unwrap_or(0),
            })
        };
        listed.into_iter().filter_map(summary).collect()
    }
}

impl Listed {
    fn new(suite: Suite) -> Self {
        let status = TestsStatus::NotRun;
        Self { check: suite.into(), script: None, has_script_passed: false, status, is_left_out: false }
    }

    fn reduce_to(&mut self, part: Suite) {
        let whole = std::mem::replace(&mut self.check, part.into());
        self.script.get_or_insert(whole);
    }

    /// The command that `status` is true of.
    fn shown(&self) -> &Check {
        self.script.as_ref().filter(|_| self.has_script_passed).unwrap_or(&self.check)
    }
}
