//! The reasons not to work on a pull request. All are checked before anything changes.

use anyhow::{Context as _, Result};

use super::pull::{self, OnForge};
use crate::audit::auto_mode;
use crate::forge::{Pull, PullState, User, if_allowed};
use crate::model::text::{count, list};
use crate::model::{ForgeKind, Halt, Observer};
use crate::pipeline::{Context, Mode, Run, message};
use crate::repo::{Id, Remote};

/// What auto mode has established.
pub struct Unattended {
    pub me: User,
    pub remote: Remote,
    /// Where the remote had the branch at the start.
    pub tip: Id,
    pub log: auto_mode::Log,
}

pub fn check(run: &mut Run<'_>, on: &OnForge<'_>) -> Result<Option<Unattended>> {
    let context = run.context;
    is_open(on, &on.pull)?;
    run.begin()?;
    if !pull::is_checked_out(context, &on.project, &on.pull)? {
        let here = run.facts.branch.as_deref().unwrap_or("the detached HEAD");
        let fork = on.pull.fork.as_ref().map(|path| format!(" of {path}")).unwrap_or_default();
        return Err(Halt::new(
            format!("{here} is not the head of {}", on.name()),
            format!("switch to the branch {}{fork}, then run the command again", on.pull.branch),
        )
        .into());
    }
    let head = run.tip().context("no commit to build on")?;
    run.progress(&format!("comparing with {}", on.pull.base), None);
    let is_auto = context.policy.mode == Mode::Auto;
    match conflicts(context, on, head) {
        Ok(files) if files.is_empty() => {}
        Ok(files) => {
            let next = format!("rebase onto the forge's {} or merge it, then run the command again", on.pull.base);
            return Err(Halt::new(format!("rebase needed, conflicts in {}", list(files)), next).into());
        }
        Err(error) if is_auto => return Err(error),
        Err(error) => run.facts.notes.push(format!("not checked for conflicts with {}: {error:#}", on.pull.base)),
    }
    if is_auto {
        return unattended(context, on, head).map(Some);
    }
    let known = context.repo.refs().commit_with_id(&on.pull.head)?;
    if !known.map_or(Ok(false), |tip| context.repo.history().is_ancestor(tip, head))? {
        run.facts.notes.push(format!("{} has commits that this branch lacks", on.name()));
    }
    Ok(None)
}

fn conflicts(context: Context<'_>, on: &OnForge<'_>, head: Id) -> Result<Vec<String>> {
    let (repo, remote) = (context.repo, &on.project.remote);
    let base = repo.remotes().fetch_branch(remote, &on.pull.base)?;
    let base = base.with_context(|| format!("{} has no branch {}", remote.name, on.pull.base))?;
    if repo.history().is_ancestor(base, head)? {
        return Ok(Vec::new());
    }
    Ok(repo.trees().try_merge(head, base)?.conflicts.iter().map(ToString::to_string).collect())
}

fn is_open(on: &OnForge<'_>, pull: &Pull) -> Result<(), Halt> {
    let state = match pull.state {
        PullState::Open => return Ok(()),
        PullState::Merged => "merged",
        PullState::Closed => "closed",
    };
    let next = format!("{} is {state}: make further fixes in another {}", on.name(), on.project.pull_noun());
    Err(Halt::new("PR closed, nothing to fix", next))
}

/// What the forge must say at the start, and again before the push.
pub fn may_write(on: &OnForge<'_>, pull: &Pull, me: &User) -> Result<(), Halt> {
    is_open(on, pull)?;
    if !pull.is_draft {
        let message = format!("auto mode needs a draft, and {} is ready for review", on.name());
        return Err(Halt::new(message, "make it a draft, or use --mode=ack"));
    }
    if on.forge.has_pending_review(pull.number, me)? {
        let message = format!("{} has a pending review on {}", me.login, on.name());
        return Err(Halt::new(message, "submit or discard it first: a reply would become part of it"));
    }
    Ok(())
}

pub fn remote_moved(remote: &Remote, branch: &str) -> Halt {
    Halt::new(
        format!("{branch} has moved on {}, nothing pushed", remote.name),
        "bring in its commits with `git pull --rebase`, then run the command again",
    )
}

fn unattended(context: Context<'_>, on: &OnForge<'_>, head: Id) -> Result<Unattended> {
    let (Context { repo, policy, .. }, branch) = (context, &on.pull.branch);
    let refuse = |message: String, next: &str| Halt::new(message, format!("{next}, or use --mode=ack"));
    if policy.branch.is_some() && policy.branch != repo.refs().current_branch()? {
        return Err(refuse(format!("auto mode lands on the branch of {}", on.name()), "drop --branch").into());
    }
    let Some(me) = if_allowed(on.forge.me()).map_err(Halt::from)?.filter(|me| !me.login.is_empty()) else {
        let message = format!("auto mode needs a known user, and {} names none", on.project.forge_name());
        return Err(refuse(message, "log in with a token that may read its own account").into());
    };
    may_write(on, &on.pull, &me)?;
    // Gitea lets any reader begin a push, so the trial below does not show this.
    let is_gitea = matches!(on.project.kind, ForgeKind::Gitea | ForgeKind::Forgejo);
    if is_gitea && on.pull.fork.is_none() && on.forge.has_write_access(&me).map_err(Halt::from)? == Some(false) {
        let message = format!("{} has no write access to {}", me.login, on.project.path);
        return Err(refuse(message, "log in as somebody who has").into());
    }

    let remote = pull::source(context, &on.project, &on.pull)?.ok_or_else(|| {
        refuse(format!("no remote holds the branch of {}", on.name()), "add its fork with `git remote add`")
    })?;
    let tip = match repo.remotes().fetch_branch(&remote, branch)? {
        Some(tip) if repo.history().is_ancestor(tip, head)? => tip,
        _ => return Err(remote_moved(&remote, branch).into()),
    };
    let unpushed = repo.history().commits_beyond(tip, head)?;
    match unpushed.iter().filter(|(_, message)| message::finding_ids(message).next().is_none()).count() {
        0 => {}
        others => {
            let message = format!("auto mode would push {} that git fix did not make", count(others, "commit"));
            return Err(refuse(message, "push your own commits first").into());
        }
    }
    repo.remotes().check_push(&remote, head, branch).map_err(|error| {
        refuse(format!("cannot push to {}", remote.name), "check git's login for it").showing(format!("{error:#}"))
    })?;
    Ok(Unattended { me, remote, tip, log: auto_mode::Log::open(repo)? })
}
