//! The report as a whole.

use serde::{Serialize, Serializer};

use super::cycle::Cycle;
use super::drive::{Drive, Outcome};
use super::finding::{Deferred, FindingReport, FollowUp, Reply};
use crate::model::{Deferral, Halt, Header, Placement, Source, Status, SuiteSummary, TestSummary, TestsStatus};
use crate::pipeline::{LandedCommit, Mode, RunResult};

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
    pub findings: Vec<FindingReport>,
    pub commits: Vec<LandedCommit>,
    /// The subjects of the commits that a dry run would have made.
    pub planned_commits: Vec<String>,
    /// How many fixes were left in the working tree instead.
    pub uncommitted: usize,
    #[serde(skip_serializing_if = "Placement::is_commits")]
    pub placement: Placement,
    /// The last line of the text report, for a command that lands nothing itself.
    #[serde(skip)]
    pub ending: Option<String>,
    deferred: Vec<Deferred>,
    pub suggested_followups: Vec<FollowUp>,
    pub suggested_thread_replies: Vec<Reply>,
    pub threads_replied: Vec<Reply>,
    pub pushed: bool,
    pub tests_status: TestsStatus,
    tests_reason: Option<String>,
    test_command: Option<String>,
    test_runs: usize,
    full_test_runs: usize,
    suites: Vec<SuiteSummary>,
    flaky: Vec<String>,
    tests_lost: Vec<String>,
    pub ready_for_pr: bool,
    ready_to_merge: bool,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycle: Option<Cycle>,
    /// The last line of a `drive` that ends without a pull request, for the tools that wait on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drive: Option<Drive>,
    #[serde(skip)]
    pub prompts: Option<Vec<String>>,
    /// What the text says of the tests. Of several steps, that of the last one that ran any.
    #[serde(skip)]
    pub tests: TestSummary,
    /// Whether the fixes have landed, and nothing that is required is open.
    #[serde(skip)]
    is_done: bool,
    /// A dry run's whole change.
    #[serde(skip)]
    pub diff: Option<String>,
}

impl Report {
    pub fn new(result: RunResult, header: Header) -> Self {
        let RunResult { items, tests, halt, .. } = result;
        let findings: Vec<FindingReport> = items.iter().map(FindingReport::new).collect();
        let is_pr = header.source == Source::Pr;
        let is_done = halt.is_none()
            && !result.dry_run
            && result.uncommitted == 0
            && tests.status != TestsStatus::Red
            && !findings.iter().any(|entry| entry.open);
        let replies = items.iter().filter_map(|item| Some(Reply::among(&items, item, item.commit?)));
        Self {
            version: VERSION,
            run: result.run,
            source: header.source,
            pr: header.pr,
            url: header.url,
            mode: result.mode,
            dry_run: result.dry_run,
            branch: result.branch,
            next_step: halt.as_ref().map(|halt| halt.wording().next),
            halt,
            severity: severity(&findings),
            commits: result.commits,
            planned_commits: result.planned,
            uncommitted: result.uncommitted,
            placement: result.placement,
            ending: None,
            deferred: findings.iter().filter_map(FindingReport::deferral).collect(),
            suggested_followups: items.iter().flat_map(FollowUp::from_item).collect(),
            suggested_thread_replies: if is_pr { replies.collect() } else { Vec::new() },
            threads_replied: Vec::new(),
            pushed: false,
            tests_status: tests.status,
            tests_reason: tests.reason.clone(),
            test_command: tests.command.clone(),
            test_runs: tests.runs,
            full_test_runs: tests.full_runs,
            suites: tests.suites.clone(),
            flaky: tests.flaky.clone(),
            tests_lost: tests.lost.clone(),
            tests,
            is_done,
            ready_for_pr: is_done && !is_pr,
            ready_to_merge: false,
            notes: result.notes,
            cycle: None,
            terminal: None,
            drive: None,
            prompts: result.prompts,
            diff: result.diff,
            findings,
        }
    }

    /// Records the replies that were posted, which are then no longer suggested.
    pub fn set_replied(&mut self, replies: Vec<Reply>) {
        self.suggested_thread_replies.retain(|reply| !replies.contains(reply));
        self.threads_replied = replies;
    }

    /// Records that every fix is pushed, and its thread answered.
    pub fn set_published(&mut self) {
        self.ready_to_merge = self.is_done;
    }

    /// Takes in the verdicts and test runs of a run that was one step of this one.
    pub fn absorb(&mut self, mut step: Self) {
        // A later step has made up for whatever an earlier one left.
        if self.drive.as_ref().is_some_and(|drive| drive.outcome == Outcome::Done) {
            for entry in &mut step.findings {
                entry.open = false;
            }
        }
        self.deferred.extend(step.findings.iter().filter_map(FindingReport::deferral));
        self.findings.extend(step.findings);
        self.severity = severity(&self.findings);
        self.suggested_followups.extend(step.suggested_followups);
        step.notes.retain(|note| !self.notes.contains(note));
        self.notes.extend(step.notes);
        if let (Some(prompts), Some(more)) = (&mut self.prompts, step.prompts) {
            prompts.extend(more);
        }
        self.test_runs += step.test_runs;
        self.full_test_runs += step.full_test_runs;
        step.flaky.retain(|test| !self.flaky.contains(test));
        self.flaky.extend(step.flaky);
        self.tests_lost.extend(step.tests_lost);
        for suite in step.suites {
            match self.suites.iter_mut().find(|earlier| earlier.name == suite.name) {
                Some(earlier) if suite.status == TestsStatus::NotRun => earlier.runs += suite.runs,
                Some(earlier) => *earlier = SuiteSummary { runs: earlier.runs + suite.runs, ..suite },
                None => self.suites.push(suite),
            }
        }
        if step.tests_status != TestsStatus::NotRun || self.tests_status == TestsStatus::NotRun {
            self.tests_status = step.tests_status;
            self.tests_reason = step.tests_reason;
            self.test_command = step.test_command;
            self.tests = step.tests;
        }
        self.tests.flaky = self.flaky.clone();
        self.tests.lost = self.tests_lost.clone();
    }

    /// Whether a fix failed or fell short of `--require-test`, or a required finding is still open.
    pub fn needs_attention(&self) -> bool {
        let falls_short = |entry: &FindingReport| matches!(entry.deferred_reason, Some(Deferral::Untested(_)));
        self.findings.iter().any(|entry| entry.open || entry.status.is_failure() || falls_short(entry))
    }
}

fn severity(findings: &[FindingReport]) -> &'static str {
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
