//! Prepares a fork for the run that gives the evidence, and collects what that run did.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::access;
use super::coverage::{Coverage, Lines};
use super::linters::without_linters;
use super::plain::is_compiled;
use super::plan::{Plan, Watch};
use crate::config::Settings;
use crate::model::RepoPath;
use crate::model::text::digest;
use crate::verify::attempt::Instrument;
use crate::verify::local::LocalTestbed;
use crate::verify::runner::Invocation;
use crate::verify::testbed::{Job, TestRun};

/// Names what is cached. It must change with [`Observed`].
const FORMAT: &str = "observed v1";

/// What one suite did. A file is its number in the plan. The serialised form is cached under [`FORMAT`].
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Observed {
    /// The indices of the probes that were reached in each file.
    pub(super) reached: BTreeMap<usize, BTreeSet<usize>>,
    pub(super) read: BTreeSet<usize>,
    pub(super) read_by_setup: BTreeSet<usize>,
    /// The files whose being read would have left no trace.
    pub(super) unwatched: BTreeSet<usize>,
    pub(super) coverage: BTreeMap<usize, Lines>,
    /// The suite wrote a coverage report that could be read.
    pub(super) has_coverage: bool,
}

impl Observed {
    /// Under this name, what a job did with the probes of `plan` is cached.
    pub fn cache_name(plan: &Plan, settings: &Settings) -> String {
        digest([FORMAT, &plan.key(), settings.coverage.as_deref().unwrap_or_default()])
    }

    /// Adds what another suite did.
    pub fn absorb(&mut self, other: Self) {
        for (file, probes) in other.reached {
            self.reached.entry(file).or_default().extend(probes);
        }
        self.has_coverage |= other.has_coverage;
        self.read.extend(other.read);
        self.read_by_setup.extend(other.read_by_setup);
        self.unwatched.extend(other.unwatched);
        for (file, lines) in other.coverage {
            for (line, ran) in lines {
                *self.coverage.entry(file).or_default().entry(line).or_default() |= ran;
            }
        }
    }
}

/// Runs `job` with the probes of `plan`.
pub fn record(testbed: &mut LocalTestbed<'_>, plan: &Plan, job: Job<'_>) -> Result<(TestRun, Observed)> {
    let dir = job.check.suite().and_then(|suite| suite.dir.as_ref()).map_or(Path::new(""), RepoPath::as_path);
    let mut recorder = Recorder::new(plan, dir, testbed.tester.settings.coverage.as_deref())?;
    let run = testbed.run_instrumented(job, &mut recorder)?;
    Ok((run, recorder.finish()))
}

struct Recorder<'a> {
    plan: &'a Plan,
    /// Where the suite runs, from the fork's root.
    dir: &'a Path,
    /// Where `fix.coverage` says that the suite writes its report, from there.
    report: Option<&'a str>,
    /// Outside the fork, where no test stumbles over it.
    scratch: TempDir,
    /// The fork, once the probes are in it.
    root: PathBuf,
    /// What the rewritten files held before.
    originals: Vec<(PathBuf, Vec<u8>)>,
    observed: Observed,
    /// When the coverage report was last written before the run. A copy of the user's must not pass for this run's.
    report_time: Option<SystemTime>,
}

impl<'a> Recorder<'a> {
    fn new(plan: &'a Plan, dir: &'a Path, report: Option<&'a str>) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("git-fix-evidence").tempdir()?;
        Ok(Self {
            plan,
            dir,
            report,
            scratch,
            root: PathBuf::new(),
            originals: Vec::new(),
            observed: Observed::default(),
            report_time: None,
        })
    }

    fn marks(&self) -> PathBuf {
        self.scratch.path().join("reached")
    }

    fn path_of(&self, file: usize) -> PathBuf {
        self.root.join(self.plan.files[file].path.as_path())
    }

    fn report_path(&self) -> Option<PathBuf> {
        self.report.map(|report| self.root.join(self.dir).join(report))
    }

    fn report_time(&self) -> Option<SystemTime> {
        self.report_path()?.metadata().and_then(|report| report.modified()).ok()
    }

    fn rewrite(&mut self, number: usize) -> io::Result<()> {
        let (file, path) = (&self.plan.files[number], self.path_of(number));
        let text = match &file.watch {
            Watch::Probes(probed) => {
                // A JSON string is a string in each of the languages.
                let mark = |index| self.marks().join(format!("{number}-{index}")).to_string_lossy().into_owned();
                probed.render(number, |index| serde_json::Value::from(mark(index)).to_string())
            }
            // Builds often run `git describe --dirty`, which reads a touched file unless its size has changed.
            Watch::Reads if is_compiled(&file.path) => [fs::read(&path)?, b"\n".to_vec()].concat(),
            Watch::Reads | Watch::Nothing => return Ok(()),
        };
        self.originals.push((path.clone(), fs::read(&path)?));
        fs::write(path, text)
    }

    fn watch(&mut self, file: usize) {
        if !access::watch(&self.path_of(file)).unwrap_or(false) {
            self.observed.unwatched.insert(file);
        }
    }

    fn files_read(&self) -> BTreeSet<usize> {
        let watched = (0..self.plan.files.len()).filter(|file| !self.observed.unwatched.contains(file));
        watched.filter(|&file| access::was_read(&self.path_of(file))).collect()
    }

    fn finish(mut self) -> Observed {
        self.observed.read = self.files_read();
        for mark in fs::read_dir(self.marks()).into_iter().flatten().flatten() {
            if let Some((file, index)) = mark.file_name().to_str().and_then(|name| name.split_once('-'))
                && let (Ok(file), Ok(index)) = (file.parse(), index.parse())
            {
                self.observed.reached.entry(file).or_default().insert(index);
            }
        }
        let report = self.report_path().filter(|_| self.report_time() != self.report_time);
        let text = report.and_then(|report| fs::read(report).ok());
        if let Some(coverage) = text.and_then(|bytes| Coverage::parse(&String::from_utf8_lossy(&bytes))) {
            self.observed.has_coverage = true;
            for (number, file) in self.plan.files.iter().enumerate() {
                if matches!(file.watch, Watch::Reads)
                    && let Some(lines) = coverage.lines_of(&self.root, &self.root.join(self.dir), &file.path)
                {
                    self.observed.coverage.insert(number, lines);
                }
            }
        }
        std::mem::take(&mut self.observed)
    }
}

impl Instrument for Recorder<'_> {
    /// The probes go in now, since `fix.setup` may build from their files.
    fn before_setup(&mut self, root: &Path) -> Result<()> {
        self.root = root.to_owned();
        for (number, file) in self.plan.files.iter().enumerate() {
            self.rewrite(number).with_context(|| format!("cannot put probes into the fork's {}", file.path))?;
            // An incremental build would not read a file that it has built before.
            let _ = access::touch(&self.path_of(number));
            self.watch(number);
        }
        Ok(())
    }

    /// Counts from now on.
    fn before_tests(&mut self, invocation: &mut Invocation) -> Result<()> {
        self.observed.read_by_setup = self.files_read();
        invocation.script = without_linters(&invocation.script, &self.root.join(self.dir), self.scratch.path())?;
        self.report_time = self.report_time();
        for file in self.files_read() {
            self.watch(file);
        }
        // Until this directory exists, a probe leaves no mark.
        Ok(fs::create_dir(self.marks())?)
    }
}

/// Takes the probes out again, since the fork may be a worktree of the user's, whose leftovers are saved.
impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        for (path, content) in &self.originals {
            if path.symlink_metadata().is_ok_and(|file| file.is_file()) {
                let _ = fs::write(path, content);
            }
        }
    }
}
