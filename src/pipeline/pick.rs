//! Commits made elsewhere are cherry-picked in a fixed order, tested once, and land all or not at all.

use std::collections::HashSet;

use anyhow::Result;

use super::commit::Planned;
use super::item::Item;
use super::policy::OnFailure;
use super::run::{Context, Run, run};
use super::{Report, inspect, message, round, test};
use crate::model::text::{list, short};
use crate::model::{Finding, Halt, Header, Observer, RepoPath, Verdict};
use crate::repo::{CherryPick, Fate, Id, NamedFork, Repo, StoredCommit};
use crate::verify::log;

/// The commits of each sequence keep their order.
pub fn pick(context: Context<'_>, sequences: Vec<Vec<StoredCommit>>) -> Report {
    run(context, "pick", Header::default(), |run| run.pick(in_order(context.repo, sequences)?))
}

/// The fork's commits that no branch holds, and that have not been picked in any way.
pub fn unpicked(repo: &Repo, fork: &NamedFork) -> Result<Vec<Id>> {
    let Some(head) = fork.head else { return Ok(Vec::new()) };
    let not = ["--not", "--branches", "--remotes", "--tags"].map(str::to_owned);
    let mut commits =
        repo.history().commits(&[[head.to_string()].as_slice(), &not, &[fork.from.to_string()]].concat())?;
    if let (Some(here), [_, ..]) =
        (repo.refs().commit_named("HEAD")?.filter(|_| repo.root() != fork.path), commits.as_slice())
    {
        let unlike = repo.history().commits(&[
            "--cherry-pick".to_owned(),
            "--right-only".to_owned(),
            format!("{here}...{head}"),
        ])?;
        commits.retain(|commit| unlike.contains(commit));
    }
    for record in repo.journal().landings() {
        let step = record?.step;
        let has = |commit: &Id| step.findings.get(&commit.to_string()) == Some(&Fate::Landed);
        if commits.iter().any(has)
            && repo
                .history()
                .commits(&[[step.new.to_string()].as_slice(), &not].concat())
                .is_ok_and(|loose| loose.is_empty())
        {
            commits.retain(|commit| !has(commit));
        }
    }
    Ok(commits)
}

/// By first path touched, then by commit id; each commit once.
fn in_order(repo: &Repo, mut sequences: Vec<Vec<StoredCommit>>) -> Result<Vec<StoredCommit>> {
    // A commit that was also named on its own stays in its sequence.
    sequences.sort_by_key(|commits| {
        (std::cmp::Reverse(commits.len()), commits.iter().map(|commit| commit.id).collect::<Vec<_>>())
    });
    let (mut seen, mut keyed) = (HashSet::new(), Vec::new());
    for commits in sequences {
        let mut paths: Vec<RepoPath> = Vec::new();
        for commit in &commits {
            paths.extend(repo.trees().changed_paths(repo.history().tree_before(commit)?, commit.tree)?);
        }
        if commits.iter().filter(|commit| seen.insert(commit.id)).count() > 0 {
            keyed.push((paths.into_iter().min(), commits));
        }
    }
    keyed.sort_by_key(|(path, commits)| (path.clone(), commits.iter().map(|commit| commit.id).collect::<Vec<_>>()));
    seen.clear();
    Ok(keyed.into_iter().flat_map(|(_, commits)| commits).filter(|commit| seen.insert(commit.id)).collect())
}

impl Run<'_> {
    fn pick(&mut self, commits: Vec<StoredCommit>) -> Result<()> {
        let (repo, mut tree) = (self.context.repo, self.tree()?);
        for commit in &commits {
            let file = repo
                .trees()
                .changed_paths(repo.history().tree_before(commit)?, commit.tree)?
                .first()
                .map(RepoPath::to_string);
            let finding = Finding { file, summary: message::subject(&commit.message).to_owned(), ..Finding::default() };
            let fingerprint = commit.id.to_string();
            let id = message::finding_ids(&commit.message).next().unwrap_or(short(&fingerprint)).to_owned();
            self.items.push(Item { id, finding, fingerprint, ..Item::default() });
        }
        self.begin()?;
        let Some(bench) = &mut self.bench else { return Ok(()) };
        let (start, picked_before) = (tree, picked_before(repo, bench.start, &commits)?);
        bench.judge.tester.place()?.check_out(bench.start)?;
        let total = commits.len();
        for (index, (commit, item)) in commits.into_iter().zip(&mut self.items).enumerate() {
            self.recorder.progress("picking", Some((index, total)));
            let picked = if picked_before.contains(&commit.id) && !is_reverted(repo, &commit, tree)? {
                Ok(tree)
            } else {
                match bench.judge.tester.fork()?.cherry_pick(commit.id)? {
                    CherryPick::Tree(tree) => Ok(tree),
                    CherryPick::Conflicts(paths) => Err(paths),
                }
            };
            let after = picked.map_err(|paths| {
                let message = format!("conflict in {}", list(paths));
                item.verdict = Some(Verdict::verify_fail(&message));
                let next = format!("leave {} out, or make it again on top of the others", short(&item.fingerprint));
                Halt::new(message, next)
            })?;
            if after == tree {
                item.verdict = Some(Verdict::already_there());
                continue;
            }
            inspect::as_one(repo, &mut bench.syntax, tree, after, item)?;
            round::halt_on_failure(OnFailure::Halt, std::slice::from_ref(item)).map_err(|halt| {
                Halt::Worded(crate::model::halt::Wording {
                    next: "correct that commit, or leave it out".to_owned(),
                    ..halt.wording()
                })
            })?;
            let (message, author) = (commit.message, Some(commit.author));
            self.plan.push(Planned { tree: after, message, author, is_vetted: false, items: vec![index] });
            tree = after;
        }
        let judge = &mut bench.judge;
        if let (Ok(suite), true) = (judge.suite(false)?, tree != start)
            && let Some(ran) = judge.regression(&suite, start, tree, "all picks")?
        {
            judge.base(&suite, start)?;
            if !judge.tolerates(&suite, tree, &ran) {
                judge.status = crate::model::TestsStatus::Red;
                let halt = Halt::Worded(crate::model::halt::Wording {
                    next: "correct the commits, or pick fewer".to_owned(),
                    ..test::red_after_fix(&ran.log).wording()
                });
                return Err(halt.showing(log::first_lines(&judge.evidence(&ran))).into());
            }
        }
        self.land()
    }
}

/// The commits that `head` holds, themselves or through an earlier pick.
fn picked_before(repo: &Repo, head: Id, commits: &[StoredCommit]) -> Result<HashSet<Id>> {
    let mut held = HashSet::new();
    for commit in commits {
        held.extend(repo.history().is_ancestor(commit.id, head)?.then_some(commit.id));
    }
    for record in repo.journal().landings() {
        let step = record?.step;
        let mut had =
            commits.iter().map(|commit| commit.id).filter(|id| step.findings.contains_key(&id.to_string())).peekable();
        if had.peek().is_some() && repo.history().is_ancestor(step.new, head)? {
            held.extend(had);
        }
    }
    Ok(held)
}

/// Whether `tree` has each file that `commit` changes as it was before.
fn is_reverted(repo: &Repo, commit: &StoredCommit, tree: Id) -> Result<bool> {
    let before = repo.history().tree_before(commit)?;
    let changed = repo.trees().changed_paths(before, commit.tree)?;
    for path in &changed {
        if repo.objects().entry(tree, path)? != repo.objects().entry(before, path)? {
            return Ok(false);
        }
    }
    Ok(!changed.is_empty())
}
