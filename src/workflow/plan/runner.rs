//! Takes the queue through the pipeline, batch by batch, and hands over what has passed.

use anyhow::Result;

use super::briefing::Briefing;
use super::code::Code;
use super::dialogue::Dialogue;
use super::discovery;
use super::folder::Folder;
use super::guidance::convention_remarks;
use super::order::{Schedule, Unit};
use super::preflight::{self, Dirty, Start};
use super::read::Plan;
use super::resume::Ledger;
use super::summary::Summary;
use crate::model::deferral::PlanDeferral;
use crate::model::halt::PlanHalt;
use crate::model::text::count;
use crate::model::{Deferral, Finding, Fix, Header, RepoPath, Status, Verdict};
use crate::pipeline::{
    self, Context, Destination, Goal, Item, Mode, OnFailure, Options, Purpose, Run, Session, Workers,
};
use crate::repo::StashedWork;
use crate::workflow::report::Report;

const USUAL_BATCH: usize = 3;
const MOST_QUEUED: usize = 10;

pub fn run(context: Context<'_>, mut plan: Plan, dirty: Option<Dirty>) -> Report {
    let Context { repo, settings, options: asked, .. } = context;
    let dialogue = Dialogue::new(context);
    let start = preflight::prepare(context, &mut plan, dirty, &dialogue);
    let Plan { folder, comb, guidance, schedule } = plan;
    // The plan itself decides what follows a failed item.
    let options = Options { on_failure: OnFailure::KeepGoing, ..asked.clone() };
    let briefing =
        Briefing { settings, comb: &comb, guidance: &guidance, folder: folder.name.clone(), fixing: &options.fixing };
    let mut summary = Summary { earlier: schedule.done.clone(), ..Summary::default() };
    summary.manifest.extend(guidance.staleness(repo, &folder).unwrap_or_else(|error| Some(error.to_string())));
    let runner = Runner {
        counted: schedule.done.iter().copied().chain(schedule.codes()).collect(),
        complete: schedule.done.len(),
        folder,
        schedule,
        briefing: &briefing,
        dialogue: &dialogue,
        on_failure: asked.on_failure,
        summary: &mut summary,
        queued: 0,
        changed: Vec::new(),
    };
    let destination = start.as_ref().map_or(Destination::Branch, Start::destination);
    let goal = Goal { command: "plan", purpose: Purpose::Tasks, destination };
    let result = pipeline::run(Context { options: &options, ..context }, goal, |run| runner.run(run, start));
    let mut report = Report::new(result, Header::default());
    summary.add_to(&mut report, &briefing.folder);
    report
}

struct Runner<'a> {
    folder: Folder,
    schedule: Schedule,
    briefing: &'a Briefing<'a>,
    dialogue: &'a Dialogue<'a>,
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

impl Runner<'_> {
    fn run(self, run: &mut Run<'_>, start: Result<Start>) -> Result<()> {
        let outcome = match start {
            Ok(_) if self.schedule.queue.is_empty() => Ok(()),
            Ok(start) => match Session::begin(run, None) {
                Ok(mut session) => return self.work_and_hand_over(&mut session, &start),
                Err(refusal) => Err(refusal),
            },
            Err(refusal) => Err(refusal),
        };
        self.add_the_rest(run)?;
        outcome
    }

    /// What has passed lands even when the run stops, unless it is atomic.
    fn work_and_hand_over(mut self, session: &mut Session<'_, '_>, start: &Start) -> Result<()> {
        let worked = self.work(session);
        self.add_the_rest(session.run)?;
        if worked.is_ok() || self.on_failure != OnFailure::Halt {
            self.hand_over(session, start)?;
        }
        worked
    }

    /// Adds the items that were not reached or are left out, so that the report has them too.
    fn add_the_rest(&self, run: &mut Run<'_>) -> Result<()> {
        let unreached = self.schedule.queue.iter().map(|unit| (self.briefing.outline(unit), None));
        let left_out = self.schedule.left_out.iter().map(|(item, reason)| {
            (self.briefing.outline(&Unit::of(item.clone())), Some(Deferral::Plan(reason.clone())))
        });
        add_in_order(run, unreached.chain(left_out).collect())
    }

    fn hand_over(&self, session: &mut Session<'_, '_>, start: &Start) -> Result<()> {
        let repo = session.run.context().repo;
        match start {
            Start::Head => session.land(),
            Start::Stashing => {
                let mut restored = Ok(());
                session.land_by(|step, advance| {
                    let work = repo.autostash().while_stashed(step, &self.folder.own_paths, advance)?;
                    if let StashedWork::NotRestored(error) = work {
                        restored = Err(error);
                    }
                    Ok(())
                })?;
                restored
            }
            Start::WorkingTree(_, lock) => session.leave_uncommitted(lock, |snapshot, tree| {
                // First, since a record whose change never arrives counts for nothing.
                Ledger::record(repo, &self.folder, snapshot, tree, &self.changed)
            }),
        }
    }

    fn work(&mut self, session: &mut Session<'_, '_>) -> Result<()> {
        let options = session.run.context().options;
        while !self.schedule.queue.is_empty() {
            let size = self.schedule.next_batch(most_at_once(options));
            let first = session.run.items().len();
            self.announce(size, first == 0);
            self.hand_in(session.run, size)?;
            let units: Vec<Unit> = self.schedule.queue.drain(..size).collect();
            let items = session.fix()?;
            if options.fixing.show_prompt {
                continue;
            }
            for (unit, item) in units.iter().zip(items).filter(|(unit, item)| !falls_apart(unit, item)) {
                self.conclude(unit, item);
                self.follow_up(unit, item, options.dry_run)?;
            }
            session.run_hooks_on_each()?;
            self.requeue(session.run, units, first)?;
        }
        Ok(())
    }

    /// Gives the pipeline the first `size` units of the queue.
    fn hand_in(&self, run: &mut Run<'_>, size: usize) -> Result<()> {
        let Context { repo, options, .. } = run.context();
        let mut findings = Vec::new();
        for unit in self.schedule.queue.iter().take(size) {
            let (finding, doubt) = self.briefing.finding(repo, run.tree()?, unit)?;
            if finding.fix == Fix::Prose && !options.fixing.has_fixer() {
                findings.push((finding, Some(Deferral::Plan(PlanDeferral::NeedsFixer(doubt)))));
                continue;
            }
            if let Some(doubt) = doubt {
                self.dialogue.tell(&format!("{} needs a fixer: {doubt}", unit.name()));
            }
            findings.push((finding, None));
        }
        add_in_order(run, findings)
    }

    /// Puts those of the last batch that get another go at the head of the queue. Its items start at `first`.
    fn requeue(&mut self, run: &mut Run<'_>, units: Vec<Unit>, first: usize) -> Result<()> {
        let had_neighbours = units.len() > 1;
        let others = self.schedule.queue.len();
        for (unit, at) in units.into_iter().zip(first..) {
            let item = &run.items()[at];
            let again = if falls_apart(&unit, item) {
                self.dialogue.tell(&format!("{} cannot be made in one pass; taking them one by one", unit.name()));
                unit.items.into_iter().map(Unit::of).collect()
            } else if (item.has_lost_overlap() && had_neighbours)
                || (item.has_failed() && self.wants_retry(&unit, item)?)
            {
                vec![Unit { is_alone: true, ..unit }]
            } else {
                continue;
            };
            let id = item.id;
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
        let outcome = match item.verdict() {
            None => "PASS",
            Some(Verdict::Failed(_)) => "FAIL",
            Some(verdict) => verdict.status().name(),
        };
        let detail = item.verdict().and_then(Verdict::detail).unwrap_or_default();
        let cause = detail.lines().next().map(|line| format!(": {line}")).unwrap_or_default();
        for code in unit.codes() {
            if item.verdict().is_none_or(Verdict::is_settled) {
                self.complete += 1;
            }
            self.dialogue.tell(&format!(
                "{code} — {outcome} ({}/{} complete){cause}",
                self.complete,
                self.counted.len()
            ));
            if let Some(change) = item.change() {
                self.changed.push((code, change.paths().into_iter().cloned().collect()));
            }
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
        if dry_run {
            return Ok(());
        }
        for report in &job.work.discovered {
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
                self.schedule.left_out.push((found, PlanDeferral::TooManyDiscoveries(MOST_QUEUED)));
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
        !verdict.is_settled() && matches!(verdict.status(), Status::Stale | Status::Deferred | Status::VerifyFail)
    };
    unit.items.len() > 1 && item.job.is_none() && item.verdict().is_some_and(is_unplaced)
}

/// The plan's order holds for the commits too.
fn add_in_order(run: &mut Run<'_>, findings: Vec<(Finding, Option<Deferral>)>) -> Result<()> {
    let in_order = findings.into_iter().enumerate().map(|(order, (mut finding, reason))| {
        finding.brief.order = order;
        (finding, reason.map(Verdict::Deferred))
    });
    run.add_with_verdicts(in_order.collect())
}

fn most_at_once(options: &Options) -> usize {
    match options.fixing.workers {
        _ if options.mode == Mode::Approve => 1,
        Workers::One => 1,
        Workers::Usual => USUAL_BATCH,
        Workers::AtMost(most) => most,
    }
}
