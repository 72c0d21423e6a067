//! A parent issue: finds its children, takes them one at a time, and closes it after the last.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::decide::{self, Standing, Turn};
use super::machine::{Job, State};
use super::read::intake;
use super::read::references::{Home, Name, Relation, references, ticked};
use super::{Blocked, Driver, Ending, Withdrawn, halt_of, wording};
use crate::forge::{self, Issue};
use crate::model::text::{count, digest, list};
use crate::pipeline::report::IssueStatus;

const MOST_ANCESTORS: usize = 32;

struct Child {
    name: Name,
    guessed_from: Option<String>,
    /// `None` if the forge does not have it, or cannot be asked.
    issue: Option<Issue>,
}

/// What the forge last said of each name.
type Seen = HashMap<Name, Option<Issue>>;

impl Driver<'_> {
    /// What makes the issue a parent, if anything.
    pub fn parent_sign(&self, job: &Job) -> Result<Option<String>> {
        if self.request.is_parent && job.issue.number == self.request.target.number {
            return Ok(Some("--meta".to_owned()));
        }
        if let Some(sign) = intake::parent_sign(&job.issue) {
            return Ok(Some(sign));
        }
        if !self.issues()?.sub_issues(&job.issue)?.is_empty() {
            return Ok(Some("its sub-issues".to_owned()));
        }
        let mut listed = references(&job.issue.body, &self.project);
        listed.retain(|it| it.task.is_some() && it.name != job.name);
        let ancestors = if listed.is_empty() { HashSet::new() } else { self.ancestors(job)? };
        for reference in listed.iter().filter(|it| !ancestors.contains(&it.name)) {
            if self.look_up(&reference.name)?.is_some_and(|issue| !issue.is_pull) {
                return Ok(Some("its checklist".to_owned()));
            }
        }
        Ok(None)
    }

    /// Another forge is never asked: our token is not for it.
    pub fn look_up(&self, name: &Name) -> Result<Option<Issue>> {
        let forge = match &name.home {
            Home::Here => self.forge.clone(),
            Home::Sibling(path) => forge::connect(&self.project.sibling(path), self.context.ui)?,
            Home::Abroad(_) => return Ok(None),
        };
        match forge.issues().map(|issues| issues.issue(name.number)).transpose() {
            Err(error) if matches!(error.status(), Some(403 | 404 | 410)) => Ok(None),
            // One that was transferred answers under its new number.
            found => Ok(found?.filter(|issue| issue.number == name.number)),
        }
    }

    /// The issue itself, and all that are above it by this run's path, by their text, or on the forge.
    fn ancestors(&self, job: &Job) -> Result<HashSet<Name>> {
        let mut all: HashSet<Name> = job.above.iter().chain([&job.name]).cloned().collect();
        let mut waiting = vec![job.issue.clone()];
        while let Some(issue) = waiting.pop().filter(|_| all.len() < MOST_ANCESTORS) {
            let stated =
                references(&issue.body, &self.project).into_iter().filter(|it| it.relation == Some(Relation::Parent));
            let linked = self.issues()?.parent(&issue)?.and_then(|url| Name::of_url(&url, &self.project));
            for name in stated.map(|it| it.name).chain(linked) {
                if all.insert(name.clone()) && name.home == Home::Here {
                    waiting.extend(self.look_up(&name)?);
                }
            }
        }
        Ok(all)
    }

    /// Every reference that could be a child, pull requests among them.
    fn references_of(&self, job: &Job, seen: &mut Seen) -> Result<Vec<Child>> {
        let written = references(&job.issue.body, &self.project).into_iter().map(|it| (it.name, it.guessed_from));
        let linked = self.issues()?.sub_issues(&job.issue)?;
        let linked = linked.iter().filter_map(|url| Name::of_url(url, &self.project)).map(|name| (name, None));
        let (mut taken, mut all) = (self.ancestors(job)?, Vec::new());
        for (name, guessed_from) in written.chain(linked).filter(|(name, _)| taken.insert(name.clone())) {
            if !seen.contains_key(&name) {
                let mut issue = self.look_up(&name)?;
                // A merge has closed it, but nothing has proven it yet.
                let is_unproven = self.unvalidated(&name)?.is_some();
                issue.iter_mut().for_each(|issue| issue.is_open |= is_unproven);
                seen.insert(name.clone(), issue);
            }
            all.push(Child { issue: seen[&name].clone(), name, guessed_from });
        }
        Ok(all)
    }

    pub fn unfinished_children(&self, job: &Job) -> Result<Vec<Name>> {
        let all = self.references_of(job, &mut Seen::new())?.into_iter();
        Ok(all.filter(|it| it.issue.as_ref().is_none_or(|it| it.is_open && !it.is_pull)).map(|it| it.name).collect())
    }

    pub fn parent(&self, job: &mut Job) -> Result<Ending> {
        let (mut visited, mut seen, mut is_fresh) = (HashSet::new(), Seen::new(), true);
        loop {
            job.issue = self.issues()?.issue(job.issue.number)?;
            if !job.issue.is_open {
                return Err(Withdrawn(job.name.clone()).into());
            }
            let all = self.references_of(job, &mut seen)?;
            let children: Vec<&Child> =
                all.iter().filter(|it| !it.issue.as_ref().is_some_and(|it| it.is_pull)).collect();
            let standing = |child: &&Child| Standing {
                is_open: child.issue.as_ref().map(|issue| issue.is_open),
                is_finished: self.record(&child.name).progress.status == IssueStatus::Closed,
                is_visited: visited.contains(&child.name),
            };
            match decide::turn(&children.iter().map(standing).collect::<Vec<_>>()) {
                Turn::Child(index) => {
                    children.iter().filter(|_| visited.is_empty()).try_for_each(|it| self.keep(&it.name, |_| {}))?;
                    visited.insert(children[index].name.clone());
                    self.take_child(job, children[index], &children)?;
                    seen.remove(&children[index].name);
                    is_fresh = false;
                }
                // The last word needs every child's state as it is now.
                _ if !is_fresh => (seen, is_fresh) = (Seen::new(), true),
                Turn::ReportEmpty => return self.report_empty(job, &all),
                _ if self.is_dry() => {
                    return Ok(self.plan([&*format!("close {} if no child is then open or blocked", job.name)].iter()));
                }
                Turn::Close => return self.close_parent(job, &children),
                Turn::LeaveOpen => {
                    let left = children.iter().filter(|child| child.issue.as_ref().is_none_or(|issue| issue.is_open));
                    return Ok(Ending::LeftOpen(format!(
                        "{} stays open: blocked by {}",
                        job.name,
                        list(left.map(|it| &it.name))
                    )));
                }
            }
        }
    }

    fn take_child(&self, job: &Job, child: &Child, all: &[&Child]) -> Result<()> {
        let (name, prefix) = (&child.name, format!("[meta {}]", job.name));
        if let Some(written) = &child.guessed_from {
            self.say(format!("{prefix} guessed that {written} means {name}"));
        }
        let block =
            |reason: &str| self.keep(name, |record| record.end(IssueStatus::Blocked, None, Some(reason.to_owned())));
        match (self.look_up(name)?, &name.home) {
            (None, Home::Abroad(_)) => block("it is on another forge, which is not asked")?,
            (None, _) => block("the forge does not have it")?,
            (Some(issue), Home::Here) => {
                let above = job.above.iter().chain([&job.name]).cloned().collect();
                let mut below = Job::new(issue, above);
                if below.issue.body.contains(&format!("{}{} ", wording::SLICE, job.issue.number)) {
                    below.account = job.account;
                }
                match self.lock(&name.to_string()) {
                    Err(error) if error.is::<Blocked>() => block(&halt_of(error).to_string())?,
                    lock => {
                        let _lock = lock?;
                        if matches!(self.run(below, State::Classify)?, Ending::Planned) {
                            return Ok(());
                        }
                    }
                }
            }
            (Some(issue), _) if issue.is_open => block("it is in another repository: drive it from a clone of that")?,
            (Some(_), _) => self.keep(name, |record| record.end(IssueStatus::Skipped, None, None))?,
        }
        let progress = self.record(name).progress;
        let (evidence, reason) = (progress.evidence.unwrap_or_default(), progress.reason.unwrap_or_default());
        if progress.status != IssueStatus::Blocked && !self.is_dry() {
            let is_unfinished = |other: &Name| {
                all.iter().any(|it| it.name == *other && it.issue.as_ref().is_none_or(|issue| issue.is_open))
            };
            self.edit(job.issue.number, &format!("tick {name}"), |parent| {
                ticked(&parent.body, &self.project, name, is_unfinished).map(|body| (None, body))
            })?;
        }
        self.say(match progress.status {
            IssueStatus::Closed => format!("{prefix} child {name} -> CLOSED (validated by {evidence})"),
            IssueStatus::Blocked => format!("{prefix} child {name} -> skipped (blocked: {reason})"),
            _ => format!("{prefix} child {name} -> skipped (already closed)"),
        });
        Ok(())
    }

    fn report_empty(&self, job: &Job, all: &[Child]) -> Result<Ending> {
        let row = |child: &Child| {
            let state = match (&child.issue, &child.name.home) {
                (None, Home::Abroad(_)) => "on another forge, not asked",
                (None, _) => "not found",
                (Some(issue), _) if issue.is_pull => "a pull request",
                (Some(_), _) => "closed",
            };
            let guess = child.guessed_from.as_ref().map_or("", |_| "; the owner is a guess");
            (child.name.to_string(), format!("{state}{guess}"))
        };
        let rows: Vec<(String, String)> = all.iter().map(row).collect();
        rows.iter().for_each(|(name, state)| self.say(format!("[meta {}] {name}: {state}", job.name)));
        if self.is_dry() {
            return Ok(self.plan(["post a report of its references, and stop"].iter()));
        }
        let key = format!("references {}", digest(rows.iter().flat_map(|(name, state)| [name, state])));
        Ok(Ending::Empty { url: self.comment_once(&job.issue, &key, &wording::no_open_child(&rows))? })
    }

    fn close_parent(&self, job: &Job, children: &[&Child]) -> Result<Ending> {
        let own = self.validate_parent(job)?;
        let row = |child: &&Child| {
            let progress = self.record(&child.name).progress;
            let pulls = progress.pull_requests.iter().map(|&number| self.project.pull_name(number));
            (child.name.to_string(), pulls.collect(), progress.evidence)
        };
        let rows: Vec<(String, Vec<String>, Option<String>)> = children.iter().map(row).collect();
        let key = format!("children {}", digest(rows.iter().map(|(name, ..)| name)));
        let text = wording::children_closed(&rows, own.as_deref());
        self.close(
            job,
            &key,
            &text,
            own.unwrap_or_else(|| format!("its {}", count(children.len(), "closed sub-issue"))),
        )
    }
}
