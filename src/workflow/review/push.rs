//! The one way in which a branch is pushed: never with force.

use anyhow::Result;

use crate::model::halt::ReviewHalt;
use crate::repo::{Id, Remote, Repo};

/// Moves the remote's branch from `old` to `new`, or creates it if `old` is `None`.
/// Returns false, having pushed nothing, if the remote's branch is not at `old`.
pub fn push_forward(
    repo: &Repo,
    remote: &Remote,
    branch: &str,
    old: Option<Id>,
    new: Id,
    skip_hooks: bool,
) -> Result<bool> {
    if !skip_hooks {
        repo.remotes().run_pre_push_hook(remote, branch, old.unwrap_or(Id::null(new.kind())), new)?;
    }
    // Without this check, a push would bring back a branch that somebody has deleted or wound back.
    if repo.remotes().branch_tip(remote, branch)? != old {
        return Ok(false);
    }
    let Err(error) = repo.remotes().push(remote, new, branch) else { return Ok(true) };
    match repo.remotes().branch_tip(remote, branch) {
        // The push arrived, and only the answer was lost.
        Ok(Some(now)) if now == new => Ok(true),
        Ok(now) if now != old => Ok(false),
        _ => Err(ReviewHalt::PushFailed { remote: remote.name.clone(), output: format!("{error:#}") }.into()),
    }
}
