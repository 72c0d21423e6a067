//! `git fix verify` and the hooks: the three tiers on a change that exists already. Nothing lands.

use anyhow::Result;

use super::report::Report;
use crate::audit::Recorder;
use crate::model::halt::RunHalt;
use crate::model::text::{count, short};
use crate::model::{Event, Failure, Finding, Halt, Header, Inspected, Observer, TestsStatus, Tier, Verdict};
use crate::pipeline::evidence::{self, Gatherer};
use crate::pipeline::inspect::{self, ChangeKind, ChangedFile, Inspector};
use crate::pipeline::test::{Comparison, Judge};
use crate::pipeline::{Context, Item, ItemId, Purpose, RunResult, SessionTestbed, State, message};
use crate::repo::Id;
use crate::verify::{Check, LocalOptions, LocalTestbed, Mark, Step, Tester, log};

/// A change to verify.
pub struct Subject {
    /// How messages name it.
    pub name: String,
    /// Trees.
    pub before: Id,
    pub after: Id,
    /// The commit that holds `after`, or else the one that it would follow.
    pub head: Id,
    /// Commits to verify one by one, parents first, instead of the change as a whole.
    pub each: Vec<Id>,
}

/// Who asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// By its name in the audit log.
    Command(&'static str),
    /// A hook's runs are left out of the audit log.
    Hook,
}

/// A failed check gives the report a failed finding; a halt means that the checks could not run.
pub fn verify(context: Context<'_>, caller: Caller, subject: &Subject) -> Report {
    let Context { repo, settings, options, ui } = context;
    let recorder = Recorder::new(repo, ui);
    let (observer, purpose): (&dyn Observer, Purpose) = match caller {
        Caller::Command(command) => {
            recorder.observe(&Event::Started {
                command: command.to_owned(),
                mode: options.mode.name().to_owned(),
                dry_run: false,
                branch: repo.refs().current_branch().ok().flatten(),
                head: Some(subject.head.to_string()),
            });
            (&recorder, Purpose::Check)
        }
        Caller::Hook => (ui, Purpose::Hook),
    };
    let tester = Tester::new(repo, settings, observer, subject.head, recorder.run());
    let testbed =
        LocalTestbed::new(tester, LocalOptions { uses_cache: !options.tests.skip_cache, resumes: false, jobs: 1 });
    let mut verifier = Verifier {
        context,
        caller,
        subject,
        judge: Judge::new(testbed.into(), settings, &options.tests, &purpose, subject.before)
            .detecting_in(subject.after),
        gatherer: Gatherer::new(context, &purpose),
        inspector: Inspector::new(repo, settings),
        result: RunResult::new(recorder.run(), options),
    };
    let halt = verifier.check().err().map(Halt::from);
    let result = verifier.finish(halt);
    for event in result.events() {
        observer.observe(&event);
    }

    let has_failed = result.items.iter().any(Item::has_failed);
    let ending = match &result.halt {
        Some(_) => "could not be verified",
        None if has_failed => "fails",
        None if result.items.is_empty() => "changes nothing",
        None => "passes",
    };
    let mut report = Report::new(result, Header::default());
    report.ending = Some(format!("{} {ending}", subject.name));
    report.ready_for_pr &= !has_failed;
    report
}

struct Verifier<'a> {
    context: Context<'a>,
    caller: Caller,
    subject: &'a Subject,
    judge: Judge<SessionTestbed<'a>>,
    gatherer: Gatherer<'a>,
    inspector: Inspector,
    /// Has an item for each file, or for each commit.
    result: RunResult,
}

impl Verifier<'_> {
    fn check(&mut self) -> Result<()> {
        let Context { repo, settings, .. } = self.context;
        let subject = self.subject;
        let inspected = Mark::inspected(repo, settings, subject.before, subject.after);
        if !subject.each.is_empty() {
            self.check_each()?;
        } else if self.caller != Caller::Hook || !inspected.is_set() {
            let files = inspect::changed_files(repo, &mut self.inspector, subject.before, subject.after)?;
            for file in files {
                let step = Step { before: subject.before, after: subject.after, paths: vec![file.path.clone()] };
                self.add(item_for_file(file), step);
            }
        }
        if self.result.items.iter().any(Item::has_failed) {
            return Ok(());
        }
        inspected.set();
        if let Some(failure) = self.test(subject.after, "the whole change")? {
            self.fail_tests(format!("tests fail on {}", subject.name), failure);
            return Ok(());
        }
        self.judge.settle(subject.after, &[])?;
        self.conclude()
    }

    /// Gives each item that has passed its verdict, and holds it to `--require-test`.
    fn conclude(&mut self) -> Result<()> {
        let items: Vec<&Item> = self.result.items.iter().collect();
        let supports = self.gatherer.conclude(&mut self.judge, &items, self.subject.after)?;
        let tests = self.judge.summary();
        let shortfall = match tests.status {
            _ if !self.context.options.tests.required => None,
            TestsStatus::NotRun => Some(RunHalt::TestsRequired(Box::new(tests)).into()),
            _ => evidence::halt_if_untested(tests, items.into_iter().zip(&supports)).err(),
        };
        for (item, support) in self.result.items.iter_mut().zip(supports) {
            item.verify(support);
        }
        if let Some(halt) = shortfall {
            let wording = halt.wording();
            self.fail_tests(wording.message, Failure::reread(wording.next));
        }
        Ok(())
    }

    fn add(&mut self, item: Item, step: Step) {
        let id = ItemId(self.result.items.len());
        self.gatherer.accept([(id, step)]);
        self.result.items.push(Item { id, ..item });
    }

    fn fail_tests(&mut self, summary: String, failure: Failure) {
        let mut item = Item::new("tests".to_owned(), Finding { summary, ..Finding::default() });
        item.close(failure);
        self.result.items.push(item);
    }

    /// Stops at the first commit that fails.
    fn check_each(&mut self) -> Result<()> {
        let commits = &self.subject.each;
        for (number, &commit) in commits.iter().enumerate() {
            let item = self.check_commit(commit, &format!("commit {} of {}", number + 1, commits.len()))?;
            if item.has_failed() {
                self.result.notes.push(format!(
                    "first bad commit: {} {}",
                    short(&item.finding_id),
                    item.finding.summary
                ));
                self.result.items.push(item);
                break;
            }
            let repo = self.context.repo;
            let commit = repo.history().read_commit(commit)?;
            self.add(item, Step::between(repo, repo.history().tree_before(&commit)?, commit.tree)?);
        }
        Ok(())
    }

    fn check_commit(&mut self, id: Id, purpose: &str) -> Result<Item> {
        let repo = self.context.repo;
        let commit = repo.history().read_commit(id)?;
        let files =
            inspect::changed_files(repo, &mut self.inspector, repo.history().tree_before(&commit)?, commit.tree)?;
        let finding = Finding {
            file: files.first().map(|file| file.path.to_string()),
            summary: message::subject(&commit.message).to_owned(),
            ..Finding::default()
        };
        let state = match inspect::as_one(&files) {
            Ok(inspected) => self.test_commit(commit.tree, inspected, purpose)?,
            Err(failure) => State::Closed(failure.into()),
        };
        Ok(Item { state, commit: Some(id), ..Item::new(id.to_string(), finding) })
    }

    fn test_commit(&mut self, tree: Id, inspected: Inspected, purpose: &str) -> Result<State> {
        if let Some(failure) = self.test(tree, purpose)? {
            return Ok(State::Closed(failure.into()));
        }
        // A commit from before the first test was written does not share in the last commit's pass.
        for suite in self.checks()?.iter().filter(|check| check.runs_tests()) {
            if self.judge.run_check(suite, tree, purpose)?.is_some() {
                return Ok(State::Closed(Verdict::untested(inspected)));
            }
        }
        Ok(State::passed_elsewhere(inspected))
    }

    fn checks(&mut self) -> Result<Vec<Check>> {
        self.judge.checks(&[], self.subject.before, self.subject.after)
    }

    /// The failure, if a check fares worse on `tree` than before the change, or the tests are red on both.
    fn test(&mut self, tree: Id, purpose: &str) -> Result<Option<Failure>> {
        for check in self.checks()? {
            let failure = match self.judge.compare(&check, self.subject.before, tree, purpose)? {
                Comparison::NoWorse => continue,
                Comparison::Worse(failure) => failure,
                Comparison::BothFail { failure, base } => {
                    let failures = base.results.map(|results| format!(" ({})", count(results.failed.len(), "failure")));
                    self.result.notes.push(format!(
                        "the tests are red without this change too{}; they ran in a fork, which fix.setup and fix.copy prepare",
                        failures.unwrap_or_default()
                    ));
                    failure
                }
            };
            let evidence = log::first_lines(&self.judge.record_failure(&check, &failure));
            return Ok(Some(Failure::tests(Tier::Reread, evidence, failure.run.log, failure.failed_tests)));
        }
        Ok(None)
    }

    /// A change that fails lists only what fails.
    fn finish(self, halt: Option<Halt>) -> RunResult {
        let Self { judge, mut result, .. } = self;
        if halt.is_some() || result.items.iter().any(Item::has_failed) {
            result.items.retain(Item::has_failed);
        }
        result.notes.extend_from_slice(&judge.notes);
        result.notes.extend_from_slice(judge.testbed.local.tester.notes());
        RunResult { tests: judge.summary(), halt, ..result }
    }
}

fn item_for_file(file: ChangedFile) -> Item {
    let summary = match file.kind {
        ChangeKind::Added => "added",
        ChangeKind::Changed => "changed",
        ChangeKind::Deleted => "deleted",
    };
    let finding = Finding { file: Some(file.path.to_string()), summary: summary.to_owned(), ..Finding::default() };
    let state = match file.result {
        Ok(inspected) => State::passed_elsewhere(inspected),
        Err(failure) => State::Closed(failure.into()),
    };
    Item { state, ..Item::new(file.path.to_string(), finding) }
}
