//! Fixers at work: who gets which findings, on which model, and what follows a failed round.
//!
//! Findings are partitioned by file, and a partition's result depends on nothing outside it,
//! so the commits are the same however many workers run at once.

mod cache;
mod checks;
mod harvest;
mod job;
mod worker;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Result, anyhow};
pub use job::{Ending, Job, Round};
use worker::Worker;

use super::approval::Ui;
use super::branch::{base_branch, fork_point};
use super::item::Item;
use super::policy::{Mode, Policy, Workers};
use super::round::Bench;
use super::run::Context;
use super::sources::Sources;
use super::stack::Stack;
use crate::config::Settings;
use crate::fixer::prompt::{self, Standards};
use crate::fixer::{Agent, rules};
use crate::model::text::{list, truncate};
use crate::model::{Attempt, Event, Finding, Halt, Header, ModelTier, Observer, Severity, Verdict};
use crate::repo::{Id, Repo};
use crate::verify::detect;

/// More of a branch's diff would crowd the finding out of the prompt.
const MOST_DIFF: usize = 200_000;

/// What every worker of one round needs to know.
pub struct Crew<'a> {
    settings: &'a Settings,
    policy: &'a Policy,
    run: &'a str,
    start: Id,
    branch: Option<String>,
    base: Option<String>,
    branch_diff: String,
    standards: Standards,
    test_command: Option<String>,
    editor: String,
}

impl<'a> Crew<'a> {
    /// Also gives each job its partition and its tries.
    pub fn new(bench: &Bench<'a>, header: &Header, items: &mut [Item]) -> Result<Self> {
        let Context { repo, settings, policy, .. } = bench.context;
        let fixing = &policy.fixing;
        let has_editor = fixing.fixer.as_ref().is_some_and(Agent::is_editor);
        if !fixing.show_prompt {
            fixing.fixer.iter().chain(&fixing.reviewer).try_for_each(Agent::check_installed)?;
        }
        let (stated, tree) = (header.base.as_deref(), repo.objects().tree_of(bench.start)?);
        let mut standards = Vec::new();
        for name in Standards::FILES {
            let text = repo.objects().file(tree, name)?;
            standards.extend(text.map(|text| (name.to_owned(), String::from_utf8_lossy(&text).into_owned())));
        }
        let diff = fork_point(repo, settings, stated, bench.start)?.map(|base| repo.trees().diff(base, bench.tip));
        let named = policy.tests.command.clone().or_else(|| settings.test.clone());
        let crew = Self {
            settings,
            policy,
            run: bench.run,
            start: bench.start,
            branch: bench.branch.clone(),
            base: base_branch(repo, settings, stated)?,
            branch_diff: truncate(&diff.transpose()?.unwrap_or_default(), MOST_DIFF),
            standards: Standards::new(standards),
            test_command: named.or(detect::test_command(repo, tree)?.command()),
            editor: if has_editor { repo.git_config().editor()? } else { String::new() },
        };
        crew.assign(items);
        Ok(crew)
    }

    fn is_one_worker(&self) -> bool {
        self.policy.fixing.workers == Workers::One || self.policy.mode == Mode::Approve
    }

    fn partition_of<'i>(&self, item: &'i Item) -> Option<&'i str> {
        item.finding.file.as_deref().filter(|_| !self.is_one_worker())
    }

    fn assign(&self, items: &mut [Item]) {
        let mut partitions = HashMap::<Option<String>, (usize, bool)>::new();
        let key = |item: &Item| self.partition_of(item).map(str::to_owned);
        for (index, item) in items.iter().enumerate().filter(|(_, item)| item.verdict.is_none()) {
            partitions.entry(key(item)).or_insert((index, false)).1 |= if self.is_one_worker() {
                item.finding.severity == Severity::MustFix
            } else {
                rules::needs_strong_model(&item.finding)
            };
        }
        let first_round = self.policy.fixing.cycle.as_ref().map_or(1, |cycle| cycle.round);
        for item in items {
            let (Some(&(partition, is_strong)), Some(job)) = (partitions.get(&key(item)), &mut item.job) else {
                continue;
            };
            let ladder = match is_strong {
                true => [ModelTier::Strong, ModelTier::Strong, ModelTier::Standard].as_slice(),
                false if first_round < 3 => &[ModelTier::Standard; 2],
                false => &[ModelTier::Standard; 3],
            };
            job.attempts = match (item.finding.brief.attempts.as_slice(), &job.stated) {
                ([], Some(_)) => [Attempt::Exact].into(),
                ([], None) => {
                    ladder.iter().skip(first_round - 1).map(|&tier| Attempt::Fixer { tier, model: None }).collect()
                }
                (given, _) => given.iter().cloned().collect(),
            };
            let has_fixer = self.policy.fixing.fixer.is_some() || self.policy.fixing.show_prompt;
            job.attempts.retain(|attempt| if *attempt == Attempt::Exact { job.stated.is_some() } else { has_fixer });
            (job.partition, job.round) = (partition, first_round);
        }
    }

    fn needs_diagnosis(&self) -> bool {
        let fixing = &self.policy.fixing;
        fixing.fixer.as_ref().is_none_or(|fixer| fixer.is_preset() || (fixing.cycle.is_some() && !fixer.is_editor()))
    }

    fn prompt(&self, finding_id: &str, finding: &Finding, job: &Job) -> String {
        prompt::for_fixer(&prompt::Job {
            finding_id,
            finding,
            branch: self.branch.as_deref(),
            base: self.base.as_deref(),
            standards: &self.standards,
            focus: self.policy.fixing.focus.as_deref(),
            branch_diff: &self.branch_diff,
            round: job.round,
            earlier: &job.failed.iter().map(Round::in_full).collect::<Vec<_>>(),
            needs_diagnosis: self.needs_diagnosis(),
        })
    }

    /// The first prompt of each finding that waits for a fixer.
    pub fn prompts(&self, items: &[Item]) -> Vec<String> {
        let waiting = items.iter().filter(|item| item.waits_for_worker());
        waiting.filter_map(|item| Some(self.prompt(&item.id, &item.finding, item.job.as_ref()?))).collect()
    }

    /// Gives each fix that has failed a tier its next try, if it has one.
    pub fn send_back(&self, repo: &Repo, items: &mut [Item], observer: &dyn Observer) {
        for item in items.iter_mut().filter(|item| item.has_failed() && item.change.is_some()) {
            let (Some(mut job), Some(verdict)) = (item.job.take(), item.verdict.clone()) else { continue };
            job.forget(repo);
            item.change = None;
            item.verdict = self.after_failure(&item.id, &mut job, verdict, observer);
            item.job = Some(job);
        }
    }

    /// Files a failed round. Returns the verdict if it was the last.
    fn after_failure(&self, id: &str, job: &mut Job, verdict: Verdict, observer: &dyn Observer) -> Option<Verdict> {
        let before = job.tier().unwrap_or_default();
        job.fail(&verdict);
        if job.attempts.is_empty() {
            return Some(verdict);
        }
        let task = self.policy.fixing.cycle.as_ref().map_or(id, |cycle| &cycle.task_id);
        let tiers = (before, job.tier().unwrap_or(before));
        Event::retry(task, job.round, tiers, verdict.status.name(), 1).for_each(|event| observer.observe(&event));
        None
    }

    /// Leaves each waiting item with a change or a verdict.
    pub fn work(
        &self,
        repo: &Repo,
        items: &mut [Item],
        sources: &mut Sources,
        observer: &dyn Observer,
        ui: &dyn Ui,
    ) -> Result<()> {
        let total = items.iter().filter(|item| item.waits_for_worker()).count();
        let mut partitions = BTreeMap::<Option<String>, Vec<(usize, &mut Item)>>::new();
        for (index, item) in items.iter_mut().enumerate() {
            partitions.entry(self.partition_of(item).map(str::to_owned)).or_default().push((index, item));
        }
        partitions.retain(|_, members| members.iter().any(|(_, item)| item.waits_for_worker()));
        let has_editor = self.policy.fixing.fixer.as_ref().is_some_and(Agent::is_editor);
        let at_once = match self.policy.fixing.workers {
            _ if has_editor || repo.in_place().is_active() => 1,
            Workers::AtMost(most) => most,
            Workers::Usual | Workers::One => Workers::USUAL,
        };
        let twins =
            (0..at_once.min(partitions.len())).map(|_| repo.for_another_thread()).collect::<Result<Vec<_>>>()?;
        let (queue, known) = (Mutex::new(partitions.into_values()), &*sources);
        let next = || queue.lock().ok()?.next();
        ui.pause();
        let read = thread::scope(|scope| {
            let (sender, events) = mpsc::channel();
            let spawn = |twin| {
                let relay = Relay(sender.clone());
                scope.spawn(move || self.shift(twin, known.clone(), &relay, next))
            };
            let workers: Vec<_> = twins.into_iter().map(spawn).collect();
            drop(sender);
            let mut started = BTreeSet::new();
            for event in events {
                match event {
                    Event::Progress { .. } if has_editor => {}
                    Event::Progress { doing, .. } => {
                        started.insert(doing.clone());
                        observer.progress(&format!("fixing {} of {total}: {doing}", started.len().min(total)), None);
                    }
                    event => observer.observe(&event),
                }
            }
            let ended = workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("a worker crashed"))?);
            ended.collect::<Result<Vec<Sources>>>()
        })?;
        read.into_iter().for_each(|more| sources.absorb(more));
        Ok(())
    }

    /// One thread's work. Returns the sources, with the files that its fixers brought in.
    fn shift<'i>(
        &self,
        twin: impl FnOnce() -> Result<Repo>,
        sources: Sources,
        relay: &Relay,
        next: impl Fn() -> Option<Vec<(usize, &'i mut Item)>>,
    ) -> Result<Sources> {
        let repo = twin()?;
        let mut worker = Worker::new(self, &repo, sources, relay);
        while let Some(members) = next() {
            worker.work_through(members)?;
        }
        worker.finish()
    }
}

/// Carries a worker's events to the thread that owns the screen and the log.
struct Relay(mpsc::Sender<Event>);

impl Observer for Relay {
    fn observe(&self, event: &Event) {
        let _ = self.0.send(event.clone());
    }
}

/// Two workers that rewrote the same lines have each left out what the other did.
pub fn halt_on_overlap(items: &[Item], stack: &Stack) -> Result<(), Halt> {
    let mut files = BTreeSet::new();
    for &(loser, winner) in &stack.losers {
        let made = |index: usize| items[index].job.as_ref().zip(items[index].change.as_ref());
        if let (Some((a, first)), Some((b, second))) = (made(loser), made(winner))
            && a.partition != b.partition
        {
            files.extend(first.paths().into_iter().filter(|path| second.paths().contains(path)));
        }
    }
    if files.is_empty() {
        return Ok(());
    }
    let next = "run it again with --no-parallel, so that each fix sees the earlier ones";
    Err(Halt::new(format!("fixes from different workers overlap in {}", list(files)), next))
}

/// What the user should know of the fixers' work, besides the verdicts.
pub fn notes(items: &[Item]) -> Vec<String> {
    let jobs = || items.iter().filter_map(|item| Some((item, item.job.as_ref()?)));
    let recalled: Vec<String> = jobs().filter(|(_, job)| job.is_recalled).map(|(item, _)| item.location()).collect();
    let mut notes = Vec::new();
    if !recalled.is_empty() {
        notes.push(format!("reused an earlier run's fix for {}; --no-cache asks the fixer again", list(recalled)));
    }
    for (item, job) in jobs() {
        if !job.work.strays.is_empty() {
            let (place, strays) = (item.location(), list(&job.work.strays));
            notes.push(format!("the fix for {place} leaves out new files that are not in affected_files: {strays}"));
        }
        let draft = job.draft.as_ref().filter(|_| item.commit.is_none());
        notes.extend(draft.map(|draft| format!("your edit for {} is in {}", item.location(), draft.patch.display())));
    }
    notes
}
