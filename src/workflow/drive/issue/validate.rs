//! Proves a fix by running the reproduction on the default branch as it is now.

use std::time::Duration;

use anyhow::Result;

use super::job::{Job, State};
use super::{claims, decide, wording};
use crate::forge::{Pull, PullState};
use crate::model::halt::DriveHalt;
use crate::model::text::{one_line, short, truncate};
use crate::repo::Id;
use crate::verify::log;
use crate::workflow::drive::ending::{Ending, blocked};
use crate::workflow::drive::read::intake::Gap;
use crate::workflow::drive::read::references::{Promise, promise_for};
use crate::workflow::drive::shared::{Connection, Services, poll};

/// How long a merge may take to show in the branch, and to close its issue.
const MERGE_LAG: Duration = Duration::from_secs(20);
const COMMAND_WIDTH: usize = 100;

/// A merged pull request that claims the issue, and what it is validated with.
struct Merge {
    pull: Pull,
    name: String,
    /// The issue's reproduction.
    command: String,
    /// The default branch's tip, on which the command runs.
    tip: Id,
    /// A run of ours expected this merge, and has not validated it yet.
    was_expected: bool,
    /// It says that it closes the issue, and does not only refer to it.
    closes: bool,
}

pub fn validate(services: Services<'_>, job: &mut Job, number: u64) -> Result<State> {
    let Services { connection, forks, ledger, .. } = services;
    let pull = connection.forge.pull(number)?;
    let merge = Merge {
        name: connection.project.pull_name(number),
        command: job.admitted_reproduction(services)?.to_owned(),
        tip: default_branch_after(services, &pull)?,
        was_expected: ledger.record(&job.name).unvalidated == Some(number),
        closes: promise_for(job.issue.number, &pull, &connection.project) == Some(Promise::Closes),
        pull,
    };
    ledger.update(&job.name, |record| record.add_pull(number))?;
    match forks.reproduce(&merge.command, merge.tip)? {
        None => on_pass(services, job, &merge),
        Some(output) => on_failure(services, job, &merge, &output),
    }
}

fn on_pass(services: Services<'_>, job: &Job, merge: &Merge) -> Result<State> {
    let Services { connection, narrator, ledger, .. } = services;
    let key = format!("validated {}", merge.pull.number);
    if let Some(doubt) = reason_to_doubt(services, job, merge, &key)? {
        narrator.say(format!("{doubt}, so a reproduction that passes proves nothing"));
        return Ok(State::Investigate(vec![Gap::Passes]));
    }
    // If this run is killed between its comment and the closing, the next must not think the issue was reopened.
    ledger.update(&job.name, |record| record.expect_merge(merge.pull.number))?;
    let text = wording::validated(&merge.name, &connection.default_branch, merge.tip, &merge.command);
    close(services, job, &key, &text, evidence(connection, &merge.command, merge.tip)).map(State::Ended)
}

/// Why a passing reproduction may not mean that the bug is gone. `key` is that of our comment on a validation.
fn reason_to_doubt(services: Services<'_>, job: &Job, merge: &Merge, key: &str) -> Result<Option<String>> {
    if merge.was_expected {
        return Ok(None);
    }
    let (issue, pull) = (&job.name, &merge.name);
    if job.issue.is_open && services.writer.find_comment(&job.issue, key)?.is_some() {
        return Ok(Some(format!("{issue} was reopened after {pull} was validated")));
    }
    if !merge.closes && !failed_before(services, merge)? {
        return Ok(Some(format!("{pull} only refers to {issue}, and nothing shows the bug before its merge")));
    }
    Ok(None)
}

/// Whether the reproduction fails just before the merge. False if the forge names no commit for the merge.
fn failed_before(services: Services<'_>, merge: &Merge) -> Result<bool> {
    let Services { repo, forks, .. } = services;
    let Some(hex) = &merge.pull.merged_as else { return Ok(false) };
    let Some(commit) = repo.refs().commit_with_id(hex)? else { return Ok(false) };
    let Some(before) = repo.refs().commit_named(&format!("{commit}^"))? else { return Ok(false) };
    Ok(forks.reproduce(&merge.command, before)?.is_some())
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
    let text = wording::not_validated(&merge.name, branch, merge.tip, &merge.command);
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
    if job.reproduction.is_none() {
        return Ok(None);
    }
    let command = job.admitted_reproduction(services)?;
    let commit = services.connection.fetch_default()?;
    if services.forks.reproduce(command, commit)?.is_some() {
        return Err(blocked(DriveHalt::ParentStillFails { issue: job.name.to_string() }));
    }
    Ok(Some(evidence(services.connection, command, commit)))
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
pub fn evidence(connection: &Connection<'_>, command: &str, commit: Id) -> String {
    let command = truncate(&one_line(&command.replace('\n', "; ")), COMMAND_WIDTH);
    format!("`{command}` on {}", connection.default_at(commit))
}
