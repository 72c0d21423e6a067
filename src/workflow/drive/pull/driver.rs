//! The loop that drives a pull request. Each turn takes a fresh snapshot, and makes one move.

use anyhow::Result;

use super::comments::{CommentLog, ReviewState};
use super::decide::{self, Checks, MOST_ROUNDS, Move, Obstacle, Situation};
use super::head::{FailedCommand, HeadState};
use super::merge::{Merger, Next};
use super::repair::Repairer;
use super::snapshot::PullSnapshot;
use crate::forge::{CheckState, Pull, PullState};
use crate::model::halt::{Awaited, DriveHalt, PullProblem};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::references::IssueName;
use crate::workflow::drive::shared::{Reproduction, Services, poll};

/// What a pull request is driven for.
pub struct Goal<'a> {
    /// The issue whose record in the ledger keeps the checks that have been red.
    pub issue: Option<&'a IssueName>,
    /// Nothing more is pushed or merged once somebody closes that issue.
    pub needs_open_issue: bool,
    /// What must pass before the merge.
    pub reproductions: &'a [Reproduction],
}

pub struct PullDriver<'a> {
    services: Services<'a>,
    number: u64,
    name: String,
    goal: Goal<'a>,
    /// The checks that have been red on any head. Each must be seen to pass.
    failed_checks: Vec<String>,
    /// The base branch that was last asked about, and the checks that it requires.
    required_checks: Option<(String, Vec<String>)>,
    comments: CommentLog,
    repairer: Repairer<'a>,
    merger: Merger<'a>,
}

impl<'a> PullDriver<'a> {
    pub fn new(services: Services<'a>, number: u64, goal: Goal<'a>) -> Self {
        let mut failed_checks = Vec::new();
        if let Some(issue) = goal.issue
            && let Some((pull, names)) = services.ledger.record(issue).failed_checks
            && pull == number
        {
            failed_checks = names;
        }
        Self {
            services,
            number,
            name: services.connection.project.pull_name(number),
            repairer: Repairer::new(services, goal.reproductions),
            goal,
            failed_checks,
            required_checks: None,
            comments: CommentLog::default(),
            merger: Merger::new(services),
        }
    }

    /// Returns the pull request once it is merged.
    pub fn run(mut self) -> Result<Pull> {
        let Services { connection, consent, narrator, ledger, .. } = self.services;
        let _lock = ledger.lock(&self.name)?;
        narrator.summary().pull = Some(self.number);
        let mut pull = connection.forge.pull(self.number)?;
        consent.admit_pull(&pull)?;
        let mut last_head: Option<HeadState> = None;
        while pull.state == PullState::Open {
            consent.check_veto()?;
            let snapshot = PullSnapshot::take(self.services, pull)?;
            if self.repairer.add_test(&snapshot)? {
                pull = connection.forge.pull(self.number)?;
                continue;
            }
            let mut head = match last_head {
                Some(head) if head.id == snapshot.head => head,
                _ => HeadState::new(snapshot.head),
            };
            head.note_base(snapshot.base);
            let situation = self.assess(&snapshot, &head)?;
            if situation.checks == Checks::Red {
                self.remember_red_checks(&snapshot)?;
            }
            self.make_move(&snapshot, situation, &mut head)?;
            last_head = Some(head);
            pull = connection.forge.pull(self.number)?;
        }
        if pull.state == PullState::Closed {
            return Err(blocked(DriveHalt::ClosedUnmerged { pull: self.name }));
        }
        Ok(pull)
    }

    fn assess(&mut self, snapshot: &PullSnapshot, head: &HeadState) -> Result<Situation> {
        let settings = self.services.settings;
        let required = self.required_checks(&snapshot.pull.base)?;
        let age = head.first_seen.elapsed();
        let is_settled = age >= settings.checks_grace.min(settings.checks_timeout);
        let checks = if snapshot.is_current {
            decide::checks(&snapshot.checks, &required, &self.failed_checks, is_settled)
        } else {
            Checks::Pending(Awaited::LastPush)
        };
        Ok(Situation {
            has_conflicts: !snapshot.merged.conflicts.is_empty(),
            checks,
            is_overdue: age >= settings.checks_timeout,
            passes_tiers: head.tiers.as_ref().map(Result::is_ok),
            passes_reproduction: head.reproductions.as_ref().map(Result::is_ok),
            remarks: None,
            is_draft: snapshot.pull.is_draft,
            rounds: self.repairer.rounds,
        })
    }

    /// Asks the forge again only if the pull request has been given another base.
    fn required_checks(&mut self, base: &str) -> Result<Vec<String>> {
        if let Some((known_base, names)) = &self.required_checks
            && known_base == base
        {
            return Ok(names.clone());
        }
        let names = self.services.connection.forge.required_checks(base)?;
        self.required_checks = Some((base.to_owned(), names.clone()));
        Ok(names)
    }

    fn remember_red_checks(&mut self, snapshot: &PullSnapshot) -> Result<()> {
        self.failed_checks.extend(snapshot.checks_that(CheckState::Failed).map(|check| check.name.clone()));
        self.failed_checks.sort();
        self.failed_checks.dedup();
        if let Some(issue) = self.goal.issue {
            let failed_checks = Some((self.number, self.failed_checks.clone()));
            self.services.ledger.update(issue, |record| record.failed_checks = failed_checks)?;
        }
        Ok(())
    }

    fn make_move(&mut self, snapshot: &PullSnapshot, mut situation: Situation, head: &mut HeadState) -> Result<()> {
        let Services { connection, narrator, forks, .. } = self.services;
        let mut review = ReviewState::default();
        loop {
            let next = decide::next_move(&situation);
            if matches!(next, Move::Repair(_) | Move::Merge)
                && self.goal.needs_open_issue
                && let Some(issue) = self.goal.issue
                && let Err(error) = connection.check_still_open(issue)
            {
                // If somebody else has merged the pull request, that is what closed the issue, and all is well.
                let is_merged = connection.forge.pull(self.number)?.state == PullState::Merged;
                return if is_merged { Ok(()) } else { Err(error) };
            }
            match next {
                // These two are quick, so the snapshot is still good for another move.
                Move::ReadRemarks => {
                    review = self.comments.read(self.services, snapshot)?;
                    situation.remarks = Some(review.remarks());
                    continue;
                }
                Move::RunReproduction if self.goal.reproductions.is_empty() => {
                    situation.passes_reproduction = Some(true);
                    continue;
                }
                Move::RunReproduction => {
                    let failure = self.first_failing_reproduction(snapshot)?;
                    head.reproductions = Some(failure.map_or(Ok(()), Err));
                }
                Move::RunTiers => {
                    let login = &connection.me.login;
                    if connection.project.platform.login_without_checks == Some(login) {
                        narrator.say(format!("what {login} pushes starts no checks, so only the local tiers judge it"));
                    }
                    let failure = forks.run_tiers(snapshot.head, snapshot.base, snapshot.merged.tree)?;
                    head.tiers = Some(failure.map_or(Ok(()), Err));
                }
                Move::Wait(awaited) => {
                    narrator.progress(&format!("{}: waiting for {awaited}", self.name));
                    poll::pause(head.first_seen);
                }
                Move::Reply => self.comments.reply(self.services, snapshot, &review)?,
                Move::Repair(problem) => {
                    if problem == PullProblem::Comments {
                        self.comments.mark_tried(&review.new_findings);
                    }
                    self.repairer.repair(snapshot, problem, head, review.new_findings)?;
                }
                Move::Merge => match self.merger.merge(snapshot, head, &review.unfixed)? {
                    Next::LookAgain => {}
                    Next::UpdateBranch => self.repairer.repair(snapshot, PullProblem::Behind, head, Vec::new())?,
                },
                Move::Stop(obstacle) => return Err(blocked(self.halt_for(obstacle))),
            }
            return Ok(());
        }
    }

    fn first_failing_reproduction(&self, snapshot: &PullSnapshot) -> Result<Option<FailedCommand>> {
        for reproduction in self.goal.reproductions {
            let ran = self.services.forks.reproduce_on_tree(reproduction, snapshot.head, snapshot.merged.tree)?;
            if !ran.passed {
                return Ok(Some(FailedCommand { command: reproduction.command.clone(), output: ran.for_prompt() }));
            }
        }
        Ok(None)
    }

    fn halt_for(&self, obstacle: Obstacle) -> DriveHalt {
        let pull = self.name.clone();
        match obstacle {
            Obstacle::TimedOut(awaited) => DriveHalt::TimedOut { pull, awaited },
            Obstacle::ManualCheck(checks) => DriveHalt::ManualCheck { pull, checks },
            Obstacle::OutOfRounds(problem) => {
                let output = self.repairer.last_failure.clone().unwrap_or_default();
                DriveHalt::OutOfRounds { pull, problem, rounds: MOST_ROUNDS, output }
            }
            Obstacle::ChangesRequested(objectors) => DriveHalt::ChangesRequested { pull, objectors },
            Obstacle::Draft => DriveHalt::Draft { pull },
        }
    }
}
