//! The reasons not to work on a pull request. All are checked before anything changes.

use anyhow::{Context as _, Result};

use super::conversation::all_threads;
use super::items::location_of;
use super::pull::{ForgePull, is_checked_out, source_remote};
use super::trust::Trust;
use crate::audit::auto_mode;
use crate::config::Settings;
use crate::forge::{Comment, Pull, PullState, User, if_allowed};
use crate::model::Finding;
use crate::model::halt::{CiHalt, ReviewHalt};
use crate::pipeline::message;
use crate::repo::{Id, Remote, Repo};

/// What auto mode needs in order to push and reply.
pub struct AutoMode {
    pub me: User,
    /// The remote that holds the pull request's branch.
    pub remote: Remote,
    /// Where it had the branch at the start.
    pub remote_tip: Id,
    pub log: auto_mode::Log,
}

/// `latest` is what the forge last said of the pull request.
pub fn check_open(pr: &ForgePull<'_>, latest: &Pull) -> Result<()> {
    if latest.state == PullState::Open {
        return Ok(());
    }
    let is_merged = latest.state == PullState::Merged;
    Err(ReviewHalt::NotOpen { pull: pr.name(), noun: pr.project.pull_noun(), is_merged }.into())
}

/// `current` is the run's branch, for the message.
pub fn check_checked_out(repo: &Repo, settings: &Settings, pr: &ForgePull<'_>, current: Option<&str>) -> Result<()> {
    if is_checked_out(repo, settings, &pr.project, &pr.pull)? {
        return Ok(());
    }
    let halt = ReviewHalt::NotCheckedOut {
        pull: pr.name(),
        current: current.map(str::to_owned),
        branch: pr.pull.branch.clone(),
        fork: pr.pull.fork.clone(),
    };
    Err(halt.into())
}

/// The gates of a run that pushes nothing. Only a conflict stops it, and other doubts are added to `notes`.
pub fn check_attended(repo: &Repo, pr: &ForgePull<'_>, head: Id, notes: &mut Vec<String>) -> Result<()> {
    match conflicts_with_base(repo, pr, head) {
        Ok(conflicts) => refuse_conflicts(pr, conflicts)?,
        Err(error) => notes.push(format!("not checked for conflicts with {}: {error:#}", pr.pull.base)),
    }
    let has_forges_head = match repo.refs().commit_with_id(&pr.pull.head)? {
        Some(forges_head) => repo.history().is_ancestor(forges_head, head)?,
        None => false,
    };
    if !has_forges_head {
        notes.push(format!("{} has commits that this branch lacks", pr.name()));
    }
    Ok(())
}

/// The gates of auto mode. `landing_branch` is what `--branch` gave.
pub fn check_auto_mode(
    repo: &Repo,
    settings: &Settings,
    pr: &ForgePull<'_>,
    head: Id,
    landing_branch: Option<&str>,
) -> Result<AutoMode> {
    refuse_conflicts(pr, conflicts_with_base(repo, pr, head)?)?;
    if landing_branch.is_some() && landing_branch != repo.refs().current_branch()?.as_deref() {
        return Err(ReviewHalt::OtherBranch { pull: pr.name() }.into());
    }
    let platform = pr.project.platform;
    let Some(me) = if_allowed(pr.forge.me())?.filter(|me| !me.login.is_empty()) else {
        return Err(ReviewHalt::UnknownUser { forge: platform.kind }.into());
    };
    check_may_write(pr, &pr.pull, &me)?;
    // On such a forge, the trial push below passes for somebody who may only read.
    if platform.lets_readers_begin_push && pr.pull.fork.is_none() && pr.forge.has_write_access(&me)? == Some(false) {
        return Err(ReviewHalt::NoWriteAccess { login: me.login, project: pr.project.path.clone() }.into());
    }

    let Some(remote) = source_remote(repo, settings, &pr.project, &pr.pull)? else {
        return Err(ReviewHalt::NoRemoteForBranch { pull: pr.name() }.into());
    };
    let branch = &pr.pull.branch;
    let remote_tip = match repo.remotes().fetch_branch(&remote, branch)? {
        Some(tip) if repo.history().is_ancestor(tip, head)? => tip,
        _ => return Err(ReviewHalt::RemoteMoved { remote: remote.name, branch: branch.clone() }.into()),
    };
    let unpushed = repo.history().commits_beyond(remote_tip, head)?;
    let users_own = unpushed.iter().filter(|(_, message)| message::finding_ids(message).next().is_none()).count();
    if users_own > 0 {
        return Err(ReviewHalt::WouldPushOwnWork { commits: users_own }.into());
    }
    if let Err(error) = repo.remotes().check_push(&remote, head, branch) {
        return Err(ReviewHalt::CannotPush { remote: remote.name, output: format!("{error:#}") }.into());
    }
    Ok(AutoMode { me, remote, remote_tip, log: auto_mode::Log::open(repo)? })
}

/// Fails if the pull request, or a comment that one of `findings` came from, is by somebody who is not trusted.
pub fn check_authors_for_ci<'f>(
    settings: &Settings,
    pr: &ForgePull<'_>,
    findings: impl Iterator<Item = &'f Finding>,
) -> Result<()> {
    let me = pr.forge.me()?;
    let trust = Trust::new(&*pr.forge, settings, &me);
    let check = |author: &User, code: String| -> Result<()> {
        match trust.distrust(author)? {
            Some(distrust) if author.login != me.login => Err(CiHalt::Untrusted { code, distrust }.into()),
            _ => Ok(()),
        }
    };
    check(&pr.pull.author, format!("the code of {}", pr.name()))?;
    let comments: Vec<Comment> = all_threads(pr)?.into_iter().flat_map(|thread| thread.comments).collect();
    for finding in findings {
        if let Some(comment) = comments.iter().find(|comment| finding.comment_id.as_ref() == Some(&comment.id)) {
            check(&comment.author, format!("the edit of {}", location_of(finding)))?;
        }
    }
    Ok(())
}

/// What must hold on the forge at the start of auto mode, and again before its push.
pub fn check_may_write(pr: &ForgePull<'_>, latest: &Pull, me: &User) -> Result<()> {
    check_open(pr, latest)?;
    if !latest.is_draft {
        return Err(ReviewHalt::NotDraft { pull: pr.name() }.into());
    }
    if pr.forge.has_pending_review(latest.number, me)? {
        return Err(ReviewHalt::PendingReview { pull: pr.name(), login: me.login.clone() }.into());
    }
    Ok(())
}

fn conflicts_with_base(repo: &Repo, pr: &ForgePull<'_>, head: Id) -> Result<Vec<String>> {
    let remote = &pr.project.remote;
    let base = repo.remotes().fetch_branch(remote, &pr.pull.base)?;
    let base = base.with_context(|| format!("{} has no branch {}", remote.name, pr.pull.base))?;
    if repo.history().is_ancestor(base, head)? {
        return Ok(Vec::new());
    }
    Ok(repo.trees().try_merge(head, base)?.conflicts.iter().map(ToString::to_string).collect())
}

fn refuse_conflicts(pr: &ForgePull<'_>, conflicts: Vec<String>) -> Result<()> {
    if conflicts.is_empty() {
        return Ok(());
    }
    Err(ReviewHalt::RebaseNeeded { base: pr.pull.base.clone(), conflicts }.into())
}
