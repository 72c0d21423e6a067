//! The first steps: what kind of issue it is, and whether it is ready to be fixed.

use anyhow::Result;

use super::job::{Job, State};
use super::{claims, family, wording};
use crate::model::Halt;
use crate::model::halt::DriveHalt;
use crate::model::text::{list, one_line};
use crate::workflow::drive::ending::{Blocked, Ending};
use crate::workflow::drive::read::intake::{self, Gap};
use crate::workflow::drive::shared::Services;

pub fn classify(services: Services<'_>, job: &Job) -> Result<State> {
    let Services { connection, narrator, ledger, .. } = services;
    let name = &job.name;
    let unvalidated = claims::unvalidated_merge(services, name)?;
    if !job.issue.is_open && unvalidated.is_none() {
        return Ok(State::Ended(Ending::NotOpen(format!("{name} is not open, nothing to drive"))));
    }
    if !connection.can_push {
        return Ok(State::Ended(connection.read_only_refusal(&job.issue.url)));
    }
    ledger.update(name, |record| record.start())?;
    if let Some(number) = unvalidated {
        let pull = connection.project.pull_name(number);
        narrator.say(format!("{name}: {pull} was merged, and is still to be validated"));
        return Ok(State::Merged(number));
    }
    if let Some(expansion) = ledger.record(name).expansion {
        return Ok(State::Expand(expansion.pull));
    }
    let title = &job.issue.title;
    if let Some(sign) = family::parent_sign(services, job)? {
        narrator.say(format!("{name} is a parent, by {sign}: {title}"));
        return Ok(State::Parent);
    }
    narrator.say(format!("{name} is a single issue: {title}"));
    Ok(State::CheckReach)
}

/// Refuses an issue that blames code outside the repository, unless the user says to go on.
pub fn check_reach(services: Services<'_>, job: &Job) -> Result<State> {
    if services.request.is_reachable {
        return Ok(State::Intake);
    }
    let Some(words) = intake::foreign_code(&job.issue) else { return Ok(State::Intake) };
    let halt = Halt::from(DriveHalt::ForeignCode { issue: job.name.to_string(), words });
    let can_ask = !services.is_auto && !services.is_dry;
    if can_ask && services.consent.ask("fix it in this repository all the same", &halt.to_string())? {
        return Ok(State::Intake);
    }
    Ok(State::Ended(Ending::Refused { reason: "closed-source-target", url: job.issue.url.clone(), halt }))
}

pub fn check_intake(services: Services<'_>, job: &Job) -> State {
    if let Some(command) = &job.reproduction {
        services.narrator.say(format!("reproduction: {}", one_line(command)));
    }
    let gaps = intake::gaps(&job.issue, job.reproduction.is_some());
    if gaps.is_empty() {
        return State::Survey;
    }
    services.narrator.say(format!("{} lacks {}", job.name, list(gaps.iter().map(|&gap| wording::lack(gap)))));
    State::Investigate(gaps)
}

/// Comments on the issue with what it lacks, once for each set of gaps.
pub fn investigate(services: Services<'_>, job: &Job, gaps: &[Gap]) -> Result<State> {
    let status = reproduction_status(services, job, gaps)?;
    let text = wording::investigation(gaps, &status, job.reproduction.as_deref());
    let url = services.writer.comment_once(&job.issue, &wording::investigation_key(gaps), &text)?;
    Ok(State::Ended(Ending::Investigated { url }))
}

/// A sentence on how the reproduction fares on the default branch.
fn reproduction_status(services: Services<'_>, job: &Job, gaps: &[Gap]) -> Result<String> {
    let Services { connection, consent, forks, .. } = services;
    let commit = connection.fetch_default()?;
    let place = connection.default_at(commit);
    let Some(command) = &job.reproduction else { return Ok("There is none to run.".to_owned()) };
    // With this gap alone, the reproduction has just been seen to pass.
    if gaps != [Gap::Passes] {
        match consent.admit_command(command, &job.issue) {
            Ok(()) => {}
            Err(error) if error.is::<Blocked>() => {
                return Ok("Not run: its author is not known to have write access.".to_owned());
            }
            Err(error) => return Err(error),
        }
        if forks.reproduce(command, commit)?.is_some() {
            return Ok(format!("It fails on {place}."));
        }
    }
    Ok(format!("It passes on {place}."))
}
