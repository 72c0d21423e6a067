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
/// --branch created is deleted. After --staged or --no-commit, it takes the fixes out of your
/// uncommitted work, and keeps your edits to other lines.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Take back the commits that the last run landed
  git fix undo")]
pub struct Args {}

pub fn run(_: &Args) -> CommandResult {
    match undo(&open_repo()?, &Silent)? {
        None => print::out("nothing to undo\n"),
        Some(Undone::Move { landing, branch, was_amend, was_pushed }) => {
            let (old, new) = (landing.old.to_string(), landing.new.to_string());
            let place = one_line(branch.as_deref().unwrap_or("HEAD"));
            let what = if was_amend { "the amend".to_owned() } else { count(landing.commits, "commit") };
            print::out(&format!(
                "undid {what} of run {}; {place} is at {} (was {})\n",
                landing.run,
                short(&old),
                short(&new)
            ));
            if was_pushed {
                print::note("those commits were pushed, and the remote still has them");
            }
        }
        Some(Undone::Rewrite { run, rewrite }) => {
            let place = if rewrite.index.is_some() { "the index and your files" } else { "your files" };
            print::out(&format!("undid {} of run {run} in {place}\n", count(rewrite.fixes, "fix")));
        }
        Some(Undone::Forgotten { run }) => print::out(&format!(
            "the uncommitted work that run {run} fixed is gone, so nothing changed; undo again for the run before\n"
        )),
    }
    Ok(Exit::Done)
}
