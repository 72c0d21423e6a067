//! Work on a commit, in forks: the pipeline, the tiers alone, and reproductions.

use anyhow::Result;

use super::read::slices::slices;
use super::{Blocked, Driver, blocked};
use crate::forge::text::for_commit;
use crate::model::text::short;
use crate::model::{Attempt, Brief, Finding, Header, ModelTier, Scope, Severity, Status};
use crate::pipeline::report::Commit;
use crate::pipeline::verify::{self, Subject};
use crate::pipeline::{self, Context, Ending, OnFailure, Policy, Report, Workers};
use crate::repo::Id;
use crate::verify::{Check, Tester, log};
use crate::workflow::review::{self, Ask};

/// What came of one pass through the pipeline.
#[derive(Default)]
pub struct Work {
    /// The commit with the fixes, if any passed.
    pub tip: Option<Id>,
    pub commits: Vec<Commit>,
    /// Why the others did not.
    pub failure: String,
    pub cause: Option<String>,
    pub follow_up: Option<String>,
    /// The fixer changed nothing, since there is too much to do.
    pub is_too_large: bool,
    /// Without the command, which may be private.
    pub tests: String,
}

/// A finding that the fixer may change any file for, with a try on each of these tiers.
pub fn task(id: String, summary: String, tiers: &[ModelTier]) -> Finding {
    let brief = Brief {
        subject: Some(for_commit(&format!("fix: {summary}"))),
        scope: Scope::Anywhere,
        attempts: tiers.iter().map(|&tier| Attempt::Fixer { tier, model: None }).collect(),
        ..Brief::default()
    };
    Finding { id: Some(id), summary, severity: Severity::ShouldFix, brief, ..Finding::default() }
}

impl Driver<'_> {
    pub fn need_fixer(&self, what: &str) -> Result<()> {
        match self.context.policy.fixing.fixer {
            Some(_) => Ok(()),
            None => Err(blocked(format!("no fixer to {what}"), "pass --fixer, or set fix.fixer")),
        }
    }

    /// Takes findings through the pipeline on top of `start`, a commit that is to be merged into `base`.
    pub fn work(&self, start: Id, base: Id, findings: Vec<Finding>, adjust: impl FnOnce(&mut Policy)) -> Result<Work> {
        let Context { policy, .. } = self.context;
        let mut policy =
            Policy { beside: Some(start), input_is_fresh: true, on_failure: OnFailure::KeepGoing, ..policy.clone() };
        policy.fixing.workers = Workers::One;
        policy.tests.always_detects = true;
        adjust(&mut policy);
        let (mut work, header) = (Work::default(), Header { base: Some(base.to_string()), ..Header::default() });
        let mut report = pipeline::run(Context { policy: &policy, ..self.context }, "drive", header, |run| {
            review::take(run, findings.into_iter().map(|finding| Ask { finding, verdict: None }).collect())?;
            if let Some(job) = run.fix()?.iter().find_map(|item| item.job.as_ref()) {
                work.cause = job.work.diagnosis.as_ref().map(|diagnosis| diagnosis.root_cause.clone());
                work.follow_up = job.work.follow_up.clone();
                work.is_too_large = matches!(job.ending, Some(Ending::OutOfScope(_)));
            }
            run.land()?;
            work.tip = run.tip().filter(|&tip| tip != start);
            Ok(())
        });
        work.commits = std::mem::take(&mut report.commits);
        work.tests = report.tests_status.name().replace('_', " ");
        work.failure = failure(&report);
        if work.is_too_large && !slices(work.follow_up.as_deref().unwrap_or_default()).is_empty() {
            // The slices take its place.
            (report.findings, report.suggested_followups) = Default::default();
        }
        self.absorb(report).map(|()| work)
    }

    /// Why the tiers fail on `merged`, the tree that `head` and `base` make together, if they do.
    pub fn tiers(&self, head: Id, base: Id, merged: Id) -> Result<Option<String>> {
        let (name, before) = (short(&head.to_string()).to_owned(), self.context.repo.objects().tree_of(base)?);
        let subject = Subject { name, before, after: merged, head, each: Vec::new() };
        let mut report = verify::verify(self.context, Some("drive"), &subject);
        let failure = report.needs_attention().then(|| failure(&report));
        self.say(format!("local tiers: {}; {}", report.ending.as_deref().unwrap_or_default(), report.tests_line));
        report.findings.clear();
        self.absorb(report).map(|()| failure)
    }

    fn absorb(&self, mut report: Report) -> Result<()> {
        let halt = report.halt.take();
        self.told.reports.borrow_mut().push(report);
        halt.map_or(Ok(()), |halt| Err(Blocked(halt).into()))
    }

    /// The command's output, if it fails on `commit`. No earlier pass counts.
    pub fn reproduce(&self, command: &str, commit: Id) -> Result<Option<String>> {
        self.reproduce_on(command, commit, self.context.repo.objects().tree_of(commit)?)
    }

    /// The same for a tree that would follow `commit`.
    pub fn reproduce_on(&self, command: &str, commit: Id, tree: Id) -> Result<Option<String>> {
        let Context { repo, settings, .. } = self.context;
        let mut tester = Tester::new(repo, settings, self.observer, commit, self.run, false);
        let ran = tester.test_today(&Check::Own(command.to_owned()), tree, "reproduction")?;
        if !ran.passed() && settings.setup.is_some() {
            // A fork that cannot be prepared says nothing of the bug.
            tester.must_prepare(tree)?;
        }
        Ok((!ran.passed()).then(|| log::read(&ran.log)))
    }
}

fn failure(report: &Report) -> String {
    let unfixed = report.findings.iter().filter(|entry| entry.status != Status::Verified);
    unfixed.filter_map(|entry| entry.evidence.clone().or(entry.deferred_reason.clone())).collect::<Vec<_>>().join("\n")
}
