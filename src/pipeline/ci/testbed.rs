//! A session's testbed: the CI for the suite if the user asks for that, and this machine for all else.

use anyhow::Result;

use super::trials::Trials;
use crate::model::{RepoPath, RunCounts, SearchNews};
use crate::repo::Id;
use crate::verify::runner::{Checks, Suite};
use crate::verify::{Job, LocalTestbed, Reach, Step, TestRun, Testbed, evidence};

pub struct SessionTestbed<'a> {
    /// With a CI it still runs each `verify_cmd`, and keeps the logs.
    pub local: LocalTestbed<'a>,
    pub ci: Option<Trials<'a>>,
}

impl<'a> From<LocalTestbed<'a>> for SessionTestbed<'a> {
    fn from(local: LocalTestbed<'a>) -> Self {
        Self { local, ci: None }
    }
}

/// With a CI, that is the only suite.
fn is_of_suite(job: &Job<'_>) -> bool {
    job.check.suite().is_some()
}

impl Testbed for SessionTestbed<'_> {
    fn detect(&self, tree: Id, named: Option<&str>) -> Result<Checks> {
        match &self.ci {
            Some(ci) => {
                let mut checks = Checks::default();
                checks.suites.push(ci.suite());
                Ok(checks)
            }
            None => self.local.detect(tree, named),
        }
    }

    fn changed_paths(&self, before: Id, after: Id) -> Result<Vec<RepoPath>> {
        self.local.changed_paths(before, after)
    }

    fn can_choose(&self, suite: &Suite, tests: &[String]) -> bool {
        self.ci.is_none() && self.local.can_choose(suite, tests)
    }

    fn run(&mut self, job: &Job<'_>) -> Result<TestRun> {
        match &mut self.ci {
            Some(ci) if is_of_suite(job) => ci.run(job, &mut self.local.tester),
            _ => self.local.run(job),
        }
    }

    fn reach(&mut self, job: &Job<'_>, steps: &[&Step]) -> Result<Vec<Reach>> {
        if self.ci.is_some() { Ok(Vec::new()) } else { evidence::reach(&mut self.local, job, steps) }
    }

    fn width(&self) -> usize {
        self.ci.as_ref().map_or_else(|| self.local.width(), Trials::width)
    }

    fn has_result(&mut self, job: &Job<'_>) -> Result<bool> {
        match &self.ci {
            Some(ci) if is_of_suite(job) => Ok(ci.has_result(job)),
            _ => self.local.has_result(job),
        }
    }

    fn run_ahead(&mut self, jobs: &[Job<'_>]) -> Result<()> {
        match &mut self.ci {
            Some(ci) if jobs.iter().all(is_of_suite) => ci.run_ahead(jobs, &mut self.local.tester),
            _ => self.local.run_ahead(jobs),
        }
    }

    fn expect(&mut self, jobs: &[Job<'_>]) -> Result<()> {
        match &mut self.ci {
            Some(ci) if jobs.iter().all(is_of_suite) => ci.run_ahead(jobs, &mut self.local.tester),
            _ => Ok(()),
        }
    }

    fn begin_search(&mut self) {
        self.local.begin_search();
        if let Some(ci) = &mut self.ci {
            ci.begin_search();
        }
    }

    fn keep_trials(&mut self) {
        self.local.keep_trials();
        if let Some(ci) = &mut self.ci {
            ci.keep_trials();
        }
    }

    fn announce(&self, news: SearchNews) {
        self.local.announce(news);
    }

    fn end_search(&mut self, known: SearchNews) {
        self.local.end_search(known);
    }

    fn counts(&self) -> &RunCounts {
        self.ci.as_ref().map_or_else(|| self.local.counts(), |ci| &ci.counts)
    }
}
