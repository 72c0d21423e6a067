//! The order of a run on a pull request: gates, pipeline and, in auto mode, one push and the replies.

use anyhow::{Context as _, Result};

use super::gates::{self, AutoMode};
use super::history::FixCommits;
use super::pull::{ForgePull, LookupError};
use super::push::push_forward;
use super::threads::read_threads;
use super::trust::Trust;
use super::{items, replies};
use crate::forge::Target;
use crate::forge::text::for_commit;
use crate::model::halt::ReviewHalt;
use crate::model::text::short;
use crate::model::{Batch, Event, Header, Observer, Source};
use crate::pipeline::{self, Context, Mode, Report, Run};
use crate::repo::Id;

/// Takes the unresolved threads of a pull request, by default the current branch's, as the findings.
pub fn review(context: Context<'_>, target: Option<&Target>) -> Report {
    let Context { repo, settings, policy, ui } = context;
    let header = Header { source: Source::Pr, pr: target.map(|target| target.number), ..Header::default() };
    pipeline::run(context, "review", header, |run| {
        pipeline::auto_mode_allowed(repo, policy)?;
        let pr = ForgePull::find(repo, settings, ui, target).map_err(LookupError::into_halt)?;
        let auto = pass_gates(run, &pr)?;

        run.progress(&format!("reading the comments on {}", pr.name()), None);
        let trust = auto.as_ref().map(|auto| Trust::new(&*pr.forge, settings, &auto.me));
        let findings = read_threads(repo, &pr, run.tip().context("no commit to build on")?, trust)?;
        items::take(run, findings)?;
        fix_and_publish(run, &pr, auto)
    })
}

/// Applies findings that belong to a pull request. `target` overrides the one that they name.
pub fn apply(context: Context<'_>, target: Option<&Target>, mut batches: Vec<Batch>) -> Report {
    let Context { repo, settings, policy, ui } = context;
    let mut header = Header { source: Source::Pr, ..pipeline::merged_header(&batches) };
    if let Some(target) = target
        && header.pr != Some(target.number)
    {
        header.pr = Some(target.number);
        header.url = None;
    }
    let target = target.cloned().or_else(|| target_in(&header));
    for finding in batches.iter_mut().flat_map(|batch| &mut batch.findings) {
        finding.summary = for_commit(&finding.summary);
        finding.why = finding.why.as_deref().map(for_commit);
        finding.reviewer = finding.reviewer.as_deref().map(for_commit);
    }
    pipeline::run(context, "apply", header, |run| {
        run.take(batches)?;
        pipeline::auto_mode_allowed(repo, policy)?;
        match ForgePull::find(repo, settings, ui, target.as_ref()) {
            Ok(pr) => {
                let auto = pass_gates(run, &pr)?;
                fix_and_publish(run, &pr, auto)
            }
            Err(LookupError::Unreachable(cause)) if policy.mode != Mode::Auto => {
                run.facts.notes.push(format!("pull request not checked: {cause}"));
                run.fix()?;
                run.land()
            }
            Err(error) => Err(error.into_halt().into()),
        }
    })
}

/// The pull request that the input names. Its URL also tells the repository, but counts only if the numbers agree.
fn target_in(header: &Header) -> Option<Target> {
    if let Some(url) = &header.url
        && let Ok(target) = url.parse::<Target>()
        && header.pr.is_none_or(|number| number == target.number)
    {
        return Some(target);
    }
    header.pr.map(Target::pull)
}

/// Names the pull request in the report, begins the run, and checks every gate. Returns `Some` in auto mode.
fn pass_gates(run: &mut Run<'_>, pr: &ForgePull<'_>) -> Result<Option<AutoMode>> {
    let Context { repo, settings, policy, .. } = run.context;
    run.facts.header.pr = Some(pr.pull.number);
    run.facts.header.url = Some(pr.pull.url.clone());
    run.facts.header.base = Some(pr.pull.base.clone());
    gates::check_open(pr, &pr.pull)?;
    run.begin()?;
    gates::check_checked_out(repo, settings, pr, run.facts.branch.as_deref())?;

    let head = run.tip().context("no commit to build on")?;
    run.progress(&format!("comparing with {}", pr.pull.base), None);
    if policy.mode == Mode::Auto {
        return gates::check_auto_mode(repo, settings, pr, head, policy.branch.as_deref()).map(Some);
    }
    gates::check_attended(repo, pr, head, &mut run.facts.notes)?;
    Ok(None)
}

fn fix_and_publish(run: &mut Run<'_>, pr: &ForgePull<'_>, auto: Option<AutoMode>) -> Result<()> {
    run.fix()?;
    run.land()?;
    let (Some(auto), Some(tip)) = (auto, run.tip()) else { return Ok(()) };
    if run.context.policy.dry_run {
        return Ok(());
    }
    if crate::os::was_interrupted() {
        return Err(ReviewHalt::InterruptedBeforePush.into());
    }
    // The tests may have taken long, so the pull request is read again.
    gates::check_may_write(pr, &pr.forge.pull(pr.pull.number)?, &auto.me)?;
    if tip != auto.remote_tip {
        push(run, pr, &auto, tip)?;
    }
    reply(run, pr, &auto, tip)?;
    run.facts.ready_to_merge = true;
    Ok(())
}

fn push(run: &mut Run<'_>, pr: &ForgePull<'_>, auto: &AutoMode, tip: Id) -> Result<()> {
    let Context { repo, policy, .. } = run.context;
    let remote = &auto.remote;
    let branch = &pr.pull.branch;
    run.progress("pushing", None);
    if !push_forward(repo, remote, branch, Some(auto.remote_tip), tip, policy.skip_hooks)? {
        return Err(ReviewHalt::RemoteMoved { remote: remote.name.clone(), branch: branch.clone() }.into());
    }
    run.facts.pushed = true;
    let range = format!("{}..{}", short(&auto.remote_tip.to_string()), short(&tip.to_string()));
    record(run, auto, "push", vec![format!("{range} to {branch} on {}", remote.name)])
}

/// Replies once on the thread of each fixed finding.
/// What is left to do is read from the branch and from the forge, so a second run finishes a first.
fn reply(run: &mut Run<'_>, pr: &ForgePull<'_>, auto: &AutoMode, tip: Id) -> Result<()> {
    let Context { repo, settings, .. } = run.context;
    let threads = replies::threads_without_forged_replies(pr, settings, &auto.me)?;
    let fixes = FixCommits::read(repo, tip)?;
    let fixed = items::fixed_findings(run, &fixes, pr.pull.number)?;
    let owed = replies::owed(repo, pr, &threads, fixed, &fixes)?;
    items::show_commits(run, &owed.unanswered);

    let total = owed.by_thread.len();
    for (done, (index, replies)) in owed.by_thread.into_iter().enumerate() {
        run.progress("replying", Some((done, total)));
        replies::post_reply(pr, &auto.me, &threads[index], &replies)
            .map_err(|cause| ReviewHalt::ReplyFailed { cause, threads_left: total - done })?;
        let details = replies.iter().map(|reply| format!("{} {}: {}", pr.name(), reply.finding, reply.reply)).collect();
        run.facts.threads_replied.extend(replies);
        record(run, auto, "reply", details)?;
    }
    Ok(())
}

/// Puts a write to the forge in the audit log and in auto mode's own.
fn record(observer: &dyn Observer, auto: &AutoMode, action: &str, details: Vec<String>) -> Result<()> {
    for detail in &details {
        observer.observe(&Event::Forge { action: action.to_owned(), detail: detail.clone() });
    }
    auto.log.record(action, details)
}
