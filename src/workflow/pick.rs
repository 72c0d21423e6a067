//! `git fix pick`: commits made elsewhere are cherry-picked in a fixed order, and land all or not at all.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;

use super::report::Report;
use crate::model::halt::{RunHalt, WayOn};
use crate::model::text::short;
use crate::model::{Failure, Finding, Halt, Header, Observer, RepoPath, Verdict};
use crate::pipeline::{self, Context, Goal, ItemId, Run, Session, message};
use crate::repo::{CherryPick, Fate, Id, NamedFork, Repo, StoredCommit};

/// A commit to pick, with the paths that it changes.
struct Pick {
    commit: StoredCommit,
    paths: Vec<RepoPath>,
}

/// The commits of each sequence keep their order.
pub fn pick(context: Context<'_>, sequences: Vec<Vec<StoredCommit>>) -> Report {
    let result = pipeline::run(context, Goal::of("pick"), |run| pick_all(run, in_order(context.repo, sequences)?));
    Report::new(result, Header::default())
}

/// The fork's commits that no branch holds, and that have not been picked in any way.
pub fn unpicked(repo: &Repo, fork: &NamedFork) -> Result<Vec<Id>> {
    let Some(head) = fork.head else { return Ok(Vec::new()) };
    let history = repo.history();
    // The commits under `tip` that no branch, remote branch or tag holds.
    let loose = |tip: Id| [&tip.to_string(), "--not", "--branches", "--remotes", "--tags"].map(str::to_owned).to_vec();
    let mut commits = history.commits(&[loose(head), vec![fork.from.to_string()]].concat())?;
    if !commits.is_empty()
        && repo.root() != fork.path
        && let Some(here) = repo.refs().commit_named("HEAD")?
    {
        let with_no_copy_here = ["--cherry-pick", "--right-only", &format!("{here}...{head}")].map(str::to_owned);
        let uncopied = history.commits(&with_no_copy_here)?;
        commits.retain(|commit| uncopied.contains(commit));
    }
    for record in repo.journal().landings() {
        let step = record?.step;
        let has_landed = |commit: &Id| step.findings.get(&commit.to_string()) == Some(&Fate::Landed);
        // A landing counts only while a ref holds it.
        if commits.iter().any(has_landed) && history.commits(&loose(step.new)).is_ok_and(|found| found.is_empty()) {
            commits.retain(|commit| !has_landed(commit));
        }
    }
    Ok(commits)
}

/// Sequences go by the first path that they touch, then by their commits' ids. Each commit comes once.
fn in_order(repo: &Repo, mut sequences: Vec<Vec<StoredCommit>>) -> Result<Vec<Pick>> {
    // The longest go first here, so that a commit that was also named on its own stays in its sequence.
    sequences
        .sort_by_key(|commits| (Reverse(commits.len()), commits.iter().map(|commit| commit.id).collect::<Vec<_>>()));
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for commits in sequences {
        if commits.iter().all(|commit| seen.contains(&commit.id)) {
            continue;
        }
        let mut picks = Vec::new();
        for commit in commits {
            seen.insert(commit.id);
            let paths = repo.trees().changed_paths(repo.history().tree_before(&commit)?, commit.tree)?;
            picks.push(Pick { commit, paths });
        }
        kept.push(picks);
    }
    kept.sort_by_cached_key(|picks| {
        let first_path = picks.iter().flat_map(|pick| &pick.paths).min().cloned();
        (first_path, picks.iter().map(|pick| pick.commit.id).collect::<Vec<_>>())
    });
    seen.clear();
    Ok(kept.into_iter().flatten().filter(|pick| seen.insert(pick.commit.id)).collect())
}

fn pick_all(run: &mut Run<'_>, picks: Vec<Pick>) -> Result<()> {
    let repo = run.context().repo;
    let ids: Vec<ItemId> = picks.iter().map(|pick| add_item(run, pick)).collect();
    let mut session = Session::begin(run, None)?;
    let start = session.tip();
    let picked_before = picked_before(repo, start, &picks)?;
    session.tester().place()?.check_out(start)?;
    for (done, (pick, &id)) in picks.into_iter().zip(&ids).enumerate() {
        session.run.progress("picking", Some((done, ids.len())));
        if picked_before.contains(&pick.commit.id) && !is_reverted(repo, &pick, session.planned_tree()?)? {
            session.leave_out(id, Verdict::AlreadyThere);
        } else {
            pick_one(&mut session, id, pick.commit)?;
        }
    }
    session.test_together("all picks", WayOn::PickFewer)?;
    session.land()
}

fn add_item(run: &mut Run<'_>, Pick { commit, paths }: &Pick) -> ItemId {
    let file = paths.first().map(RepoPath::to_string);
    let finding = Finding { file, summary: message::subject(&commit.message).to_owned(), ..Finding::default() };
    let sha = commit.id.to_string();
    let finding_id = message::finding_ids(&commit.message).next().unwrap_or(short(&sha));
    run.add_commit(commit.id, finding_id.to_owned(), finding)
}

fn pick_one(session: &mut Session<'_, '_>, id: ItemId, commit: StoredCommit) -> Result<()> {
    let planned = session.planned_tree()?;
    match session.tester().fork()?.cherry_pick(commit.id, planned)? {
        CherryPick::Tree(tree) if tree == planned => session.leave_out(id, Verdict::AlreadyThere),
        CherryPick::Tree(tree) => {
            let inspected = session.inspect(id, tree, WayOn::LeaveCommitOut)?;
            session.plan_copy(id, commit, tree, inspected)?;
        }
        CherryPick::Conflicts(paths) => {
            let halt = Halt::from(RunHalt::PickConflict { commit: commit.id.to_string(), paths });
            session.leave_out(id, Failure::reread(halt.to_string()).into());
            return Err(halt.into());
        }
    }
    Ok(())
}

/// The commits that `head` holds, themselves or through an earlier pick.
fn picked_before(repo: &Repo, head: Id, picks: &[Pick]) -> Result<HashSet<Id>> {
    let commits = || picks.iter().map(|pick| pick.commit.id);
    let mut held = HashSet::new();
    for commit in commits() {
        if repo.history().is_ancestor(commit, head)? {
            held.insert(commit);
        }
    }
    for record in repo.journal().landings() {
        let step = record?.step;
        let had: Vec<Id> = commits().filter(|commit| step.findings.contains_key(&commit.to_string())).collect();
        if !had.is_empty() && repo.history().is_ancestor(step.new, head)? {
            held.extend(had);
        }
    }
    Ok(held)
}

/// Whether `tree` has each file that the commit changes as it was before.
fn is_reverted(repo: &Repo, pick: &Pick, tree: Id) -> Result<bool> {
    let before = repo.history().tree_before(&pick.commit)?;
    for path in &pick.paths {
        if repo.objects().entry(tree, path)? != repo.objects().entry(before, path)? {
            return Ok(false);
        }
    }
    Ok(!pick.paths.is_empty())
}
