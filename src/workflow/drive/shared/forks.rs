//! Runs the pipeline, the tiers and reproductions on a commit. All of it happens in forks.

use std::path::PathBuf;

use anyhow::Result;

use super::narrator::Narrator;
use super::reproduction::Reproduction;
use crate::model::text::short;
use crate::model::{Attempt, Batch, Brief, Deferral, Finding, Header, ModelTier, Scope, Severity, Status};
use crate::pipeline::LandedCommit;
use crate::pipeline::{self, Context, Destination, Goal, OnFailure, Options, RedBase, Reproducer, Session, Workers};
use crate::repo::Id;
use crate::verify::{Check, Job, LocalOptions, LocalTestbed, Testbed, Tester, log};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::slices::{Slice, slices};
use crate::workflow::report::Report;
use crate::workflow::verify::{self, Caller, Subject};

/// How many bytes of each end of a reproduction's output a fixer gets.
const END_OF_OUTPUT: usize = 100_000;

pub struct Forks<'a> {
    pub context: Context<'a>,
    narrator: &'a Narrator<'a>,
    run_id: &'a str,
}

/// What a pass through the pipeline is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Fixes on a commit whose suite is green.
    Fix,
    /// A fix for a commit whose suite may be red, and must be green afterwards.
    Repair,
    /// A repair of which only the tree is wanted, as the caller makes a merge commit from it.
    ResolveConflicts,
    /// Only the fixer's answer is wanted, so nothing is tested or committed.
    Plan,
}

/// What came of one pass through the pipeline.
#[derive(Default)]
pub struct FixResult {
    /// The commit with the fixes, if any passed.
    pub tip: Option<Id>,
    pub commits: Vec<LandedCommit>,
    /// Why the other fixes did not pass.
    pub failure: String,
    /// The fixer's diagnosis.
    pub cause: Option<String>,
    /// The work that the fixer says is still to do.
    pub slices: Vec<Slice>,
    /// The fixer changed nothing, since there is too much to do.
    pub is_too_large: bool,
    /// The status of the tests. It does not name their command, which may be private.
    pub tests: String,
}

/// One run of a reproduction.
#[derive(Clone, Default)]
pub struct Ran {
    pub passed: bool,
    pub output: String,
    log: PathBuf,
}

impl Ran {
    /// The output, or its two ends if it would crowd the issue out of a prompt.
    pub fn for_prompt(&self) -> String {
        let output = &self.output;
        if output.len() <= 2 * END_OF_OUTPUT {
            return output.clone();
        }
        let start = &output[..output.floor_char_boundary(END_OF_OUTPUT)];
        let end = &output[output.ceil_char_boundary(output.len() - END_OF_OUTPUT)..];
        format!("{start}\n[cut here; all of it is in {}]\n{end}", self.log.display())
    }
}

/// A finding that the fixer may change any file for, with a try on each of these tiers.
pub fn task(id: String, summary: String, tiers: &[ModelTier]) -> Finding {
    let brief = Brief {
        scope: Scope::Anywhere,
        attempts: tiers.iter().map(|&tier| Attempt::Fixer { tier, model: None }).collect(),
        ..Brief::default()
    };
    Finding { id: Some(id), summary, severity: Severity::ShouldFix, brief, ..Finding::default() }
}

impl<'a> Forks<'a> {
    pub fn new(context: Context<'a>, narrator: &'a Narrator<'a>, run_id: &'a str) -> Self {
        Self { context, narrator, run_id }
    }

    pub fn has_fixer(&self) -> bool {
        self.context.options.fixing.fixer.is_some()
    }

    /// Whether there is a fixer that answers in words, which an editor does not.
    pub fn can_plan(&self) -> bool {
        self.context.options.fixing.fixer.as_ref().is_some_and(|fixer| !fixer.is_editor())
    }

    pub fn shows_prompt(&self) -> bool {
        self.context.options.fixing.show_prompt
    }

    pub fn skips_tests(&self) -> bool {
        self.context.options.tests.skip
    }

    /// Takes findings through the pipeline on top of `start`, a commit that is to be merged into `base`.
    pub fn fix(&self, start: Id, base: Id, findings: Vec<Finding>, pass: Pass) -> Result<FixResult> {
        let options = self.options_for(pass);
        let destination = match pass {
            Pass::Fix | Pass::Repair => Destination::Detached(start),
            Pass::ResolveConflicts | Pass::Plan => Destination::Preview(start),
        };
        let goal = Goal { command: "drive", purpose: pipeline::Purpose::Tasks, destination };
        let mut result = FixResult::default();
        let ended = pipeline::run(Context { options: &options, ..self.context }, goal, |run| {
            run.add(vec![Batch { findings, ..Batch::default() }])?;
            let mut session = Session::begin(run, Some(&base.to_string()))?;
            if let Some((item, job)) = session.fix()?.iter().find_map(|item| Some((item, item.job.as_ref()?))) {
                result.cause = job.work.diagnosis.as_ref().map(|diagnosis| diagnosis.root_cause.clone());
                result.slices = slices(job.work.follow_up.as_deref().unwrap_or_default());
                result.is_too_large = matches!(item.deferral(), Some(Deferral::OutOfScope(_)));
            }
            session.land()?;
            result.tip = (session.tip() != start).then_some(session.tip());
            Ok(())
        });
        let mut report = Report::new(ended, Header::default());
        result.commits = std::mem::take(&mut report.commits);
        result.tests = report.tests_status.words().to_owned();
        result.failure = why_unverified(&report);
        if result.is_too_large && !result.slices.is_empty() {
            // The work goes on slice by slice, so the report does not list the whole as left undone.
            report.findings.clear();
            report.suggested_followups.clear();
        }
        self.keep_report(report)?;
        Ok(result)
    }

    fn options_for(&self, pass: Pass) -> Options {
        let mut options = Options { on_failure: OnFailure::KeepGoing, ..self.context.options.clone() };
        options.fixing.workers = Workers::One;
        if matches!(pass, Pass::Repair | Pass::ResolveConflicts) && options.tests.red_base == RedBase::Halts {
            options.tests.red_base = RedBase::Expected;
        }
        if matches!(pass, Pass::ResolveConflicts | Pass::Plan) {
            options.tests.skip_cache = true;
        }
        if pass == Pass::Plan {
            options.tests.skip = true;
        }
        options
    }

    /// Runs the tiers on `merged`, the tree that `head` and `base` make together. Returns why they fail, if they do.
    pub fn run_tiers(&self, head: Id, base: Id, merged: Id) -> Result<Option<String>> {
        let name = short(&head.to_string()).to_owned();
        let before = self.context.repo.objects().tree_of(base)?;
        let subject = Subject { name, before, after: merged, head, each: Vec::new() };
        let mut report = verify::verify(self.context, Caller::Command("drive"), &subject);
        let failure = report.needs_attention().then(|| why_unverified(&report));
        let ending = report.ending.as_deref().unwrap_or_default();
        self.narrator.say(format!("local tiers: {ending}; {}", report.tests.describe()));
        report.findings.clear();
        self.keep_report(report)?;
        Ok(failure)
    }

    /// Keeps a step's report for the run's own. A halt in it blocks the issue.
    fn keep_report(&self, mut report: Report) -> Result<()> {
        let halt = report.halt.take();
        self.narrator.summary().reports.push(report);
        match halt {
            Some(halt) => Err(blocked(halt)),
            None => Ok(()),
        }
    }

    /// For having the fixer write a test on `start`.
    pub fn reproducer(&self, start: Id, finding: &'a Finding) -> Reproducer<'a> {
        Reproducer { context: self.context, observer: self.narrator.observer, run: self.run_id, start, finding }
    }

    /// Runs the reproduction on `commit`, whatever is cached.
    pub fn reproduce(&self, reproduction: &Reproduction, commit: Id) -> Result<Ran> {
        self.reproduce_on_tree(reproduction, commit, self.context.repo.objects().tree_of(commit)?)
    }

    /// Like [`Self::reproduce`], for a tree that is not committed yet and would follow `commit`.
    pub fn reproduce_on_tree(&self, reproduction: &Reproduction, commit: Id, tree: Id) -> Result<Ran> {
        let Context { repo, settings, .. } = self.context;
        let tree = reproduction.laid_over(repo, tree)?;
        let tester = Tester::new(repo, settings, self.narrator.observer, commit, self.run_id);
        let mut testbed = LocalTestbed::new(tester, LocalOptions { uses_cache: false, resumes: false, jobs: 1 });
        let ran = testbed.run(&Job::new(&Check::Own(reproduction.command.clone()), tree, "reproduction"))?;
        if !ran.passed() && settings.setup.is_some() {
            // If it is the setup command that fails, the failure says nothing about the bug.
            testbed.tester.must_prepare(tree)?;
        }
        Ok(Ran { passed: ran.passed(), output: log::read(&ran.log), log: ran.log })
    }

    /// A commit on `parent` with the test that the fixer wrote. `None` if there is no such test, or `parent` has it.
    pub fn commit_test(&self, reproduction: &Reproduction, parent: Id) -> Result<Option<(Id, LandedCommit)>> {
        let repo = self.context.repo;
        let Some(origin) = &reproduction.origin else { return Ok(None) };
        let before = repo.objects().tree_of(parent)?;
        let tree = reproduction.laid_over(repo, before)?;
        if tree == before {
            return Ok(None);
        }
        let subject = format!("test: reproduce issue {}", origin.issue);
        let commit = repo.commits().committer()?.commit(tree, Some(parent), None, &format!("{subject}\n"))?;
        repo.objects().publish(commit)?;
        Ok(Some((commit, LandedCommit { sha: commit.to_string(), subject })))
    }
}

/// The reason of each finding that is not verified, one after the other.
fn why_unverified(report: &Report) -> String {
    let unverified = report.findings.iter().filter(|entry| entry.status != Status::Verified);
    let reasons = unverified.filter_map(|entry| entry.detail());
    reasons.collect::<Vec<_>>().join("\n")
}
