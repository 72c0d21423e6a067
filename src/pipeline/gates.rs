//! The reasons not to start.

use std::path::PathBuf;

use anyhow::Result;

use super::branch::base_branch;
use super::item::Item;
use super::policy::{Mode, Policy};
use crate::config::Settings;
use crate::model::text::list;
use crate::model::{Halt, Severity};
use crate::repo::{Head, Id, Repo};

const VETO_FILE: &str = ".claude/auto-mode-disabled";

/// The commit to build on, if commits may land on HEAD now.
pub fn ready_to_land(
    repo: &Repo,
    settings: &Settings,
    policy: &Policy,
    head: &Head,
    stated_base: Option<&str>,
) -> Result<Id> {
    let commit = head
        .commit
        .ok_or_else(|| Halt::new("no commit to build on", "make the first commit, then run the command again"))?;
    no_unfinished_operation(repo)?;
    if let Some(name) = new_branch(policy, head) {
        if let Some(other) = repo.refs().branch_in_the_way(name)? {
            return Err(Halt::new(
                format!("branch {other} already exists"),
                "switch to it, or give --branch another name",
            )
            .into());
        }
    } else if settings.protect_base
        && !policy.dry_run
        && head.branch.is_some()
        && head.branch == base_branch(repo, settings, stated_base)?
    {
        return Err(Halt::new(
            "on base branch, refuse to commit fixes here",
            "switch to another branch, or pass --branch NAME to land on a new one",
        )
        .into());
    }
    Ok(commit)
}

/// The branch that `--branch` is to create.
pub fn new_branch<'a>(policy: &'a Policy, head: &Head) -> Option<&'a str> {
    policy.branch.as_deref().filter(|name| head.branch.as_deref() != Some(name))
}

pub fn no_unfinished_operation(repo: &Repo) -> Result<()> {
    if let Some(name) = repo.worktree().unfinished_operation()? {
        return Err(Halt::new(
            format!("{name} in progress"),
            format!("finish it with `git {name} --continue` or `git {name} --abort`"),
        )
        .into());
    }
    match repo.worktree().unmerged_paths()? {
        paths if paths.is_empty() => Ok(()),
        paths => Err(Halt::new(
            format!("unresolved conflicts in {}", list(paths)),
            "resolve them, then run the command again",
        )
        .into()),
    }
}

pub fn within_must_fix_cap(settings: &Settings, items: &[Item]) -> Result<(), Halt> {
    let count = items.iter().filter(|item| item.finding.severity == Severity::MustFix && !item.is_left_out).count();
    if count <= settings.max_must_fix {
        return Ok(());
    }
    let next = format!(
        "{count} must-fix findings, limit {}: split the packet, or raise fix.maxMustFix",
        settings.max_must_fix
    );
    Err(Halt::new("too many must-fix — recommend split into followup PR", next))
}

pub fn auto_mode_allowed(repo: &Repo, policy: &Policy) -> Result<(), Halt> {
    if policy.mode != Mode::Auto {
        return Ok(());
    }
    if !policy.accepts_risk {
        return Err(Halt::new("auto mode needs --i-understand-the-risk", "add that flag, or use --mode=ack"));
    }
    let places = [Some(repo.root().to_owned()), repo.main_worktree().map(PathBuf::from), std::env::home_dir()];
    match places.into_iter().flatten().map(|dir| dir.join(VETO_FILE)).find(|veto| veto.symlink_metadata().is_ok()) {
        Some(veto) => Err(Halt::new(
            format!("auto mode is disabled by {}", veto.display()),
            "use --mode=ack, or remove that file",
        )),
        None => Ok(()),
    }
}
