//! What needs leave: each write to the forge, and running what other people wrote.

use anyhow::Result;

use super::{Driver, blocked, wording};
use crate::forge::{self, Change, Issue, Note, User};
use crate::model::text::{count, short};
use crate::model::{Event, Halt};
use crate::pipeline::{self, report::Commit};
use crate::repo::{Id, Remote};
use crate::workflow::review::push_forward;

impl Driver<'_> {
    /// Asks, or in auto mode looks for a veto file, which may have appeared since the start.
    pub fn permit(&self, what: &str, shown: &str) -> Result<()> {
        if self.is_auto() {
            return Ok(pipeline::auto_mode_allowed(self.context.repo, self.context.policy)?);
        }
        if !self.desk.agrees(what, shown)? {
            return Err(Halt::new(format!("declined to {what}"), "run the command again to go on from here").into());
        }
        Ok(())
    }

    pub fn wrote(&self, action: &str, detail: String) -> Result<()> {
        self.told.drive.borrow_mut().writes += 1;
        self.observer.observe(&Event::Forge { action: action.to_owned(), detail: detail.clone() });
        self.say(format!("{action}: {detail}"));
        self.auto_log.as_ref().map_or(Ok(()), |log| log.record(action, [detail]))
    }

    pub fn is_writer(&self, user: &User) -> Result<bool> {
        Ok(match user.login.as_str() {
            "" => false,
            login if login == self.me.login => self.can_push,
            _ => self.forge.has_write_access(user)? == Some(true),
        })
    }

    /// Fails in auto mode unless `author` could have pushed such a command anyway.
    pub fn vouch_for(&self, author: &User, what: &str, way_on: &str) -> Result<()> {
        if self.is_auto() && !self.is_writer(author)? {
            let who = if author.login.is_empty() { "its author" } else { &author.login };
            let message = format!("{what} is not run unattended: {who} is not known to have write access");
            return Err(blocked(message, format!("read it, then {way_on}drop --mode=auto to be asked")));
        }
        Ok(())
    }

    /// Lets a command run that comes from the issue's text, or from a fixer that has read it.
    pub fn admit(&self, command: &str, issue: &Issue) -> Result<()> {
        if !self.admitted.borrow().contains(command) {
            let what = format!("the command for #{}", issue.number);
            self.vouch_for(&issue.author, &what, "pass it as --repro, or ")?;
            self.permit(&format!("run {what}, which {} opened", issue.author.login), command)?;
            self.admitted.borrow_mut().insert(command.to_owned());
        }
        Ok(())
    }

    /// The URL of our comment under this key.
    pub fn posted(&self, issue: &Issue, key: &str) -> forge::Result<Option<String>> {
        let notes = self.forge.issues().map_or(Ok(Vec::new()), |issues| issues.notes(issue))?;
        let is_it = |note: &Note| note.author.login == self.me.login && note.body.contains(&wording::mark(key));
        Ok(notes.into_iter().find(is_it).map(|note| note.url))
    }

    /// Comments unless we have under this key before. Gives the comment's URL.
    pub fn comment_once(&self, issue: &Issue, key: &str, text: &str) -> Result<String> {
        let (issues, mark) = (self.issues()?, wording::mark(key));
        let find = || self.posted(issue, key);
        if let Some(url) = find()? {
            self.say(format!("already posted: {url}"));
            return Ok(url);
        }
        self.permit(&format!("comment on #{}", issue.number), text)?;
        let url = forge::write_once(|| issues.comment(issue, &format!("{text}\n\n{mark}")), find)?;
        self.wrote("comment", url.clone())?;
        Ok(url)
    }

    /// Closes or reopens the issue, unless it is so already.
    pub fn set_open(&self, number: u64, is_open: bool) -> Result<()> {
        let (change, action) = if is_open { (Change::Reopen, "reopen") } else { (Change::Close, "close") };
        if !change.shows_in(&self.issues()?.issue(number)?) {
            self.permit(&format!("{action} #{number}"), "")?;
            self.change(number, change)?;
            self.wrote(action, format!("#{number}"))?;
        }
        Ok(())
    }

    /// `edit` gives the new title, if any, and body, or `None` if there is nothing to change.
    pub fn edit(
        &self,
        number: u64,
        what: &str,
        edit: impl Fn(&Issue) -> Option<(Option<String>, String)>,
    ) -> Result<()> {
        let issues = self.issues()?;
        if edit(&issues.issue(number)?).is_none() {
            return Ok(());
        }
        self.permit(&format!("edit #{number} to {what}"), "")?;
        // Somebody may have edited it while the question stood.
        let Some((title, body)) = edit(&issues.issue(number)?) else { return Ok(()) };
        self.change(number, Change::Text { title: title.as_deref(), body: &body })?;
        self.wrote("edit", format!("#{number} to {what}"))
    }

    fn change(&self, number: u64, change: Change<'_>) -> Result<()> {
        let issues = self.issues()?;
        let find = || Ok(change.shows_in(&issues.issue(number)?).then_some(()));
        Ok(forge::write_once(|| issues.change(number, change), find)?)
    }

    /// Moves the branch from `old`, or creates it. `from` is what `new` was built on. False if it has moved.
    pub fn push(
        &self,
        (remote, branch): (&Remote, &str),
        old: Option<Id>,
        from: Id,
        new: Id,
        commits: Vec<Commit>,
    ) -> Result<bool> {
        let subjects: String = commits.iter().map(|it| format!("{} {}\n", short(&it.sha), it.msg)).collect();
        let what = format!("{} to {branch} on {}", count(commits.len(), "commit"), remote.name);
        self.permit(&format!("push {what}"), &format!("{subjects}\n{}", self.context.repo.trees().diff(from, new)?))?;
        self.observer.progress("pushing", None);
        if !push_forward(self.context, remote, branch, old, new).map_err(|error| super::Blocked(error.into()))? {
            return Ok(false);
        }
        self.told.has_pushed.set(true);
        self.told.commits.borrow_mut().extend(commits);
        self.wrote("push", format!("{what}, now at {}", short(&new.to_string())))?;
        Ok(true)
    }
}
