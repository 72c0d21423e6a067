//! Runs the user's pre-commit and commit-msg hooks, which plumbing would skip.

use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::Result;

use super::commits::PlannedCommit;
use crate::model::Observer;
use crate::model::halt::{Rejection, RunHalt};
use crate::model::text::list;
use crate::pipeline::message;
use crate::repo::{Id, Repo, UserHook};
use crate::verify::{Tester, log};

/// Shows the whole of `plan` to the pre-commit hook, and each message to the commit-msg hook, which may edit it.
/// Returns a note for the user, if there is one.
pub fn run_hooks(
    repo: &Repo,
    tester: &mut Tester<'_>,
    observer: &dyn Observer,
    start: Id,
    plan: &mut [PlannedCommit],
) -> Result<Option<String>> {
    let Some(tree) = plan.last().map(|planned| planned.tree) else { return Ok(None) };
    let note = pre_commit(repo, tester, observer, start, tree)?;
    tester.leave()?;
    if let Some(hook) = repo.hooks().find("commit-msg")? {
        let total = plan.len();
        let log = tester.new_log()?;
        for (done, planned) in plan.iter_mut().enumerate() {
            observer.progress("commit-msg hook", Some((done, total)));
            planned.message = commit_msg(repo, tester, &hook, &log, &planned.message)?;
        }
    }
    for planned in plan {
        planned.passed_hooks = true;
    }
    Ok(note)
}

/// Runs the pre-commit hook once, in a fork where the whole change is staged.
/// Returns a note if the hook changed files, which no tier has seen and so do not land.
fn pre_commit(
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
        return Err(rejection(None, path).into());
    }
    let changed = tester.fork()?.paths_unlike(tree)?;
    if changed.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!("the pre-commit hook changed {}; its changes were not committed", list(changed))))
}

/// The message as the hook leaves it. The hook runs in the user's checkout, because many read the branch's name.
fn commit_msg(
    repo: &Repo,
    tester: &Tester<'_>,
    hook: &UserHook,
    (path, log): &(PathBuf, File),
    text: &str,
) -> Result<String> {
    let draft = tempfile::Builder::new().prefix("COMMIT_EDITMSG").tempfile_in(repo.state_dir())?;
    fs::write(draft.path(), text)?;
    log.set_len(0)?;
    let accepted = tester.supervise(hook.command().arg(draft.path()).dir(repo.root()), log)?.success();
    let edited = String::from_utf8_lossy(&fs::read(draft.path())?).replace('\0', "");
    if !accepted || edited.trim().is_empty() {
        return Err(rejection(Some(message::subject(text).to_owned()), path.clone()).into());
    }
    Ok(format!("{}\n", edited.trim()))
}

fn rejection(subject: Option<String>, log: PathBuf) -> RunHalt {
    RunHalt::HookRejected(Rejection { subject, output: log::tail(&log::read(&log)), log })
}
