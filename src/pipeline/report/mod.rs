//! What a run tells its caller. The serialised form is a contract: add to it, never change it.

mod drive;
mod entry;
mod facts;

pub use drive::{Drive, IssueStatus, Outcome, Progress};
use entry::Deferral;
pub use entry::{Entry, FollowUp, Reply};
pub use facts::{Cycle, Facts};
use serde::{Serialize, Serializer};

use super::item::Item;
use super::policy::Mode;
use crate::model::{Event, Halt, Source, Status, TestsStatus};

const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Report {
    version: u32,
    pub run: String,
    source: Source,
    pr: Option<u64>,
    url: Option<String>,
    mode: Mode,
    pub dry_run: bool,
    pub branch: Option<String>,
    #[serde(serialize_with = "halt_message")]
    pub halt: Option<Halt>,
    next_step: Option<String>,
    pub severity: &'static str,
    pub findings: Vec<Entry>,
    pub commits: Vec<Commit>,
    /// The subjects of the commits that a dry run would have made.
    pub planned_commits: Vec<String>,
    /// How many fixes were left in the working tree instead.
    pub uncommitted: usize,
    #[serde(skip)]
    pub ending: Option<String>,
    deferred: Vec<Deferral>,
    pub suggested_followups: Vec<FollowUp>,
    pub suggested_thread_replies: Vec<Reply>,
    pub threads_replied: Vec<Reply>,
    pub pushed: bool,
    pub tests_status: TestsStatus,
    tests_reason: Option<String>,
    test_command: Option<String>,
    test_runs: usize,
    pub(super) ready_for_pr: bool,
    ready_to_merge: bool,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycle: Option<Cycle>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drive: Option<Drive>,
    #[serde(skip)]
    pub prompts: Option<Vec<String>>,
    /// The tests' status as one line.
    #[serde(skip)]
    pub tests_line: String,
    /// A dry run's whole change.
    #[serde(skip)]
    pub diff: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Commit {
    pub sha: String,
    pub msg: String,
}

impl Report {
    pub(super) fn new(facts: Facts, items: &[Item], halt: Option<Halt>) -> Self {
        let findings: Vec<Entry> = items.iter().map(Entry::new).collect();
        let is_pr = facts.header.source == Source::Pr;
        let is_done = halt.is_none()
            && !facts.dry_run
            && facts.uncommitted == 0
            && facts.tests.status != TestsStatus::Red
            && !findings.iter().any(|entry| entry.open);
        let follow_ups = items.iter().flat_map(FollowUp::from_item);
        let replies = items.iter().filter(|_| is_pr).filter_map(|item| Some(Reply::new(item, item.commit?)));
        Self {
            version: VERSION,
            run: facts.run,
            source: facts.header.source,
            pr: facts.header.pr,
            url: facts.header.url,
            mode: facts.mode,
            dry_run: facts.dry_run,
            branch: facts.branch,
            next_step: halt.as_ref().map(|halt| halt.wording().next.clone()),
            halt,
            severity: severity(&findings),
            commits: facts.commits.into_iter().map(|(sha, msg)| Commit { sha, msg }).collect(),
            planned_commits: facts.planned,
            uncommitted: facts.uncommitted,
            ending: facts.ending,
            deferred: findings.iter().filter_map(Entry::deferral).collect(),
            suggested_followups: follow_ups.chain(facts.follow_ups).collect(),
            suggested_thread_replies: replies.filter(|reply| !facts.threads_replied.contains(reply)).collect(),
            threads_replied: facts.threads_replied,
            pushed: facts.pushed,
            tests_line: facts.tests.describe(),
            tests_status: facts.tests.status,
            tests_reason: facts.tests.reason,
            test_command: facts.tests.command,
            test_runs: facts.tests.runs,
            ready_for_pr: is_done && !is_pr,
            ready_to_merge: is_done && facts.ready_to_merge,
            notes: facts.notes,
            cycle: facts.cycle,
            terminal: facts.terminal,
            drive: facts.drive,
            prompts: facts.prompts,
            diff: facts.diff,
            findings,
        }
    }

    /// Takes in the verdicts and test runs of a run that was one step of this one.
    pub fn absorb(&mut self, mut step: Self) {
        // A later step has made up for whatever an earlier one left.
        let is_done = self.drive.as_ref().is_some_and(|drive| drive.outcome == Outcome::Done);
        step.findings.iter_mut().for_each(|entry| entry.open &= !is_done);
        self.deferred.extend(step.findings.iter().filter_map(Entry::deferral));
        self.findings.extend(step.findings);
        self.severity = severity(&self.findings);
        self.suggested_followups.extend(step.suggested_followups);
        step.notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(step.notes);
        self.prompts.iter_mut().for_each(|prompts| prompts.extend(step.prompts.take().unwrap_or_default()));
        self.test_runs += step.test_runs;
        if step.tests_status != TestsStatus::NotRun || self.tests_status == TestsStatus::NotRun {
            (self.tests_status, self.tests_line) = (step.tests_status, step.tests_line);
            (self.tests_reason, self.test_command) = (step.tests_reason, step.test_command);
        }
    }

    /// Whether a fix failed or a required finding is still open.
    pub fn needs_attention(&self) -> bool {
        self.findings.iter().any(|entry| entry.open || entry.status.is_failure())
    }

    /// The end of the run, for the audit log.
    pub(super) fn events(&self) -> impl Iterator<Item = Event> {
        let verdicts = self.findings.iter().map(|entry| Event::Verdict {
            finding_id: entry.finding_id.clone(),
            status: entry.status,
            file: entry.file.clone(),
            line: entry.line,
            tier_reached: entry.tier_reached.map(|tier| tier as u8),
            commit: entry.commit.clone(),
            detail: entry.evidence.clone().or_else(|| entry.deferred_reason.clone()),
        });
        verdicts.chain([Event::Finished {
            branch: self.branch.clone().filter(|_| !self.dry_run),
            halt: self.halt.as_ref().map(|halt| halt.wording().message.clone()),
            tests_status: self.tests_status,
            open_required: self
                .findings
                .iter()
                .filter(|entry| entry.open)
                .map(|entry| entry.location.clone())
                .collect(),
        }])
    }
}

fn severity(findings: &[Entry]) -> &'static str {
    let any = |wanted: fn(Status) -> bool| findings.iter().any(|entry| wanted(entry.status));
    match (any(Status::is_failure), any(|status| status == Status::Stale)) {
        (true, _) => "HIGH",
        (false, true) => "NOTE",
        (false, false) => "PASS",
    }
}

fn halt_message<S: Serializer>(halt: &Option<Halt>, serializer: S) -> Result<S::Ok, S::Error> {
    halt.as_ref().map(|halt| halt.wording().message).serialize(serializer)
}
