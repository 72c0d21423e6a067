//! Sets up the services of a run, drives the target, and makes the report.

use anyhow::Result;

use super::desk::Desk;
use super::ending::{Ending, halt_of};
use super::request::Request;
use super::shared::{Connection, Consent, Forks, Ledger, Narrator, Services, Summary, Writer};
use super::target;
use crate::model::halt::DriveHalt;
use crate::model::{Header, Source};
use crate::pipeline::{self, Context, Mode, Policy, Report};

pub fn drive(context: Context<'_>, request: &Request, desk: &dyn Desk) -> Result<Report> {
    // Nothing here lands on the user's branch, so the run needs neither its lock nor its gates.
    let policy = Policy { beside: Some(context.repo.commits().head_or_empty()?), ..context.policy.clone() };
    let context = Context { policy: &policy, ..context };
    let header = Header { source: Source::Pr, ..Header::default() };
    let mut step_reports = Vec::new();
    let mut report = pipeline::run(context, "drive", header, |run| {
        let narrator = Narrator::new(desk, &*run);
        let ending = drive_target(context, request, desk, &narrator, &run.facts.run)
            .unwrap_or_else(|error| Ending::Blocked(halt_of(error)));
        let Summary { mut drive, url, pull, reports, pushed_commits, has_pushed, replies } = narrator.into_summary();
        step_reports = reports;
        drive.outcome = ending.outcome();

        let facts = &mut run.facts;
        facts.header.url = url;
        facts.header.pr = pull;
        facts.pushed = has_pushed;
        facts.threads_replied = replies;
        facts.commits = pushed_commits.into_iter().map(|commit| (commit.sha, commit.msg)).collect();
        facts.terminal = ending.terminal();
        facts.ending = Some(ending.last_line(drive.writes));
        facts.drive = Some(drive);
        match ending {
            Ending::Blocked(halt) | Ending::Refused { halt, .. } => Err(halt.into()),
            _ => Ok(()),
        }
    });
    for step in step_reports {
        report.absorb(step);
    }
    Ok(report)
}

fn drive_target(
    context: Context<'_>,
    request: &Request,
    desk: &dyn Desk,
    narrator: &Narrator<'_>,
    run_id: &str,
) -> Result<Ending> {
    let Context { repo, settings, policy, ui } = context;
    let is_auto = policy.mode == Mode::Auto;
    let is_dry = policy.dry_run;
    let check_auto_mode = || pipeline::auto_mode_allowed(repo, policy);
    check_auto_mode()?;
    if !is_auto && !is_dry && !desk.can_ask() {
        return Err(DriveHalt::NoTerminal.into());
    }
    let connection = &Connection::open(repo, settings, ui, &request.target)?;
    let consent = &Consent::new(desk, connection, is_auto, &check_auto_mode);
    let mut writer = Writer::new(repo, connection, consent, narrator, policy.skip_hooks);
    if is_auto && !is_dry {
        writer.open_auto_log()?;
    }
    let forks = &Forks::new(context, narrator, run_id);
    let ledger = &Ledger::new(repo, &connection.project.path, narrator, is_dry);
    let writer = &writer;
    target::drive(Services {
        repo,
        settings,
        request,
        is_auto,
        is_dry,
        narrator,
        connection,
        consent,
        writer,
        forks,
        ledger,
    })
}
