//! The order of a run on a pull request: gates, pipeline and, in auto mode, one push and the replies.

use anyhow::Result;

use super::gates::{self, AutoMode};
use super::history::FixCommits;
use super::pull::{ForgePull, LookupError};
use super::push::push_forward;
use super::threads::{Review, read_review};
use super::trust::Trust;
use super::{items, replies};
use crate::forge::Target;
use crate::forge::text::for_commit;
use crate::model::halt::ReviewHalt;
use crate::model::text::{list, short};
use crate::model::{Batch, Event, Header, Observer, Source};
use crate::pipeline::{self, Context, Goal, Mode, Run, RunResult, Session};
use crate::repo::Id;
use crate::workflow::report::{Reply, Report};

/// The part of the report that is about the pull request.
struct PullReport {
    header: Header,
    pushed: bool,
    replied: Vec<Reply>,
    /// Every fix is pushed, and its thread answered.
    is_published: bool,
    /// Somebody has made a remark that was not read as a request.
    has_unread_remark: bool,
}

impl PullReport {
    fn new(header: Header) -> Self {
        Self { header, pushed: false, replied: Vec::new(), is_published: false, has_unread_remark: false }
    }

    fn with(self, result: RunResult) -> Report {
        let has_open_comment = self.has_unread_remark || result.items.iter().any(items::is_open_comment);
        let mut report = Report::new(result, self.header);
        report.pushed = self.pushed;
        report.set_replied(self.replied);
        if self.is_published && !has_open_comment {
            report.set_published();
        }
        report
    }
}

/// Takes the comments on a pull request, by default the current branch's, as the findings.
pub fn review(context: Context<'_>, target: Option<&Target>) -> Report {
    let Context { repo, settings, options, ui } = context;
    let header = Header { source: Source::Pr, pr: target.map(|target| target.number), ..Header::default() };
    let mut report = PullReport::new(header);
    let result = pipeline::run(context, Goal::of("review"), |run| {
        pipeline::auto_mode_allowed(repo, options)?;
        let pr = ForgePull::find(repo, settings, ui, target).map_err(LookupError::into_halt)?;
        let (mut session, auto) = pass_gates(run, &pr, &mut report.header)?;

        session.run.progress(&format!("reading the comments on {}", pr.name()), None);
        let me = match &auto {
            Some(auto) => Some(auto.me.clone()),
            None if options.tests.on_ci => Some(pr.forge.me()?),
            None => None,
        };
        let trust = me.as_ref().map(|me| Trust::new(&*pr.forge, settings, me));
        let Review { findings, passed_over } = read_review(context, &pr, session.tip(), trust)?;
        if !passed_over.is_empty() {
            report.has_unread_remark = true;
            session
                .run
                .note(format!("not read as requests: {}", list(passed_over.iter().map(|it| format!("\"{it}\"")))));
        }
        session.run.add_with_verdicts(findings.into_iter().map(|read| (read.finding, read.verdict)).collect())?;
        fix_and_publish(&mut session, &pr, auto, &mut report)
    });
    report.with(result)
}

/// Applies findings that belong to a pull request. `target` overrides the one that they name.
pub fn apply(context: Context<'_>, target: Option<&Target>, mut batches: Vec<Batch>) -> Report {
    let Context { repo, settings, options, ui } = context;
    let mut header = Header { source: Source::Pr, ..Header::merged(&batches) };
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
    let mut report = PullReport::new(header);
    let result = pipeline::run(context, Goal::of("apply"), |run| {
        run.add(batches)?;
        pipeline::auto_mode_allowed(repo, options)?;
        match ForgePull::find(repo, settings, ui, target.as_ref()) {
            Ok(pr) => {
                let (mut session, auto) = pass_gates(run, &pr, &mut report.header)?;
                fix_and_publish(&mut session, &pr, auto, &mut report)
            }
            Err(LookupError::Unreachable(cause)) if options.mode != Mode::Auto && !options.tests.on_ci => {
                run.note(format!("pull request not checked: {cause}"));
                pipeline::fix_and_land(run, report.header.base.as_deref())
            }
            Err(error) => Err(error.into_halt().into()),
        }
    });
    report.with(result)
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

/// Names the pull request in the report, begins the session, and checks every gate.
fn pass_gates<'r, 'a>(
    run: &'r mut Run<'a>,
    pr: &ForgePull<'_>,
    header: &mut Header,
) -> Result<(Session<'r, 'a>, Option<AutoMode>)> {
    let Context { repo, settings, options, .. } = run.context();
    header.pr = Some(pr.pull.number);
    header.url = Some(pr.pull.url.clone());
    gates::check_open(pr, &pr.pull)?;
    if options.tests.on_ci {
        gates::check_authors_for_ci(settings, pr, run.items().iter().map(|item| &item.finding))?;
    }
    let session = Session::begin(run, Some(&pr.pull.base))?;
    gates::check_checked_out(repo, settings, pr, session.run.branch())?;

    session.run.progress(&format!("comparing with {}", pr.pull.base), None);
    if options.mode == Mode::Auto {
        let auto = gates::check_auto_mode(repo, settings, pr, session.tip(), options.branch.as_deref())?;
        return Ok((session, Some(auto)));
    }
    let mut notes = Vec::new();
    let checked = gates::check_attended(repo, pr, session.tip(), &mut notes);
    for note in notes {
        session.run.note(note);
    }
    checked.map(|()| (session, None))
}

fn fix_and_publish(
    session: &mut Session<'_, '_>,
    pr: &ForgePull<'_>,
    auto: Option<AutoMode>,
    report: &mut PullReport,
) -> Result<()> {
    session.fix()?;
    session.land()?;
    let tip = session.tip();
    let run = &mut *session.run;
    let Some(auto) = auto else { return Ok(()) };
    if run.context().options.dry_run {
        return Ok(());
    }
    if crate::os::was_interrupted() {
        return Err(ReviewHalt::InterruptedBeforePush.into());
    }
    // The tests may have taken long, so the pull request is read again.
    gates::check_may_write(pr, &pr.forge.pull(pr.pull.number)?, &auto.me)?;
    if tip != auto.remote_tip {
        push(run, pr, &auto, tip, report)?;
    }
    reply(run, pr, &auto, tip, report)?;
    report.is_published = true;
    Ok(())
}

fn push(run: &Run<'_>, pr: &ForgePull<'_>, auto: &AutoMode, tip: Id, report: &mut PullReport) -> Result<()> {
    let Context { repo, options, .. } = run.context();
    let remote = &auto.remote;
    let branch = &pr.pull.branch;
    run.progress("pushing", None);
    if !push_forward(repo, remote, branch, Some(auto.remote_tip), tip, options.skip_hooks)? {
        return Err(ReviewHalt::RemoteMoved { remote: remote.name.clone(), branch: branch.clone() }.into());
    }
    report.pushed = true;
    let range = format!("{}..{}", short(&auto.remote_tip.to_string()), short(&tip.to_string()));
    record(run, auto, "push", vec![format!("{range} to {branch} on {}", remote.name)])
}

/// Replies once on the thread of each fixed finding.
/// What is left to do is read from the branch and from the forge, so a second run finishes a first.
fn reply(run: &mut Run<'_>, pr: &ForgePull<'_>, auto: &AutoMode, tip: Id, report: &mut PullReport) -> Result<()> {
    let Context { repo, settings, .. } = run.context();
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
        report.replied.extend(replies);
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
