//! One round of a build's fix cycle, made in place in the build's own linked worktree.

use std::collections::BTreeSet;

use anyhow::Result;

use super::recover;
use super::report::{self, Report};
use crate::model::halt::CycleHalt;
use crate::model::text::{list, one_line};
use crate::model::{Batch, Cycle, Deferral, Event, Header, ModelTier, Observer, Severity, Verdict};
use crate::pipeline::{self, Context, Goal, Item, Options, Purpose, RedBase, Rework, Run, Session, Workers};
use crate::repo::DISCARDED_REF;

const GATES: &[&str] = &["CHANGES_REQUESTED", "PATCH_REJECTED", "REJECTED", "GAPS_FOUND", "UNVERIFIED"];
const LAST_ROUND: usize = 3;

/// `context.repo` is the worktree, set to work in place.
pub fn run(context: Context<'_>, mut batches: Vec<Batch>) -> Report {
    let header = Header::merged(&batches);
    let stated = header.cycle.clone().unwrap_or_default();
    let rework = read(&stated);
    let test_output = stated.test_output.filter(|output| !output.trim_start().starts_with("N/A"));
    for finding in batches.iter_mut().flat_map(|batch| &mut batch.findings) {
        finding.brief.test_output = test_output.clone();
    }
    let mut options = Options { branch: None, ..context.options.clone() };
    options.fixing.workers = Workers::One;
    options.tests.red_base = RedBase::Expected;
    options.tests.also = context.settings.type_check.iter().chain(&context.settings.lint_check).cloned().collect();

    // Input that names no round halts the run as soon as its findings are listed.
    let goal = Goal { purpose: rework.clone().map_or(Purpose::Findings, Purpose::Rework), ..Goal::of("apply") };
    let mut cycle = None;
    let result = pipeline::run(Context { options: &options, ..context }, goal, |run| {
        run.add(batches)?;
        let rework = rework?;
        let start = run.tip();
        let outcome = fix(run, &rework, header.base.as_deref());
        if let Some(note) = discarded(run)? {
            run.note(note);
        }
        let changed = match (&outcome, start, run.tip()) {
            (Ok(()), Some(start), Some(tip)) => context.repo.trees().changed_paths(start, tip)?,
            _ => Vec::new(),
        };
        let is_checked = !changed.is_empty() && !options.tests.skip;
        let rounds = run.items().iter().filter_map(|item| Some(item.job.as_ref()?.round));
        cycle = Some(report::Cycle {
            round: rounds.max().unwrap_or(rework.round),
            verdict: verdict(run.items(), outcome.is_ok()),
            task_id: rework.task_id,
            gate: rework.gate,
            timestamp: crate::audit::now(),
            files_changed: changed.iter().map(ToString::to_string).collect(),
            checks_passed: if is_checked { options.tests.also.clone() } else { Vec::new() },
        });
        outcome
    });
    let mut report = Report::new(result, header);
    report.cycle = cycle;
    report
}

fn fix(run: &mut Run<'_>, rework: &Rework, stated_base: Option<&str>) -> Result<()> {
    if !run.context().repo.worktree().is_linked() {
        return Err(CycleHalt::MainWorktree.into());
    }
    let mut session = Session::begin(run, stated_base)?;
    check_worktree(&mut session, stated_base)?;
    record_retry(session.run, rework);
    let outcome = session.fix().map(drop).and_then(|()| session.land());
    // Whatever has happened, the worktree must not keep a tree that was only being tried.
    session.tester().leave()?;
    outcome
}

fn check_worktree(session: &mut Session<'_, '_>, stated_base: Option<&str>) -> Result<()> {
    let Context { repo, settings, .. } = session.run.context();
    if let Some(note) = recover::cycle(repo)? {
        session.run.note(note);
    }
    let hidden = repo.worktree().assumed_unchanged()?;
    if !hidden.is_empty() {
        return Err(CycleHalt::AssumedUnchanged(hidden).into());
    }
    let dirty = repo.worktree().uncommitted_paths()?;
    if !dirty.is_empty() {
        return Err(CycleHalt::NotClean(dirty).into());
    }
    let tip = session.tip();
    if pipeline::fork_point(repo, settings, stated_base, tip)?.is_none_or(|base| base == tip) {
        return Err(CycleHalt::NoBuild.into());
    }
    Ok(())
}

/// A later round is a retry of the one before, which an earlier run made.
fn record_retry(run: &Run<'_>, rework: &Rework) {
    if rework.round == 1 {
        return;
    }
    let is_strong = run.items().iter().any(|item| item.finding.severity == Severity::MustFix);
    let before = if is_strong { ModelTier::Strong } else { ModelTier::Standard };
    let after = if rework.round == LAST_ROUND { ModelTier::Standard } else { before };
    for event in Event::retry(&rework.task_id, rework.round, (before, after), &rework.gate, run.items().len()) {
        run.observe(&event);
    }
}

/// Names what was taken out of the worktree and is not in the result.
fn discarded(run: &Run<'_>) -> Result<Option<String>> {
    let repo = run.context().repo;
    let result = run.tree()?;
    let mut lost = BTreeSet::new();
    for discard in repo.in_place().discards() {
        if discard.had_commits {
            lost.insert("commits".to_owned());
        }
        for path in repo.trees().changed_paths(discard.shown, discard.found)? {
            if repo.objects().entry(discard.found, &path)? != repo.objects().entry(result, &path)? {
                lost.insert(path.to_string());
            }
        }
    }
    Ok((!lost.is_empty()).then(|| format!("rolled back, and kept in `git reflog {DISCARDED_REF}`: {}", list(lost))))
}

fn read(stated: &Cycle) -> Result<Rework, CycleHalt> {
    let Cycle { task_id, gate, round, test_output } = stated;
    let given = |value: &Option<String>| value.as_deref().map(one_line).filter(|text| !text.is_empty());
    let fields = [("task_id", task_id), ("gate", gate), ("round", round), ("test_output", test_output)];
    let [Some(task_id), Some(gate), Some(round), Some(_)] = fields.map(|(_, value)| given(value)) else {
        let missing = fields.iter().filter(|(_, value)| given(value).is_none());
        return Err(CycleHalt::MissingFields(missing.map(|(name, _)| *name).collect()));
    };
    let Some(&gate) = GATES.iter().find(|known| known.eq_ignore_ascii_case(&gate)) else {
        return Err(CycleHalt::UnknownGate { gate, known: GATES });
    };
    match round.parse() {
        Ok(round @ 1..=LAST_ROUND) => Ok(Rework { task_id, gate: gate.to_owned(), round }),
        Ok(round @ 1..) => Err(CycleHalt::TooManyRounds { round, most: LAST_ROUND }),
        _ => Err(CycleHalt::NotARound(round)),
    }
}

fn verdict(items: &[Item], is_complete: bool) -> &'static str {
    if !is_complete || items.iter().any(Item::has_failed) {
        return "FIX_FAILED";
    }
    if items.iter().any(|item| matches!(item.verdict(), Some(Verdict::Verified { .. }))) {
        return "FIX_APPLIED";
    }
    let by_fixer = items.iter().find_map(|item| match item.deferral()? {
        Deferral::FixerDeclined(_) => Some("FIX_REJECTED_TECHNICAL"),
        Deferral::OutOfScope(_) => Some("OUT_OF_SCOPE"),
        _ => None,
    });
    by_fixer.unwrap_or("NO_CHANGE")
}
