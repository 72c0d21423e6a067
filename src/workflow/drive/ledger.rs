//! What a killed run needs to go on: one file for the target and everything below it.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Driver;
use super::read::references::Name;
use super::read::slices::Slice;
use crate::model::Halt;
use crate::pipeline::report::{IssueStatus, Progress};

const VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    #[serde(flatten)]
    own: Record,
    /// Grandchildren too.
    children: Vec<Record>,
    /// `None` for a ledger that is not kept.
    #[serde(skip)]
    file: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(flatten)]
    pub progress: Progress,
    /// What `--repro` gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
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
pub struct Proposal {
    pub branch: String,
    pub commit: String,
    pub title: String,
    pub body: String,
}

/// Sub-issues that are being filed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Expansion {
    pub pull: u64,
    pub reason: String,
    pub slices: Vec<Slice>,
    /// The issue of each slice so far.
    pub filed: Vec<u64>,
}

impl Record {
    pub fn end(&mut self, status: IssueStatus, evidence: Option<String>, reason: Option<String>) {
        (self.progress.status, self.progress.evidence, self.progress.reason) = (status, evidence, reason);
    }

    pub fn add_pull(&mut self, number: u64) {
        if !self.progress.pull_requests.contains(&number) {
            self.progress.pull_requests.push(number);
        }
    }
}

impl Driver<'_> {
    /// From here on, records go to this issue's ledger.
    pub fn open_ledger(&self, number: u64) -> Result<()> {
        let file = format!("{}__issue-{number}.json", self.project.path.replace('/', "__"));
        let path = self.context.repo.ledgers().path(&file)?;
        let mut ledger = Ledger { version: VERSION, ..Ledger::default() };
        if path.exists() {
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let read = serde_json::from_slice::<Ledger>(&bytes).map_err(|error| error.to_string());
            let known =
                |it: Ledger| if it.version == VERSION { Ok(it) } else { Err(format!("version {}", it.version)) };
            ledger = read.and_then(known).map_err(|cause| {
                let next = "upgrade git fix, or move the file away: the forge tells most of what it held";
                Halt::new(format!("cannot read the ledger {}: {cause}", path.display()), next)
            })?;
        }
        (ledger.own.progress.issue, ledger.file) = (Name::here(number).to_string(), Some(file));
        self.ledger.replace(ledger);
        Ok(())
    }

    pub fn record(&self, name: &Name) -> Record {
        let (ledger, name) = (self.ledger.borrow(), name.to_string());
        let found = ledger.children.iter().chain([&ledger.own]).find(|record| record.progress.issue == name);
        found.cloned().unwrap_or_default()
    }

    /// Changes the issue's record, and has it on disk before anything else happens.
    pub fn keep(&self, name: &Name, change: impl FnOnce(&mut Record)) -> Result<()> {
        let mut record = self.record(name);
        record.progress.issue = name.to_string();
        change(&mut record);
        put(&mut self.told.drive.borrow_mut().issues, record.progress.clone(), |progress| progress);
        let mut ledger = self.ledger.borrow_mut();
        if ledger.own.progress.issue == record.progress.issue {
            ledger.own = record;
        } else {
            put(&mut ledger.children, record, |record| &record.progress);
        }
        match ledger.file.as_ref().filter(|_| !self.is_dry()) {
            Some(file) => {
                self.context.repo.ledgers().write(file, &[serde_json::to_vec_pretty(&*ledger)?, vec![b'\n']].concat())
            }
            None => Ok(()),
        }
    }
}

fn put<T>(all: &mut Vec<T>, new: T, progress: fn(&T) -> &Progress) {
    match all.iter_mut().find(|old| progress(old).issue == progress(&new).issue) {
        Some(old) => *old = new,
        None => all.push(new),
    }
}
