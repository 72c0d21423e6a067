//! From a reproduction that fails to an open pull request.

use anyhow::Result;

use super::job::{Job, State};
use super::reproduce::{self, Search, Unfixed};
use super::{wording, write_test};
use crate::forge::text::{for_commit, without_mentions};
use crate::forge::{self, NewPull, Pull, PullState};
use crate::model::Finding;
use crate::model::ModelTier::{Standard, Strong};
use crate::model::halt::DriveHalt;
use crate::model::text::{one_line, truncate};
use crate::repo::{Id, parse_id};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::references::{Promise, promise_for};
use crate::workflow::drive::read::slices::Slice;
use crate::workflow::drive::shared::{
    Connection, Pass, PlannedPull, Push, Ran, Reproduction, Services, source_of_secret, task,
};

const SUMMARY_WIDTH: usize = 90;

pub fn fix(services: Services<'_>, job: &mut Job) -> Result<State> {
    let Services { repo, settings, connection, writer, forks, ledger, .. } = services;
    if let Some(planned) = pushed_by_killed_run(services, job)? {
        return open_pull(services, job, &planned);
    }
    let issue = job.name.to_string();
    let unfixed = Unfixed::fetch(services, None)?;
    let base = unfixed.commit;
    let (mut reproduction, ran) = match reproduce::find(services, job, &unfixed)? {
        Search::Found(reproduction, ran) => (reproduction, ran),
        Search::NotFound(inquiry) => return Ok(State::Investigate(inquiry)),
    };
    if !forks.has_fixer() {
        return Err(blocked(DriveHalt::NoFixerForIssue { issue }));
    }

    let finding = issue_task(services, job, &reproduction, &ran)?;
    let mut result = match forks.commit_test(&reproduction, base)? {
        // The new test may have turned the suite red.
        Some((start, test)) => {
            let mut result = forks.fix(start, base, vec![finding], Pass::Repair)?;
            result.commits.insert(0, test);
            result
        }
        None => forks.fix(base, base, vec![finding], Pass::Fix)?,
    };
    let mut later_slices = std::mem::take(&mut result.slices);
    let is_partial = !later_slices.is_empty();
    let mut fixers_words: Vec<String> = later_slices.iter().map(Slice::lines).collect();
    if result.is_too_large && is_partial {
        let (finding, check) = slice_task(services, job, &later_slices.remove(0), base)?;
        reproduction = check;
        result = forks.fix(base, base, vec![finding], Pass::Fix)?;
    }
    let Some(tip) = result.tip else {
        return Err(blocked(DriveHalt::FixerFailed { issue, output: result.failure }));
    };
    // Under --no-test the pipeline has not run the reproduction.
    if forks.skips_tests() && !forks.reproduce(&reproduction, tip)?.passed {
        return Err(blocked(DriveHalt::FixFailsReproduction { issue }));
    }
    if let Some(cause) = &result.cause
        && source_of_secret(repo, settings, cause)?.is_some()
    {
        result.cause = None;
    }
    fixers_words.extend(result.commits.iter().map(|commit| commit.subject.clone()));
    if let Some(source) = source_of_secret(repo, settings, &fixers_words.join("\n"))? {
        let output = format!("its subject or a slice holds a value from {source}");
        return Err(blocked(DriveHalt::FixerFailed { issue, output }));
    }

    connection.check_still_open(&job.name)?;
    let left = is_partial.then_some(&later_slices);
    let planned = PlannedPull {
        branch: unused_branch(services, job)?,
        commit: tip.to_string(),
        title: without_mentions(result.commits.last().map_or(&job.issue.title, |commit| &commit.subject)),
        body: wording::pull_body(&job.name, left, &reproduction.command, result.cause.as_deref(), &result.tests),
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

/// In a dry run, says whether the fixer would first write a test, and under `--show-prompt` collects its first prompt.
pub fn preview(services: Services<'_>, job: &Job) -> Result<()> {
    let Services { connection, narrator, forks, .. } = services;
    let discussion = job.discussion(services)?;
    let stated = discussion.commands().into_iter().map(|(stated, _)| stated).find(|it| !it.lacks_expectation());
    let command = job.given.clone().or(stated.map(|stated| stated.command));
    if command.is_none() && forks.can_plan() {
        narrator.say_planned(&wording::REPRODUCE_STEPS);
    }
    if !forks.shows_prompt() {
        return Ok(());
    }
    let base = connection.fetch_default()?;
    if let Some(command) = command {
        // The pipeline puts the prompt in its report, and calls no fixer.
        let finding = issue_task(services, job, &Reproduction::of_command(&command), &Ran::default())?;
        forks.fix(base, base, vec![finding], Pass::Fix)?;
    } else if let Some(text) = discussion.for_reproducer(services)? {
        let prompt = forks.reproducer(base, &write_test::task(job, text)).prompt(&[])?;
        narrator.summary().prompts.push(prompt);
    }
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

fn issue_task(services: Services<'_>, job: &Job, reproduction: &Reproduction, ran: &Ran) -> Result<Finding> {
    let title = job.discussion(services)?.title_for_fixer(services, job.given.is_some());
    let mut finding = task_about(job, format!("issue-{}", job.issue.number), &title, reproduction, ran);
    finding.brief.context = Some(job.discussion(services)?.for_fixer(services, job.given.is_some())?);
    finding.brief.standards = Some(wording::MAY_SLICE.to_owned());
    finding.brief.frozen = reproduction.frozen();
    Ok(finding)
}

/// The finding for the first slice, and the slice's check. That must fail too, if only for want of its test.
fn slice_task(services: Services<'_>, job: &Job, slice: &Slice, base: Id) -> Result<(Finding, Reproduction)> {
    let Services { connection, consent, narrator, forks, .. } = services;
    let issue = job.name.to_string();
    let Some(command) = &slice.check else { return Err(blocked(DriveHalt::SliceHasNoCheck { issue })) };
    consent.admit_command(command, &job.issue, &job.issue.author)?;
    let check = Reproduction::of_command(command);
    let ran = forks.reproduce(&check, base)?;
    if ran.passed {
        return Err(blocked(DriveHalt::SliceCheckPasses { issue }));
    }
    narrator.say(format!("too large for one {}; starting with: {}", connection.project.pull_noun(), slice.title));
    let mut finding = task_about(job, format!("issue-{}-slice", job.issue.number), &slice.title, &check, &ran);
    let text = job.discussion(services)?.for_fixer(services, job.given.is_some())?;
    finding.brief.context = Some(format!("{text}\n\nThe slice:\n{}", slice.lines()));
    finding.brief.standards = Some(wording::ONE_SLICE.to_owned());
    Ok((finding, check))
}

/// It gets no hint, since a hint can allow a fix to weaken a test. The issue's text belongs in its context.
fn task_about(job: &Job, id: String, title: &str, reproduction: &Reproduction, ran: &Ran) -> Finding {
    let summary = for_commit(&truncate(one_line(title).trim_start_matches("fix: "), SUMMARY_WIDTH));
    let mut finding = task(id, summary, &[Standard, Standard, Strong]);
    finding.reviewer = Some(for_commit(&job.issue.author.name));
    finding.verify_cmd = Some(reproduction.command.clone());
    finding.brief.test_output = Some(ran.for_prompt());
    finding
}
