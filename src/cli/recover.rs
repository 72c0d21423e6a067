//! `git fix recover`

use super::exit::Exit;
use super::screen::Silent;
use super::{CommandResult, find_repo, print};
use crate::model::text::one_line;
use crate::pipeline::delete_left_behind;
use crate::workflow::recover;

/// Settle what a killed run has left
///
/// Leaves the branch wholly old or wholly new, keeps any file that you have edited since, and gives
/// back the changes that a plan had stashed. Other commands do this first, if it is safe. In the worktree
/// of a fix cycle that was killed, it also stashes what the fixer left. It deletes the branches that a
/// killed --test-on-ci left on the forge.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # After a crash or kill -9, before going on with git
  git fix recover")]
pub struct Args {}

pub fn run(_: &Args) -> CommandResult {
    let repo = find_repo()?;
    repo.forks().remove_unused()?;
    let tell = |line: &str| print::out(&format!("{}\n", one_line(line)));
    let mut said = recover::settle(&repo, &Silent, true)?;
    said.iter().for_each(|line| tell(line));
    if repo.in_place().has_marker() {
        let _lock = repo.locks().lock_worktree()?;
        said.extend(recover::cycle(&repo)?.inspect(|line| tell(line)));
    }
    said.extend(delete_left_behind(&repo)?.inspect(|line| tell(line)));
    // Only now are the objects that the killed run had protected no longer needed.
    repo.forks().remove_unused()?;
    if said.is_empty() {
        tell("nothing to recover");
    }
    Ok(Exit::Done)
}
