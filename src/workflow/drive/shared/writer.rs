//! Writes to the forge. Each gets consent first, is made only once even across runs, and is recorded.

use anyhow::Result;

use super::connection::Connection;
use super::consent::Consent;
use super::narrator::Narrator;
use crate::audit::auto_mode;
use crate::forge::{self, Change, Issue, IssueComment};
use crate::model::Event;
use crate::model::text::{count, short};
use crate::pipeline::LandedCommit;
use crate::repo::{Id, Remote, Repo};
use crate::workflow::drive::ending::blocked;
use crate::workflow::review::push_forward;

const MARKER_START: &str = "[//]: # (git-fix drive: ";

pub struct Writer<'a> {
    repo: &'a Repo,
    connection: &'a Connection<'a>,
    consent: &'a Consent<'a>,
    narrator: &'a Narrator<'a>,
    skip_hooks: bool,
    auto_log: Option<auto_mode::Log>,
}

pub struct Push<'a> {
    pub remote: &'a Remote,
    pub branch: &'a str,
    /// Where the remote must have the branch, or `None` for a new branch.
    pub expected_tip: Option<Id>,
    /// The commit that `new_tip` was built on. The user is shown the diff between the two.
    pub built_on: Id,
    pub new_tip: Id,
    pub commits: Vec<LandedCommit>,
}

pub struct IssueEdit {
    /// `None` leaves the title as it is.
    pub title: Option<String>,
    pub body: String,
}

/// A line that no forge shows, by which a later run finds what an earlier one wrote under this key.
pub fn marker(key: &str) -> String {
    format!("{MARKER_START}{key})")
}

pub fn has_marker(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(MARKER_START))
}

impl<'a> Writer<'a> {
    pub fn new(
        repo: &'a Repo,
        connection: &'a Connection<'a>,
        consent: &'a Consent<'a>,
        narrator: &'a Narrator<'a>,
        skip_hooks: bool,
    ) -> Self {
        Self { repo, connection, consent, narrator, skip_hooks, auto_log: None }
    }

    /// From here on, each write also goes to auto mode's log.
    pub fn open_auto_log(&mut self) -> Result<()> {
        self.auto_log = Some(auto_mode::Log::open(self.repo)?);
        Ok(())
    }

    /// Tells the user, the report and the logs of a write that was made.
    pub fn record(&self, action: &str, detail: String) -> Result<()> {
        self.narrator.summary().drive.writes += 1;
        self.narrator.observer.observe(&Event::Forge { action: action.to_owned(), detail: detail.clone() });
        self.narrator.say(format!("{action}: {detail}"));
        match &self.auto_log {
            Some(log) => log.record(action, [detail]),
            None => Ok(()),
        }
    }

    /// The URL of our comment under this key, if there is one.
    pub fn find_comment(&self, issue: &Issue, key: &str) -> forge::Result<Option<String>> {
        let Some(issues) = self.connection.forge.issues() else { return Ok(None) };
        let marker = marker(key);
        let is_ours =
            |comment: &IssueComment| comment.author.login == self.connection.me.login && comment.body.contains(&marker);
        Ok(issues.comments(issue)?.into_iter().find(is_ours).map(|comment| comment.url))
    }

    /// Comments, unless we have under this key before. Returns the comment's URL.
    pub fn comment_once(&self, issue: &Issue, key: &str, text: &str) -> Result<String> {
        let issues = self.connection.issues()?;
        let find = || self.find_comment(issue, key);
        if let Some(url) = find()? {
            self.narrator.say(format!("already posted: {url}"));
            return Ok(url);
        }
        self.consent.require(&format!("comment on #{}", issue.number), text)?;
        let body = format!("{text}\n\n{}", marker(key));
        let url = forge::write_once(|| issues.comment(issue, &body), find)?;
        self.record("comment", url.clone())?;
        Ok(url)
    }

    pub fn close_issue(&self, number: u64) -> Result<()> {
        self.change_state(number, Change::Close, "close")
    }

    pub fn reopen_issue(&self, number: u64) -> Result<()> {
        self.change_state(number, Change::Reopen, "reopen")
    }

    fn change_state(&self, number: u64, change: Change<'_>, action: &str) -> Result<()> {
        if change.shows_in(&self.connection.issues()?.issue(number)?) {
            return Ok(());
        }
        self.consent.require(&format!("{action} #{number}"), "")?;
        self.change(number, change)?;
        self.record(action, format!("#{number}"))
    }

    /// `edit` is given the issue as it is now, and returns `None` if there is nothing to change.
    pub fn edit_issue(&self, number: u64, purpose: &str, edit: impl Fn(&Issue) -> Option<IssueEdit>) -> Result<()> {
        let issues = self.connection.issues()?;
        if edit(&issues.issue(number)?).is_none() {
            return Ok(());
        }
        self.consent.require(&format!("edit #{number} to {purpose}"), "")?;
        // Somebody may have edited the issue while we waited for the user's answer.
        let Some(IssueEdit { title, body }) = edit(&issues.issue(number)?) else { return Ok(()) };
        self.change(number, Change::Text { title: title.as_deref(), body: &body })?;
        self.record("edit", format!("#{number} to {purpose}"))
    }

    fn change(&self, number: u64, change: Change<'_>) -> Result<()> {
        let issues = self.connection.issues()?;
        let find = || Ok(change.shows_in(&issues.issue(number)?).then_some(()));
        Ok(forge::write_once(|| issues.change(number, change), find)?)
    }

    /// Returns false, having pushed nothing, if the remote's branch is not where it was expected.
    pub fn push(&self, push: Push<'_>) -> Result<bool> {
        let Push { remote, branch, expected_tip, built_on, new_tip, commits } = push;
        let subjects: String =
            commits.iter().map(|commit| format!("{} {}\n", short(&commit.sha), commit.subject)).collect();
        let what = format!("{} to {branch} on {}", count(commits.len(), "commit"), remote.name);
        let diff = self.repo.trees().diff(built_on, new_tip)?;
        self.consent.require(&format!("push {what}"), &format!("{subjects}\n{diff}"))?;
        self.narrator.progress("pushing");
        if !push_forward(self.repo, remote, branch, expected_tip, new_tip, self.skip_hooks).map_err(blocked)? {
            return Ok(false);
        }
        self.narrator.summary().has_pushed = true;
        self.narrator.summary().pushed_commits.extend(commits);
        self.record("push", format!("{what}, now at {}", short(&new_tip.to_string())))?;
        Ok(true)
    }
}
