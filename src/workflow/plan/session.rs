//! Takes the queue through the pipeline, batch by batch, and hands over what has passed.

use anyhow::Result;

use super::briefing::Briefing;
use super::code::Code;
use super::dialogue::Dialogue;
use super::discovery;
use super::folder::Folder;
use super::guidance::convention_remarks;
use super::order::{Schedule, Unit};
use super::preflight::Start;
use super::resume::Ledger;
use super::summary::Summary;
use crate::model::halt::PlanHalt;
use crate::model::text::count;
use crate::model::{Batch, Finding, Fix, RepoPath, Status, Verdict};
use crate::pipeline::{Item, Mode, OnFailure, Policy, Run, Workers};
use crate::repo::StashedWork;

const USUAL_BATCH: usize = 3;
const MOST_QUEUED: usize = 10;

pub struct Session<'a> {
    folder: Folder,
    schedule: Schedule,
    briefing: &'a Briefing<'a>,
    dialogue: &'a dyn Dialogue,
    on_failure: OnFailure,
    summary: &'a mut Summary,
    /// Every item that has had a place in the queue, or needs none.
    counted: Vec<Code>,
    complete: usize,
    /// How many discoveries have joined the queue.
    queued: usize,
    /// The files that each passed item has changed.
    changed: Vec<(Code, Vec<RepoPath>)>,
}

impl<'a> Session<'a> {
    pub fn new(
        folder: Folder,
        schedule: Schedule,
        briefing: &'a Briefing<'a>,
        dialogue: &'a dyn Dialogue,
        on_failure: OnFailure,
        summary: &'a mut Summary,
    ) -> Self {
        let (counted, complete) =
            (schedule.done.iter().copied().chain(schedule.codes()).collect(), schedule.done.len());
        summary.earlier.clone_from(&schedule.done);
        Self {
            folder,
            schedule,
            briefing,
            dialogue,
            on_failure,
            summary,
            counted,
            complete,
            queued: 0,
            changed: Vec::new(),
        }
    }

    /// What has passed lands even when the run stops, unless it is atomic.
    pub fn run(mut self, run: &mut Run<'_>, start: Result<Start>) -> Result<()> {
        let (start, worked) = match start {
            Ok(start) => (start, self.work(run)),
            Err(refusal) => (Start::Head, Err(refusal)),
        };
        let unreached = self.schedule.queue.iter().map(|unit| self.briefing.outline(unit));
        run.take(batch(unreached.collect()))?;
        for (item, reason) in &self.schedule.left_out {
            run.take(batch(vec![self.briefing.outline(&Unit::of(item.clone()))]))?;
            run.waiting().last_mut().into_iter().for_each(|item| item.verdict = Some(Verdict::deferred(reason)));
        }
        if worked.is_ok() || self.on_failure != OnFailure::Halt {
            self.hand_over(run, &start)?;
        }
        worked
    }

    fn hand_over(&self, run: &mut Run<'_>, start: &Start) -> Result<()> {
        let repo = run.context.repo;
        match start {
            Start::Head => run.land(),
            Start::Stashing => {
                let mut restored = Ok(());
                run.land_by(|step, advance| {
                    let work = repo.autostash().while_stashed(step, &self.folder.own_paths, advance)?;
                    if let StashedWork::NotRestored(error) = work {
                        restored = Err(error);
                    }
                    Ok(())
                })?;
                restored
            }
            Start::WorkingTree(_, lock) => run.leave_uncommitted(|snapshot, tree| {
                // First, since a record whose change never arrives counts for nothing.
                Ledger::record(repo, &self.folder, snapshot, tree, &self.changed)?;
                repo.uncommitted_work().write_over(lock, snapshot, tree)
            }),
        }
    }

    fn work(&mut self, run: &mut Run<'_>) -> Result<()> {
        let policy = run.context.policy;
        while !self.schedule.queue.is_empty() {
            let size = self.schedule.next_batch(most_at_once(policy));
            let first = run.items().len();
            self.announce(size, first == 0);
            self.hand_in(run, size)?;
            let units: Vec<Unit> = self.schedule.queue.drain(..size).collect();
            let items = run.fix()?;
            if policy.fixing.show_prompt {
                continue;
            }
            for (unit, item) in units.iter().zip(items).filter(|(unit, item)| !falls_apart(unit, item)) {
                self.conclude(unit, item);
                self.follow_up(unit, item, policy.dry_run)?;
            }
            run.vet_commits()?;
            self.requeue(run, units, first)?;
        }
        Ok(())
    }

    /// Gives the pipeline the first `size` units of the queue.
    fn hand_in(&self, run: &mut Run<'_>, size: usize) -> Result<()> {
        let fixing = &run.context.policy.fixing;
        let (mut findings, mut verdicts) = (Vec::new(), Vec::new());
        for unit in self.schedule.queue.iter().take(size) {
            let (finding, doubt) = self.briefing.finding(run.context.repo, run.tree()?, unit)?;
            let is_stuck = finding.fix == Fix::Prose && fixing.fixer.is_none() && !fixing.show_prompt;
            if let Some(doubt) = doubt.as_ref().filter(|_| !is_stuck) {
                self.dialogue.tell(&format!("{} needs a fixer: {doubt}", unit.name()));
            }
            let cause = doubt.as_deref().unwrap_or("not all of it is spelled out as Before and After");
            verdicts.push(is_stuck.then(|| Verdict::deferred(format!("{cause}; pass --fixer"))));
            findings.push(finding);
        }
        run.take(batch(findings))?;
        for (item, verdict) in run.waiting().iter_mut().zip(verdicts) {
            item.verdict = item.verdict.take().or(verdict);
        }
        Ok(())
    }

    /// Puts those of the last batch that get another go at the head of the queue. Its items start at `first`.
    fn requeue(&mut self, run: &mut Run<'_>, units: Vec<Unit>, first: usize) -> Result<()> {
        let (had_neighbours, others) = (units.len() > 1, self.schedule.queue.len());
        for (unit, at) in units.into_iter().zip(first..) {
            let item = &run.items()[at];
            let again = if falls_apart(&unit, item) {
                self.dialogue.tell(&format!("{} cannot be made in one pass; taking them one by one", unit.name()));
                unit.items.into_iter().map(Unit::of).collect()
            } else if (item.overlapped && had_neighbours) || (item.has_failed() && self.wants_retry(&unit, item)?) {
                vec![Unit { is_alone: true, ..unit }]
            } else {
                continue;
            };
            let id = item.id.clone();
            run.withdraw(|item| item.id == id);
            for unit in again {
                self.schedule.queue.insert(self.schedule.queue.len() - others, unit);
            }
        }
        Ok(())
    }

    fn announce(&self, size: usize, is_first: bool) {
        let Some(next) = self.schedule.queue.front() else { return };
        self.dialogue.tell(&format!("{}: {} — {}", if is_first { "First" } else { "Next" }, next.name(), next.title()));
        if size > 1 {
            let names: Vec<String> = self.schedule.queue.iter().take(size).map(Unit::name).collect();
            self.dialogue.tell(&format!("Running batch: {} in parallel (no file in common)", names.join(", ")));
        }
    }

    fn conclude(&mut self, unit: &Unit, item: &Item) {
        for code in unit.codes() {
            let cause = item.verdict.as_ref().and_then(|verdict| verdict.detail.as_deref()?.lines().next());
            let is_complete = item.verdict.as_ref().is_none_or(|verdict| verdict.settled);
            self.complete += usize::from(is_complete);
            let outcome = item.verdict.as_ref().map_or("PASS", |verdict| match verdict.status {
                status if status.is_failure() => "FAIL",
                status => status.name(),
            });
            let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
            self.dialogue.tell(&format!(
                "{code} — {outcome} ({}/{} complete){cause}",
                self.complete,
                self.counted.len()
            ));
            self.changed.extend(item.candidate().map(|change| (code, change.paths().into_iter().cloned().collect())));
        }
    }

    /// Takes up what the item's reviewers said on the side.
    fn follow_up(&mut self, unit: &Unit, item: &Item, dry_run: bool) -> Result<()> {
        let Some(job) = &item.job else { return Ok(()) };
        let said = job.work.reviews.iter().chain(job.failed.iter().map(|round| &round.evidence));
        for remark in said.flat_map(|text| convention_remarks(text)) {
            self.summary
                .manifest
                .push(format!("the reviewer of {} says a convention has moved on: {remark}", unit.name()));
        }
        for report in job.work.discovered.iter().filter(|_| !dry_run) {
            let found = discovery::file(&mut self.folder, &unit.name(), report)?;
            self.summary.filed.push(report.clone());
            if self.counted.contains(&found.code)
                || self.schedule.left_out.iter().any(|(item, _)| item.code == found.code)
            {
                continue;
            }
            self.dialogue.tell(&format!("Discovered: {} — {}", found.code, found.title));
            self.summary.discovered.push(format!("{} — {}", found.code, found.title));
            if self.queued < MOST_QUEUED {
                self.queued += 1;
                self.counted.push(found.code);
                self.schedule.queue.push_back(Unit::of(found));
            } else {
                let reason = format!("{MOST_QUEUED} discoveries queued already; run the plan again to take it");
                self.schedule.left_out.push((found, reason));
            }
        }
        Ok(())
    }

    /// The error stops the run.
    fn wants_retry(&self, unit: &Unit, item: &Item) -> Result<bool> {
        let attempts = item.job.as_ref().map_or(1, |job| job.failed.len().max(1));
        let failure = format!("{} failed after {}", unit.name(), count(attempts, "attempt"));
        let answer = match self.on_failure {
            OnFailure::KeepGoing => Some("skip"),
            OnFailure::HaltIfRequired | OnFailure::Halt => {
                let answers: &[_] =
                    if self.on_failure == OnFailure::Halt { &["retry", "quit"] } else { &["retry", "skip", "quit"] };
                self.dialogue.pick(&format!("{failure}. What now?"), answers)?
            }
        };
        if let Some(answer @ ("retry" | "skip")) = answer {
            return Ok(answer == "retry");
        }
        Err(PlanHalt::ItemFailed { name: unit.name(), attempts }.into())
    }
}

/// Whether a combined unit's edits could not be made at once, and no fixer took over. One may build on another.
fn falls_apart(unit: &Unit, item: &Item) -> bool {
    let is_unplaced = |verdict: &Verdict| {
        !verdict.settled && matches!(verdict.status, Status::Stale | Status::Deferred | Status::VerifyFail)
    };
    unit.items.len() > 1 && item.job.is_none() && item.verdict.as_ref().is_some_and(is_unplaced)
}

fn batch(findings: Vec<Finding>) -> Vec<Batch> {
    let in_order = findings.into_iter().enumerate().map(|(order, mut finding)| {
        finding.brief.order = order;
        finding
    });
    vec![Batch { findings: in_order.collect(), ..Batch::default() }]
}

fn most_at_once(policy: &Policy) -> usize {
    match policy.fixing.workers {
        _ if policy.mode == Mode::Approve => 1,
        Workers::One => 1,
        Workers::Usual => USUAL_BATCH,
        Workers::AtMost(most) => most,
    }
}
