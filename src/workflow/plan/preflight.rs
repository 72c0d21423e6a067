//! Before the first item: shows the plan, asks what must be asked, and deals with uncommitted work.

use anyhow::Result;

use super::code::joined;
use super::dialogue::Dialogue;
use super::order::Schedule;
use super::read::Plan;
use crate::model::halt::PlanHalt;
use crate::model::text::list;
use crate::pipeline::{Context, Destination, Options, auto_mode_allowed, ready_to_land};
use crate::repo::{Id, Lock};

/// What to do about uncommitted work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dirty {
    Commit,
    Stash,
    NoCommits,
    Abort,
}

/// What the items build on, and so how their result is handed over.
pub enum Start {
    Head,
    /// HEAD too, with uncommitted work stashed for the landing.
    Stashing,
    /// This snapshot of the working tree, which also takes the result.
    WorkingTree(Id, Lock),
}

impl Start {
    pub fn destination(&self) -> Destination {
        match self {
            Self::Head => Destination::Branch,
            Self::Stashing => Destination::BranchUnderStash,
            Self::WorkingTree(snapshot, _) => Destination::WorkingTree(*snapshot),
        }
    }
}

pub fn prepare(context: Context<'_>, plan: &mut Plan, given: Option<Dirty>, dialogue: &Dialogue<'_>) -> Result<Start> {
    let Context { repo, options, .. } = context;
    introduce(plan, dialogue);
    let head = repo.refs().head()?;
    let has_work = !plan.schedule.queue.is_empty() && !options.fixing.show_prompt;
    let (Some(commit), true) = (head.commit, has_work) else { return Ok(Start::Head) };
    auto_mode_allowed(repo, options)?;
    let dirty = about_uncommitted_work(context, plan, given, dialogue)?;
    match (dirty, &options.branch) {
        (Some(Dirty::NoCommits), Some(_)) => {
            return Err(PlanHalt::BranchWithoutCommits.into());
        }
        (Some(Dirty::NoCommits), None) => {}
        _ => drop(ready_to_land(context, &head, None)?),
    }
    agree_on_order(&mut plan.schedule, options, dialogue)?;

    let own = &plan.folder.own_paths;
    Ok(match dirty {
        Some(Dirty::Commit) if !options.dry_run => {
            let _lock = repo.locks().lock_worktree()?;
            let branch = if options.branch == head.branch { None } else { options.branch.as_deref() };
            repo.uncommitted_work().commit(commit, own, branch, !options.skip_hooks)?;
            dialogue.tell("Committed your changes.");
            Start::Head
        }
        Some(Dirty::Commit | Dirty::NoCommits) => {
            Start::WorkingTree(repo.uncommitted_work().snapshot(commit, own)?, repo.locks().lock_worktree()?)
        }
        Some(Dirty::Stash) => Start::Stashing,
        _ => Start::Head,
    })
}

fn introduce(Plan { folder, schedule, .. }: &Plan, dialogue: &Dialogue<'_>) {
    dialogue.tell(&format!("Plan {}: {}", folder.name, folder.shape()));
    if !folder.ignored.is_empty() {
        dialogue.tell(&format!("Ignored: {}", folder.ignored.join(", ")));
    }
    if !schedule.done.is_empty() {
        dialogue.tell(&format!("Already done: {}", joined(schedule.done.clone(), ", ")));
    }
    for (item, reason) in &schedule.left_out {
        dialogue.tell(&format!("Deferred: {} — {} ({reason})", item.code, item.title));
    }
    show_order(schedule, dialogue);
}

fn show_order(schedule: &Schedule, dialogue: &Dialogue<'_>) {
    let names: Vec<String> = schedule.queue.iter().map(|unit| unit.name()).collect();
    if !names.is_empty() {
        dialogue.tell(&format!("Order: {}", names.join(", ")));
    }
    for unit in &schedule.queue {
        let files = Some(list(unit.files())).filter(|files| !files.is_empty());
        let files = files.unwrap_or_else(|| "files unknown, runs alone".to_owned());
        let size = if unit.is_trivial() { "trivial" } else { "standard" };
        let exact = if unit.items.iter().all(|item| item.steps.is_some()) { ", spelled out" } else { "" };
        dialogue.tell(&format!("  {} — {} ({size}{exact}; {files})", unit.name(), unit.title()));
        for check in unit.items.iter().flat_map(|item| &item.checks) {
            dialogue.tell(&format!("      Check: {check}"));
        }
    }
}

fn agree_on_order(schedule: &mut Schedule, options: &Options, dialogue: &Dialogue<'_>) -> Result<()> {
    let (asks, units) = (options.confirm || options.fixing.confirm, schedule.queue.len());
    for (file, codes) in schedule.combinable() {
        let suggestion = format!("{} are trivial and all in {file}", joined(codes.clone(), ", "));
        if !asks {
            dialogue.tell(&format!("{suggestion}; --combine {} gives them one pass", joined(codes, ",")));
        } else if dialogue.pick(&format!("{suggestion}. Combine them?"), &["yes", "no"])? == Some("yes") {
            schedule.combine(&codes);
        }
    }
    if schedule.queue.len() != units {
        show_order(schedule, dialogue);
    }
    if asks && dialogue.pick("Run in this order?", &["yes", "no"])? != Some("yes") {
        return Err(PlanHalt::OrderDeclined.into());
    }
    Ok(())
}

/// `None` leaves the work where it is, since no item touches it.
fn about_uncommitted_work(
    context: Context<'_>,
    plan: &Plan,
    given: Option<Dirty>,
    dialogue: &Dialogue<'_>,
) -> Result<Option<Dirty>> {
    if !plan.comb.commit_per_item || given == Some(Dirty::NoCommits) {
        return Ok(Some(Dirty::NoCommits));
    }
    let work: Vec<String> =
        context.repo.uncommitted_work().paths(&plan.folder.own_paths)?.iter().map(ToString::to_string).collect();
    if work.is_empty() {
        return Ok(None);
    }
    let question = format!("Uncommitted changes in {}. What should happen?", list(&work));
    let ask = || dialogue.pick(&question, &["commit", "stash", "no-commits", "abort"]);
    let answer = if given.is_none() { ask()? } else { None };
    let chosen = answer.map(|answer| match answer {
        "commit" => Dirty::Commit,
        "stash" => Dirty::Stash,
        "no-commits" => Dirty::NoCommits,
        _ => Dirty::Abort,
    });
    let mut items = plan.schedule.queue.iter().flat_map(|unit| &unit.items);
    let touched = items.find_map(|item| Some((item.code, item.files.iter().find(|file| work.contains(file))?)));
    match (given.or(chosen), touched) {
        (Some(Dirty::Abort), _) => Err(PlanHalt::UncommittedChanges { paths: work }.into()),
        (None, Some((code, file))) => {
            Err(PlanHalt::ItemTouchesUncommitted { code: code.to_string(), file: file.clone() }.into())
        }
        (dirty, _) => Ok(dirty),
    }
}
