//! One round of a build's fix cycle, made in place in the build's own linked worktree.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::model::text::{list, one_line};
use crate::model::{Batch, Cycle, Event, Halt, ModelTier, Observer, Status};
use crate::pipeline::{
    self, Context, CycleRound, Ending, Item, Policy, RedBase, Report, Run, Workers, history, report,
};
use crate::repo::DISCARDED_REF;

const GATES: [&str; 5] = ["CHANGES_REQUESTED", "PATCH_REJECTED", "REJECTED", "GAPS_FOUND", "UNVERIFIED"];
const LAST_ROUND: usize = 3;

/// `context.repo` is the worktree, set to work in place.
pub fn run(context: Context<'_>, mut batches: Vec<Batch>) -> Report {
    let header = pipeline::merged_header(&batches);
    let stated = header.cycle.clone().unwrap_or_default();
    let cycle = read(&stated);
    let mut policy = Policy { branch: None, ..context.policy.clone() };
    (policy.fixing.cycle, policy.fixing.workers) = (cycle.clone().ok(), Workers::One);
    (policy.tests.red_base, policy.tests.always_detects) = (RedBase::Expected, true);
    policy.tests.also =
        [&context.settings.type_check, &context.settings.lint_check].into_iter().flatten().cloned().collect();
    let output = stated.test_output.filter(|output| !output.trim_start().starts_with("N/A"));
    batches
        .iter_mut()
        .flat_map(|batch| &mut batch.findings)
        .for_each(|finding| finding.brief.test_output = output.clone());

    pipeline::run(Context { policy: &policy, ..context }, "apply", header, |run| {
        run.take(batches)?;
        let cycle = cycle?;
        let start = run.tip();
        let outcome = fix(run, &cycle);
        run.leave()?;
        let note = discarded(run)?;
        run.facts.notes.extend(note);
        let changed = start.zip(run.tip()).filter(|_| outcome.is_ok());
        let changed =
            changed.map(|(start, tip)| context.repo.trees().changed_paths(start, tip)).transpose()?.unwrap_or_default();
        let is_checked = !changed.is_empty() && !policy.tests.skip;
        let rounds = run.items().iter().filter_map(|item| Some(item.job.as_ref()?.round));
        run.facts.cycle = Some(report::Cycle {
            round: rounds.max().unwrap_or(cycle.round),
            verdict: verdict(run.items(), outcome.is_ok()),
            task_id: cycle.task_id,
            gate: cycle.gate,
            timestamp: crate::audit::now(),
            files_changed: changed.iter().map(ToString::to_string).collect(),
            checks_passed: if is_checked { policy.tests.also.clone() } else { Vec::new() },
        });
        outcome
    })
}

fn fix(run: &mut Run<'_>, cycle: &CycleRound) -> Result<()> {
    let Context { repo, settings, .. } = run.context;
    if !repo.worktree().is_linked() {
        let next = "give --worktree the build's linked worktree; see `git worktree list`";
        return Err(Halt::new("a fix cycle never runs in the main worktree", next).into());
    }
    run.begin()?;
    run.facts.notes.extend(history::recover_cycle(repo)?);
    if let hidden @ [_, ..] = repo.worktree().assumed_unchanged()?.as_slice() {
        let message = format!("cannot tell whether the worktree is clean: {} assumed unchanged", list(hidden));
        return Err(Halt::new(message, "clear that with `git update-index --no-assume-unchanged`").into());
    }
    if let dirty @ [_, ..] = repo.worktree().uncommitted_paths()?.as_slice() {
        let message = format!("the worktree is not clean: {}", list(dirty));
        return Err(Halt::new(message, "commit or remove those changes, then run the command again").into());
    }
    let base = run.tip().map(|tip| pipeline::fork_point(repo, settings, run.facts.header.base.as_deref(), tip));
    if base.transpose()?.flatten().is_none_or(|base| Some(base) == run.tip()) {
        let next = "a fix cycle follows a build: commit the build's work first, or name its base with fix.base";
        return Err(Halt::new("the worktree holds no commits beyond its base", next).into());
    }
    if cycle.round > 1 {
        let findings = run.items().iter().map(|item| &item.finding);
        let is_strong = findings.into_iter().any(|finding| finding.severity == crate::model::Severity::MustFix);
        let before = if is_strong { ModelTier::Strong } else { ModelTier::Standard };
        let after = if cycle.round == LAST_ROUND { ModelTier::Standard } else { before };
        Event::retry(&cycle.task_id, cycle.round, (before, after), &cycle.gate, run.items().len())
            .for_each(|event| run.observe(&event));
    }
    run.fix()?;
    run.land()
}

/// Names what was taken out of the worktree and is not in the result.
fn discarded(run: &Run<'_>) -> Result<Option<String>> {
    let (repo, result, mut lost) = (run.context.repo, run.tree()?, BTreeSet::new());
    for discard in repo.in_place().discards() {
        lost.extend(discard.had_commits.then(|| "commits".to_owned()));
        for path in repo.trees().changed_paths(discard.shown, discard.found)? {
            if repo.objects().entry(discard.found, &path)? != repo.objects().entry(result, &path)? {
                lost.insert(path.to_string());
            }
        }
    }
    Ok((!lost.is_empty()).then(|| format!("rolled back, and kept in `git reflog {DISCARDED_REF}`: {}", list(lost))))
}

fn read(stated: &Cycle) -> Result<CycleRound, Halt> {
    let Cycle { task_id, gate, round, test_output } = stated;
    let given = |value: &Option<String>| value.as_deref().map(one_line).filter(|text| !text.is_empty());
    let fields = [("task_id", task_id), ("gate", gate), ("round", round), ("test_output", test_output)];
    let [Some(task_id), Some(gate), Some(round), Some(_)] = fields.map(|(_, value)| given(value)) else {
        let missing =
            fields.iter().filter(|(_, value)| given(value).is_none()).map(|(name, _)| format!("cycle.{name}"));
        let next =
            "give the input `cycle: {task_id, gate, round, test_output}`; test_output may be `N/A — no failing test`";
        return Err(Halt::new(format!("fix cycle input missing: {}", missing.collect::<Vec<_>>().join(", ")), next));
    };
    let Some(gate) = GATES.into_iter().find(|known| known.eq_ignore_ascii_case(&gate)) else {
        return Err(Halt::new(
            format!("cycle.gate `{gate}` is no failed gate"),
            format!("use one of {}", GATES.join(", ")),
        ));
    };
    match round.parse() {
        Ok(round @ 1..=LAST_ROUND) => Ok(CycleRound { task_id, gate: gate.to_owned(), round }),
        Ok(round @ 1..) => Err(Halt::new(
            format!("round {round} refused: a fix cycle has {LAST_ROUND} rounds at most"),
            "take the task back to a person",
        )),
        _ => Err(Halt::new(format!("cycle.round `{round}` is not a round"), "count rounds from 1")),
    }
}

fn verdict(items: &[Item], is_complete: bool) -> &'static str {
    let any =
        |status: Status| items.iter().filter_map(|item| item.verdict.as_ref()).any(|verdict| verdict.status == status);
    match items.iter().find_map(|item| item.job.as_ref()?.ending.as_ref()) {
        _ if !is_complete || items.iter().any(Item::has_failed) => "FIX_FAILED",
        _ if any(Status::Verified) => "FIX_APPLIED",
        Some(Ending::Rejected) => "FIX_REJECTED_TECHNICAL",
        Some(Ending::OutOfScope(_)) => "OUT_OF_SCOPE",
        None => "NO_CHANGE",
    }
}
