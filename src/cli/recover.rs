//! `git fix recover`

use super::exit::Exit;
use super::screen::Silent;
use super::{CommandResult, find_repo, print};
use crate::model::text::one_line;
use crate::workflow::recover;

/// Settle a run that was killed while it landed
///
/// Leaves the branch wholly old or wholly new, and keeps any file that you have edited since. Every
/// other command does this first, too. In the worktree of a fix cycle that was killed, it also stashes
/// what the fixer left.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # After a crash or kill -9, before going on with git
  git fix recover")]
pub struct Args {}

pub fn run(_: &Args) -> CommandResult {
    let repo = find_repo()?;
    repo.forks().forget_half_made()?;
    let mut said = recover::landing(&repo, &Silent)?;
    if repo.in_place().has_marker() {
        let _lock = repo.locks().lock_worktree()?;
        said = recover::cycle(&repo)?.or(said);
    }
    print::out(&format!("{}\n", one_line(said.as_deref().unwrap_or("nothing to recover"))));
    Ok(Exit::Done)
}
