//! Proves a fix by running the reproduction on the default branch as it is now.

use std::time::Duration;

use anyhow::Result;

use super::inquiry::{Attempt, Inquiry};
use super::job::{Job, State};
use super::reproduce::{self, Search, Unfixed};
use super::{claims, decide, wording};
use crate::forge::{Pull, PullState};
use crate::model::halt::{DriveHalt, NoProof};
use crate::model::text::short;
use crate::repo::Id;
use crate::verify::log;
use crate::workflow::drive::ending::{Ending, blocked};
use crate::workflow::drive::read::references::{Promise, promise_for};
use crate::workflow::drive::read::stated::stated;
use crate::workflow::drive::shared::{Connection, Reproduction, Services, poll};

/// How long a merge may take to show in the branch, and to close its issue.
const MERGE_LAG: Duration = Duration::from_secs(20);

/// A merged pull request that claims the issue, and what it is validated with.
struct Merge {
    pull: Pull,
    name: String,
    reproduction: Reproduction,
    /// The default branch's tip, on which the reproduction runs.
    tip: Id,
    /// A run of ours expected this merge, and has not validated it yet.
    was_expected: bool,
    /// It says that it closes the issue, and does not only refer to it.
    closes: bool,
}

pub fn validate(services: Services<'_>, job: &mut Job, number: u64) -> Result<State> {
    let Services { repo, connection, narrator, forks, ledger, .. } = services;
    let pull = connection.forge.pull(number)?;
    let name = connection.project.pull_name(number);
    let tip = default_branch_after(services, &pull)?;
    let record = ledger.record(&job.name);
    let was_expected = record.unvalidated == Some(number);
    ledger.update(&job.name, |record| record.add_pull(number))?;

    let kept = record.proof.filter(|proof| was_expected && proof.is_whole(repo));
    let reproduction = match job.proof.clone().or(kept) {
        Some(reproduction) => reproduction,
        None => match find_for_merged(services, job, &pull, tip)? {
            Search::Found(reproduction, _) => reproduction,
            Search::NotFound(inquiry) => {
                narrator.say(format!("nothing shows the bug before {name} was merged, so its merge proves nothing"));
                return Ok(State::Investigate(inquiry));
            }
        },
    };
    let closes = promise_for(job.issue.number, &pull, &connection.project) == Some(Promise::Closes);
    let ran = forks.reproduce(&reproduction, tip)?;
    let merge = Merge { pull, name, reproduction, tip, was_expected, closes };
    if ran.passed { on_pass(services, job, &merge) } else { on_failure(services, job, &merge, &ran.output) }
}

/// Looks for a reproduction that failed before the merge, or else for one that passed then and fails now.
fn find_for_merged(services: Services<'_>, job: &mut Job, pull: &Pull, tip: Id) -> Result<Search> {
    if let Some(before) = Unfixed::before_merge(services, pull)? {
        match reproduce::find(services, job, &before)? {
            Search::NotFound(inquiry) if inquiry.attempts.iter().any(|attempt| !attempt.is_by_fixer) => {}
            settled => return Ok(settled),
        }
    }
    reproduce::find(services, job, &Unfixed { commit: tip, place: services.connection.default_at(tip), pull: None })
}

fn on_pass(services: Services<'_>, job: &Job, merge: &Merge) -> Result<State> {
    let Services { repo, connection, narrator, writer, ledger, .. } = services;
    let Merge { name, reproduction, tip, .. } = merge;
    let key = format!("validated {}", merge.pull.number);
    if !merge.was_expected && job.issue.is_open && writer.find_comment(&job.issue, &key)?.is_some() {
        let issue = &job.name;
        narrator.say(format!("{issue} was reopened after {name} was validated, so the same pass proves nothing"));
        let (command, place) = (reproduction.command.clone(), connection.default_at(*tip));
        let attempts = vec![Attempt { command, is_by_fixer: false, place, result: NoProof::Passes }];
        return Ok(State::Investigate(Inquiry { attempts, ..Inquiry::default() }.concluded()));
    }
    // If this run is killed between its comment and the closing, the next must not think the issue was reopened.
    ledger.update(&job.name, |record| record.expect_merge(merge.pull.number))?;
    let mut text = wording::validated(name, &connection.default_branch, *tip, &reproduction.command);
    let tree = repo.objects().tree_of(*tip)?;
    if reproduction.laid_over(repo, tree)? != tree {
        text += "\n\nIt ran with the test files that showed the bug, which that commit lacks or has in another form.";
    }
    close(services, job, &key, &text, evidence(connection, reproduction, *tip)).map(State::Ended)
}

/// Reopens the issue with the evidence, and tries again unless it has had its retries.
fn on_failure(services: Services<'_>, job: &mut Job, merge: &Merge, output: &str) -> Result<State> {
    let Services { connection, narrator, writer, ledger, .. } = services;
    let branch = &connection.default_branch;
    narrator.say(format!("{} is merged, but the reproduction fails on {branch}", merge.name));
    // A forge that closes the issue a moment after the merge would undo the reopening, so let it do that first.
    if merge.was_expected && merge.closes && merge.pull.base == *branch {
        poll::until(MERGE_LAG, || Ok(!connection.issues()?.issue(job.issue.number)?.is_open))?;
    }
    writer.reopen_issue(job.issue.number)?;
    let text = wording::not_validated(&merge.name, branch, merge.tip, &merge.reproduction.command);
    writer.comment_once(&job.issue, &format!("not validated {}", merge.pull.number), &text)?;
    ledger.update(&job.name, |record| record.unvalidated = None)?;

    // The branch that has just failed holds the earlier merges too, so none of them needs its own validation.
    for (pull, _) in claims::claiming_pulls(services, job)? {
        if pull.state == PullState::Merged {
            job.disproven.push(pull.number);
        }
    }
    job.disproven.push(merge.pull.number);
    job.failed_validations += 1;
    if decide::may_retry(job.failed_validations) {
        return Ok(State::Survey);
    }
    let issue = job.name.to_string();
    Err(blocked(DriveHalt::NotFixedAfterRetries { issue, retries: decide::MOST_RETRIES, output: log::tail(output) }))
}

/// Fails unless a parent's own reproduction passes. Returns the evidence, or `None` if it has no reproduction.
pub fn validate_parent(services: Services<'_>, job: &Job) -> Result<Option<String>> {
    let Services { repo, connection, consent, forks, ledger, .. } = services;
    // An issue that was cut into slices has a reproduction from before that.
    let kept = ledger.record(&job.name).proof.filter(|proof| proof.origin.is_some() && proof.is_whole(repo));
    let reproduction = match (job.given.as_deref().map(Reproduction::of_command).or(kept), stated(&job.issue.body)) {
        (Some(reproduction), _) => reproduction,
        (None, Some(stated)) => {
            consent.admit_command(&stated.command, &job.issue, &job.issue.author)?;
            Reproduction { label: stated.label, ..Reproduction::of_command(&stated.command) }
        }
        (None, None) => return Ok(None),
    };
    let commit = connection.fetch_default()?;
    if !forks.reproduce(&reproduction, commit)?.passed {
        return Err(blocked(DriveHalt::ParentStillFails { issue: job.name.to_string() }));
    }
    Ok(Some(evidence(connection, &reproduction, commit)))
}

/// Posts `text` under `key`, and closes the issue unless a merge has.
pub fn close(services: Services<'_>, job: &Job, key: &str, text: &str, evidence: String) -> Result<Ending> {
    services.writer.comment_once(&job.issue, key, text)?;
    services.writer.close_issue(job.issue.number)?;
    services.ledger.update(&job.name, |record| {
        record.unvalidated = None;
        record.failed_checks = None;
        record.close(evidence.clone());
    })?;
    Ok(Ending::Closed { evidence })
}

/// Fetches the default branch until it has the pull request's merge, and returns its tip.
/// Without the wait, a mirror that lags would look like a failed fix.
pub fn default_branch_after(services: Services<'_>, pull: &Pull) -> Result<Id> {
    let Services { repo, connection, narrator, .. } = services;
    let mut tip = connection.fetch_default()?;
    let Some(merged) = &pull.merged_as else { return Ok(tip) };
    let has_merge = |tip: Id| match repo.refs().commit_with_id(merged)? {
        Some(commit) => repo.history().is_ancestor(commit, tip),
        None => Ok(false),
    };
    if pull.base != connection.default_branch || has_merge(tip)? {
        return Ok(tip);
    }
    let has_arrived = poll::until(MERGE_LAG, || {
        tip = connection.fetch_default()?;
        has_merge(tip)
    })?;
    if !has_arrived {
        narrator.say(format!("{} does not have {}, the merge's commit", connection.default_branch, short(merged)));
    }
    Ok(tip)
}

/// Says in one line which command passed on which commit of the default branch.
pub fn evidence(connection: &Connection<'_>, reproduction: &Reproduction, commit: Id) -> String {
    format!("{} on {}", reproduction.shown(), connection.default_at(commit))
}
