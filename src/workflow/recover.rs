//! `git fix recover`: settles what a killed run has left.

use anyhow::Result;

use crate::audit::Recorder;
use crate::model::Observer;
use crate::model::halt::CycleHalt;
use crate::pipeline::recover_landing;
use crate::repo::{Leftovers, Repo};

/// Settles an interrupted landing or undo, if there is one, and says how.
pub fn landing(repo: &Repo, screen: &dyn Observer) -> Result<Option<String>> {
    if !repo.journal().has_pending_move() {
        return Ok(None);
    }
    recover_landing(repo, &repo.locks().lock_worktree()?, &Recorder::new(repo, screen))
}

/// Settles what a killed fix cycle left in this worktree, and says how. The caller holds the lock.
pub fn cycle(repo: &Repo) -> Result<Option<String>> {
    let Some(Leftovers { are_stashed, moved_from }) = repo.in_place().clear_interrupted_work()? else {
        return Ok(None);
    };
    if let Some(start) = moved_from {
        return Err(CycleHalt::Killed { start: start.to_string(), has_stashed: are_stashed }.into());
    }
    Ok(are_stashed.then(|| CycleHalt::STASHED.to_owned()))
}
