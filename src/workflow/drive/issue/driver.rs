//! The state machine that drives an issue.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;

use super::job::{Job, State};
use super::reproduce::{self, Search, Unfixed};
use super::{also_closed, claims, expand, fix, investigate, parent, triage, validate, wording};
use crate::workflow::drive::ending::{Blocked, ClosedMeanwhile, Ending, halt_of};
use crate::workflow::drive::pull::{Goal, PullDriver};
use crate::workflow::drive::read::references::Promise;
use crate::workflow::drive::shared::Services;
use crate::workflow::report::IssueStatus;

pub struct IssueDriver<'a> {
    services: Services<'a>,
    /// How many pull requests this run has driven, by [`Job::capped_with`].
    pulls_driven: RefCell<HashMap<u64, usize>>,
}

impl<'a> IssueDriver<'a> {
    pub fn new(services: Services<'a>) -> Self {
        Self { services, pulls_driven: RefCell::default() }
    }

    /// Takes steps from `state` until the issue has an ending, which goes in the ledger.
    /// An error stops the whole run.
    pub fn run(&self, mut job: Job, mut state: State) -> Result<Ending> {
        let ending = loop {
            state = match self.step(&mut job, state) {
                Ok(State::Ended(ending)) => break ending,
                Ok(next) => next,
                Err(error) if error.is::<Blocked>() => break Ending::Blocked(halt_of(error)),
                Err(error) if error.is::<ClosedMeanwhile>() => break Ending::NotOpen(error.to_string()),
                Err(error) => return Err(error),
            };
        };
        self.services.ledger.update(&job.name, |record| match &ending {
            Ending::Closed { evidence } => record.close(evidence.clone()),
            Ending::NotOpen(why) if record.progress.status != IssueStatus::Closed => record.skip(Some(why.clone())),
            _ => {
                if let Some(obstacle) = ending.obstacle() {
                    record.block(obstacle);
                }
            }
        })?;
        Ok(ending)
    }

    fn step(&self, job: &mut Job, state: State) -> Result<State> {
        let services = self.services;
        if services.is_dry
            && let Some(steps) = wording::planned_steps(&state)
        {
            if matches!(state, State::Fix) {
                fix::preview(services, job)?;
            }
            services.narrator.say_planned(&steps);
            return Ok(State::Ended(Ending::Planned));
        }
        match state {
            State::Classify => triage::classify(services, job),
            State::CheckReach => triage::check_reach(services, job),
            State::Intake => triage::check_intake(services, job),
            State::Investigate(inquiry) => investigate::investigate(services, job, inquiry),
            State::Survey => {
                let driven = self.pulls_driven.borrow().get(&job.capped_with).copied().unwrap_or(0);
                claims::survey(services, job, driven)
            }
            State::Fix => fix::fix(services, job),
            State::Drive(pull, promise) => self.drive_pull(job, pull, promise),
            State::Merged(pull) => {
                self.validate_also_closed(job, pull)?;
                Ok(State::Validate(pull))
            }
            State::Validate(pull) => validate::validate(services, job, pull),
            State::Expand(pull) => expand::expand(services, job, pull),
            State::Parent => {
                let drive_child = |child: Job| self.run(child, State::Classify);
                parent::drive_children(services, job, &drive_child).map(State::Ended)
            }
            State::Ended(_) => Ok(state),
        }
    }

    fn drive_pull(&self, job: &mut Job, pull: u64, promise: Promise) -> Result<State> {
        let services = self.services;
        *self.pulls_driven.borrow_mut().entry(job.capped_with).or_default() += 1;
        // A pull request that does only a part of the work need not make the issue's reproduction pass.
        let mut reproductions = Vec::new();
        if promise == Promise::Closes {
            if job.proof.is_none() {
                let pull = services.connection.forge.pull(pull)?;
                let unfixed = Unfixed::fetch(services, Some(&pull))?;
                if let Search::NotFound(inquiry) = reproduce::find(services, job, &unfixed)? {
                    return Ok(State::Investigate(inquiry));
                }
            }
            reproductions.extend(job.proof.clone());
        }
        let others = also_closed::expect(services, job, pull)?;
        reproductions.extend(others.reproductions);
        services.ledger.update(&job.name, |record| match promise {
            Promise::Closes => record.expect_merge(pull),
            Promise::Refs => record.add_pull(pull),
        })?;
        let goal = Goal { issue: Some(&job.name), needs_open_issue: true, reproductions: &reproductions };
        PullDriver::new(services, pull, goal).run()?;
        drop(others.locks);
        match promise {
            Promise::Closes => Ok(State::Merged(pull)),
            Promise::Refs => {
                self.validate_also_closed(job, pull)?;
                Ok(State::Survey)
            }
        }
    }

    /// Validates the issues that [`also_closed::expect`] has noted, in this run or in a killed one.
    fn validate_also_closed(&self, job: &Job, pull: u64) -> Result<()> {
        let Services { connection, narrator, ledger, .. } = self.services;
        for issue in connection.issues_closed_by(&connection.forge.pull(pull)?)? {
            let other = Job::new(issue, Vec::new());
            let name = other.name.clone();
            if name == job.name || ledger.record(&name).unvalidated != Some(pull) {
                continue;
            }
            let _lock = also_closed::lock(self.services, job, &other)?;
            narrator.say(match self.run(other, State::Validate(pull))? {
                Ending::Closed { evidence } => format!("{name} is closed, validated by {evidence}"),
                ending => format!("{name} is not validated: {}", ending.obstacle().unwrap_or_default()),
            });
        }
        Ok(())
    }
}
