//! Runs commands on trees in a fork, and keeps their logs.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};

use super::attempt::{self, Timeout};
use super::log;
use super::place::Place;
use crate::config::Settings;
use crate::model::Observer;
use crate::model::halt::RunHalt;
use crate::os::{Cmd, Exit};
use crate::repo::{Fork, Id, Repo, remove};

/// The number of runs whose logs are kept.
const LOGS_KEPT: usize = 50;

pub struct Tester<'a> {
    pub(super) repo: &'a Repo,
    pub(super) settings: &'a Settings,
    pub(super) observer: &'a dyn Observer,
    /// The parent of the commits that the fork checks out.
    pub(super) head: Id,
    logs: PathBuf,
    place: Option<Place<'a>>,
}

impl<'a> Tester<'a> {
    pub fn new(repo: &'a Repo, settings: &'a Settings, observer: &'a dyn Observer, head: Id, run: &str) -> Self {
        Self { repo, settings, observer, head, logs: repo.state_dir().join("logs").join(run), place: None }
    }

    /// What the user should know about how the fork was prepared.
    pub fn notes(&self) -> &[String] {
        self.place.as_ref().map_or(&[], Place::notes)
    }

    /// A worktree of the user's is prepared already, and its ignored files are not ours to overwrite.
    pub(super) fn setup(&self) -> Option<&'a str> {
        self.settings.setup.as_deref().filter(|_| !self.repo.in_place().is_active())
    }

    pub(super) fn timeout(&self) -> Timeout {
        Timeout { time: self.settings.test_timeout, is_setting: true }
    }

    /// Puts `tree` in the fork and runs `fix.setup`. False if that failed, as `log` then shows.
    pub fn prepare(&mut self, tree: Id, log: &File) -> Result<bool> {
        self.check_out(tree)?;
        self.run_setup(log, None)
    }

    pub(super) fn check_out(&mut self, tree: Id) -> Result<()> {
        let commit = self.repo.commits().scratch_commit(tree, self.head)?;
        self.place()?.check_out(commit)
    }

    pub(super) fn run_setup(&mut self, log: &File, deadline: Option<Instant>) -> Result<bool> {
        let Some(setup) = self.setup() else { return Ok(true) };
        let command = self.place()?.entrance()?(Cmd::shell(setup));
        attempt::run_setup(command, setup, log, self.timeout(), deadline)
    }

    /// Puts the commit that the run builds on in the fork, for a command that needs no `fix.setup`.
    pub fn check_out_start(&mut self) -> Result<()> {
        let head = self.head;
        self.place()?.check_out(head)
    }

    /// When working in place, puts the worktree back as it was until it is next needed.
    pub fn leave(&mut self) -> Result<()> {
        self.place.take_if(|_| self.repo.in_place().is_active()).map_or(Ok(()), |place| place.fork().restore())
    }

    pub fn fork(&mut self) -> Result<&Fork<'a>> {
        Ok(self.place()?.fork())
    }

    /// Runs a command in the prepared fork, under the test timeout.
    pub fn in_fork(&mut self, cmd: Cmd, log: &File) -> Result<Exit> {
        let exit = self.in_fork_quietly(cmd, log)?;
        self.explain(exit, log)
    }

    /// Like [`Self::in_fork`], but the log gets only what the command writes.
    pub fn in_fork_quietly(&mut self, cmd: Cmd, log: &File) -> Result<Exit> {
        let cmd = self.place()?.entrance()?(cmd);
        cmd.supervise(log, self.settings.test_timeout)
    }

    /// Adds to the log how the command ended, where its own output does not tell.
    pub fn explain(&self, exit: Exit, log: &File) -> Result<Exit> {
        attempt::explain(exit, log, self.timeout())
    }

    /// A name in this run's log directory that no worker has used.
    pub fn log_path(&self, suffix: &str) -> Result<PathBuf> {
        static WRITTEN: AtomicUsize = AtomicUsize::new(1);
        if !self.logs.exists() {
            fs::create_dir_all(&self.logs).with_context(|| format!("cannot create {}", self.logs.display()))?;
            let mut runs: Vec<PathBuf> =
                fs::read_dir(self.repo.state_dir().join("logs"))?.flatten().map(|run| run.path()).collect();
            runs.sort();
            // Another run may be removing them too.
            runs.iter().rev().skip(LOGS_KEPT).filter(|run| **run != self.logs).for_each(|run| drop(remove(run)));
        }
        Ok(self.logs.join(format!("{}{suffix}", WRITTEN.fetch_add(1, Ordering::Relaxed))))
    }

    pub fn new_log(&mut self) -> Result<(PathBuf, File)> {
        let path = self.log_path(".log")?;
        let file = File::options()
            .create(true)
            // macOS cannot open it again for reading, which cutting a long log needs.
            .read(true)
            .append(true)
            .open(&path)
            .with_context(|| format!("cannot create {}", path.display()))?;
        Ok((path, file))
    }

    /// Works in this fork, not in a numbered one.
    pub fn using(self, fork: Fork<'a>) -> Self {
        Self { place: Some(Place::new(self.repo, fork, self.settings)), ..self }
    }

    /// Like [`Self::prepare`], where a failure of `fix.setup` is no fault of any fix.
    pub fn must_prepare(&mut self, tree: Id) -> Result<()> {
        let (path, file) = self.new_log()?;
        if self.prepare(tree, &file)? {
            return Ok(());
        }
        Err(RunHalt::SetupFailed { output: log::tail(&log::read(&path)), log: path }.into())
    }

    pub fn place(&mut self) -> Result<&Place<'a>> {
        let new = || self.repo.forks().take().map(|fork| Place::new(self.repo, fork, self.settings));
        let place = self.place.take().map_or_else(new, Ok)?;
        Ok(self.place.insert(place))
    }
}
