//! The pull requests that say they fix an issue, and what follows from them.

use anyhow::Result;

use super::decide::{self, Claim, Course, MOST_PULLS};
use super::job::{Job, State};
use crate::forge::{Pull, PullState};
use crate::model::halt::DriveHalt;
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::intake::unticked_acceptance;
use crate::workflow::drive::read::references::{IssueName, Promise, promise_for};
use crate::workflow::drive::read::slices::slices;
use crate::workflow::drive::shared::Services;

/// The pull requests that claim the issue, each with what it promises.
pub fn claiming_pulls(services: Services<'_>, job: &Job) -> Result<Vec<(Pull, Promise)>> {
    let Services { connection, ledger, .. } = services;
    let mut pulls = connection.issues()?.pulls_mentioning(job.issue.number)?;
    // A forge may take a while to list a pull request that we have just opened.
    for number in ledger.record(&job.name).progress.pull_requests {
        if pulls.iter().all(|pull| pull.number != number) {
            pulls.push(connection.forge.pull(number)?);
        }
    }
    let with_promise =
        |pull: Pull| promise_for(job.issue.number, &pull, &connection.project).map(|promise| (pull, promise));
    Ok(pulls.into_iter().filter_map(with_promise).collect())
}

/// The merged pull request that an earlier run did not get to validate.
pub fn unvalidated_merge(services: Services<'_>, issue: &IssueName) -> Result<Option<u64>> {
    let Some(number) = services.ledger.record(issue).unvalidated else { return Ok(None) };
    let pull = services.connection.forge.pull(number)?;
    Ok((pull.state == PullState::Merged).then_some(pull.number))
}

/// Chooses between the existing pull requests and a new one. `driven` counts those that this run has driven.
pub fn survey(services: Services<'_>, job: &Job, driven: usize) -> Result<State> {
    let Services { connection, narrator, .. } = services;
    let project = &connection.project;
    let has_open_items = !unticked_acceptance(&job.issue.body).is_empty();
    let mut claims = Vec::new();
    for (pull, promise) in claiming_pulls(services, job)? {
        if let Some(why) = decide::reason_to_ignore(&pull, promise, &connection.default_branch, &connection.me) {
            narrator.say(format!("{} {why}, and is left alone", project.pull_name(pull.number)));
            continue;
        }
        let leaves_work = has_open_items || !slices(&pull.body).is_empty();
        claims.push(Claim { number: pull.number, state: pull.state, promise, leaves_work });
    }
    match decide::course(&claims, &job.disproven, driven) {
        Course::Fix => Ok(State::Fix),
        Course::Drive(number) => {
            narrator.say(format!("{} claims it, and is open", project.pull_name(number)));
            let closes = claims.iter().any(|claim| claim.number == number && claim.promise == Promise::Closes);
            Ok(State::Drive(number, if closes { Promise::Closes } else { Promise::Refs }))
        }
        Course::Validate(number) => {
            narrator.say(format!("{} claims it, and is merged", project.pull_name(number)));
            Ok(State::Validate(number))
        }
        Course::Expand(number) => Ok(State::Expand(number)),
        Course::Capped => Err(blocked(DriveHalt::TooManyPulls { issue: job.capped_with, most: MOST_PULLS })),
    }
}
