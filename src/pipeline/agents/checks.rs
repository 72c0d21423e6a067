//! What a change must pass before it leaves its worker: tiers 1 and 2, the rules, the scoped tests and its reviews.

use std::path::Path;

use anyhow::Result;

use super::collect::Made;
use super::workspace::{Request, Task, Workspace};
use super::written::Written;
use crate::edit::Change;
use crate::fixer::reply::read_review;
use crate::fixer::rules::{self, Changed};
use crate::fixer::{Role, prompt};
use crate::model::text::with_file_arguments;
use crate::model::{Deferral, Failure, ModelTier, Review, Severity, Tier};
use crate::os::Cmd;
use crate::pipeline::inspect::{Edits, FileChange};
use crate::pipeline::item::Stop;
use crate::pipeline::place::is_one_line;
use crate::repo::Id;
use crate::verify::log;

pub struct Checked {
    pub change: Change,
    /// The task's tree with the change.
    pub tree: Id,
}

pub fn of_fixers_change(workspace: &mut Workspace<'_>, task: &mut Task<'_>, made: Made) -> Result<Checked, Stop> {
    let Made { change, written, report } = made;
    let tree = tree_after(workspace, task, &change).map_err(|error| Failure::reread(format!("{error:#}")))?;
    if tree == task.before {
        return Err(Failure::reread("no change: nothing that git stores differs").into());
    }
    if task.job.diff.is_none() {
        task.job.diff = Some(workspace.repo.trees().diff(task.before, tree)?);
    }
    inspect(workspace, task, &written, tree)?;
    if task.item.finding.severity == Severity::Nit && !is_one_line(&change, &workspace.sources) {
        return Err(Deferral::LongNit.into());
    }
    scoped_test(workspace, &written, tree)?;
    review(workspace, task, tree, &report)?;
    Ok(Checked { change, tree })
}

/// The finding's own edit is only reviewed here. It meets the tiers in the stack, like any other.
pub fn of_stated_change(workspace: &mut Workspace<'_>, task: &mut Task<'_>, change: Change) -> Result<Checked, Stop> {
    task.job.work.subject = None;
    task.job.work.diagnosis = None;
    task.job.work.deleted.clear();
    let tree = tree_after(workspace, task, &change)?;
    review(workspace, task, tree, "The instruction's own edit was applied as written.")?;
    Ok(Checked { change, tree })
}

fn tree_after(workspace: &Workspace<'_>, task: &Task<'_>, change: &Change) -> Result<Id> {
    let mut composition = task.earlier.clone();
    composition.add(task.item.id.0, change);
    workspace.sources.tree_with(workspace.repo, &composition)
}

/// Tiers 1 and 2, and the rules for a fixer.
fn inspect(workspace: &mut Workspace<'_>, task: &Task<'_>, written: &Written, tree: Id) -> Result<(), Stop> {
    let originals: Vec<_> = written.keys().map(|path| workspace.sources.render(task.earlier, path)).collect();
    let mut changes = Vec::new();
    let mut files = Vec::new();
    for ((path, after), before) in written.iter().zip(&originals) {
        let before = before.as_ref().map(|file| file.content.as_slice());
        let after = after.as_ref().map(|file| file.content.as_slice());
        changes.push(Changed { path, before, after });
        if let (Some(content), Some(entry)) = (after, workspace.repo.objects().entry(tree, path)?) {
            let before = before.map(|content| (path, content));
            files.push(FileChange { path, content, blob: entry.id, before, edits: Edits::Unknown });
        }
    }
    let failure = workspace.inspector.inspect(&files).err();
    // A broken rule tells the fixer more than a syntax error does.
    if failure.as_ref().is_none_or(|failure| failure.failed == Tier::Syntax)
        && let Some(fault) = rules::fault(&task.item.finding, &changes, workspace.briefing.test_command.as_deref())
    {
        return Err(Failure::reread(fault).into());
    }
    failure.map_or(Ok(()), |failure| Err(failure.into()))
}

fn scoped_test(workspace: &mut Workspace<'_>, written: &Written, tree: Id) -> Result<(), Stop> {
    let briefing = workspace.briefing;
    let Some(command) = &briefing.settings.scoped_test else { return Ok(()) };
    if briefing.options.tests.skip {
        return Ok(());
    }
    workspace.tester.must_prepare(tree)?;
    let files = written.iter().filter(|(_, file)| file.is_some()).map(|(path, _)| match path.as_bytes() {
        // The command would take it for an option.
        [b'-', ..] => Path::new(".").join(path.as_path()),
        _ => path.as_path().to_owned(),
    });
    let script = with_file_arguments(command);
    let (path, file) = workspace.tester.new_log()?;
    if workspace.tester.in_fork(Cmd::shell(&script).args(files), &file)?.success() {
        return Ok(());
    }
    let evidence = format!("fix.scopedTest failed\n{}", log::evidence(&log::read(&path)));
    Err(Failure::tests(Tier::Reread, evidence, path, Vec::new()).into())
}

/// Each reviewer gets a fresh checkout, so nothing that it edits is seen again.
fn review(workspace: &mut Workspace<'_>, task: &mut Task<'_>, tree: Id, report: &str) -> Result<(), Stop> {
    task.job.work.reviews.clear();
    let Some(reviewer) = &workspace.briefing.options.fixing.reviewer else { return Ok(()) };
    let item = task.item;
    let usual = [Review::default()];
    let is_fixers = task.job.tier().is_some();
    let reviews = match item.finding.brief.reviews.as_slice() {
        [] if is_fixers => &usual,
        given => given,
    };
    let diff = workspace.repo.trees().diff(task.before, tree)?;
    for review in reviews {
        workspace.tester.must_prepare(tree)?;
        let request = Request {
            role: Role::Reviewer,
            specialty: review.role.as_deref(),
            model: workspace.model(reviewer, ModelTier::Standard, review.model.as_deref()),
            prompt: prompt::for_reviewer(&item.finding_id, &item.finding, review, report, &diff),
            tree,
            attachments: None,
        };
        let answer = workspace.call(task, reviewer, &request)?;
        if let Some(trouble) = answer.trouble {
            return Err(Failure::reread(trouble).into());
        }
        let judgement = read_review(&answer.text);
        let work = &mut task.job.work;
        let new: Vec<String> =
            judgement.discovered.into_iter().filter(|line| !work.discovered.contains(line)).collect();
        work.discovered.extend(new);
        if !judgement.passed {
            return Err(Failure::reread(format!("refused by the reviewer: {}", judgement.reasons)).into());
        }
        work.reviews.push(judgement.reasons);
    }
    Ok(())
}
