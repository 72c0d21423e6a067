//! The proof: the reproduction on the default branch as it is now.

use std::time::Duration;

use anyhow::Result;

use super::machine::{Job, State};
use super::pull::wait_for;
use super::read::intake::Gap;
use super::read::references::{Promise, promises};
use super::{Blocked, Driver, Ending, blocked, decide, wording};
use crate::forge::{Pull, PullState};
use crate::model::Halt;
use crate::model::text::{one_line, short, truncate};
use crate::pipeline::report::IssueStatus;
use crate::repo::Id;
use crate::verify::log;

/// How long a merge may take to show in the branch, and to close its issue.
const CATCHING_UP: Duration = Duration::from_secs(20);

impl Driver<'_> {
    pub fn validate(&self, job: &mut Job, number: u64) -> Result<State> {
        let (pull, command) = (self.forge.pull(number)?, self.reproduction_of(job)?.to_owned());
        let (name, commit) = (self.project.pull_name(number), self.default_after(&pull)?);
        let was_driven = self.record(&job.name).unvalidated == Some(number);
        let closes = promises(&pull, &self.project).contains(&(job.issue.number, Promise::Closes));
        self.keep(&job.name, |record| record.add_pull(number))?;
        let Some(output) = self.reproduce(&command, commit)? else {
            let key = format!("validated {number}");
            let doubt = match () {
                () if was_driven => None,
                () if job.issue.is_open && self.posted(&job.issue, &key)?.is_some() => {
                    Some(format!("{} was reopened after {name} was validated", job.name))
                }
                () if !closes && !self.failed_before(&pull, &command)? => {
                    Some(format!("{name} only refers to {}, and nothing shows the bug before its merge", job.name))
                }
                () => None,
            };
            if let Some(doubt) = doubt {
                self.say(format!("{doubt}, so a reproduction that passes proves nothing"));
                return Ok(State::Investigate(vec![Gap::Passes]));
            }
            // A run that is killed between the comment and the closing must not take that for a reopening.
            self.expect_merge(job, number)?;
            let text = wording::validated(&name, &self.default_branch, commit, &command);
            return self.close(job, &key, &text, self.evidence(&command, commit)).map(State::Ended);
        };
        self.say(format!("{name} is merged, but the reproduction fails on {}", self.default_branch));
        // A forge that closes the issue a moment after the merge would undo the reopening.
        if was_driven && closes && pull.base == self.default_branch {
            wait_for(CATCHING_UP, || Ok(!self.issues()?.issue(job.issue.number)?.is_open))?;
        }
        self.set_open(job.issue.number, true)?;
        let text = wording::not_validated(&name, &self.default_branch, commit, &command);
        self.comment_once(&job.issue, &format!("not validated {number}"), &text)?;
        self.keep(&job.name, |record| record.unvalidated = None)?;

        // The earlier ones are in what has just failed.
        let merged = self.claims(job)?.into_iter().filter(|(pull, _)| pull.state == PullState::Merged);
        job.spent.extend(merged.map(|(pull, _)| pull.number).chain([number]));
        job.failures += 1;
        if decide::may_retry(job.failures) {
            return Ok(State::Survey);
        }
        let message = format!("{} is not fixed after {} retries, and stays open", job.name, decide::MOST_RETRIES);
        Err(Blocked(Halt::new(message, "fix it by hand, or try another fixer").showing(log::tail(&output))).into())
    }

    /// False also where the forge names no commit for the merge.
    fn failed_before(&self, pull: &Pull, command: &str) -> Result<bool> {
        let repo = self.context.repo;
        let merge = pull.merged_as.as_deref().map(|hex| repo.refs().commit_with_id(hex)).transpose()?.flatten();
        let before = merge.map(|id| repo.refs().commit_named(&format!("{id}^"))).transpose()?.flatten();
        before.map_or(Ok(false), |before| Ok(self.reproduce(command, before)?.is_some()))
    }

    /// Posts the evidence, and closes the issue unless a merge has.
    pub fn close(&self, job: &Job, key: &str, text: &str, evidence: String) -> Result<Ending> {
        self.comment_once(&job.issue, key, text)?;
        self.set_open(job.issue.number, false)?;
        self.keep(&job.name, |record| {
            (record.unvalidated, record.failed_checks) = (None, None);
            record.end(IssueStatus::Closed, Some(evidence.clone()), None);
        })?;
        Ok(Ending::Closed { evidence })
    }

    /// The default branch's tip, freshly fetched. A lagging mirror must not pass for a failed fix.
    pub fn default_after(&self, pull: &Pull) -> Result<Id> {
        let (repo, mut tip) = (self.context.repo, self.fresh_default()?);
        let Some(merged) = pull.merged_as.as_ref().filter(|_| pull.base == self.default_branch) else { return Ok(tip) };
        let has_it = |tip: Id| {
            repo.refs().commit_with_id(merged)?.map_or(Ok(false), |merged| repo.history().is_ancestor(merged, tip))
        };
        let has_arrived = has_it(tip)?
            || wait_for(CATCHING_UP, || {
                tip = self.fresh_default()?;
                has_it(tip)
            })?;
        if !has_arrived {
            self.say(format!("{} does not have {}, the merge's commit", self.default_branch, short(merged)));
        }
        Ok(tip)
    }

    pub fn evidence(&self, command: &str, commit: Id) -> String {
        let command = truncate(&one_line(&command.replace('\n', "; ")), 100);
        format!("`{command}` on {}", self.default_at(commit))
    }

    /// A parent's own reproduction, if it has one, must pass before it closes. Gives the evidence.
    pub fn validate_parent(&self, job: &Job) -> Result<Option<String>> {
        if job.reproduction.is_none() {
            return Ok(None);
        }
        let (command, commit) = (self.reproduction_of(job)?, self.fresh_default()?);
        if self.reproduce(command, commit)?.is_some() {
            let message = format!("the children of {} are closed, but its own reproduction still fails", job.name);
            return Err(blocked(message, "file what is left as another child, then run the command again"));
        }
        Ok(Some(self.evidence(command, commit)))
    }
}
