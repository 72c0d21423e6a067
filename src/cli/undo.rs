//! `git fix undo`

use super::exit::Exit;
use super::screen::Silent;
use super::{CommandResult, open_repo, print};
use crate::model::text::{count, one_line, short};
use crate::workflow::undo::{Undone, undo};

/// Take back the last run on this branch
///
/// Moves the branch, the index and the changed files back to where the run found them, and leaves
/// other uncommitted work alone. It refuses if the branch has later commits, or if a file that the
/// run changed has been edited since. Run it again to take back the run before. A branch that
/// --branch created is deleted.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Take back the commits that the last run landed
  git fix undo")]
pub struct Args {}

pub fn run(_: &Args) -> CommandResult {
    let Some(Undone { landing, branch, was_pushed }) = undo(&open_repo()?, &Silent)? else {
        print::out("nothing to undo\n");
        return Ok(Exit::Done);
    };
    let (old, new) = (landing.old.to_string(), landing.new.to_string());
    let place = one_line(branch.as_deref().unwrap_or("HEAD"));
    print::out(&format!(
        "undid {} of run {}; {place} is at {} (was {})\n",
        count(landing.commits, "commit"),
        landing.run,
        short(&old),
        short(&new)
    ));
    if was_pushed {
        print::note("those commits were pushed, and the remote still has them");
    }
    Ok(Exit::Done)
}
