//! `git fix recover`: settles what a killed run has left.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::audit::Recorder;
use crate::model::Observer;
use crate::model::halt::CycleHalt;
use crate::pipeline::{has_left_behind, recover_landing};
use crate::repo::{Leftovers, Repo};

/// Settles all but the files of a fix cycle, and says how. While another run works in this worktree, the
/// records are that run's, and this fails only if `must_settle`.
pub fn settle(repo: &Repo, screen: &dyn Observer, must_settle: bool) -> Result<Vec<String>> {
    let mut said = Vec::new();
    if repo.journal().has_pending_move() || repo.autostash().is_pending() {
        match repo.locks().lock_worktree() {
            Ok(lock) => {
                said.extend(recover_landing(repo, &lock, &Recorder::new(repo, screen))?);
                // In a commit hook git holds the index, so the stash waits for the next command.
                let is_in_hook = repo.staging().is_in_commit_hook();
                if !must_settle && repo.autostash().has_user_moved_on()? {
                    said.push(format!("{}; `git fix recover` puts them back", Unsettled::Stash.describe()));
                } else if !is_in_hook && repo.autostash().recover(&lock)? {
                    said.push("restored the changes that an interrupted run had stashed".to_owned());
                }
            }
            Err(error) if must_settle => return Err(error),
            Err(_) => {}
        }
    }
    said.extend(repo.forks().settle_abandoned_guards()?);
    Ok(said)
}

/// Something that a killed run has left.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unsettled {
    Landing,
    Stash,
    FixCycle,
    Guard,
    CiBranches,
}

impl Unsettled {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Landing => "a landing was cut short",
            Self::Stash => "a plan has your uncommitted changes in a stash",
            Self::FixCycle => "a fix cycle was cut short",
            Self::Guard => "your stashes and tags are unchecked since a run was killed",
            Self::CiBranches => "a killed --test-on-ci has left branches on the forge",
        }
    }
}

/// What `git fix recover` would settle, each with the worktree to run it in.
pub fn unsettled(repo: &Repo) -> Result<Vec<(PathBuf, Unsettled)>> {
    let mut paths = repo.forks().worktree_paths()?;
    paths.push(repo.root().to_owned());
    let mut worktrees: Vec<Repo> = paths.iter().filter_map(|path| Repo::at(path).ok()).collect();
    // A copy of a repository lists the original's worktrees too.
    worktrees.retain(|worktree| worktree.state_dir() == repo.state_dir());
    worktrees.sort_by(|a, b| a.root().cmp(b.root()));
    worktrees.dedup_by(|a, b| a.root() == b.root());
    let mut found = Vec::new();
    for worktree in &worktrees {
        let records = [
            (worktree.journal().has_pending_move(), Unsettled::Landing),
            (worktree.autostash().is_pending(), Unsettled::Stash),
            (worktree.in_place().has_marker(), Unsettled::FixCycle),
        ];
        for (exists, what) in records {
            if exists && worktree.locks().try_lock_worktree()?.is_some() {
                found.push((worktree.root().to_owned(), what));
            }
        }
    }
    if repo.forks().has_abandoned_guard()? {
        found.push((repo.root().to_owned(), Unsettled::Guard));
    }
    if has_left_behind(repo)? {
        found.push((repo.root().to_owned(), Unsettled::CiBranches));
    }
    Ok(found)
}

/// Settles what a killed fix cycle left in this worktree, and says how. The caller holds the lock.
pub fn cycle(repo: &Repo) -> Result<Option<String>> {
    let Some(Leftovers { are_stashed, moved_from }) = repo.in_place().clear_interrupted_work()? else {
        return Ok(None);
    };
    if let Some(start) = moved_from {
        return Err(CycleHalt::Killed { start: start.to_string(), has_stashed: are_stashed }.into());
    }
    Ok(are_stashed.then(|| CycleHalt::STASHED.to_owned()))
}
