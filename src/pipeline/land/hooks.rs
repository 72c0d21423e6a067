//! Runs the user's pre-commit hook, which plumbing would skip.

use anyhow::Result;

use crate::model::Observer;
use crate::model::halt::{Rejection, RunHalt};
use crate::model::text::list;
use crate::repo::{Id, Repo};
use crate::verify::{Tester, log};

/// Runs the pre-commit hook once, in a fork where the whole change is staged.
/// Returns a note if the hook changed files, which no tier has seen and so do not land.
pub fn pre_commit(
    repo: &Repo,
    tester: &mut Tester<'_>,
    observer: &dyn Observer,
    start: Id,
    tree: Id,
) -> Result<Option<String>> {
    let Some(hook) = repo.hooks().find("pre-commit")? else { return Ok(None) };
    observer.progress("pre-commit hook", None);
    let (path, file) = tester.new_log()?;
    let prepared = tester.prepare(tree, &file)?;
    tester.fork()?.stage_against(start)?;
    if !prepared || !tester.in_fork(hook.command(), &file)?.success() {
        let output = log::tail(&log::read(&path));
        return Err(RunHalt::HookRejected(Rejection { subject: None, output, log: path }).into());
    }
    let changed = tester.fork()?.paths_unlike(tree)?;
    if changed.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!("the pre-commit hook changed {}; its changes were not committed", list(changed))))
}
