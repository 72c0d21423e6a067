//! Auto mode's writes: one push, then one reply on each fixed finding's thread.
//!
//! What is left to do is read from the branch and from the forge, so a second run finishes a first.

use std::collections::BTreeMap;

use anyhow::Result;

use super::gates::{self, Unattended};
use super::history::{Fixes, carry};
use super::markdown::{SIGNATURE, is_own_reply};
use super::pull::OnForge;
use super::trust::Trust;
use crate::forge::text::inert;
use crate::forge::{self, Anchor, Thread, User};
use crate::model::text::{count, short};
use crate::model::{Event, Halt, Observer, Status};
use crate::pipeline::report::Reply;
use crate::pipeline::{Context, Item, Run, message};
use crate::repo::{Id, Remote, Repo};

pub fn publish(run: &mut Run<'_>, on: &OnForge<'_>, unattended: &Unattended) -> Result<()> {
    let Some(tip) = run.tip() else { return Ok(()) };
    if crate::os::was_interrupted() {
        return Err(Halt::new("interrupted before the push", "run the command again to push and reply").into());
    }
    // The tests may have taken long.
    gates::may_write(on, &on.forge.pull(on.pull.number).map_err(Halt::from)?, &unattended.me)?;
    if tip != unattended.tip {
        push(run, on, unattended, tip)?;
    }
    let mut threads = on.forge.threads(on.pull.number).map_err(Halt::from)?;
    // Anybody can end a comment as our replies end.
    let mut trust = Trust::new(&*on.forge, run.context.settings, &unattended.me);
    for comment in threads.iter_mut().flat_map(|thread| &mut thread.comments).filter(|it| is_own_reply(it)) {
        if comment.author.login != unattended.me.login && trust.doubt(&comment.author).map_err(Halt::from)?.is_some() {
            comment.body.clear();
        }
    }
    let owed = owed_replies(run, on, &threads, tip)?;
    let total = owed.len();
    for (done, (index, replies)) in owed.into_iter().enumerate() {
        run.progress("replying", Some((done, total)));
        post(on, &unattended.me, &threads[index], &replies).map_err(|error| {
            Halt::new(
                error.to_string(),
                format!("{} still to answer: run the command again", count(total - done, "thread")),
            )
        })?;
        let details = replies.iter().map(|reply| format!("{} {}: {}", on.name(), reply.finding, reply.reply)).collect();
        run.facts.threads_replied.extend(replies);
        record(run, unattended, "reply", details)?;
    }
    run.facts.ready_to_merge = true;
    Ok(())
}

fn push(run: &mut Run<'_>, on: &OnForge<'_>, unattended: &Unattended, tip: Id) -> Result<()> {
    let (remote, branch) = (&unattended.remote, &on.pull.branch);
    run.progress("pushing", None);
    if !push_forward(run.context, remote, branch, Some(unattended.tip), tip)? {
        return Err(gates::remote_moved(remote, branch).into());
    }
    run.facts.pushed = true;
    let (old, new) = (unattended.tip.to_string(), tip.to_string());
    record(run, unattended, "push", vec![format!("{}..{} to {branch} on {}", short(&old), short(&new), remote.name)])
}

/// Moves the remote's branch from `old`, or creates it. False if the remote has it elsewhere.
pub fn push_forward(context: Context<'_>, remote: &Remote, branch: &str, old: Option<Id>, new: Id) -> Result<bool> {
    let Context { repo, policy, .. } = context;
    if !policy.skip_hooks {
        repo.remotes().run_pre_push_hook(remote, branch, old.unwrap_or(Id::null(new.kind())), new)?;
    }
    // A plain push would also bring back a branch that was deleted or wound back.
    if repo.remotes().branch_tip(remote, branch)? != old {
        return Ok(false);
    }
    let Err(error) = repo.remotes().push(remote, new, branch) else { return Ok(true) };
    match repo.remotes().branch_tip(remote, branch) {
        // Only the answer was lost.
        Ok(Some(now)) if now == new => Ok(true),
        Ok(now) if now != old => Ok(false),
        _ => {
            let halt = Halt::new(format!("push to {} failed", remote.name), "mend the cause, then run it again");
            Err(halt.showing(format!("{error:#}")).into())
        }
    }
}

fn record(run: &Run<'_>, unattended: &Unattended, action: &str, details: Vec<String>) -> Result<()> {
    details.iter().for_each(|detail| run.observe(&Event::Forge { action: action.to_owned(), detail: detail.clone() }));
    unattended.log.record(action, details)
}

/// By the thread's index. A finding that an earlier run fixed gets its commit, unless it has its reply.
fn owed_replies(
    run: &mut Run<'_>,
    on: &OnForge<'_>,
    threads: &[Thread],
    tip: Id,
) -> Result<BTreeMap<usize, Vec<Reply>>> {
    let repo = run.context.repo;
    let fixes = Fixes::read(repo, tip)?;
    let mut fixed = Vec::new();
    for item in run.items_mut() {
        let is_there = item.verdict.as_ref().is_some_and(|verdict| verdict.status == Status::Stale && verdict.settled);
        // An id such as F1 is used again by every review; a comment's is not.
        let is_ours = item.id.starts_with(&format!("pr{}-c", on.pull.number));
        let commit = match item.commit {
            None if is_there => fixes.of(repo, &item.id, |message| is_ours || message::describes(message, item))?,
            commit => commit,
        };
        fixed.extend(commit.map(|commit| (item, commit)));
    }
    // A packet's lines count in the commit that its first fix was made on.
    let first = fixes.all.iter().find(|fix| fixed.iter().any(|(_, commit)| *commit == fix.id));
    let reviewed = first.map_or(tip, |fix| fix.parent);

    let mut owed = BTreeMap::<usize, Vec<Reply>>::new();
    for (item, commit) in fixed {
        let reply = Reply::new(item, commit);
        let found = match &item.finding.comment_id {
            Some(id) => threads.iter().position(|thread| thread.comments.iter().any(|comment| comment.id == *id)),
            None => by_place(repo, on, threads, item, reviewed)?,
        };
        if found.is_some_and(|index| is_answered(&threads[index], item, &reply)) {
            continue;
        }
        item.commit = Some(commit);
        if let Some(index) = found {
            owed.entry(index).or_default().push(reply);
        }
    }
    Ok(owed)
}

/// The one thread whose lines fit the finding's best.
fn by_place(repo: &Repo, on: &OnForge<'_>, threads: &[Thread], item: &Item, reviewed: Id) -> Result<Option<usize>> {
    let (Some(path), Some(wanted)) = (&item.finding.file, item.finding.line) else { return Ok(None) };
    let stated = item.finding.at.as_deref().map(|at| repo.refs().commit_named(at)).transpose()?.flatten();
    let mut near = Vec::new();
    for (index, thread) in threads.iter().enumerate().filter(|(_, thread)| thread.path.as_ref() == Some(path)) {
        let (Anchor::Lines(lines), Some(commit)) = (thread.anchor, &thread.commit) else { continue };
        let Some(commit) = repo.remotes().fetch_commit(&on.project.remote, commit)? else { continue };
        let Some(lines) = carry(repo, path, lines, commit, stated.unwrap_or(reviewed))? else { continue };
        if lines.first <= wanted.last && wanted.first <= lines.last {
            near.push((lines.first.abs_diff(wanted.first) + lines.last.abs_diff(wanted.last), index));
        }
    }
    near.sort_unstable();
    Ok(match near[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => near.first().map(|&(_, index)| index),
    })
}

fn is_answered(thread: &Thread, item: &Item, reply: &Reply) -> bool {
    let Some(id) = &item.finding.comment_id else {
        // A rebase changes the commit, but not the words before it.
        let line = inert(&reply.reply);
        let words = line.rsplit_once(' ').map_or(&*line, |(words, _)| words);
        return thread.comments.iter().any(|comment| is_own_reply(comment) && comment.body.contains(words));
    };
    thread.comments.iter().skip_while(|comment| comment.id != *id).any(is_own_reply)
}

pub fn post(on: &OnForge<'_>, me: &User, thread: &Thread, replies: &[Reply]) -> forge::Result<()> {
    let lines: String = replies.iter().map(|reply| inert(&reply.reply) + "\n\n").collect();
    let (body, number) = (lines + SIGNATURE, on.pull.number);
    let own_replies = |thread: &Thread| {
        thread.comments.iter().filter(|comment| is_own_reply(comment) && comment.author.login == me.login).count()
    };
    let has_arrived = || {
        let now = on.forge.threads(number)?.into_iter().find(|now| now.id == thread.id);
        // A thread that was resolved meanwhile needs none.
        Ok(now.is_none_or(|now| own_replies(&now) > own_replies(thread)).then_some(()))
    };
    forge::write_once(|| on.forge.reply(number, thread, &body), has_arrived)
}
