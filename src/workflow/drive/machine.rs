//! One issue's states, and the steps between them.

use anyhow::Result;

use super::decide::{self, Claim, Course};
use super::pull::Errand;
use super::read::intake::{self, Gap};
use super::read::references::{Name, Promise, promises};
use super::read::slices::slices;
use super::{Blocked, Driver, Ending, Withdrawn, blocked, halt_of, wording};
use crate::forge::{Issue, Pull, PullState};
use crate::model::Halt;
use crate::model::text::{list, one_line};
use crate::pipeline::report::IssueStatus;

/// A number is a pull request's.
#[derive(Debug)]
pub enum State {
    /// Is it open, ours to push to, and a parent?
    Classify,
    /// Is the fault in this repository's own code?
    Reach,
    Intake,
    Investigate(Vec<Gap>),
    /// Which pull requests claim it?
    Survey,
    Fix,
    Drive(u64, Promise),
    /// The other issues that it has closed are validated first.
    Merged(u64),
    Validate(u64),
    Expand(u64),
    Parent,
    Ended(Ending),
}

/// One issue on its way.
pub struct Job {
    pub name: Name,
    pub issue: Issue,
    /// The parents that this run came down through.
    pub above: Vec<Name>,
    /// The issue whose pull requests its own count among.
    pub account: u64,
    /// Read once, so that an edit cannot swap it after it was confirmed.
    pub reproduction: Option<String>,
    /// The merged pull requests that validation has found wanting.
    pub spent: Vec<u64>,
    pub failures: usize,
}

impl Job {
    pub fn new(issue: Issue, above: Vec<Name>) -> Self {
        let (name, account, reproduction) = (Name::here(issue.number), issue.number, intake::reproduction(&issue.body));
        Self { name, issue, above, account, reproduction, spent: Vec::new(), failures: 0 }
    }
}

impl Driver<'_> {
    /// The job for an issue that the user named. A reproduction that is `given` holds in later runs too.
    pub fn target_job(&self, issue: Issue, given: Option<String>) -> Result<Job> {
        let mut job = Job::new(issue, Vec::new());
        if let Some(given) = given.or(self.record(&job.name).reproduction) {
            self.keep(&job.name, |record| record.reproduction = Some(given.clone()))?;
            self.admitted.borrow_mut().insert(given.clone());
            job.reproduction = Some(given);
        }
        Ok(job)
    }

    /// Runs the machine to an ending, which goes in the ledger. An error stops the whole run.
    pub fn run(&self, mut job: Job, mut state: State) -> Result<Ending> {
        let ending = loop {
            state = match self.step(&mut job, state) {
                Ok(State::Ended(ending)) => break ending,
                Ok(next) => next,
                Err(error) if error.is::<Blocked>() => break Ending::Blocked(halt_of(error)),
                Err(error) if error.is::<Withdrawn>() => break Ending::NotOpen(error.to_string()),
                Err(error) => return Err(error),
            };
        };
        self.keep(&job.name, |record| match (&ending, ending.obstacle()) {
            (Ending::Closed { evidence }, _) => record.end(IssueStatus::Closed, Some(evidence.clone()), None),
            (Ending::NotOpen(why), _) if record.progress.status != IssueStatus::Closed => {
                record.end(IssueStatus::Skipped, None, Some(why.clone()));
            }
            (_, reason @ Some(_)) => record.end(IssueStatus::Blocked, None, reason),
            _ => {}
        })?;
        Ok(ending)
    }

    fn step(&self, job: &mut Job, state: State) -> Result<State> {
        if let Some(steps) = wording::steps_from(&state).filter(|_| self.is_dry()) {
            if matches!(state, State::Fix) && self.context.policy.fixing.show_prompt {
                self.show_prompt(job)?;
            }
            return Ok(State::Ended(self.plan(steps.iter())));
        }
        match state {
            State::Classify => self.classify(job),
            State::Reach => self.reach(job),
            State::Intake => Ok(self.intake(job)),
            State::Investigate(gaps) => self.investigate(job, &gaps),
            State::Survey => self.survey(job),
            State::Fix => self.fix(job),
            State::Drive(number, promise) => self.drive_claim(job, number, promise),
            State::Merged(number) => self.validate_others(job, number).map(|()| State::Validate(number)),
            State::Validate(number) => self.validate(job, number),
            State::Expand(number) => self.expand(job, number),
            State::Parent => self.parent(job).map(State::Ended),
            State::Ended(_) => Ok(state),
        }
    }

    pub fn plan<'s>(&self, steps: impl Iterator<Item = &'s &'s str>) -> Ending {
        steps.for_each(|step| self.say(format!("  would {step}")));
        Ending::Planned
    }

    fn classify(&self, job: &Job) -> Result<State> {
        let (name, unvalidated) = (&job.name, self.unvalidated(&job.name)?);
        if !job.issue.is_open && unvalidated.is_none() {
            return Ok(State::Ended(Ending::NotOpen(format!("{name} is not open, nothing to drive"))));
        }
        if !self.can_push {
            return Ok(State::Ended(self.read_only(&job.issue.url)));
        }
        self.keep(name, |record| record.end(IssueStatus::InProgress, None, None))?;
        if let Some(number) = unvalidated {
            self.say(format!("{name}: {} was merged, and is still to be validated", self.project.pull_name(number)));
            return Ok(State::Merged(number));
        }
        if let Some(expansion) = self.record(name).expansion {
            return Ok(State::Expand(expansion.pull));
        }
        let sign = self.parent_sign(job)?;
        let kind = sign.as_ref().map_or("a single issue".to_owned(), |sign| format!("a parent, by {sign}"));
        self.say(format!("{name} is {kind}: {}", job.issue.title));
        Ok(if sign.is_some() { State::Parent } else { State::Reach })
    }

    /// The merged pull request that an earlier run did not get to validate.
    pub fn unvalidated(&self, name: &Name) -> Result<Option<u64>> {
        let pull = self.record(name).unvalidated.map(|number| self.forge.pull(number)).transpose()?;
        Ok(pull.filter(|pull| pull.state == PullState::Merged).map(|pull| pull.number))
    }

    pub fn read_only(&self, url: &str) -> Ending {
        let message = format!("{} cannot push to {}", self.me.login, self.project.path);
        let halt =
            Halt::new(message, "drive merges and closes, so it needs write access: log in as somebody who has it");
        Ending::Refused { reason: "read-only-repo", url: url.to_owned(), halt }
    }

    fn reach(&self, job: &Job) -> Result<State> {
        let Some(words) = intake::foreign_code(&job.issue).filter(|_| !self.request.is_reachable) else {
            return Ok(State::Intake);
        };
        let message = format!("{} puts the fault in somebody else's code: {words}", job.name);
        if !self.is_auto() && !self.is_dry() && self.desk.agrees("fix it in this repository all the same", &message)? {
            return Ok(State::Intake);
        }
        let halt = Halt::new(message, "pass --reachable if it can be fixed in this repository");
        Ok(State::Ended(Ending::Refused { reason: "closed-source-target", url: job.issue.url.clone(), halt }))
    }

    fn intake(&self, job: &Job) -> State {
        let gaps = intake::gaps(&job.issue, job.reproduction.is_some());
        job.reproduction.iter().for_each(|command| self.say(format!("reproduction: {}", one_line(command))));
        if gaps.is_empty() {
            return State::Survey;
        }
        self.say(format!("{} lacks {}", job.name, list(gaps.iter().map(|gap| wording::lack(*gap)))));
        State::Investigate(gaps)
    }

    fn investigate(&self, job: &Job, gaps: &[Gap]) -> Result<State> {
        let commit = self.fresh_default()?;
        let place = self.default_at(commit);
        let status = match &job.reproduction {
            None => "There is none to run.".to_owned(),
            Some(_) if gaps == [Gap::Passes] => format!("It passes on {place}."),
            Some(command) => match self.admit(command, &job.issue) {
                Err(error) if error.is::<Blocked>() => {
                    "Not run: its author is not known to have write access.".to_owned()
                }
                Err(error) => return Err(error),
                Ok(()) if self.reproduce(command, commit)?.is_some() => format!("It fails on {place}."),
                Ok(()) => format!("It passes on {place}."),
            },
        };
        let key = gaps.iter().fold("investigation".to_owned(), |key, gap| key + " " + wording::lack(*gap));
        let url =
            self.comment_once(&job.issue, &key, &wording::investigation(gaps, &status, job.reproduction.as_deref()))?;
        Ok(State::Ended(Ending::Investigated { url }))
    }

    /// The pull requests that claim the issue. A forge may take a while to list a new one, so ours are added.
    pub fn claims(&self, job: &Job) -> Result<Vec<(Pull, Promise)>> {
        let mut pulls = self.issues()?.pulls_mentioning(job.issue.number)?;
        for number in self.record(&job.name).progress.pull_requests {
            if pulls.iter().all(|pull| pull.number != number) {
                pulls.push(self.forge.pull(number)?);
            }
        }
        let claim = |pull: Pull| {
            let found = promises(&pull, &self.project).into_iter().find(|(number, _)| *number == job.issue.number);
            found.map(|(_, promise)| (pull, promise))
        };
        Ok(pulls.into_iter().filter_map(claim).collect())
    }

    fn survey(&self, job: &Job) -> Result<State> {
        let has_open_items = !intake::unticked_acceptance(&job.issue.body).is_empty();
        let claim = |(pull, promise): (Pull, Promise)| {
            let leaves_work = has_open_items || !slices(&pull.body).is_empty();
            Claim { number: pull.number, state: pull.state, promise, leaves_work }
        };
        let mut claims = Vec::<Claim>::new();
        for (pull, promise) in self.claims(job)? {
            match decide::aside(&pull, promise, &self.default_branch, &self.me) {
                Some(why) => self.say(format!("{} {why}, and is left alone", self.project.pull_name(pull.number))),
                None => claims.push(claim((pull, promise))),
            }
        }
        let used = self.used.borrow().get(&job.account).copied().unwrap_or(0);
        let found = |number: u64, state: &str| {
            self.say(format!("{} claims it, and is {state}", self.project.pull_name(number)))
        };
        Ok(match decide::course(&claims, &job.spent, used) {
            Course::Fix => State::Fix,
            Course::Drive(number) => {
                found(number, "open");
                let is_whole = claims.iter().any(|claim| claim.number == number && claim.promise == Promise::Closes);
                State::Drive(number, if is_whole { Promise::Closes } else { Promise::Refs })
            }
            Course::Validate(number) => {
                found(number, "merged");
                State::Validate(number)
            }
            Course::Expand(number) => State::Expand(number),
            Course::Capped => {
                let message = format!("#{} has had its {} pull requests", job.account, decide::MOST_PULLS);
                return Err(blocked(message, "look at what is left, then run the command again"));
            }
        })
    }

    /// The reproduction, once it may run.
    pub fn reproduction_of<'j>(&self, job: &'j Job) -> Result<&'j str> {
        let command = job.reproduction.as_deref().ok_or_else(|| {
            let next = "pass --repro, or add a shell block under `## Reproduce`";
            blocked(format!("{} has no reproduction to prove a fix with", job.name), next)
        })?;
        if !self.is_dry() {
            self.admit(command, &job.issue)?;
        }
        Ok(command)
    }

    /// From here on a closed issue is not yet a fixed one.
    pub fn expect_merge(&self, job: &Job, pull: u64) -> Result<()> {
        self.keep(&job.name, |record| {
            record.add_pull(pull);
            record.end(IssueStatus::InProgress, None, None);
            record.unvalidated = Some(pull);
        })
    }

    fn drive_claim(&self, job: &Job, number: u64, promise: Promise) -> Result<State> {
        *self.used.borrow_mut().entry(job.account).or_default() += 1;
        let own = (promise == Promise::Closes).then(|| self.reproduction_of(job)).transpose()?;
        let (others, locks) = self.expect_others(job, number)?;
        match own {
            Some(_) => self.expect_merge(job, number)?,
            None => self.keep(&job.name, |record| record.add_pull(number))?,
        }
        let commands: Vec<String> = own.map(str::to_owned).into_iter().chain(others).collect();
        self.drive_pull(number, &Errand { issue: Some(&job.name), is_for_issue: true, commands: &commands })?;
        drop(locks);
        match promise {
            Promise::Closes => Ok(State::Merged(number)),
            Promise::Refs => self.validate_others(job, number).map(|()| State::Survey),
        }
    }

    pub fn still_open(&self, name: &Name) -> Result<()> {
        if self.issues()?.issue(name.number)?.is_open { Ok(()) } else { Err(Withdrawn(name.clone()).into()) }
    }
}

impl Ending {
    /// Why the issue is still open.
    pub fn obstacle(&self) -> Option<String> {
        match self {
            Self::Investigated { url } => Some(format!("not ready, see {url}")),
            Self::Empty { url } => Some(format!("a parent with no open child, see {url}")),
            Self::Refused { halt, .. } | Self::Blocked(halt) => Some(halt.to_string()),
            Self::LeftOpen(why) => Some(why.clone()),
            Self::Closed { .. } | Self::Merged(_) | Self::NotOpen(_) | Self::Planned => None,
        }
    }
}
