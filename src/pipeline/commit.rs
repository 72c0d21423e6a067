//! From passed trees to commits: the user's hooks, and signing.

use std::fs;

use anyhow::Result;

use super::message;
use crate::model::text::list;
use crate::model::{Halt, Observer};
use crate::repo::{Id, Repo, UserHook};
use crate::verify::{Tester, log};

/// A commit to be made.
#[derive(Debug)]
pub struct Planned {
    pub tree: Id,
    pub message: String,
    /// The author line of a commit that is picked.
    pub author: Option<Vec<u8>>,
    /// The user's hooks have accepted it.
    pub is_vetted: bool,
    /// The items that it fixes.
    pub items: Vec<usize>,
}

/// Shows the whole of `plan` to the pre-commit hook, and each message to the commit-msg hook, which may edit it.
pub fn vet(
    repo: &Repo,
    tester: &mut Tester<'_>,
    observer: &dyn Observer,
    start: Id,
    plan: &mut [Planned],
) -> Result<Option<String>> {
    let Some(tree) = plan.last().map(|planned| planned.tree) else { return Ok(None) };
    let note = pre_commit(repo, tester, observer, start, tree)?;
    tester.leave()?;
    if let Some(hook) = repo.hooks().find("commit-msg")? {
        let (total, log) = (plan.len(), tester.new_log()?);
        for (done, planned) in plan.iter_mut().enumerate() {
            observer.progress("commit-msg hook", Some((done, total)));
            planned.message = checked_message(repo, tester, &hook, &log, &planned.message)?;
        }
    }
    plan.iter_mut().for_each(|planned| planned.is_vetted = true);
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
        let halt = rejected("pre-commit hook rejected the change", &path);
        return Err(Halt::Worded(crate::model::halt::Wording {
            next: format!("{}; it ran in a fork, on a detached HEAD", halt.wording().next),
            ..halt.wording()
        })
        .into());
    }
    let changed = tester.fork()?.paths_unlike(tree)?;
    Ok((!changed.is_empty())
        .then(|| format!("the pre-commit hook changed {}; its changes were not committed", list(changed))))
}

pub fn commit_all(repo: &Repo, observer: &dyn Observer, start: Id, plan: &[Planned]) -> Result<Vec<Id>> {
    let committer = repo.commits().committer()?;
    let mut commits = Vec::new();
    for planned in plan {
        observer.progress("committing", Some((commits.len(), plan.len())));
        let parent = commits.last().copied().unwrap_or(start);
        commits.push(committer.commit(planned.tree, parent, planned.author.as_deref(), &planned.message)?);
    }
    Ok(commits)
}

/// The hook runs in the user's checkout, because many read the branch's name.
fn checked_message(
    repo: &Repo,
    tester: &Tester<'_>,
    hook: &UserHook,
    (path, log): &(std::path::PathBuf, fs::File),
    text: &str,
) -> Result<String> {
    let draft = tempfile::Builder::new().prefix("COMMIT_EDITMSG").tempfile_in(repo.state_dir())?;
    fs::write(draft.path(), text)?;
    log.set_len(0)?;
    let accepted = tester.supervise(hook.command().arg(draft.path()).dir(repo.root()), log)?.success();
    let edited = String::from_utf8_lossy(&fs::read(draft.path())?).replace('\0', "");
    if !accepted || edited.trim().is_empty() {
        return Err(rejected(&format!("commit-msg hook rejected `{}`", message::subject(text)), path).into());
    }
    Ok(format!("{}\n", edited.trim()))
}

fn rejected(what: &str, path: &std::path::Path) -> Halt {
    Halt::new(format!("{what}, see {}", path.display()), "satisfy the hook, or pass --no-verify to skip it")
        .showing(log::tail(&log::read(path)))
}
