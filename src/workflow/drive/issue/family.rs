//! Whether an issue is a parent, and which issues are its children.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::claims::unvalidated_merge;
use super::job::Job;
use crate::forge::Issue;
use crate::workflow::drive::read::intake;
use crate::workflow::drive::read::references::{Home, IssueName, Relation, references};
use crate::workflow::drive::shared::{Connection, Services};

const MOST_ANCESTORS: usize = 32;

/// Something that a parent refers to. It counts as a child unless it is a pull request.
pub struct Child {
    pub name: IssueName,
    /// What was written, if that left the repository's owner to be guessed.
    pub guessed_from: Option<String>,
    /// `None` if the forge does not have it, or cannot be asked.
    pub issue: Option<Issue>,
}

impl Child {
    pub fn is_pull(&self) -> bool {
        self.issue.as_ref().is_some_and(|issue| issue.is_pull)
    }

    /// Whether it is open, or may be for all we know.
    pub fn is_unfinished(&self) -> bool {
        self.issue.as_ref().is_none_or(|issue| issue.is_open)
    }
}

/// What the forge last said of each name.
pub type IssueCache = HashMap<IssueName, Option<Issue>>;

/// What makes the issue a parent, if anything does.
pub fn parent_sign(services: Services<'_>, job: &Job) -> Result<Option<String>> {
    let Services { request, connection, .. } = services;
    if request.is_parent && job.issue.number == request.target.number {
        return Ok(Some("--meta".to_owned()));
    }
    if let Some(sign) = intake::parent_sign(&job.issue) {
        return Ok(Some(sign));
    }
    if !connection.issues()?.sub_issues(&job.issue)?.is_empty() {
        return Ok(Some("its sub-issues".to_owned()));
    }
    let mut listed = references(&job.issue.body, &connection.project);
    listed.retain(|reference| reference.task.is_some() && reference.name != job.name);
    if listed.is_empty() {
        return Ok(None);
    }
    let ancestors = self_and_ancestors(connection, job)?;
    for reference in listed.iter().filter(|reference| !ancestors.contains(&reference.name)) {
        if connection.look_up(&reference.name)?.is_some_and(|issue| !issue.is_pull) {
            return Ok(Some("its checklist".to_owned()));
        }
    }
    Ok(None)
}

/// The issue, the parents that this run came through, and those that its text or the forge puts above it.
fn self_and_ancestors(connection: &Connection<'_>, job: &Job) -> Result<HashSet<IssueName>> {
    let project = &connection.project;
    let mut all: HashSet<IssueName> = job.parents.iter().chain([&job.name]).cloned().collect();
    let mut waiting = vec![job.issue.clone()];
    while all.len() < MOST_ANCESTORS
        && let Some(issue) = waiting.pop()
    {
        let mut stated = references(&issue.body, project);
        stated.retain(|reference| reference.relation == Some(Relation::Parent));
        let linked = connection.issues()?.parent(&issue)?.and_then(|url| IssueName::of_url(&url, project));
        for name in stated.into_iter().map(|reference| reference.name).chain(linked) {
            if all.insert(name.clone()) && name.home == Home::Here {
                waiting.extend(connection.look_up(&name)?);
            }
        }
    }
    Ok(all)
}

/// Everything in the issue's text or among its sub-issues that is not above it, pull requests included.
pub fn references_below(services: Services<'_>, job: &Job, cache: &mut IssueCache) -> Result<Vec<Child>> {
    let connection = services.connection;
    let written = references(&job.issue.body, &connection.project);
    let written = written.into_iter().map(|reference| (reference.name, reference.guessed_from));
    let linked = connection.issues()?.sub_issues(&job.issue)?;
    let linked = linked.iter().filter_map(|url| IssueName::of_url(url, &connection.project)).map(|name| (name, None));
    let mut taken = self_and_ancestors(connection, job)?;
    let mut all = Vec::new();
    for (name, guessed_from) in written.chain(linked) {
        if !taken.insert(name.clone()) {
            continue;
        }
        if !cache.contains_key(&name) {
            let mut issue = connection.look_up(&name)?;
            // An issue that a merge has closed counts as open until its fix is validated.
            if unvalidated_merge(services, &name)?.is_some()
                && let Some(issue) = &mut issue
            {
                issue.is_open = true;
            }
            cache.insert(name.clone(), issue);
        }
        all.push(Child { issue: cache[&name].clone(), name, guessed_from });
    }
    Ok(all)
}

pub fn unfinished_children(services: Services<'_>, job: &Job) -> Result<Vec<IssueName>> {
    let all = references_below(services, job, &mut IssueCache::new())?;
    Ok(all.into_iter().filter(|child| child.is_unfinished() && !child.is_pull()).map(|child| child.name).collect())
}
