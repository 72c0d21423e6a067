//! Where a run starts: at an issue, or at a pull request and then the issues that it closes.

use anyhow::{Context as _, Result};

use super::ending::{Blocked, Ending, blocked};
use super::issue::reproduce::{self, Unfixed};
use super::issue::{self, IssueDriver, Job, State};
use super::pull::{Goal, PullDriver};
use super::read::references::{Promise, promises};
use super::read::stated::stated;
use super::shared::{Reproduction, Services};
use crate::forge::{Issue, Pull, PullState, Subject};
use crate::model::halt::{DriveHalt, ForgeHalt};
use crate::model::text::list;

enum Found {
    Issue(Issue),
    Pull(Pull),
}

pub fn drive(services: Services<'_>) -> Result<Ending> {
    match find(services)? {
        Found::Issue(issue) => drive_issue(services, issue),
        Found::Pull(pull) => drive_pull(services, &pull),
    }
}

/// A bare number is tried as an issue first, and then as a pull request.
fn find(services: Services<'_>) -> Result<Found> {
    let Services { request, connection, narrator, .. } = services;
    let project = &connection.project;
    let number = request.target.number;
    let subject = request.target.subject;
    let is_missing = |error: &ForgeHalt| matches!(error.status(), Some(404 | 410));
    let not_found = |target: String| DriveHalt::TargetNotFound { target, project: project.path.clone() };

    if subject.is_none() && connection.forge.issues().is_none() {
        narrator.say(format!("Bitbucket no longer has issues: taking {number} as a pull request"));
    } else if subject != Some(Subject::Pull) {
        match connection.issues()?.issue(number) {
            Ok(issue) if issue.number != number => return Err(DriveHalt::IssueMoved { number, url: issue.url }.into()),
            Ok(issue) if !issue.is_pull => return Ok(Found::Issue(issue)),
            Err(error) if !is_missing(&error) => return Err(error.into()),
            // Where the two share their numbers, a repository with its issues turned off still has pull requests.
            Err(_) if project.platform.numbers_pulls_apart || subject.is_some() => {
                return Err(not_found(format!("#{number}")).into());
            }
            _ => {}
        }
    }
    match connection.forge.pull(number) {
        Ok(pull) => Ok(Found::Pull(pull)),
        Err(error) if !is_missing(&error) => Err(error.into()),
        Err(_) if subject.is_none() => Err(not_found(format!("#{number}")).into()),
        Err(_) => Err(not_found(project.pull_name(number)).into()),
    }
}

fn drive_issue(services: Services<'_>, issue: Issue) -> Result<Ending> {
    services.narrator.summary().url = Some(issue.url.clone());
    let _lock = services.ledger.lock(&format!("#{}", issue.number))?;
    services.ledger.open(issue.number)?;
    let job = job_for(services, issue, services.request.reproduction.clone())?;
    IssueDriver::new(services).run(job, State::Classify)
}

/// The job for an issue that the user named. A reproduction that the user has `given` holds in later runs too.
fn job_for(services: Services<'_>, issue: Issue, given: Option<String>) -> Result<Job> {
    let ledger = services.ledger;
    let mut job = Job::new(issue, Vec::new());
    if let Some(given) = given.or(ledger.record(&job.name).reproduction) {
        ledger.update(&job.name, |record| record.reproduction = Some(given.clone()))?;
        job.given = Some(given);
    }
    Ok(job)
}

fn drive_pull(services: Services<'_>, pull: &Pull) -> Result<Ending> {
    let Services { request, connection, narrator, ledger, .. } = services;
    let name = connection.project.pull_name(pull.number);
    narrator.summary().url = Some(pull.url.clone());
    narrator.summary().pull = Some(pull.number);
    if request.is_parent {
        return Err(DriveHalt::PullIsNoParent { pull: name }.into());
    }
    if pull.state == PullState::Closed {
        return Ok(Ending::NotOpen(format!("{name} is closed, nothing to drive")));
    }
    if !connection.can_push {
        return Ok(connection.read_only_refusal(&pull.url));
    }

    let issues = connection.issues_closed_by(pull)?;
    let mut jobs = Vec::new();
    let mut locks = Vec::new();
    for issue in &issues {
        locks.push(ledger.lock(&format!("#{}", issue.number))?);
        jobs.push(expect_closing(services, pull, issue, &issues)?);
    }
    let closed = if jobs.is_empty() { "no issue".to_owned() } else { list(jobs.iter().map(|job| &job.name)) };
    narrator.say(format!("{name} closes {closed}"));
    if services.is_dry {
        if pull.state == PullState::Open {
            narrator.say_planned(&issue::DRIVE_STEPS);
        }
        if !jobs.is_empty() {
            narrator.say_planned(&issue::VALIDATE_STEPS);
        }
        return Ok(Ending::Planned);
    }

    let mut given = request.reproduction.as_deref().map(Reproduction::of_command);
    if let Some(command) = request.reproduction.as_ref().filter(|_| jobs.is_empty() && pull.state == PullState::Open) {
        services.consent.admit_pull(pull)?;
        given = Some(reproduce::require_command(services, command, &Unfixed::fetch(services, Some(pull))?)?);
    }
    let merged = merge(services, pull.number, &jobs, given.as_ref())?;
    if connection.forge.issues().is_some() {
        for (number, promise) in promises(pull, &connection.project) {
            if promise == Promise::Refs {
                narrator.say(format!("#{number} is not done with that: `git fix drive {number}` goes on"));
            }
        }
    }
    if jobs.is_empty() {
        return validate_without_issue(services, &merged, given, pull.state == PullState::Open);
    }
    validate_each(services, jobs, &merged)
}

/// Makes sure that a fix for `issue`, one of `all` that the merge will close, can be proven afterwards.
fn expect_closing(services: Services<'_>, pull: &Pull, issue: &Issue, all: &[Issue]) -> Result<Job> {
    services.ledger.open(issue.number)?;
    // One --repro does not replace the reproductions of several issues.
    let takes_given = all.len() == 1 || stated(&issue.body).is_none();
    let given = if takes_given { services.request.reproduction.clone() } else { None };
    let mut job = job_for(services, issue.clone(), given)?;
    issue::check_may_close(services, &job, pull, all)?;
    if pull.state == PullState::Open && !services.is_dry {
        let lacking = DriveHalt::NoReproduction { issue: job.name.to_string() };
        reproduce::require(services, &mut job, pull, lacking)?;
        services.ledger.update(&job.name, |record| record.expect_merge(pull.number))?;
    }
    Ok(job)
}

/// Takes the pull request to its merge. If it is blocked, so is each issue that it closes.
fn merge(services: Services<'_>, number: u64, jobs: &[Job], given: Option<&Reproduction>) -> Result<Pull> {
    let ledger = services.ledger;
    let mut reproductions: Vec<Reproduction> = jobs.iter().filter_map(|job| job.proof.clone()).collect();
    if let Some(given) = given
        && reproductions.iter().all(|other| other.command != given.command)
    {
        reproductions.push(given.clone());
    }
    let goal = Goal { issue: jobs.last().map(|job| &job.name), needs_open_issue: false, reproductions: &reproductions };
    let merged = PullDriver::new(services, number, goal).run();
    if let Err(error) = &merged
        && error.is::<Blocked>()
    {
        for job in jobs {
            ledger.open(job.issue.number)?;
            ledger.update(&job.name, |record| record.block(error.to_string()))?;
        }
    }
    merged
}

/// Ends as the first issue that is not closed does, or else as the last.
fn validate_each(services: Services<'_>, jobs: Vec<Job>, pull: &Pull) -> Result<Ending> {
    let driver = IssueDriver::new(services);
    let mut overall = None;
    for job in jobs {
        services.ledger.open(job.issue.number)?;
        let ending = driver.run(job, State::Validate(pull.number))?;
        if matches!(overall, None | Some(Ending::Closed { .. })) {
            overall = Some(ending);
        }
    }
    overall.context("no issue to validate")
}

/// `has_failed` says that `given` was seen to fail before the merge.
fn validate_without_issue(
    services: Services<'_>,
    pull: &Pull,
    given: Option<Reproduction>,
    has_failed: bool,
) -> Result<Ending> {
    let Services { connection, forks, .. } = services;
    let name = connection.project.pull_name(pull.number);
    let Some(given) = given else {
        return Ok(Ending::Merged(format!("{name} is merged; it closes no issue, so nothing was validated")));
    };
    let commit = issue::default_branch_after(services, pull)?;
    if !forks.reproduce(&given, commit)?.passed {
        return Err(blocked(DriveHalt::MergedButStillFails { pull: name, branch: connection.default_branch.clone() }));
    }
    if !has_failed && let Some(before) = Unfixed::before_merge(services, pull)? {
        reproduce::require_command(services, &given.command, &before)?;
    }
    Ok(Ending::Merged(format!("{name} is merged, validated by {}", issue::evidence(connection, &given, commit))))
}
