//! A merge closes every issue that its pull request names, so each of them needs its own proof.

use anyhow::Result;

use super::job::Job;
use super::{family, reproduce};
use crate::forge::{Issue, Pull};
use crate::model::halt::DriveHalt;
use crate::repo::Lock;
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::references::IssueName;
use crate::workflow::drive::shared::{Reproduction, Services};

/// The open issues that a merge will close besides the one being driven.
#[derive(Default)]
pub struct AlsoClosed {
    pub reproductions: Vec<Reproduction>,
    /// To be held until the merge.
    pub locks: Vec<Lock>,
}

/// Notes in the ledger that the other issues are to be validated after the merge. Fails if one cannot be.
pub fn expect(services: Services<'_>, job: &Job, number: u64) -> Result<AlsoClosed> {
    let Services { connection, narrator, ledger, .. } = services;
    let pull = connection.forge.pull(number)?;
    let name = connection.project.pull_name(number);
    let closed = connection.issues_closed_by(&pull)?;
    let mut others = AlsoClosed::default();
    for issue in closed.iter().filter(|issue| issue.is_open && issue.number != job.issue.number) {
        let mut other = Job::new(issue.clone(), Vec::new());
        narrator.say(format!("{name} also closes {}", other.name));
        check_may_close(services, &other, &pull, &closed)?;
        others.locks.extend(lock(services, job, &other)?);
        let lacking = DriveHalt::ClosesUnprovableIssue { pull: name.clone(), issue: other.name.to_string() };
        others.reproductions.push(reproduce::require(services, &mut other, &pull, lacking)?);
        ledger.update(&other.name, |record| record.expect_merge(number))?;
    }
    Ok(others)
}

/// Fails if the issue is a parent with an open child that is not `closed` along with it.
pub fn check_may_close(services: Services<'_>, job: &Job, pull: &Pull, closed: &[Issue]) -> Result<()> {
    if !job.issue.is_open || family::parent_sign(services, job)?.is_none() {
        return Ok(());
    }
    let mut left = family::unfinished_children(services, job)?;
    left.retain(|child| closed.iter().all(|issue| IssueName::here(issue.number) != *child));
    if left.is_empty() {
        return Ok(());
    }
    Err(blocked(DriveHalt::ClosesUnfinishedParent {
        pull: services.connection.project.pull_name(pull.number),
        parent: job.name.to_string(),
        children: left.iter().map(ToString::to_string).collect(),
    }))
}

/// Locks `other`, unless it is one of the job's parents, whose locks this run holds already.
pub fn lock(services: Services<'_>, job: &Job, other: &Job) -> Result<Option<Lock>> {
    if job.parents.contains(&other.name) { Ok(None) } else { services.ledger.lock(&other.name.to_string()) }
}
