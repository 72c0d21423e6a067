//! Takes a parent's children one at a time, and closes the parent after the last.

use std::collections::HashSet;

use anyhow::Result;

use super::decide::{self, ChildState, ParentStep};
use super::family::{self, Child, IssueCache};
use super::job::Job;
use super::validate;
use super::wording::{self, ClosedChild};
use crate::forge::Issue;
use crate::model::text::{count, digest, list};
use crate::workflow::drive::ending::{Blocked, ClosedMeanwhile, Ending};
use crate::workflow::drive::read::references::{Home, IssueName, ticked};
use crate::workflow::drive::shared::{IssueEdit, Services};
use crate::workflow::report::IssueStatus;

/// Takes a child to its ending. The child may be a parent itself.
type DriveChild<'a> = &'a dyn Fn(Job) -> Result<Ending>;

pub fn drive_children(services: Services<'_>, job: &mut Job, drive_child: DriveChild<'_>) -> Result<Ending> {
    let Services { connection, narrator, ledger, .. } = services;
    let mut visited = HashSet::new();
    let mut cache = IssueCache::new();
    let mut is_cache_fresh = true;
    loop {
        job.issue = connection.issues()?.issue(job.issue.number)?;
        if !job.issue.is_open {
            return Err(ClosedMeanwhile(job.name.clone()).into());
        }
        let references = family::references_below(services, job, &mut cache)?;
        let children: Vec<&Child> = references.iter().filter(|child| !child.is_pull()).collect();
        let state_of = |child: &&Child| ChildState {
            is_open: child.issue.as_ref().map(|issue| issue.is_open),
            is_finished: ledger.record(&child.name).progress.status == IssueStatus::Closed,
            is_visited: visited.contains(&child.name),
        };
        let states: Vec<ChildState> = children.iter().map(state_of).collect();
        match decide::parent_step(&states) {
            ParentStep::Child(index) => {
                if visited.is_empty() {
                    // List every child in the ledger and the report, even if the run stops before the last.
                    for child in &children {
                        ledger.update(&child.name, |_| {})?;
                    }
                }
                let child = children[index];
                visited.insert(child.name.clone());
                take_child(services, job, child, &children, drive_child)?;
                cache.remove(&child.name);
                is_cache_fresh = false;
            }
            // Somebody may have closed or reopened a child meanwhile, so ask again before the parent's ending.
            _ if !is_cache_fresh => {
                cache.clear();
                is_cache_fresh = true;
            }
            ParentStep::ReportEmpty => return report_no_open_child(services, job, &references),
            _ if services.is_dry => {
                narrator.say_planned(&[&format!("close {} if no child is then open or blocked", job.name)]);
                return Ok(Ending::Planned);
            }
            ParentStep::Close => return close_parent(services, job, &children),
            ParentStep::LeaveOpen => {
                let left = list(children.iter().filter(|child| child.is_unfinished()).map(|child| &child.name));
                return Ok(Ending::LeftOpen(format!("{} stays open: blocked by {left}", job.name)));
            }
        }
    }
}

/// Drives the child or notes why not, ticks its box in the parent, and says what came of it.
fn take_child(
    services: Services<'_>,
    parent: &Job,
    child: &Child,
    siblings: &[&Child],
    drive_child: DriveChild<'_>,
) -> Result<()> {
    let Services { connection, narrator, ledger, .. } = services;
    let name = &child.name;
    let prefix = format!("[meta {}]", parent.name);
    if let Some(written) = &child.guessed_from {
        narrator.say(format!("{prefix} guessed that {written} means {name}"));
    }
    let block = |reason: &str| ledger.update(name, |record| record.block(reason.to_owned()));
    match (connection.look_up(name)?, &name.home) {
        (None, Home::OtherForge(_)) => block("it is on another forge, which is not asked")?,
        (None, _) => block("the forge does not have it")?,
        (Some(issue), Home::Here) => match ledger.lock(&name.to_string()) {
            Ok(_lock) => {
                if matches!(drive_child(child_job(parent, issue))?, Ending::Planned) {
                    return Ok(());
                }
            }
            Err(error) if error.is::<Blocked>() => block(&error.to_string())?,
            Err(error) => return Err(error),
        },
        (Some(issue), _) if issue.is_open => block("it is in another repository: drive it from a clone of that")?,
        (Some(_), _) => ledger.update(name, |record| record.skip(None))?,
    }

    let progress = ledger.record(name).progress;
    if progress.status != IssueStatus::Blocked && !services.is_dry {
        tick(services, parent, name, siblings)?;
    }
    let result = match progress.status {
        IssueStatus::Closed => format!("CLOSED (validated by {})", progress.evidence.unwrap_or_default()),
        IssueStatus::Blocked => format!("skipped (blocked: {})", progress.reason.unwrap_or_default()),
        _ => "skipped (already closed)".to_owned(),
    };
    narrator.say(format!("{prefix} child {name} -> {result}"));
    Ok(())
}

fn child_job(parent: &Job, issue: Issue) -> Job {
    let parents = parent.parents.iter().chain([&parent.name]).cloned().collect();
    let mut job = Job::new(issue, parents);
    if job.issue.body.contains(&wording::slice_key_prefix(parent.issue.number)) {
        job.capped_with = parent.capped_with;
    }
    job
}

fn tick(services: Services<'_>, parent: &Job, child: &IssueName, siblings: &[&Child]) -> Result<()> {
    let is_unfinished = |name: &IssueName| siblings.iter().any(|other| other.name == *name && other.is_unfinished());
    services.writer.edit_issue(parent.issue.number, &format!("tick {child}"), |issue| {
        let body = ticked(&issue.body, &services.connection.project, child, is_unfinished)?;
        Some(IssueEdit { title: None, body })
    })
}

fn report_no_open_child(services: Services<'_>, job: &Job, references: &[Child]) -> Result<Ending> {
    let Services { narrator, writer, .. } = services;
    let mut rows = Vec::new();
    for child in references {
        let state = match (&child.issue, &child.name.home) {
            (None, Home::OtherForge(_)) => "on another forge, not asked",
            (None, _) => "not found",
            (Some(issue), _) if issue.is_pull => "a pull request",
            (Some(_), _) => "closed",
        };
        let guess = if child.guessed_from.is_some() { "; the owner is a guess" } else { "" };
        narrator.say(format!("[meta {}] {}: {state}{guess}", job.name, child.name));
        rows.push((child.name.to_string(), format!("{state}{guess}")));
    }
    if services.is_dry {
        narrator.say_planned(&["post a report of its references, and stop"]);
        return Ok(Ending::Planned);
    }
    let key = format!("references {}", digest(rows.iter().flat_map(|(name, state)| [name, state])));
    let url = writer.comment_once(&job.issue, &key, &wording::no_open_child(&rows))?;
    Ok(Ending::NoOpenChild { url })
}

fn close_parent(services: Services<'_>, job: &Job, children: &[&Child]) -> Result<Ending> {
    let Services { connection, ledger, .. } = services;
    let own_evidence = validate::validate_parent(services, job)?;
    let mut rows = Vec::new();
    for child in children {
        let progress = ledger.record(&child.name).progress;
        let pulls = progress.pull_requests.iter().map(|&number| connection.project.pull_name(number)).collect();
        rows.push(ClosedChild { name: child.name.to_string(), pulls, evidence: progress.evidence });
    }
    let key = format!("children {}", digest(rows.iter().map(|row| &row.name)));
    let text = wording::children_closed(&rows, own_evidence.as_deref());
    let evidence = own_evidence.unwrap_or_else(|| format!("its {}", count(children.len(), "closed sub-issue")));
    validate::close(services, job, &key, &text, evidence)
}
