//! The three tiers on their own, for changes that exist already. Nothing lands.

use anyhow::Result;

use super::inspect;
use super::item::Item;
use super::policy::RedBase;
use super::report::{Facts, Report};
use super::run::Context;
use super::suite::Judge;
use super::syntax::Syntax;
use crate::audit::Recorder;
use crate::model::text::{count, short};
use crate::model::{Event, Finding, Halt, Header, Observer, TestsStatus, Tier, Verdict};
use crate::repo::Id;
use crate::verify::{Mark, Ran, Tester, log};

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

/// A failed check gives the report a failed finding; a halt means that the checks could not run.
/// `command` names the run in the audit log; a hook's runs are left out of it.
pub fn verify(context: Context<'_>, command: Option<&str>, subject: &Subject) -> Report {
    let Context { repo, settings, policy, ui } = context;
    let recorder = Recorder::new(repo, ui);
    let observer: &dyn Observer = if command.is_some() { &recorder } else { ui };
    let mut facts = Facts::new(recorder.run(), policy, Header::default());
    observer.observe(&Event::Started {
        command: command.unwrap_or_default().to_owned(),
        mode: policy.mode.name().to_owned(),
        dry_run: false,
        branch: command.and_then(|_| repo.refs().current_branch().ok()?),
        head: Some(subject.head.to_string()),
    });
    let tester = Tester::new(repo, settings, observer, subject.head, recorder.run(), !policy.tests.skip_cache);
    let mut judge = Judge::new(repo, settings, &policy.tests, tester, subject.before);
    judge.describing = subject.after;
    let mut check =
        Check { context, subject, judge, syntax: Syntax::new(repo, settings), items: Vec::new(), notes: Vec::new() };
    let halt = check.all().err().map(Halt::from);

    let Check { judge, mut items, notes, .. } = check;
    let has_failed = items.iter().any(Item::has_failed);
    if has_failed || halt.is_some() {
        items.retain(Item::has_failed);
    } else {
        items.iter_mut().filter(|item| item.verdict.is_none()).for_each(|item| judge.pass(item));
    }
    (facts.tests, facts.notes) = (judge.summary(), [notes.as_slice(), judge.tester.notes()].concat());
    facts.ending = Some(match (&halt, has_failed) {
        (Some(_), _) => format!("{} could not be verified", subject.name),
        (None, true) => format!("{} fails", subject.name),
        (None, false) if items.is_empty() => format!("{} changes nothing", subject.name),
        (None, false) => format!("{} passes", subject.name),
    });
    let mut report = Report::new(facts, &items, halt);
    report.ready_for_pr &= !has_failed;
    report.events().for_each(|event| observer.observe(&event));
    report
}

struct Check<'a> {
    context: Context<'a>,
    subject: &'a Subject,
    judge: Judge<'a>,
    syntax: Syntax,
    items: Vec<Item>,
    notes: Vec<String>,
}

impl Check<'_> {
    fn all(&mut self) -> Result<()> {
        let (Context { repo, settings, policy, .. }, subject) = (self.context, self.subject);
        let inspected = Mark::inspected(repo, settings, subject.before, subject.after);
        if subject.each.is_empty() && !(policy.tests.is_hook && inspected.is_set()) {
            self.items = inspect::files(repo, &mut self.syntax, subject.before, subject.after)?;
        }
        for (number, &commit) in subject.each.iter().enumerate() {
            let item = self.commit(commit, &format!("commit {} of {}", number + 1, subject.each.len()))?;
            let has_failed = item.has_failed();
            self.notes
                .extend(has_failed.then(|| format!("first bad commit: {} {}", short(&item.id), item.finding.summary)));
            self.items.push(item);
            if has_failed {
                break;
            }
        }
        if self.items.iter().any(Item::has_failed) {
            return Ok(());
        }
        inspected.set();
        if let Some(verdict) = self.tests(subject.after, "the whole change")? {
            let finding = Finding { summary: format!("tests fail on {}", subject.name), ..Finding::default() };
            self.items.push(Item { id: "tests".to_owned(), finding, verdict: Some(verdict), ..Item::default() });
            return Ok(());
        }
        self.judge.settle(subject.after, false)?;
        let summary = self.judge.summary();
        if policy.tests.required && !matches!(summary.status, TestsStatus::Green | TestsStatus::NoNewFailures) {
            let crate::model::halt::Wording { message, next, .. } = summary.not_enough().wording();
            let finding = Finding { summary: message, ..Finding::default() };
            self.items.push(Item {
                id: "tests".to_owned(),
                finding,
                verdict: Some(Verdict::verify_fail(next)),
                ..Item::default()
            });
        }
        Ok(())
    }

    fn commit(&mut self, id: Id, purpose: &str) -> Result<Item> {
        let repo = self.context.repo;
        let commit = repo.history().read_commit(id)?;
        let before = repo.history().tree_before(&commit)?;
        let finding = Finding { summary: super::message::subject(&commit.message).to_owned(), ..Finding::default() };
        let mut item = Item { id: id.to_string(), finding, commit: Some(id), ..Item::default() };
        inspect::as_one(repo, &mut self.syntax, before, commit.tree, &mut item)?;
        if item.verdict.is_none() {
            item.verdict = self.tests(commit.tree, purpose)?;
        }
        // A commit from before the first test does not share in the last one's pass.
        if let (None, Ok(suite)) = (&item.verdict, self.judge.suite(false)?)
            && self.judge.failure(&suite, commit.tree, purpose)?.is_some()
        {
            item.verdict =
                Some(Verdict { unchecked: item.unchecked.clone(), ..Verdict::verified(item.tier_before_tests()) });
        }
        Ok(item)
    }

    /// The verdict, if the suite is red on `tree`.
    fn tests(&mut self, tree: Id, purpose: &str) -> Result<Option<Verdict>> {
        let Ok(suite) = self.judge.suite(false)? else { return Ok(None) };
        let before = self.subject.before;
        let Some(ran) = self.judge.regression(&suite, before, tree, purpose)? else { return Ok(None) };
        if before != tree && before != self.context.repo.objects().empty_tree() {
            if self.context.policy.tests.red_base == RedBase::Compare {
                self.judge.base(&suite, before)?;
                if self.judge.tolerates(&suite, tree, &ran) {
                    return Ok(None);
                }
            } else if let Ran { results, outcome, .. } = self.judge.tester.test(&suite, before, "without the change")?
                && outcome.is_red()
            {
                let failures = results.map(|results| format!(" ({})", count(results.failed.len(), "failure")));
                self.notes.push(format!(
                    "the tests are red without this change too{}; they ran in a fork, which fix.setup and fix.copy prepare",
                    failures.unwrap_or_default()
                ));
            }
        }
        self.judge.status = TestsStatus::Red;
        Ok(Some(Verdict::tests_fail(Tier::Reread, log::first_lines(&self.judge.evidence(&ran)), ran.log)))
    }
}
