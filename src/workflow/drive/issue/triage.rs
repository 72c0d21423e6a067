//! The first steps: what kind of issue it is, and whether it is ready to be fixed.

use anyhow::Result;

use super::inquiry::Inquiry;
use super::job::{Job, State};
use super::{claims, family, wording};
use crate::model::Halt;
use crate::model::halt::DriveHalt;
use crate::model::text::{list, one_line};
use crate::workflow::drive::ending::Ending;
use crate::workflow::drive::read::intake;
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

/// An issue that a fixer may read needs no keywords, since the fixer can write its reproduction.
pub fn check_intake(services: Services<'_>, job: &Job) -> Result<State> {
    let Services { narrator, forks, is_auto, .. } = services;
    let discussion = job.discussion(services)?;
    let stated = discussion.commands().into_iter().next().map(|(stated, _)| stated.label.unwrap_or(stated.command));
    if let Some(command) = job.given.as_ref().or(stated.as_ref()) {
        narrator.say(format!("reproduction: {}", one_line(command)));
    }
    let has_reader = forks.can_plan() || forks.shows_prompt();
    if job.given.is_some() || (has_reader && (!is_auto || discussion.has_trusted_post())) {
        return Ok(State::Survey);
    }
    if has_reader {
        narrator
            .say(format!("nobody who is trusted has written on {}, so no fixer reproduces it unattended", job.name));
    }
    let gaps = intake::gaps(&discussion.whole_text(), stated.is_some());
    if gaps.is_empty() {
        return Ok(State::Survey);
    }
    narrator.say(format!("{} lacks {}", job.name, list(gaps.iter().map(|&gap| wording::lack(gap)))));
    Ok(State::Investigate(Inquiry { gaps, ..Inquiry::default() }))
}
