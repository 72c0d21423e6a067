//! The reasons not to start.

use std::path::PathBuf;

use anyhow::Result;

use super::branch::{base_branch, fork_point};
use super::context::Context;
use super::item::Item;
use super::options::{Mode, Options};
use super::target::no_conflicts;
use crate::config::Settings;
use crate::model::halt::{RunHalt, UncommittedHalt};
use crate::model::{Halt, Severity};
use crate::repo::{Head, Id, Repo};

const VETO_FILE: &str = ".claude/auto-mode-disabled";

/// The commit to build on, if commits may land on HEAD now.
pub fn ready_to_land(context: Context<'_>, head: &Head, stated_base: Option<&str>) -> Result<Id> {
    let Context { repo, settings, options, .. } = context;
    let commit = head.commit.ok_or(RunHalt::NoCommit)?;
    no_unfinished_operation(repo)?;
    if let Some(name) = new_branch(options, head) {
        if let Some(other) = repo.refs().branch_in_the_way(name)? {
            return Err(RunHalt::BranchExists(other).into());
        }
    } else if settings.protect_base
        && !options.dry_run
        && head.branch.is_some()
        && head.branch == base_branch(repo, settings, stated_base)?
    {
        return Err(RunHalt::OnBaseBranch { has_branch_flag: true }.into());
    }
    Ok(commit)
}

/// HEAD's commit, if it may be amended now.
pub fn ready_to_amend(context: Context<'_>, head: &Head, stated_base: Option<&str>) -> Result<Id> {
    let Context { repo, settings, .. } = context;
    let commit = head.commit.ok_or(RunHalt::NoCommit)?;
    nothing_halfway(repo)?;
    if repo.history().read_commit(commit)?.parents.len() > 1 {
        return Err(UncommittedHalt::AmendsMerge { commit: commit.to_string() }.into());
    }
    if let Some(base) = base_branch(repo, settings, stated_base)?
        && fork_point(repo, settings, stated_base, commit)? == Some(commit)
    {
        return Err(UncommittedHalt::AmendsBase { commit: commit.to_string(), base }.into());
    }
    Ok(commit)
}

/// The branch that `--branch` is to create.
pub fn new_branch<'a>(options: &'a Options, head: &Head) -> Option<&'a str> {
    options.branch.as_deref().filter(|name| head.branch.as_deref() != Some(name))
}

pub fn no_unfinished_operation(repo: &Repo) -> Result<()> {
    if let Some(name) = repo.worktree().unfinished_operation()? {
        return Err(RunHalt::Unfinished(name.to_owned()).into());
    }
    no_conflicts(repo)
}

/// Like [`no_unfinished_operation`], but a rebase may be waiting between two commits.
pub fn nothing_halfway(repo: &Repo) -> Result<()> {
    if repo.worktree().is_rebase_paused()? { no_conflicts(repo) } else { no_unfinished_operation(repo) }
}

pub fn within_must_fix_cap(settings: &Settings, items: &[Item]) -> Result<(), Halt> {
    let count = items.iter().filter(|item| item.finding.severity == Severity::MustFix && !item.is_left_out()).count();
    if count > settings.max_must_fix {
        return Err(RunHalt::TooManyMustFix { count, limit: settings.max_must_fix }.into());
    }
    Ok(())
}

pub fn auto_mode_allowed(repo: &Repo, options: &Options) -> Result<(), Halt> {
    if options.mode != Mode::Auto {
        return Ok(());
    }
    if !options.accepts_risk {
        return Err(RunHalt::RiskNotAccepted.into());
    }
    let places = [Some(repo.root().to_owned()), repo.main_worktree().map(PathBuf::from), std::env::home_dir()];
    match places.into_iter().flatten().map(|dir| dir.join(VETO_FILE)).find(|veto| veto.symlink_metadata().is_ok()) {
        Some(veto) => Err(RunHalt::AutoModeVetoed(veto).into()),
        None => Ok(()),
    }
}
