//! From a reproduction that fails to an open pull request.

use anyhow::Result;

use super::job::{Job, State};
use super::wording;
use crate::forge::text::{for_commit, without_mentions};
use crate::forge::{self, NewPull, Pull, PullState};
use crate::model::Finding;
use crate::model::ModelTier::{Standard, Strong};
use crate::model::halt::DriveHalt;
use crate::model::text::{one_line, truncate};
use crate::repo::{Id, parse_id};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::intake::Gap;
use crate::workflow::drive::read::references::{Promise, promise_for};
use crate::workflow::drive::read::slices::Slice;
use crate::workflow::drive::shared::{Connection, Pass, PlannedPull, Push, Services, task};

const SUMMARY_WIDTH: usize = 90;

pub fn fix(services: Services<'_>, job: &Job) -> Result<State> {
    let Services { connection, narrator, writer, forks, ledger, .. } = services;
    if let Some(planned) = pushed_by_killed_run(services, job)? {
        return open_pull(services, job, &planned);
    }
    let issue = job.name.to_string();
    let mut command = job.admitted_reproduction(services)?.to_owned();
    let base = connection.fetch_default()?;
    let place = connection.default_at(base);
    let Some(output) = forks.reproduce(&command, base)? else {
        narrator.say(format!("the reproduction already passes on {place}, so there is nothing to fix"));
        return Ok(State::Investigate(vec![Gap::Passes]));
    };
    narrator.say(format!("the reproduction fails on {place}"));
    if !forks.has_fixer() {
        return Err(blocked(DriveHalt::NoFixerForIssue { issue }));
    }

    let mut finding = issue_task(job, &command, output);
    let mut result = forks.fix(base, base, vec![finding.clone()], Pass::Fix)?;
    let mut later_slices = std::mem::take(&mut result.slices);
    let is_partial = !later_slices.is_empty();
    if result.is_too_large && is_partial {
        (finding, command) = slice_task(services, job, &later_slices.remove(0), base)?;
        result = forks.fix(base, base, vec![finding.clone()], Pass::Fix)?;
    }
    let Some(tip) = result.tip else {
        return Err(blocked(DriveHalt::FixerFailed { issue, output: result.failure }));
    };
    // Under --no-test the pipeline has not run the reproduction.
    if forks.skips_tests() && forks.reproduce(&command, tip)?.is_some() {
        return Err(blocked(DriveHalt::FixFailsReproduction { issue }));
    }

    connection.check_still_open(&job.name)?;
    let left = is_partial.then_some(&later_slices);
    let planned = PlannedPull {
        branch: unused_branch(services, job)?,
        commit: tip.to_string(),
        title: without_mentions(&finding.brief.subject.unwrap_or_default()),
        body: wording::pull_body(&job.name, left, &command, result.cause.as_deref(), &result.tests),
    };
    ledger.update(&job.name, |record| record.proposal = Some(planned.clone()))?;
    let push = Push {
        remote: &connection.project.remote,
        branch: &planned.branch,
        expected_tip: None,
        built_on: base,
        new_tip: tip,
        commits: result.commits,
    };
    if !writer.push(push)? {
        return Err(blocked(DriveHalt::BranchTaken { branch: planned.branch }));
    }
    open_pull(services, job, &planned)
}

/// Under `--show-prompt` the pipeline puts the prompt in its report, and calls no fixer.
pub fn show_prompt(services: Services<'_>, job: &Job) -> Result<()> {
    let base = services.connection.fetch_default()?;
    let finding = issue_task(job, job.admitted_reproduction(services)?, String::new());
    services.forks.fix(base, base, vec![finding], Pass::Fix)?;
    Ok(())
}

/// The pull request that an earlier run had pushed the branch for when it was killed.
fn pushed_by_killed_run(services: Services<'_>, job: &Job) -> Result<Option<PlannedPull>> {
    let Services { repo, connection, ledger, .. } = services;
    let Some(planned) = ledger.record(&job.name).proposal else { return Ok(None) };
    if repo.remotes().branch_tip(&connection.project.remote, &planned.branch)? != Some(parse_id(&planned.commit)?) {
        return Ok(None);
    }
    let has_ended = find_pull(connection, &planned)?.is_some_and(|pull| pull.state != PullState::Open);
    Ok(if has_ended { None } else { Some(planned) })
}

fn unused_branch(services: Services<'_>, job: &Job) -> Result<String> {
    let first = format!("git-fix/issue-{}", job.issue.number);
    let mut name = first.clone();
    let mut suffix = 1;
    while services.repo.remotes().branch_tip(&services.connection.project.remote, &name)?.is_some() {
        suffix += 1;
        name = format!("{first}-{suffix}");
    }
    Ok(name)
}

fn find_pull(connection: &Connection<'_>, planned: &PlannedPull) -> forge::Result<Option<Pull>> {
    let is_it = |pull: &Pull| pull.fork.is_none() && !pull.head.is_empty() && planned.commit.starts_with(&pull.head);
    Ok(connection.forge.pulls_from(&planned.branch)?.into_iter().find(is_it))
}

/// Opens the pull request, unless a killed run has.
fn open_pull(services: Services<'_>, job: &Job, planned: &PlannedPull) -> Result<State> {
    let Services { connection, consent, writer, ledger, .. } = services;
    let project = &connection.project;
    let PlannedPull { branch, title, body, .. } = planned;
    let find = || Ok(find_pull(connection, planned)?.filter(|pull| pull.state == PullState::Open));
    let pull = match find()? {
        Some(pull) => pull,
        None => {
            connection.check_still_open(&job.name)?;
            let base = &connection.default_branch;
            let action = format!("open a {} from {branch} into {base}", project.pull_noun());
            consent.require(&action, &format!("{title}\n\n{body}"))?;
            let issues = connection.issues()?;
            let pull = forge::write_once(|| issues.open_pull(&NewPull { branch, base, title, body }), find)?;
            writer.record("open", format!("{} {}", project.pull_name(pull.number), pull.url))?;
            pull
        }
    };
    ledger.update(&job.name, |record| {
        record.add_pull(pull.number);
        record.proposal = None;
    })?;
    Ok(State::Drive(pull.number, promise_for(job.issue.number, &pull, project).unwrap_or(Promise::Refs)))
}

fn issue_task(job: &Job, command: &str, output: String) -> Finding {
    let mut finding = task_about(job, format!("issue-{}", job.issue.number), &job.issue.title, command, output);
    finding.brief.standards = Some(wording::MAY_SLICE.to_owned());
    finding
}

/// The finding for the first slice, and the slice's check, which must be seen to fail like any reproduction.
fn slice_task(services: Services<'_>, job: &Job, slice: &Slice, base: Id) -> Result<(Finding, String)> {
    let Services { connection, consent, narrator, forks, .. } = services;
    let issue = job.name.to_string();
    let Some(check) = slice.check.clone() else { return Err(blocked(DriveHalt::SliceHasNoCheck { issue })) };
    consent.admit_command(&check, &job.issue)?;
    let Some(output) = forks.reproduce(&check, base)? else {
        return Err(blocked(DriveHalt::SliceCheckPasses { issue }));
    };
    narrator.say(format!("too large for one {}; starting with: {}", connection.project.pull_noun(), slice.title));
    let mut finding = task_about(job, format!("issue-{}-slice", job.issue.number), &slice.title, &check, output);
    finding.brief.context = Some(format!("{}\n\nThe slice:\n{}", wording::issue_for_fixer(&job.issue), slice.lines()));
    finding.brief.standards = Some(wording::ONE_SLICE.to_owned());
    Ok((finding, check))
}

/// The issue's text goes in as context and not as the hint, since a hint can allow a fix to weaken a test.
fn task_about(job: &Job, id: String, title: &str, command: &str, output: String) -> Finding {
    let summary = for_commit(&truncate(one_line(title).trim_start_matches("fix: "), SUMMARY_WIDTH));
    let mut finding = task(id, summary, &[Standard, Standard, Strong]);
    finding.reviewer = Some(for_commit(&job.issue.author.name));
    finding.verify_cmd = Some(command.to_owned());
    finding.brief.context = Some(wording::issue_for_fixer(&job.issue));
    finding.brief.test_output = Some(output);
    finding
}
