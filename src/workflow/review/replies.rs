//! Which threads are owed a reply that names the fix, and how one is posted.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::conversation::{all_threads, answer_marker};
use super::history::{FixCommits, carry};
use super::markdown::{PARTIAL_SIGNATURE, SIGNATURE, is_own_comment, is_own_reply, last_line};
use super::pull::ForgePull;
use super::trust::Trust;
use crate::config::Settings;
use crate::forge::text::inert;
use crate::forge::{self, Anchor, Thread, User};
use crate::model::Finding;
use crate::model::text::digest;
use crate::pipeline::ItemId;
use crate::repo::{Id, Repo};
use crate::workflow::report::Reply;

/// A finding whose fix is on the branch.
pub struct FixedFinding {
    /// Its place among the run's findings.
    pub item: ItemId,
    pub finding: Finding,
    pub commit: Id,
    pub reply: Reply,
}

#[derive(Default)]
pub struct Owed {
    /// The replies to post, by the thread's index.
    pub by_thread: BTreeMap<usize, Vec<Reply>>,
    /// The findings that have had no reply, including those for which no thread was found.
    pub unanswered: Vec<FixedFinding>,
}

/// Anybody can end a comment with our signature, so such a comment is blanked unless its author is trusted.
pub fn threads_without_forged_replies(pr: &ForgePull<'_>, settings: &Settings, me: &User) -> Result<Vec<Thread>> {
    let mut threads = all_threads(pr)?;
    let trust = Trust::new(&*pr.forge, settings, me);
    for comment in threads.iter_mut().flat_map(|thread| &mut thread.comments) {
        if is_own_comment(comment) && comment.author.login != me.login && trust.distrust(&comment.author)?.is_some() {
            comment.body.clear();
        }
    }
    Ok(threads)
}

pub fn owed(
    repo: &Repo,
    pr: &ForgePull<'_>,
    threads: &[Thread],
    fixed: Vec<FixedFinding>,
    fixes: &FixCommits,
) -> Result<Owed> {
    // The input's line numbers refer to the commit that the first of its fixes was made on.
    let first_fix = fixes.all.iter().find(|fix| fixed.iter().any(|fixed| fixed.commit == fix.id));
    let reviewed = first_fix.map_or(fixes.tip, |fix| fix.parent);

    let mut owed = Owed::default();
    for fixed in fixed {
        let thread = match &fixed.finding.comment_id {
            Some(id) => threads.iter().position(|thread| thread.has_comment(id)),
            None => thread_by_lines(repo, pr, threads, &fixed.finding, reviewed)?,
        };
        if let Some(index) = thread {
            if is_answered(&threads[index], &fixed.finding) {
                continue;
            }
            owed.by_thread.entry(index).or_default().push(fixed.reply.clone());
        }
        owed.unanswered.push(fixed);
    }
    owed.by_thread.retain(|&index, replies| !is_said(&threads[index], replies));
    Ok(owed)
}

/// The index of the thread whose lines fit the finding's best. `None` if two fit equally well.
fn thread_by_lines(
    repo: &Repo,
    pr: &ForgePull<'_>,
    threads: &[Thread],
    finding: &Finding,
    reviewed: Id,
) -> Result<Option<usize>> {
    let (Some(path), Some(wanted)) = (&finding.file, finding.line) else { return Ok(None) };
    let written_on = match &finding.at {
        Some(at) => repo.refs().commit_named(at)?.unwrap_or(reviewed),
        None => reviewed,
    };
    let mut overlapping = Vec::new();
    for (index, thread) in threads.iter().enumerate().filter(|(_, thread)| thread.path.as_ref() == Some(path)) {
        let (Anchor::Lines(lines), Some(commit)) = (thread.anchor, &thread.commit) else { continue };
        let Some(commit) = repo.remotes().fetch_commit(&pr.project.remote, commit)? else { continue };
        let Some(lines) = carry(repo, path, lines, commit, written_on)? else { continue };
        if lines.first <= wanted.last && wanted.first <= lines.last {
            let distance = lines.first.abs_diff(wanted.first) + lines.last.abs_diff(wanted.last);
            overlapping.push((distance, index));
        }
    }
    overlapping.sort_unstable();
    Ok(match overlapping[..] {
        [] => None,
        [(best, _), (second, _), ..] if best == second => None,
        [(_, index), ..] => Some(index),
    })
}

fn is_answered(thread: &Thread, finding: &Finding) -> bool {
    if let Some(id) = &finding.comment_id {
        return thread.comments.iter().skip_while(|comment| comment.id != *id).any(is_own_reply);
    }
    // The commit that a posted reply names is not compared, since a rebase changes it.
    let lead_in = inert(&Reply::lead_in(finding));
    thread.comments.iter().any(|comment| is_own_reply(comment) && comment.body.contains(&lead_in))
}

/// Whether the thread has been told of just these parts before.
pub fn is_said(thread: &Thread, replies: &[Reply]) -> bool {
    let signature = signature(replies);
    signature != SIGNATURE && thread.comments.iter().any(|comment| last_line(comment) == signature)
}

/// The last line of a reply. If something is left, it stands for the parts that are done.
fn signature(replies: &[Reply]) -> String {
    if replies.iter().all(|reply| reply.part.is_none()) {
        return SIGNATURE.to_owned();
    }
    let done: BTreeSet<&str> = replies.iter().filter_map(|reply| Some(&*reply.part.as_ref()?.finding_id)).collect();
    format!("{PARTIAL_SIGNATURE}{})", digest(done))
}

/// Posts the replies as one comment.
pub fn post_reply(pr: &ForgePull<'_>, me: &User, thread: &Thread, replies: &[Reply]) -> forge::Result<()> {
    let number = pr.pull.number;
    let mut lines: Vec<String> = Vec::new();
    let is_in_conversation = matches!(thread.anchor, Anchor::Conversation(_));
    if is_in_conversation && let Some(remark) = thread.comments.first() {
        lines.push(inert(&format!("In reply to {}:", remark.author.name)));
    }
    lines.extend(replies.iter().map(|reply| inert(reply.part.as_ref().map_or(&reply.reply, |part| &part.done))));
    lines.extend(replies.iter().find_map(|reply| Some(inert(&reply.part.as_ref()?.left))));
    lines.extend(is_in_conversation.then(|| answer_marker(&thread.id)));
    lines.push(signature(replies));
    let body = lines.join("\n\n");

    let own_replies = |thread: &Thread| {
        thread.comments.iter().filter(|comment| is_own_comment(comment) && comment.author.login == me.login).count()
    };
    let find = || {
        let is_done = match all_threads(pr)?.into_iter().find(|now| now.id == thread.id) {
            Some(now) => own_replies(&now) > own_replies(thread),
            // The thread was resolved meanwhile, and needs no reply.
            None => true,
        };
        Ok(is_done.then_some(()))
    };
    let write =
        || if is_in_conversation { pr.forge.remark(number, &body) } else { pr.forge.reply(number, thread, &body) };
    forge::write_once(write, find)
}
