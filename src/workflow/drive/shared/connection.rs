//! The target's repository on its forge, and what is read from there.

use std::rc::Rc;

use anyhow::Result;

use crate::config::Settings;
use crate::forge::{Forge, Issue, Issues, Project, Pull, Target, User, if_allowed};
use crate::model::Observer;
use crate::model::halt::DriveHalt;
use crate::model::text::short;
use crate::repo::{Id, Repo};
use crate::workflow::drive::ending::{ClosedMeanwhile, Ending, blocked};
use crate::workflow::drive::read::references::{Home, IssueName, Promise, promises};
use crate::workflow::review::ForgePull;

pub struct Connection<'a> {
    repo: &'a Repo,
    observer: &'a dyn Observer,
    pub project: Project,
    pub forge: Rc<dyn Forge + 'a>,
    /// Who is logged in.
    pub me: User,
    pub default_branch: String,
    pub can_push: bool,
}

impl<'a> Connection<'a> {
    pub fn open(repo: &'a Repo, settings: &Settings, observer: &'a dyn Observer, target: &Target) -> Result<Self> {
        observer.progress("asking the forge", None);
        let project = Project::of_target(&repo.remotes().on_network()?, settings, target)?;
        let forge = project.connect(observer)?;
        let Some(me) = if_allowed(forge.me())? else {
            return Err(DriveHalt::UnknownUser { forge: project.platform.kind }.into());
        };
        let repository = forge.repository()?;
        let Some(default_branch) = repository.default_branch else {
            return Err(DriveHalt::NoDefaultBranch { project: project.path }.into());
        };
        let mut connection = Self { repo, observer, project, forge, me, default_branch, can_push: false };
        connection.can_push = match repository.can_push {
            Some(can_push) => can_push,
            None => repo
                .remotes()
                .check_push(&connection.project.remote, connection.fetch_default()?, "git-fix/trial")
                .is_ok(),
        };
        Ok(connection)
    }

    pub fn issues(&self) -> Result<&dyn Issues> {
        Ok(self.forge.issues().ok_or(DriveHalt::NoIssueTracker)?)
    }

    /// The pull request in the form that `review` works on.
    pub fn with_pull(&self, pull: &Pull) -> ForgePull<'a> {
        ForgePull { project: self.project.clone(), forge: Rc::clone(&self.forge), pull: pull.clone() }
    }

    /// Fetches the branch, and returns its tip.
    pub fn fetch(&self, branch: &str) -> Result<Id> {
        let remote = &self.project.remote;
        let tip = self.repo.remotes().fetch_branch(remote, branch)?;
        tip.ok_or_else(|| blocked(DriveHalt::BranchMissing { remote: remote.name.clone(), branch: branch.to_owned() }))
    }

    pub fn fetch_default(&self) -> Result<Id> {
        self.fetch(&self.default_branch)
    }

    /// Names a commit of the default branch: `main at 1a2b3c4`.
    pub fn default_at(&self, commit: Id) -> String {
        format!("{} at {}", self.default_branch, short(&commit.to_string()))
    }

    /// `None` if the issue is missing or hidden from us, or on another forge, which our token is not for.
    pub fn look_up(&self, name: &IssueName) -> Result<Option<Issue>> {
        let forge = match &name.home {
            Home::Here => Rc::clone(&self.forge),
            Home::SameForge(path) => self.project.sibling(path).connect(self.observer)?,
            Home::OtherForge(_) => return Ok(None),
        };
        let Some(issues) = forge.issues() else { return Ok(None) };
        match issues.issue(name.number) {
            Ok(issue) if issue.number == name.number => Ok(Some(issue)),
            // An issue that was transferred answers under its new number.
            Ok(_) => Ok(None),
            Err(error) if matches!(error.status(), Some(403 | 404 | 410)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// The issues that a merge of the pull request closes.
    pub fn issues_closed_by(&self, pull: &Pull) -> Result<Vec<Issue>> {
        let mut issues = Vec::new();
        for (number, promise) in promises(pull, &self.project) {
            if promise == Promise::Closes
                && let Some(issue) = self.look_up(&IssueName::here(number))?
                && !issue.is_pull
            {
                issues.push(issue);
            }
        }
        Ok(issues)
    }

    /// Fails with [`ClosedMeanwhile`] if the issue is no longer open.
    pub fn check_still_open(&self, name: &IssueName) -> Result<()> {
        if self.issues()?.issue(name.number)?.is_open { Ok(()) } else { Err(ClosedMeanwhile(name.clone()).into()) }
    }

    /// How the work on the issue or pull request at `url` ends when we cannot push.
    pub fn read_only_refusal(&self, url: &str) -> Ending {
        let halt = DriveHalt::ReadOnly { login: self.me.login.clone(), project: self.project.path.clone() };
        Ending::Refused { reason: "read-only-repo", url: url.to_owned(), halt: halt.into() }
    }
}
