//! Runs the user's pre-commit hook, which plumbing would skip.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;

use crate::model::halt::{Rejection, RunHalt};
use crate::model::{Observer, RepoPath};
use crate::pipeline::inspect::changed_runs;
use crate::repo::{Id, Repo, UserHook};
use crate::verify::{Tester, log};

/// A hook that fails because it has changed files is run again, as the user would. One tool may undo another's work.
const MOST_RUNS: usize = 4;

/// What the hook has changed.
pub struct Rewrites {
    /// With its changes to the files that satisfied it before.
    pub tree: Id,
    /// The files that it changes without the fixes too.
    pub left: Vec<RepoPath>,
}

struct HookRun {
    passed: bool,
    /// The files that it left.
    tree: Id,
    log: PathBuf,
}

/// Runs the hook in a fork where the change from the commit `parent` to `tree` is staged.
pub fn pre_commit(
    repo: &Repo,
    tester: &mut Tester<'_>,
    observer: &dyn Observer,
    parent: Id,
    tree: Id,
) -> Result<Rewrites> {
    let unchanged = Rewrites { tree, left: Vec::new() };
    let Some(hook) = repo.hooks().find("pre-commit")? else { return Ok(unchanged) };
    observer.progress("pre-commit hook", None);
    let accepted = until_accepted(tester, &hook, parent, tree)?;
    if accepted == tree {
        return Ok(unchanged);
    }
    // With the change turned round, the hook is shown the same files as they were before it.
    let before = repo.objects().tree_of(parent)?;
    let reversed = run(tester, &hook, repo.commits().scratch_commit(tree, parent)?, before)?;
    let (mut entries, mut left) = (Vec::new(), Vec::new());
    for path in repo.trees().changed_paths(tree, accepted)? {
        let runs = |old, new| changed_runs(repo, (old, new), &path);
        let fixed = runs(before, tree)?;
        let was_satisfied = if reversed.passed || reversed.tree != before {
            // A hook that also lints makes the very fixes again, which says nothing of the format.
            let is_fixed =
                |own: &Range<usize>| fixed.iter().any(|(old, _)| old.start <= own.start && own.end <= old.end);
            let own_runs = runs(before, reversed.tree)?;
            own_runs.is_empty()
                || (own_runs.iter().all(|(own, _)| is_fixed(own))
                    && letters(repo, reversed.tree, &path)? == letters(repo, tree, &path)?)
        } else {
            // It stopped at what the fixes mend, before it came to format. So the place of its changes has to tell.
            let is_at_fix =
                |own: &Range<usize>| fixed.iter().any(|(_, new)| own.start <= new.end && new.start <= own.end);
            runs(tree, accepted)?.iter().all(|(own, _)| is_at_fix(own))
        };
        if was_satisfied {
            let entry = repo.objects().entry(accepted, &path)?;
            entries.push((path, entry));
        } else {
            left.push(path);
        }
    }
    Ok(Rewrites { tree: repo.objects().edit_tree(tree, &entries)?, left })
}

/// What formatting leaves alone of a file.
fn letters(repo: &Repo, tree: Id, path: &RepoPath) -> Result<Vec<u8>> {
    let mut content = repo.objects().file(tree, &path.to_string())?.unwrap_or_default();
    content.retain(|byte| !byte.is_ascii_whitespace() && !byte.is_ascii_punctuation());
    Ok(content)
}

/// The tree that the hook leaves when it passes.
fn until_accepted(tester: &mut Tester<'_>, hook: &UserHook, parent: Id, mut tree: Id) -> Result<Id> {
    let mut runs = 0;
    loop {
        let HookRun { passed, tree: after, log } = run(tester, hook, parent, tree)?;
        runs += 1;
        if passed {
            return Ok(after);
        }
        if after == tree || runs == MOST_RUNS {
            let output = log::tail(&log::read(&log));
            return Err(RunHalt::HookRejected(Rejection { subject: None, output, log }).into());
        }
        tree = after;
    }
}

fn run(tester: &mut Tester<'_>, hook: &UserHook, head: Id, tree: Id) -> Result<HookRun> {
    tester.must_prepare(tree)?;
    let (log, file) = tester.new_log()?;
    tester.fork()?.stage_against(head)?;
    let passed = tester.in_fork(hook.command(), &file)?.success();
    let changed = tester.fork()?.paths_unlike(tree)?;
    let tree = if changed.is_empty() { tree } else { tester.fork()?.snapshot(tree, |path| changed.contains(path))? };
    Ok(HookRun { passed, tree, log })
}
