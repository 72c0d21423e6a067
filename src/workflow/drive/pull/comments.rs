//! A pull request's review: which comments need a fix, and which a reply.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::decide::Remarks;
use super::snapshot::PullSnapshot;
use crate::model::{Finding, Fix};
use crate::workflow::drive::shared::Services;
use crate::workflow::report::Reply;
use crate::workflow::review::{self, FixCommits, ThreadFinding, Trust};

/// Where the review of a pull request stands.
#[derive(Default)]
pub struct ReviewState {
    /// The comments that can be fixed, and have not been tried.
    pub new_findings: Vec<Finding>,
    /// The replies to post, each with the id of a comment in its thread.
    owed_replies: Vec<(String, Reply)>,
    /// The places of the comments that get no fix.
    pub unfixed: Vec<String>,
    /// The logins of those who have requested changes.
    objectors: Vec<String>,
}

impl ReviewState {
    pub fn remarks(&self) -> Remarks {
        Remarks {
            has_new: !self.new_findings.is_empty(),
            owes_reply: !self.owed_replies.is_empty(),
            objectors: self.objectors.clone(),
        }
    }
}

/// The comments that this run has dealt with, whether or not anything came of it.
#[derive(Default)]
pub struct CommentLog {
    /// By the finding's id.
    tried: HashSet<String>,
    /// By the comment's id.
    answered: HashSet<String>,
}

impl CommentLog {
    pub fn mark_tried(&mut self, findings: &[Finding]) {
        self.tried.extend(findings.iter().filter_map(|finding| finding.id.clone()));
    }

    /// Fixes are found in the branch and replies on the forge, so a second run repeats neither.
    pub fn read(&self, services: Services<'_>, snapshot: &PullSnapshot) -> Result<ReviewState> {
        let Services { repo, settings, connection, forks, is_auto, .. } = services;
        let pr = connection.with_pull(&snapshot.pull);
        let trust = is_auto.then(|| Trust::new(&*connection.forge, settings, &connection.me));
        let mut state =
            ReviewState { objectors: connection.forge.objectors(pr.pull.number)?, ..ReviewState::default() };
        let fixes = FixCommits::read(repo, snapshot.head)?;
        let (mut fixed, mut left) = (Vec::new(), Vec::new());
        let review = review::read_review(forks.context, &pr, snapshot.head, trust)?;
        if !review.passed_over.is_empty() {
            state.unfixed.push("the conversation".to_owned());
        }
        for ThreadFinding { finding, verdict } in review.findings {
            let id = finding.id.as_deref().unwrap_or_default();
            let is_fixable = matches!(finding.fix, Fix::Edits(_)) || (finding.fix == Fix::Prose && forks.has_fixer());
            if let Some(commit) = fixes.find(repo, id)? {
                fixed.push((finding, commit));
            } else if verdict.is_none() && is_fixable && !self.tried.contains(id) {
                state.new_findings.push(finding);
            } else {
                state.unfixed.push(review::location_of(&finding));
                left.push(finding);
            }
        }
        for (finding, commit) in fixed {
            let Some(comment) = &finding.comment_id else { continue };
            let is_of_comment = |other: &&Finding| other.comment_id == finding.comment_id;
            // The reply waits until each part of the comment has had its try.
            if !self.answered.contains(comment) && !state.new_findings.iter().any(|new| is_of_comment(&new)) {
                let left: Vec<&Finding> = left.iter().filter(is_of_comment).collect();
                state.owed_replies.push((comment.clone(), review::reply_for(&finding, commit, &left)));
            }
        }
        Ok(state)
    }

    /// Posts one reply on each thread that is owed any.
    pub fn reply(&mut self, services: Services<'_>, snapshot: &PullSnapshot, state: &ReviewState) -> Result<()> {
        let Services { connection, consent, narrator, writer, .. } = services;
        let PullSnapshot { pull, name, .. } = snapshot;
        self.answered.extend(state.owed_replies.iter().map(|(comment, _)| comment.clone()));
        if connection.forge.has_pending_review(pull.number, &connection.me)? {
            narrator.say(format!("no replies on {name}: they would become part of your pending review"));
            return Ok(());
        }
        let threads = review::all_threads(&connection.with_pull(pull))?;
        let mut by_thread = BTreeMap::<usize, Vec<Reply>>::new();
        for (comment, reply) in &state.owed_replies {
            if let Some(index) = threads.iter().position(|thread| thread.has_comment(comment)) {
                by_thread.entry(index).or_default().push(reply.clone());
            }
        }
        by_thread.retain(|&index, replies| !review::is_said(&threads[index], replies));
        for (index, replies) in by_thread {
            let lines: Vec<String> =
                replies.iter().map(|reply| format!("{}: {}", reply.finding, reply.reply)).collect();
            consent.require(&format!("reply on {name}"), &lines.join("\n"))?;
            review::post_reply(&connection.with_pull(pull), &connection.me, &threads[index], &replies)?;
            narrator.summary().replies.extend(replies);
            writer.record("reply", format!("{name} {}", lines.join(" ")))?;
        }
        Ok(())
    }
}
