//! Finds a reproduction for an issue, and sees it fail on a commit that has the bug.

use anyhow::Result;

use super::inquiry::{Attempt, Inquiry};
use super::job::Job;
use super::write_test::{self, Written};
use crate::forge::Pull;
use crate::model::halt::{DriveHalt, NoProof};
use crate::model::text::short;
use crate::repo::Id;
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::failure;
use crate::workflow::drive::read::stated::Stated;
use crate::workflow::drive::shared::{Ran, Reproduction, Services, TestFile};

/// A commit that should have the bug.
pub struct Unfixed<'a> {
    pub commit: Id,
    /// Its name for the user, such as `main at 1a2b3c4`.
    pub place: String,
    /// The pull request that claims to fix it, whose tests a command may need.
    pub pull: Option<&'a Pull>,
}

impl<'a> Unfixed<'a> {
    /// The tip of the pull request's base, or else of the default branch.
    pub fn fetch(services: Services<'_>, pull: Option<&'a Pull>) -> Result<Self> {
        let branch = pull.map_or(&services.connection.default_branch, |pull| &pull.base);
        let commit = services.connection.fetch(branch)?;
        Ok(Self { commit, place: format!("{branch} at {}", short(&commit.to_string())), pull })
    }

    /// The base as it was just before the pull request was merged. `None` if that cannot be told.
    pub fn before_merge(services: Services<'_>, pull: &'a Pull) -> Result<Option<Self>> {
        let Services { repo, connection, .. } = services;
        let remote = &connection.project.remote;
        // After a fast-forward the forge may name no commit but the head.
        let merged = repo.remotes().fetch_commit(remote, pull.merged_as.as_ref().unwrap_or(&pull.head))?;
        let parent_of = |commit: Id| repo.refs().commit_named(&format!("{commit}^"));
        let Some(mut commit) = merged.map(parent_of).transpose()?.flatten() else { return Ok(None) };
        // A merge by rebase puts each of the pull request's commits on the base.
        if let Some(head) = repo.remotes().fetch_commit(remote, &pull.head)? {
            let own = repo.history().commits_beyond(commit, head)?;
            for (_, message) in own.iter().skip(1) {
                let is_copy = repo.history().read_commit(commit)?.message.trim() == message.trim();
                match parent_of(commit)? {
                    Some(parent) if is_copy => commit = parent,
                    _ => break,
                }
            }
        }
        let place = format!("{} at {}, before the merge", pull.base, short(&commit.to_string()));
        Ok(Some(Self { commit, place, pull: Some(pull) }))
    }
}

pub enum Search {
    /// The reproduction, and the run in which it failed.
    Found(Reproduction, Ran),
    NotFound(Inquiry),
}

/// Tries `--repro`, or else the issue's own commands and then a test that the fixer writes. What is found is kept in
/// the job and in the ledger.
pub fn find(services: Services<'_>, job: &mut Job, unfixed: &Unfixed<'_>) -> Result<Search> {
    if let Some(pull) = unfixed.pull {
        services.consent.admit_pull(pull)?;
    }
    let mut seeker = Seeker { services, unfixed, inquiry: Inquiry::default() };
    let Some((reproduction, ran)) = seeker.search(job)? else {
        return Ok(Search::NotFound(seeker.inquiry.concluded()));
    };
    services.narrator.say(format!("the reproduction fails on {}", unfixed.place));
    services.ledger.update(&job.name, |record| record.proof = Some(reproduction.clone()))?;
    job.proof = Some(reproduction.clone());
    Ok(Search::Found(reproduction, ran))
}

/// Like [`find`], before a merge that would close the issue. `lacking` is the halt for an issue with no reproduction.
pub fn require(services: Services<'_>, job: &mut Job, pull: &Pull, lacking: DriveHalt) -> Result<Reproduction> {
    match find(services, job, &Unfixed::fetch(services, Some(pull))?)? {
        Search::Found(reproduction, _) => Ok(reproduction),
        Search::NotFound(inquiry) => Err(blocked(match inquiry.attempts.into_iter().find(|it| !it.is_by_fixer) {
            Some(Attempt { place, result, .. }) => DriveHalt::NotReproduced { of: job.name.to_string(), place, result },
            None => lacking,
        })),
    }
}

/// Sees a command of the user's fail, for a pull request that closes no issue.
pub fn require_command(services: Services<'_>, command: &str, unfixed: &Unfixed<'_>) -> Result<Reproduction> {
    let mut seeker = Seeker { services, unfixed, inquiry: Inquiry::default() };
    let found = seeker.try_given(command, "")?;
    found.map(|(reproduction, _)| reproduction).ok_or_else(|| seeker.halt_for_given(NoProof::Passes))
}

type Found = Option<(Reproduction, Ran)>;

struct Seeker<'a> {
    services: Services<'a>,
    unfixed: &'a Unfixed<'a>,
    inquiry: Inquiry,
}

impl Seeker<'_> {
    fn search(&mut self, job: &Job) -> Result<Found> {
        let Services { consent, forks, is_auto, .. } = self.services;
        let discussion = job.discussion(self.services)?;
        let reported = discussion.whole_text();
        if let Some(command) = &job.given {
            return self.try_given(command, &reported);
        }
        let has_reproducer = forks.can_plan() && (!is_auto || discussion.has_trusted_post());
        let mut commands = discussion.commands();
        // With nothing else to go on, an untrusted command stays, so that the halt names it.
        if is_auto && (has_reproducer || commands.iter().any(|(_, post)| post.is_trusted)) {
            commands.retain(|(_, post)| post.is_trusted);
        }
        let (later, first): (Vec<_>, Vec<_>) =
            commands.into_iter().partition(|(stated, _)| has_reproducer && stated.lacks_expectation());

        let mut is_silent_pass = false;
        for (stated, post) in &first {
            consent.admit_command(&stated.command, &job.issue, &post.author)?;
            let (reproduction, ran) = self.run_stated(stated, &reported)?;
            let Some(result) = judge_stated(stated, &ran, &reported) else { return Ok(Some((reproduction, ran))) };
            // What a command prints may be the symptom, so only a pass that prints nothing settles it.
            is_silent_pass = result == NoProof::Passes && (ran.output.trim().is_empty() || stated.label.is_some());
            self.note(&stated.command, result);
        }
        if !has_reproducer || is_silent_pass {
            return Ok(None);
        }
        let Unfixed { commit, place, .. } = self.unfixed;
        match write_test::write(self.services, job, *commit, place, &mut self.inquiry)? {
            Written::Fails(reproduction, ran) => return Ok(Some((reproduction, ran))),
            Written::Declined => return Ok(None),
            Written::Nothing => {}
        }
        // The fixer could not say what a session should print, but the session may still fail by its exit status.
        for (stated, post) in &later {
            consent.admit_command(&stated.command, &job.issue, &post.author)?;
            let (reproduction, ran) = self.run_stated(stated, &reported)?;
            let Some(result) = judge_stated(stated, &ran, &reported) else { return Ok(Some((reproduction, ran))) };
            self.note(&stated.command, result);
        }
        Ok(None)
    }

    /// The user has said that this command shows the bug, so it is a halt if it cannot run.
    fn try_given(&mut self, command: &str, reported: &str) -> Result<Found> {
        let stated = Stated { command: command.to_owned(), ..Stated::default() };
        let (reproduction, ran) = self.run_stated(&stated, reported)?;
        if ran.passed {
            self.note(command, NoProof::Passes);
            return Ok(None);
        }
        match failure::could_not_run(&ran.output, reported) {
            Some(result) => Err(self.halt_for_given(result)),
            None => Ok(Some((reproduction, ran))),
        }
    }

    fn halt_for_given(&self, result: NoProof) -> anyhow::Error {
        blocked(DriveHalt::NotReproduced { of: "--repro".to_owned(), place: self.unfixed.place.clone(), result })
    }

    /// Runs the command. If that shows nothing, it may name a test that only the pull request has.
    fn run_stated(&self, stated: &Stated, reported: &str) -> Result<(Reproduction, Ran)> {
        let forks = self.services.forks;
        let mut reproduction =
            Reproduction { label: stated.label.clone(), ..Reproduction::of_command(&stated.command) };
        let mut ran = forks.reproduce(&reproduction, self.unfixed.commit)?;
        if ran.passed || failure::could_not_run(&ran.output, reported).is_some() {
            reproduction.files = self.tests_of_pull()?;
            if !reproduction.files.is_empty() {
                ran = forks.reproduce(&reproduction, self.unfixed.commit)?;
            }
        }
        Ok((reproduction, ran))
    }

    fn tests_of_pull(&self) -> Result<Vec<TestFile>> {
        let Services { repo, connection, .. } = self.services;
        let Some(pull) = self.unfixed.pull else { return Ok(Vec::new()) };
        let Some(head) = repo.remotes().fetch_commit(&connection.project.remote, &pull.head)? else {
            return Ok(Vec::new());
        };
        let Some(start) = repo.history().merge_base(head, &[self.unfixed.commit])? else { return Ok(Vec::new()) };
        let mut files = TestFile::between(repo, repo.objects().tree_of(start)?, repo.objects().tree_of(head)?)?;
        files.retain(TestFile::is_test);
        Ok(files)
    }

    fn note(&mut self, command: &str, result: NoProof) {
        let place = self.unfixed.place.clone();
        let already = if result == NoProof::Passes { "already " } else { "" };
        self.services.narrator.say(format!("the reproduction {already}{}", result.on(&place)));
        self.inquiry.attempts.push(Attempt { command: command.to_owned(), is_by_fixer: false, place, result });
    }
}

/// Why this run of an issue's own command does not show the bug, or `None` if it does.
pub fn judge_stated(stated: &Stated, ran: &Ran, reported: &str) -> Option<NoProof> {
    let shows_symptom = stated.printed.as_ref().map(|printed| failure::shows(&ran.output, printed));
    if ran.passed {
        let is_unjudged = stated.lacks_expectation() && shows_symptom == Some(true);
        return Some(if is_unjudged { NoProof::Unjudged } else { NoProof::Passes });
    }
    // A test runner's session ends in a line with its timing, so only a session with expected output is compared.
    let is_other_output = stated.label.is_some() && shows_symptom == Some(false);
    let is_other = is_other_output || failure::raises_another(&ran.output, reported);
    failure::could_not_run(&ran.output, reported).or(is_other.then_some(NoProof::OtherFailure))
}
