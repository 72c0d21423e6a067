//! Takes a run back, or settles one that was cut short.

use std::collections::BTreeMap;

use anyhow::Result;

use super::gates;
use crate::audit::Recorder;
use crate::model::text::{count, list, short};
use crate::model::{Event, Halt, Observer};
use crate::repo::{BranchMove, Leftovers, Lock, Recovered, Repo};

pub struct Undone {
    /// The landing that was taken back.
    pub landing: BranchMove,
    /// The branch that is checked out now.
    pub branch: Option<String>,
    pub was_pushed: bool,
}

/// Takes back the latest landing on the current branch; `None` if there is none anywhere.
pub fn undo(repo: &Repo, screen: &dyn Observer) -> Result<Option<Undone>> {
    let (lock, recorder) = (repo.locks().lock_worktree()?, Recorder::new(repo, screen));
    recover_locked(repo, &lock, &recorder)?;
    let head = repo.refs().head()?;
    let landings = repo.journal().landings().collect::<Result<Vec<_>>>()?;
    let Some(latest) = landings.first() else { return Ok(None) };
    let on_this_branch = || {
        landings.iter().filter(|record| {
            record.step.branch == head.branch && (head.branch.is_some() || repo.journal().landed_here(record))
        })
    };
    let Some(landing) =
        on_this_branch().find(|record| Some(record.step.new) == head.commit).or_else(|| on_this_branch().next())
    else {
        let place = latest.step.branch.as_deref().unwrap_or("a detached HEAD");
        return Err(Halt::new(
            format!("no run to undo here; the last one landed on {place}"),
            "switch to it, then undo",
        )
        .into());
    };
    let landing = landing.step.clone();
    if !head.commit.map_or(Ok(false), |commit| repo.history().is_ancestor(landing.new, commit))? {
        let message = format!("the commits of run {} are no longer on this branch", landing.run);
        return Err(Halt::new(message, "if they were rewritten, `git revert` those with a Fix-Finding trailer").into());
    }
    if head.commit != Some(landing.new) {
        let (old, new) = (landing.old.to_string(), landing.new.to_string());
        let next = format!(
            "to keep the later work and take the fixes back, run `git revert {}..{}`",
            short(&old),
            short(&new)
        );
        return Err(Halt::new(
            format!("the branch has moved since run {}; undoing it would lose later work", landing.run),
            next,
        )
        .into());
    }
    gates::no_unfinished_operation(repo)?;

    let (of_run, run) = (landing.run.clone(), recorder.run().to_owned());
    let back = BranchMove {
        run,
        old: landing.new,
        new: landing.old,
        undoes: Some(of_run.clone()),
        findings: BTreeMap::new(),
        ..landing.clone()
    };
    let was_pushed = repo.history().is_pushed(landing.new)?;
    repo.landing().land(&lock, &back)?;
    recorder.observe(&Event::Undone {
        of_run,
        branch: back.branch,
        old: back.old.to_string(),
        new: back.new.to_string(),
    });
    Ok(Some(Undone { landing, branch: repo.refs().current_branch()?, was_pushed }))
}

/// Settles an interrupted move, if there is one, and says how.
pub fn recover(repo: &Repo, screen: &dyn Observer) -> Result<Option<String>> {
    if !repo.journal().has_pending_move() {
        return Ok(None);
    }
    recover_locked(repo, &repo.locks().lock_worktree()?, &Recorder::new(repo, screen))
}

pub(super) fn recover_locked(repo: &Repo, lock: &Lock, recorder: &Recorder<'_>) -> Result<Option<String>> {
    let Some(recovered) = repo.recovery().recover(lock)? else { return Ok(None) };
    let (step, outcome, said) = match &recovered {
        Recovered::Completed(step) if step.undoes.is_some() => (step, "completed", "the undo is complete".to_owned()),
        Recovered::Completed(step) => (step, "completed", format!("its {} landed", count(step.commits, "commit"))),
        Recovered::RolledBack { step, kept } if kept.is_empty() => {
            (step, "rolled_back", "the branch is as it was before".to_owned())
        }
        Recovered::RolledBack { step, kept } => (
            step,
            "rolled_back",
            format!("the branch is as it was before; your changes to {} are kept, and may include fixes", list(kept)),
        ),
        Recovered::Abandoned(step) => {
            (step, "abandoned", "HEAD has moved since, so nothing was touched; check `git status`".to_owned())
        }
    };
    recorder.observe(&Event::Recovered { of_run: step.run.clone(), outcome: outcome.to_owned() });
    Ok(Some(format!("recovered interrupted run {}: {said}", step.run)))
}

/// Settles what a killed fix cycle left in this worktree, and says how. The caller holds the lock.
pub fn recover_cycle(repo: &Repo) -> Result<Option<String>> {
    let Some(Leftovers { are_stashed, moved_from }) = repo.in_place().clear_interrupted_work()? else {
        return Ok(None);
    };
    let stashed = are_stashed.then_some("an interrupted fix cycle had left changes here; they are in `git stash list`");
    let Some(start) = moved_from.map(|start| start.to_string()) else { return Ok(stashed.map(str::to_owned)) };
    let message = format!(
        "a fix cycle was killed here at {}, and the commits since may be its fixer's, unverified",
        short(&start)
    );
    let next = format!("keep them, or drop them with `git reset --hard {}`; then go on", short(&start));
    Err(Halt::Worded(crate::model::halt::Wording {
        output: stashed.map(str::to_owned),
        ..Halt::new(message, next).wording()
    })
    .into())
}
