//! Says which earlier result may answer a job.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files::{CACHE_DIR, DAY, ExpiringFiles};
use super::journal::Journal;
use crate::config::Settings;
use crate::model::text::digest;
use crate::repo::{Id, Repo};
use crate::verify::sandbox::environment_digest;
use crate::verify::testbed::{Check, Job, Limit, TestRun, Trust};

/// A fork that is not used for this long is collected, and its next run is timed cold again.
const TIMES_KEPT: Duration = DAY.saturating_mul(30);

pub struct Memory {
    /// A digest of all that a result depends on besides its job.
    circumstances: String,
    uses_cache: bool,
    passes: ExpiringFiles,
    /// The slowest run of each check on a base.
    times: ExpiringFiles,
    /// What did not fail in this run.
    known: HashMap<String, TestRun>,
    /// What has failed in this run. A later pass may be luck, and is not cached.
    failed: HashSet<String>,
    /// Results that no job has asked for yet.
    ahead: HashMap<String, TestRun>,
    /// The facts that this run has noted.
    noted: HashSet<String>,
    journal: Option<Journal>,
}

impl Memory {
    /// With `resumes`, a search that was interrupted on that commit goes on.
    pub fn open(repo: &Repo, settings: &Settings, uses_cache: bool, resumes: Option<Id>) -> Result<Self> {
        let dir = repo.state_dir().join(CACHE_DIR);
        let environment = environment_digest(repo, settings)?;
        let named = [&settings.setup, &settings.junit].map(|value| value.as_deref().unwrap_or_default().as_bytes());
        let copied = settings.copy.iter().map(|path| path.as_bytes());
        let circumstances = digest([environment.as_bytes()].into_iter().chain(named).chain(copied));
        let journal =
            resumes.map(|head| Journal::open(repo, digest([circumstances.as_bytes(), head.as_bytes()]), uses_cache));
        Ok(Self {
            circumstances,
            uses_cache,
            passes: ExpiringFiles::open(dir.join("passes"), DAY),
            times: ExpiringFiles::open(dir.join("times"), TIMES_KEPT),
            known: HashMap::new(),
            failed: HashSet::new(),
            ahead: HashMap::new(),
            noted: HashSet::new(),
            journal,
        })
    }

    /// Equal for jobs that run the same tests on the same tree.
    pub fn key(&self, job: &Job<'_>) -> String {
        let packages = job.check.suite().and_then(|suite| suite.outside_prefix.as_deref()).map(last_install);
        let parts = [self.circumstances.clone(), packages.unwrap_or_default(), job.check.key(), job.tree.to_string()];
        digest(parts.iter().chain(job.only.unwrap_or_default()))
    }

    pub fn has(&self, job: &Job<'_>) -> bool {
        let key = self.key(job);
        self.ahead.contains_key(&key)
            || self.journal.as_ref().is_some_and(|journal| journal.has(&key))
            || self.trusted(&key, job.trust).is_some()
    }

    pub fn take(&mut self, job: &Job<'_>) -> Option<TestRun> {
        let key = self.key(job);
        if job.trust != Trust::Nothing
            && let Some(run) = self.known.get(&key)
        {
            return Some(run.clone());
        }
        // It may have had less time than this job gives.
        if let Some(run) = self.ahead.remove(&key).filter(|run| !(run.timed_out() && job.limit == Limit::Long)) {
            self.cache(&key, &run);
            self.learn(key, &run);
            return Some(run);
        }
        // Not cached again, which would make a pass last longer than its day.
        if let Some(run) = self.journal.as_mut().and_then(|journal| journal.take(&key)) {
            self.learn(key, &run);
            return Some(run);
        }
        self.trusted(&key, job.trust)
    }

    fn trusted(&self, key: &str, trust: Trust) -> Option<TestRun> {
        match trust {
            Trust::Nothing => None,
            Trust::Cache if self.uses_cache => self.known.get(key).cloned().or_else(|| self.passes.get(key)),
            Trust::Cache | Trust::ThisRun => self.known.get(key).cloned(),
        }
    }

    /// Remembers the result of a job that was asked for.
    pub fn put(&mut self, job: &Job<'_>, run: &TestRun) {
        let key = self.note(job, run);
        self.cache(&key, run);
        self.learn(key, run);
    }

    /// Keeps the result of a job that was run ahead, for the next [`Self::take`] of it.
    pub fn put_ahead(&mut self, job: &Job<'_>, run: TestRun) {
        let key = self.note(job, &run);
        self.ahead.insert(key, run);
    }

    /// Writes a run's time and its result down, and returns the job's key.
    fn note(&mut self, job: &Job<'_>, run: &TestRun) -> String {
        let key = self.key(job);
        if job.limit == Limit::Base && !run.timed_out() && self.slowest(job.check) < Some(run.took) {
            self.times.put(&digest([job.check.key()]), &run.took);
        }
        if let Some(journal) = &mut self.journal {
            journal.record(&key, run);
        }
        key
    }

    fn cache(&self, key: &str, run: &TestRun) {
        if !run.passed() {
            self.passes.remove(key);
        } else if !self.failed.contains(key) {
            self.passes.put(key, run);
        }
    }

    fn learn(&mut self, key: String, run: &TestRun) {
        if !run.outcome.is_red() {
            self.known.insert(key, run.clone());
            return;
        }
        self.known.remove(&key);
        if !run.timed_out() {
            self.failed.insert(key);
        }
    }

    /// What was noted under `name` of this job, in this run or within the life of a pass.
    pub fn fact<T: DeserializeOwned>(&self, name: &str, job: &Job<'_>) -> Option<T> {
        let key = digest([name, &self.key(job)]);
        self.passes.get(&key).filter(|_| self.uses_cache || self.noted.contains(&key))
    }

    /// With `None`, it forgets the fact.
    pub fn note_fact(&mut self, name: &str, job: &Job<'_>, fact: Option<&impl Serialize>) {
        let key = digest([name, &self.key(job)]);
        match fact {
            Some(fact) => self.passes.put(&key, fact),
            None => self.passes.remove(&key),
        }
        self.noted.insert(key);
    }

    pub fn slowest(&self, check: &Check) -> Option<Duration> {
        self.times.get(&digest([check.key()]))
    }

    pub fn begin_search(&mut self) {
        if let Some(journal) = &mut self.journal {
            journal.begin_search();
        }
    }

    pub fn keep_trials(&mut self) {
        if let Some(journal) = &mut self.journal {
            journal.keep();
        }
    }
}

/// When a package was last added to a Python environment, replaced in it or removed from it.
fn last_install(prefix: &Path) -> String {
    let versions = fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
    let pythons = versions.filter(|dir| dir.file_name().as_encoded_bytes().starts_with(b"python"));
    let lists = pythons.map(|dir| dir.path().join("site-packages")).chain([prefix.join("conda-meta")]);
    format!("{:?}", lists.filter_map(|dir| dir.metadata().ok()?.modified().ok()).max())
}
