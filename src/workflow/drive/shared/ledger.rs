//! What a killed run needs to go on: one file for the target and every issue below it.

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::narrator::Narrator;
use super::reproduction::Reproduction;
use crate::model::halt::DriveHalt;
use crate::repo::{Lock, Repo};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::references::IssueName;
use crate::workflow::drive::read::slices::Slice;
use crate::workflow::report::{IssueStatus, Progress};

const VERSION: u32 = 1;

/// A ledger's file. The names of the fields here and below are a stored format.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(expecting = "struct Ledger")]
struct Contents {
    version: u32,
    #[serde(flatten)]
    own: Record,
    /// Every issue below the target, at any depth.
    children: Vec<Record>,
}

/// How far one issue has come.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(flatten)]
    pub progress: Progress,
    /// What `--repro` gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduction: Option<String>,
    /// The reproduction that was last seen to fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<Reproduction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<PlannedPull>,
    /// The pull request whose merge may close the issue before anything has proven the fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unvalidated: Option<u64>,
    /// The pull request that is being driven, and its checks that have been red.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_checks: Option<(u64, Vec<String>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expansion: Option<Expansion>,
}

/// A pull request that is about to be opened.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PlannedPull {
    pub branch: String,
    pub commit: String,
    pub title: String,
    pub body: String,
}

/// Sub-issues that are being filed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Expansion {
    /// The merged pull request that left the slices.
    pub pull: u64,
    pub reason: String,
    pub slices: Vec<Slice>,
    /// The numbers of the sub-issues filed so far, in the order of `slices`.
    pub filed: Vec<u64>,
}

impl Record {
    pub fn start(&mut self) {
        self.set_status(IssueStatus::InProgress, None, None);
    }

    pub fn close(&mut self, evidence: String) {
        self.set_status(IssueStatus::Closed, Some(evidence), None);
    }

    pub fn skip(&mut self, reason: Option<String>) {
        self.set_status(IssueStatus::Skipped, None, reason);
    }

    pub fn block(&mut self, reason: String) {
        self.set_status(IssueStatus::Blocked, None, Some(reason));
    }

    fn set_status(&mut self, status: IssueStatus, evidence: Option<String>, reason: Option<String>) {
        self.progress.status = status;
        self.progress.evidence = evidence;
        self.progress.reason = reason;
    }

    pub fn add_pull(&mut self, number: u64) {
        if !self.progress.pull_requests.contains(&number) {
            self.progress.pull_requests.push(number);
        }
    }

    /// Notes that this pull request's merge may close the issue, so that a later run still validates the fix.
    pub fn expect_merge(&mut self, pull: u64) {
        self.add_pull(pull);
        self.start();
        self.unvalidated = Some(pull);
    }
}

pub struct Ledger<'a> {
    repo: &'a Repo,
    /// The repository's path on the forge.
    project: &'a str,
    narrator: &'a Narrator<'a>,
    /// A dry run reads the file, but neither writes nor locks anything.
    is_dry: bool,
    /// `None` until [`Self::open`] is called.
    file: RefCell<Option<String>>,
    contents: RefCell<Contents>,
}

impl<'a> Ledger<'a> {
    pub fn new(repo: &'a Repo, project: &'a str, narrator: &'a Narrator<'a>, is_dry: bool) -> Self {
        Self { repo, project, narrator, is_dry, file: RefCell::default(), contents: RefCell::default() }
    }

    /// Keeps other runs off an issue or a pull request, so that no second pull request is opened for it.
    pub fn lock(&self, subject: &str) -> Result<Option<Lock>> {
        if self.is_dry {
            return Ok(None);
        }
        match self.repo.locks().try_lock_subject(&format!("{} {subject}", self.project))? {
            Some(lock) => Ok(Some(lock)),
            None => Err(blocked(DriveHalt::AlreadyDriven { subject: subject.to_owned() })),
        }
    }

    /// From here on, records are read from and written to this issue's file.
    pub fn open(&self, number: u64) -> Result<()> {
        let file = format!("{}__issue-{number}.json", self.project.replace('/', "__"));
        let mut contents = read(&self.repo.ledgers().path(&file)?)?;
        contents.own.progress.issue = IssueName::here(number).to_string();
        self.contents.replace(contents);
        self.file.replace(Some(file));
        Ok(())
    }

    /// The issue's record, which is empty if there is none yet.
    pub fn record(&self, name: &IssueName) -> Record {
        let contents = self.contents.borrow();
        let name = name.to_string();
        let found = contents.children.iter().chain([&contents.own]).find(|record| record.progress.issue == name);
        found.cloned().unwrap_or_default()
    }

    /// Changes the issue's record, and has it on disk before anything else happens.
    pub fn update(&self, name: &IssueName, change: impl FnOnce(&mut Record)) -> Result<()> {
        let mut record = self.record(name);
        let name = name.to_string();
        record.progress.issue.clone_from(&name);
        change(&mut record);
        replace_or_add(&mut self.narrator.summary().drive.issues, record.progress.clone(), |old| old.issue == name);

        let mut contents = self.contents.borrow_mut();
        if contents.own.progress.issue == name {
            contents.own = record;
        } else {
            replace_or_add(&mut contents.children, record, |old| old.progress.issue == name);
        }
        if let Some(file) = self.file.borrow().as_deref()
            && !self.is_dry
        {
            let mut json = serde_json::to_vec_pretty(&*contents)?;
            json.push(b'\n');
            self.repo.ledgers().write(file, &json)?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Contents> {
    if !path.exists() {
        return Ok(Contents { version: VERSION, ..Contents::default() });
    }
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let contents: Contents = serde_json::from_slice(&bytes)
        .map_err(|error| DriveHalt::LedgerUnreadable { path: path.to_owned(), cause: error.to_string() })?;
    if contents.version != VERSION {
        return Err(DriveHalt::LedgerVersion { path: path.to_owned(), version: contents.version }.into());
    }
    Ok(contents)
}

fn replace_or_add<T>(all: &mut Vec<T>, new: T, is_replaced: impl Fn(&T) -> bool) {
    match all.iter_mut().find(|old| is_replaced(old)) {
        Some(old) => *old = new,
        None => all.push(new),
    }
}
