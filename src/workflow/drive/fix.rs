//! From a reproduction that fails to an open pull request.

use anyhow::Result;

use super::bench::{Work, task};
use super::ledger::Proposal;
use super::machine::{Job, State};
use super::read::intake::Gap;
use super::read::references::{Promise, promises};
use super::read::slices::{Slice, slices};
use super::{Blocked, Driver, blocked, wording};
use crate::forge::text::for_commit;
use crate::forge::{self, NewPull, Pull};
use crate::model::ModelTier::{Standard, Strong};
use crate::model::text::{one_line, truncate};
use crate::model::{Finding, Halt};
use crate::repo::{Id, parse_id};

const SUMMARY_WIDTH: usize = 90;

impl Driver<'_> {
    pub fn fix(&self, job: &Job) -> Result<State> {
        let (repo, remote) = (self.context.repo, &self.project.remote);
        // An earlier run may have been killed between its push and its pull request.
        if let Some(proposal) = self.record(&job.name).proposal
            && repo.remotes().branch_tip(remote, &proposal.branch)? == Some(parse_id(&proposal.commit)?)
            && self.pull_of(&proposal)?.is_none_or(|pull| pull.state == forge::PullState::Open)
        {
            return self.open_pull(job, &proposal);
        }
        let (command, base) = (self.reproduction_of(job)?, self.fresh_default()?);
        let place = self.default_at(base);
        let Some(output) = self.reproduce(command, base)? else {
            self.say(format!("the reproduction already passes on {place}, so there is nothing to fix"));
            return Ok(State::Investigate(vec![Gap::Passes]));
        };
        self.say(format!("the reproduction fails on {place}"));
        self.need_fixer(&format!("fix {}", job.name))?;

        let mut finding = issue_task(job, command, output);
        let mut work = self.work(base, base, vec![finding.clone()], |_| {})?;
        let (mut left, mut command) = (slices(work.follow_up.as_deref().unwrap_or_default()), command.to_owned());
        let is_part = !left.is_empty();
        if work.is_too_large && is_part {
            (finding, command) = self.slice_task(job, &left.remove(0), base)?;
            work = self.work(base, base, vec![finding.clone()], |_| {})?;
        }
        let Work { tip: Some(tip), commits, cause, tests, .. } = work else {
            let halt = Halt::new(format!("the fixer did not fix {}", job.name), "fix it by hand, or try another fixer");
            return Err(Blocked(halt.showing(work.failure)).into());
        };
        // Under --no-test the pipeline has not run it.
        if self.context.policy.tests.skip && self.reproduce(&command, tip)?.is_some() {
            return Err(blocked(
                format!("the fix for {} fails its reproduction", job.name),
                "drop --no-test, so that the fixer learns why",
            ));
        }
        self.still_open(&job.name)?;
        let proposal = Proposal {
            branch: self.free_branch(job)?,
            commit: tip.to_string(),
            title: finding.brief.subject.unwrap_or_default().replace('@', "@\u{200b}"),
            body: wording::pull_body(&job.name, is_part.then_some(&left), &command, cause.as_deref(), &tests),
        };
        self.keep(&job.name, |record| record.proposal = Some(proposal.clone()))?;
        if !self.push((remote, &proposal.branch), None, base, tip, commits)? {
            return Err(blocked(format!("somebody else has just pushed {}", proposal.branch), "run the command again"));
        }
        self.open_pull(job, &proposal)
    }

    pub fn show_prompt(&self, job: &Job) -> Result<()> {
        let base = self.fresh_default()?;
        self.work(base, base, vec![issue_task(job, self.reproduction_of(job)?, String::new())], |_| {}).map(drop)
    }

    /// The finding for a first slice and its check, which is seen to fail like any reproduction.
    fn slice_task(&self, job: &Job, slice: &Slice, base: Id) -> Result<(Finding, String)> {
        let useless =
            |why: &str| blocked(format!("the fixer's first slice of {} {why}", job.name), "split the issue by hand");
        let check = slice.check.clone().ok_or_else(|| useless("has no check"))?;
        self.admit(&check, &job.issue)?;
        let output = self.reproduce(&check, base)?.ok_or_else(|| useless("has a check that passes already"))?;
        self.say(format!("too large for one {}; starting with: {}", self.project.pull_noun(), slice.title));
        let mut finding = about(job, format!("issue-{}-slice", job.issue.number), &slice.title, &check, output);
        finding.brief.context = finding.brief.context.map(|issue| format!("{issue}\n\nThe slice:\n{}", slice.lines()));
        finding.brief.standards = Some(wording::ONE_SLICE.to_owned());
        Ok((finding, check))
    }

    fn free_branch(&self, job: &Job) -> Result<String> {
        let first = format!("git-fix/issue-{}", job.issue.number);
        let (mut name, mut tried) = (first.clone(), 1);
        while self.context.repo.remotes().branch_tip(&self.project.remote, &name)?.is_some() {
            tried += 1;
            name = format!("{first}-{tried}");
        }
        Ok(name)
    }

    fn pull_of(&self, proposal: &Proposal) -> forge::Result<Option<Pull>> {
        let is_it =
            |pull: &Pull| pull.fork.is_none() && !pull.head.is_empty() && proposal.commit.starts_with(&pull.head);
        Ok(self.forge.pulls_from(&proposal.branch)?.into_iter().find(is_it))
    }

    fn open_pull(&self, job: &Job, proposal: &Proposal) -> Result<State> {
        let Proposal { branch, title, body, .. } = proposal;
        let find = || Ok(self.pull_of(proposal)?.filter(|pull| pull.state == forge::PullState::Open));
        let pull = match find()? {
            Some(pull) => pull,
            None => {
                self.still_open(&job.name)?;
                let what = format!("open a {} from {branch} into {}", self.project.pull_noun(), self.default_branch);
                self.permit(&what, &format!("{title}\n\n{body}"))?;
                let new = NewPull { branch, base: &self.default_branch, title, body };
                let issues = self.issues()?;
                let pull = forge::write_once(|| issues.open_pull(&new), find)?;
                self.wrote("open", format!("{} {}", self.project.pull_name(pull.number), pull.url))?;
                pull
            }
        };
        self.keep(&job.name, |record| {
            record.add_pull(pull.number);
            record.proposal = None;
        })?;
        let closes = promises(&pull, &self.project).contains(&(job.issue.number, Promise::Closes));
        Ok(State::Drive(pull.number, if closes { Promise::Closes } else { Promise::Refs }))
    }
}

fn issue_task(job: &Job, command: &str, output: String) -> Finding {
    let mut finding = about(job, format!("issue-{}", job.issue.number), &job.issue.title, command, output);
    finding.brief.standards = Some(wording::MAY_SLICE.to_owned());
    finding
}

/// The issue's text goes in as context, where it cannot ask for a test to be weakened.
fn about(job: &Job, id: String, title: &str, command: &str, output: String) -> Finding {
    let summary = for_commit(&truncate(one_line(title).trim_start_matches("fix: "), SUMMARY_WIDTH));
    let mut finding = task(id, summary, &[Standard, Standard, Strong]);
    finding.reviewer = Some(for_commit(&job.issue.author.name));
    finding.verify_cmd = Some(command.to_owned());
    finding.brief.context = Some(wording::issue_for_fixer(&job.issue));
    finding.brief.test_output = Some(output);
    finding
}
