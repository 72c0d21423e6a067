//! A pull request's review: which comments need a fix, and which a reply.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::decide::Remarks;
use super::snapshot::PullSnapshot;
use crate::forge::Objection;
use crate::forge::text::for_commit;
use crate::model::text::{one_line, truncate};
use crate::model::{Finding, Fix, ModelTier, Severity};
use crate::workflow::drive::shared::{Services, task};
use crate::workflow::report::Reply;
use crate::workflow::review::{self, FixCommits, ThreadFinding, Trust};

const SUMMARY_WIDTH: usize = 72;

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
        let number = snapshot.pull.number;
        let trust = || is_auto.then(|| Trust::new(&*connection.forge, settings, &connection.me));
        let mut state = ReviewState::default();
        let mut findings = review::read_threads(repo, &connection.with_pull(&snapshot.pull), snapshot.head, trust())?;
        for objection in connection.forge.objections(number)? {
            state.objectors.push(objection.author.login.clone());
            if one_line(&objection.body).is_empty() {
                continue;
            }
            if let Some(trust) = trust()
                && trust.distrust(&objection.author)?.is_some()
            {
                continue;
            }
            findings.push(ThreadFinding::open(objection_task(number, objection)));
        }

        let fixes = FixCommits::read(repo, snapshot.head)?;
        for ThreadFinding { finding, verdict } in findings {
            let id = finding.id.as_deref().unwrap_or_default();
            let is_fixable = matches!(finding.fix, Fix::Edits(_)) || (finding.fix == Fix::Prose && forks.has_fixer());
            if let Some(commit) = fixes.find(repo, id)? {
                if let Some(comment) = &finding.comment_id
                    && !self.answered.contains(comment)
                {
                    state.owed_replies.push((comment.clone(), review::reply_for(&finding, commit)));
                }
            } else if verdict.is_none() && is_fixable && !self.tried.contains(id) {
                state.new_findings.push(finding);
            } else {
                state.unfixed.push(review::location_of(&finding));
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
        let threads = connection.forge.threads(pull.number)?;
        let mut by_thread = BTreeMap::<usize, Vec<Reply>>::new();
        for (comment, reply) in &state.owed_replies {
            if let Some(index) = threads.iter().position(|thread| thread.has_comment(comment)) {
                by_thread.entry(index).or_default().push(reply.clone());
            }
        }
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

/// The finding for the text of a review that requests changes.
fn objection_task(pull: u64, objection: Objection) -> Finding {
    let id = format!("pr{pull}-r{}", objection.id);
    let summary = for_commit(&truncate(&one_line(&objection.body), SUMMARY_WIDTH));
    Finding {
        hint: Some(objection.body),
        reviewer: Some(for_commit(&objection.author.name)),
        severity: Severity::Medium,
        ..task(id, summary, &[ModelTier::Standard])
    }
}
