//! `git fix undo`: a landing in reverse.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::audit::Recorder;
use crate::model::halt::{RunHalt, UncommittedHalt};
use crate::model::{Event, Observer};
use crate::pipeline::{no_unfinished_operation, nothing_halfway, recover_landing, reversed};
use crate::repo::{BranchMove, Lock, Repo, Rewrite};

pub enum Undone {
    Move {
        /// The landing that was taken back.
        landing: BranchMove,
        /// The branch that is checked out now.
        branch: Option<String>,
        was_amend: bool,
        was_pushed: bool,
    },
    Rewrite {
        run: String,
        rewrite: Rewrite,
    },
    /// The uncommitted work that this run had fixed is gone, so only its record was removed.
    Forgotten {
        run: String,
    },
}

/// Takes back the latest landing on the current branch; `None` if there is none anywhere.
pub fn undo(repo: &Repo, screen: &dyn Observer) -> Result<Option<Undone>> {
    let lock = repo.locks().lock_worktree()?;
    let recorder = Recorder::new(repo, screen);
    recover_landing(repo, &lock, &recorder)?;
    let Some((landing, rewrite)) = landing_at_head(repo)? else { return Ok(None) };
    let back = BranchMove {
        run: recorder.run().to_owned(),
        old: landing.new,
        new: landing.old,
        undoes: Some(landing.run.clone()),
        findings: BTreeMap::new(),
        ..landing.clone()
    };
    if let Some(rewrite) = rewrite {
        return undo_rewrite(repo, &lock, &recorder, (landing.run, rewrite), &back).map(Some);
    }
    let was_amend = is_amend(repo, &landing)?;
    if was_amend {
        nothing_halfway(repo)?;
    } else {
        no_unfinished_operation(repo)?;
    }
    let was_pushed = repo.history().is_pushed(landing.new)?;
    repo.landing().land(&lock, &back)?;
    recorder.observe(&Event::Undone {
        of_run: landing.run.clone(),
        branch: back.branch,
        old: back.old.to_string(),
        new: back.new.to_string(),
    });
    Ok(Some(Undone::Move { landing, branch: repo.refs().current_branch()?, was_amend, was_pushed }))
}

fn is_amend(repo: &Repo, landing: &BranchMove) -> Result<bool> {
    Ok(!repo.history().is_ancestor(landing.old, landing.new)?)
}

fn undo_rewrite(
    repo: &Repo,
    lock: &Lock,
    observer: &dyn Observer,
    (run, rewrite): (String, Rewrite),
    back: &BranchMove,
) -> Result<Undone> {
    repo.rewriter().load(&run)?;
    let reversed = reversed(repo, &run, &rewrite);
    let is_as_left = reversed.as_ref().is_ok_and(|reversed| reversed.files.old == rewrite.files.new);
    // Undoing it would bring discarded work back, and its record would keep the earlier runs from being undone.
    if !is_as_left && is_discarded(repo, &rewrite)? {
        repo.journal().forget(&run)?;
        return Ok(Undone::Forgotten { run });
    }
    repo.landing().rewrite(lock, back, &reversed?)?;
    let head = rewrite.head.clone().unwrap_or_default();
    observer.observe(&Event::Undone { of_run: run.clone(), branch: back.branch.clone(), old: head.clone(), new: head });
    Ok(Undone::Rewrite { run, rewrite })
}

/// Whether none of the files that were rewritten has an uncommitted change any more.
fn is_discarded(repo: &Repo, rewrite: &Rewrite) -> Result<bool> {
    let uncommitted = repo.worktree().uncommitted_paths()?;
    for &pair in rewrite.index.iter().chain([&rewrite.files]) {
        if repo.rewriter().changed(pair)?.iter().any(|path| uncommitted.contains(path)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The landing that HEAD is the result of. Where there are landings and none is that, the halt says why.
fn landing_at_head(repo: &Repo) -> Result<Option<(BranchMove, Option<Rewrite>)>> {
    let head = repo.refs().head()?;
    let journal = repo.journal();
    let records = journal.landings().collect::<Result<Vec<_>>>()?;
    let Some(latest) = records.first() else { return Ok(None) };
    // Uncommitted work is a worktree's own, and so is a detached HEAD. There the branch does not say where a landing was.
    let here = records.iter().filter(|record| {
        let goes_with_branch = head.branch.is_some() && record.rewrite.is_none();
        record.step.branch == head.branch && (goes_with_branch || journal.landed_here(record))
    });
    let here: Vec<_> = here.collect();
    for record in &here {
        let is_at_head = match &record.rewrite {
            Some(rewrite) => repo.rewriter().is_at_head(&record.step, rewrite)?,
            None => Some(record.step.new) == head.commit,
        };
        if is_at_head {
            return Ok(Some((record.step.clone(), record.rewrite.clone())));
        }
    }
    let Some(record) = here.first() else { return Err(RunHalt::NothingToUndoHere(latest.step.branch.clone()).into()) };
    let last = &record.step;
    let run = last.run.clone();
    Err(match head.commit {
        _ if record.rewrite.is_some() => UncommittedHalt::HeadMovedSince { run }.into(),
        Some(commit) if repo.history().is_ancestor(last.new, commit)? && is_amend(repo, last)? => {
            UncommittedHalt::MovedSinceAmend { run, before: last.old.to_string(), after: last.new.to_string() }.into()
        }
        Some(commit) if repo.history().is_ancestor(last.new, commit)? => {
            RunHalt::BranchMovedOn { run, old: last.old.to_string(), new: last.new.to_string() }.into()
        }
        _ => RunHalt::CommitsGone { run }.into(),
    })
}
