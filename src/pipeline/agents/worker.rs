//! One worker: takes a partition's findings in order, each on top of the earlier ones.

use anyhow::{Context, Result};

use super::workspace::{Task, Workspace};
use super::{cache, checks, collect, written};
use crate::edit::{Atom, Change, Composition};
use crate::fixer::Agent;
use crate::model::text::digest;
use crate::model::{Attempt, Deferral, Failure, Finding, Verdict};
use crate::pipeline::item::{Item, ItemId, Job, State, Stop};
use crate::repo::Id;
use crate::verify::log;

pub fn work_through(workspace: &mut Workspace<'_>, mut members: Vec<&mut Item>) -> Result<()> {
    for at in 0..members.len() {
        let (done, [item, ..]) = members.split_at_mut(at) else { break };
        if item.verdict().is_some() {
            continue;
        }
        let Some(mut job) = item.job.take() else { continue };
        let earlier = compose(done);
        let outcome = match std::mem::replace(&mut item.state, State::NeedsAgent) {
            // The change of an earlier call still fits.
            State::Placed(change) if earlier.takes(&change) => Ok(change),
            _ => fix(workspace, item, &mut job, &earlier),
        };
        let job = item.job.insert(job);
        match outcome {
            Ok(change) => {
                job.builds_on = earlier.supports(&change).unwrap_or_default().into_iter().map(ItemId).collect();
                item.state = State::Placed(change);
            }
            Err(stop) => item.close(stop.verdict()?),
        }
    }
    Ok(())
}

/// The changes that the next finding's agent is to see.
fn compose<'a>(done: &'a [&mut Item]) -> Composition<'a> {
    let mut earlier = Composition::default();
    for item in done {
        let Some(change) = item.change() else { continue };
        // A fixer is shown a file where the finding says it is; a rename composes with its change later.
        let renames = change.atoms().iter().any(|(_, atom)| matches!(atom, Atom::MoveTo(_)));
        if earlier.takes(change) && !renames {
            earlier.add(item.id.0, change);
        }
    }
    earlier
}

/// Goes through the job's tries until one gives a change. A failure is followed by the next; any other verdict is final.
fn fix(workspace: &mut Workspace<'_>, item: &Item, job: &mut Job, earlier: &Composition<'_>) -> Result<Change, Stop> {
    workspace.observer.progress(&item.location(), None);
    let before = workspace.sources.tree_with(workspace.repo, earlier)?;
    let key = cache_key(workspace, item, before)?;
    job.cache_key = Some(key.clone());
    let mut task = Task { item, finding: moved(workspace, item, earlier), job, earlier, before };
    task.job.is_from_cache = false;
    if let Some(change) = from_cache(workspace, &mut task, &key)? {
        return Ok(change);
    }
    while let Some(attempt) = task.job.attempts.front().cloned() {
        task.job.work.strays.clear();
        task.job.diff = None;
        let outcome = match attempt {
            Attempt::Fixer { tier, model } => collect::call_fixer(workspace, &mut task, tier, model.as_deref())
                .and_then(|made| checks::of_fixers_change(workspace, &mut task, made)),
            Attempt::Exact => match task.job.stated.clone() {
                Some(change) if earlier.takes(&change) => checks::of_stated_change(workspace, &mut task, change),
                _ => {
                    task.job.attempts.pop_front();
                    continue;
                }
            },
        };
        match outcome {
            Ok(checked) => {
                cache::keep(workspace.repo, &key, task.job, before, checked.tree)?;
                return Ok(checked.change);
            }
            Err(Stop::Verdict(Verdict::Failed(failure))) => {
                let failure = shortened(workspace, failure)?;
                if !workspace.briefing.tries_again(&item.finding_id, task.job, &failure, workspace.observer) {
                    return Err(failure.into());
                }
            }
            Err(stop) => return Err(stop),
        }
    }
    Err(Deferral::OverlapsEarlier.into())
}

/// The finding, with its lines where the earlier changes have put them.
fn moved(workspace: &Workspace<'_>, item: &Item, earlier: &Composition<'_>) -> Finding {
    let mut finding = item.finding.clone();
    if let Some(path) = item.own_path()
        && let Some(file) = workspace.sources.file(path)
        && let Some(span) = &mut finding.line
    {
        span.first = earlier.line_now(path, &file.text, span.first);
        span.last = earlier.line_now(path, &file.text, span.last).max(span.first);
    }
    finding
}

/// Cuts long evidence to its start, and keeps the whole in a log.
fn shortened(workspace: &Workspace<'_>, mut failure: Failure) -> Result<Failure> {
    let whole = failure.evidence.trim_end();
    let start = log::first_lines(whole);
    if failure.log.is_none() && start != whole {
        let path = workspace.tester.log_path(".log")?;
        std::fs::write(&path, whole).with_context(|| format!("cannot write {}", path.display()))?;
        failure.log = Some(path);
    }
    Ok(Failure { evidence: start, ..failure })
}

/// Stands for the finding, its files, and who works on it.
fn cache_key(workspace: &Workspace<'_>, item: &Item, before: Id) -> Result<String> {
    let briefing = workspace.briefing;
    let fixing = &briefing.options.fixing;
    let names = [&fixing.fixer, &fixing.reviewer].map(|agent| agent.as_ref().map(Agent::name));
    let mut blobs = Vec::new();
    for path in item.paths() {
        blobs.push(workspace.repo.objects().entry(before, path)?.map(|entry| entry.id.to_string()));
    }
    let texts = (&item.fingerprint, &item.finding.why, &fixing.focus, &briefing.settings.scoped_test);
    Ok(digest([serde_json::to_vec(&(texts, names, blobs, &briefing.scene.rework))?]))
}

/// The change that an earlier run finished and did not land.
fn from_cache(workspace: &mut Workspace<'_>, task: &mut Task<'_>, key: &str) -> Result<Option<Change>> {
    if workspace.briefing.options.tests.skip_cache {
        return Ok(None);
    }
    let Some(cached) = cache::find(workspace.repo, key, task.before) else { return Ok(None) };
    let files = written::in_tree(workspace, task, cached.tree, &cached.paths);
    let change = match files.and_then(|files| written::as_change(workspace, task, &files)) {
        Ok(change) => change,
        Err(Stop::Verdict(_)) => return Ok(None),
        Err(Stop::Error(error)) => return Err(error),
    };
    // The rounds that it took then count now too, so that a fix which keeps failing comes to an end.
    let job = &mut *task.job;
    for round in cached.failed.into_iter().skip(job.failed.len()) {
        if job.has_another_try() {
            job.attempts.pop_front();
            job.round += 1;
            job.failed.push(round);
        }
    }
    job.diff = Some(workspace.repo.trees().diff(task.before, cached.tree)?);
    job.work = cached.work;
    job.is_from_cache = true;
    Ok(Some(change))
}
