//! `git fix undo`: a landing in reverse.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::audit::Recorder;
use crate::model::halt::RunHalt;
use crate::model::{Event, Observer};
use crate::pipeline::{no_unfinished_operation, recover_landing};
use crate::repo::{BranchMove, Repo};

pub struct Undone {
    /// The landing that was taken back.
    pub landing: BranchMove,
    /// The branch that is checked out now.
    pub branch: Option<String>,
    pub was_pushed: bool,
}

/// Takes back the latest landing on the current branch; `None` if there is none anywhere.
pub fn undo(repo: &Repo, screen: &dyn Observer) -> Result<Option<Undone>> {
    let lock = repo.locks().lock_worktree()?;
    let recorder = Recorder::new(repo, screen);
    recover_landing(repo, &lock, &recorder)?;
    let Some(landing) = landing_at_head(repo)? else { return Ok(None) };
    no_unfinished_operation(repo)?;

    let back = BranchMove {
        run: recorder.run().to_owned(),
        old: landing.new,
        new: landing.old,
        undoes: Some(landing.run.clone()),
        findings: BTreeMap::new(),
        ..landing.clone()
    };
    let was_pushed = repo.history().is_pushed(landing.new)?;
    repo.landing().land(&lock, &back)?;
    recorder.observe(&Event::Undone {
        of_run: landing.run.clone(),
        branch: back.branch,
        old: back.old.to_string(),
        new: back.new.to_string(),
    });
    Ok(Some(Undone { landing, branch: repo.refs().current_branch()?, was_pushed }))
}

/// The landing that HEAD is the result of. Where there are landings and none is that, the halt says why.
fn landing_at_head(repo: &Repo) -> Result<Option<BranchMove>> {
    let head = repo.refs().head()?;
    let journal = repo.journal();
    let records = journal.landings().collect::<Result<Vec<_>>>()?;
    let Some(latest) = records.first() else { return Ok(None) };
    // Every worktree can have a detached HEAD, so there the branch does not say where a landing was.
    let here = records
        .iter()
        .filter(|record| record.step.branch == head.branch && (head.branch.is_some() || journal.landed_here(record)));
    let here: Vec<&BranchMove> = here.map(|record| &record.step).collect();
    if let Some(&landing) = here.iter().find(|landing| Some(landing.new) == head.commit) {
        return Ok(Some(landing.clone()));
    }
    let Some(last) = here.first() else { return Err(RunHalt::NothingToUndoHere(latest.step.branch.clone()).into()) };
    let run = last.run.clone();
    Err(match head.commit {
        Some(commit) if repo.history().is_ancestor(last.new, commit)? => {
            RunHalt::BranchMovedOn { run, old: last.old.to_string(), new: last.new.to_string() }.into()
        }
        _ => RunHalt::CommitsGone { run }.into(),
    })
}
