//! `git fix lint --staged` as a step of `git commit`.

use super::exit::Exit;
use super::screen::Screen;
use super::target::for_staged;
use super::{CommandResult, load_settings, open_repo, print, render};
use crate::model::Halt;
use crate::model::halt::UncommittedHalt;
use crate::model::text::count;
use crate::pipeline::{Context, Options, Snapshot};
use crate::repo::{Repo, is_in_own_hook};
use crate::workflow::lint;

/// A fix that cannot be made is no reason to refuse the commit, so this blocks only if going on would do harm.
pub fn run() -> CommandResult {
    // A run that shows its own commits to the hook has chosen its fixes already.
    if is_in_own_hook() {
        return Ok(Exit::Done);
    }
    let repo = open_repo()?;
    // What a merge stages is the other side's work.
    if repo.refs().commit_named("MERGE_HEAD")?.is_some() || !has_staged_changes(&repo)? {
        return Ok(Exit::Done);
    }
    let settings = load_settings(&repo)?;
    let (options, why_only_shown) = for_staged(&repo, Options::default())?;
    let linters = match lint::choose(&repo, &settings, options.target, &[], Vec::new()) {
        Ok(linters) => linters,
        Err(error) => {
            print::warning(&format!("the staged files were not linted: {}", Halt::from(error)));
            return Ok(Exit::Done);
        }
    };
    let screen = Screen::new();
    let mut report = lint::lint(Context { repo: &repo, settings: &settings, options: &options, ui: &screen }, &linters);
    screen.clear();
    if report.uncommitted > 0 {
        // The usual last line offers an undo, which the commit that follows rules out.
        report.ending = Some(format!("staged {} for this commit", count(report.uncommitted, "fix")));
    }
    if let Some(diff) = &report.diff {
        print::err(&(print::diff(diff) + "\n"));
    }
    if report.uncommitted > 0 || report.diff.is_some() || report.halt.is_some() || report.needs_attention() {
        print::err(&render::as_text(&report));
    }
    if let Some(reason) = why_only_shown.filter(|_| report.diff.is_some()) {
        print::note(reason);
    }
    if repo.journal().has_pending_move() {
        return Ok(Exit::NeedsAttention);
    }
    // Git has decided by now that there is something to commit, and would make an empty commit.
    if report.uncommitted > 0 && !has_staged_changes(&repo)? {
        return Err(anyhow::Error::from(UncommittedHalt::NothingLeftToCommit).into());
    }
    Ok(Exit::Done)
}

fn has_staged_changes(repo: &Repo) -> anyhow::Result<bool> {
    Snapshot::of_index(repo).map(|snapshot| snapshot.commit != snapshot.head)
}
