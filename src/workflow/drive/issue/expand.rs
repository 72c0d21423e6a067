//! Scope expansion: an issue that a merged pull request has only begun becomes the parent of what is left.

use anyhow::Result;

use super::decide::MOST_PULLS;
use super::job::{Job, State};
use super::wording;
use crate::forge::{self, Issue};
use crate::model::ModelTier;
use crate::model::halt::{DriveHalt, ForeignCommand, Leftover};
use crate::workflow::drive::ending::blocked;
use crate::workflow::drive::read::intake::unticked_acceptance;
use crate::workflow::drive::read::slices::{Slice, slices};
use crate::workflow::drive::shared::{Expansion, IssueEdit, Pass, Services, marker, task};

pub fn expand(services: Services<'_>, job: &Job, pull: u64) -> Result<State> {
    let Services { connection, narrator, writer, ledger, .. } = services;
    let mut expansion = match ledger.record(&job.name).expansion {
        Some(begun) => begun,
        None => plan(services, job, pull)?,
    };
    narrator.say(format!("scope-expansion detected: {}", expansion.reason));
    // A fixer would not name the same slices twice, so they are stored before the first is filed.
    ledger.update(&job.name, |record| record.expansion = Some(expansion.clone()))?;
    while expansion.filed.len() < expansion.slices.len() {
        expansion.filed.push(file_next_slice(services, job, &expansion)?);
        ledger.update(&job.name, |record| record.expansion = Some(expansion.clone()))?;
    }

    let repository = connection.project.path.rsplit('/').next().unwrap_or_default();
    let checklist = wording::burn_down(&connection.project.pull_name(pull), &expansion);
    writer.edit_issue(job.issue.number, "list its slices", |issue| {
        if issue.body.starts_with(wording::BURN_DOWN) {
            return None;
        }
        let title = wording::parent_title(&issue.title, repository);
        Some(IssueEdit { title: Some(title), body: format!("{checklist}{}", issue.body) })
    })?;
    ledger.update(&job.name, |record| record.expansion = None)?;
    Ok(State::Parent)
}

/// Takes the slices that the pull request names, or else makes some from the issue's unticked acceptance items.
fn plan(services: Services<'_>, job: &Job, number: u64) -> Result<Expansion> {
    let Services { connection, consent, .. } = services;
    let pull = connection.forge.pull(number)?;
    let name = connection.project.pull_name(number);
    let issue = job.name.to_string();
    // We become the author of the sub-issues, so their checks will be trusted. Whoever supplies them must be too.
    consent.check_author(&job.issue.author, ForeignCommand::OfSlice { issue: issue.clone() })?;
    let named = slices(&pull.body);
    let (left, slices) = if named.is_empty() {
        let items = unticked_acceptance(&job.issue.body);
        (Leftover::AcceptanceItems(items.len()), slices_for_items(services, job, items)?)
    } else {
        consent.check_author(&pull.author, ForeignCommand::InPull { pull: name.clone() })?;
        (Leftover::Slices(named.len()), named)
    };
    if slices.len() > MOST_PULLS {
        return Err(blocked(DriveHalt::TooManySlices { issue, left, most: MOST_PULLS }));
    }
    let reason = format!("{name} says Refs {issue} and leaves {left}");
    Ok(Expansion { pull: number, reason, slices, filed: Vec::new() })
}

/// Has the fixer plan the items. If it cannot, each item becomes a slice that has no check yet.
fn slices_for_items(services: Services<'_>, job: &Job, items: Vec<String>) -> Result<Vec<Slice>> {
    if services.forks.can_plan() {
        let id = format!("issue-{}-plan", job.issue.number);
        let mut finding = task(id, "plan the remaining work".to_owned(), &[ModelTier::Standard]);
        let issue = job.discussion(services)?.for_fixer(services, job.given.is_some())?;
        finding.brief.context = Some(format!("{issue}\n\nStill to do:\n{}", items.join("\n")));
        finding.brief.standards = Some(wording::PLAN_SLICES.to_owned());
        let base = services.connection.fetch_default()?;
        let planned = services.forks.fix(base, base, vec![finding], Pass::Plan)?.slices;
        if !planned.is_empty() {
            return Ok(planned);
        }
    }
    Ok(items.into_iter().map(Slice::of_item).collect())
}

/// Files the next slice as a sub-issue, unless a killed run has. Returns its number.
fn file_next_slice(services: Services<'_>, job: &Job, expansion: &Expansion) -> Result<u64> {
    let Services { connection, consent, writer, .. } = services;
    let issues = connection.issues()?;
    let index = expansion.filed.len();
    let marker = marker(&format!("{}{} {}", wording::slice_key_prefix(job.issue.number), expansion.pull, index + 1));
    let find = || -> forge::Result<Option<Issue>> {
        Ok(issues.open_issues_by(&connection.me)?.into_iter().find(|issue| issue.body.contains(&marker)))
    };
    let child = match find()? {
        Some(child) => child,
        None => {
            let (title, body) = wording::sub_issue(&job.name, &expansion.slices[index], &expansion.slices[index + 1..]);
            consent.require(&format!("file a sub-issue of {}", job.name), &format!("{title}\n\n{body}"))?;
            let child = forge::write_once(|| issues.create(&title, &format!("{body}\n\n{marker}")), find)?;
            writer.record("file", format!("#{} {}", child.number, child.url))?;
            child
        }
    };
    let find_link = || Ok(issues.parent(&child)?.map(|_url| ()));
    if find_link()?.is_none() {
        forge::write_once(|| issues.add_sub_issue(&job.issue, &child), find_link)?;
    }
    Ok(child.number)
}
