//! Sets up the services of a run, drives the target, and makes the report.

use anyhow::Result;

use super::ending::{Ending, halt_of};
use super::request::Request;
use super::shared::{Connection, Consent, Forks, Ledger, Narrator, Services, Summary, Writer};
use super::target;
use crate::model::halt::DriveHalt;
use crate::model::{Header, Source};
use crate::pipeline::{self, Context, Destination, Goal, Mode};
use crate::workflow::report::Report;

pub fn drive(context: Context<'_>, request: &Request) -> Result<Report> {
    // Nothing here lands on the user's branch, so the run needs neither its lock nor its gates.
    let destination = Destination::Detached(context.repo.commits().head_or_empty()?);
    let mut summary = Summary::default();
    let mut last_lines = (None, None);
    let result = pipeline::run(context, Goal { destination, ..Goal::of("drive") }, |run| {
        let narrator = Narrator::new(context.ui, &*run);
        let ending =
            drive_target(context, request, &narrator, run.id()).unwrap_or_else(|error| Ending::Blocked(halt_of(error)));
        summary = narrator.into_summary();
        summary.drive.outcome = ending.outcome();
        last_lines = (Some(ending.last_line(summary.drive.writes)), ending.terminal());
        match ending {
            Ending::Blocked(halt) | Ending::Refused { halt, .. } => Err(halt.into()),
            _ => Ok(()),
        }
    });
    let mut report =
        Report::new(result, Header { source: Source::Pr, pr: summary.pull, url: summary.url, ..Header::default() });
    (report.ending, report.terminal) = last_lines;
    report.pushed = summary.has_pushed;
    report.commits = summary.pushed_commits;
    report.set_replied(summary.replies);
    report.drive = Some(summary.drive);
    if let Some(prompts) = &mut report.prompts {
        prompts.extend(summary.prompts);
    }
    for step in summary.reports {
        report.absorb(step);
    }
    Ok(report)
}

fn drive_target(context: Context<'_>, request: &Request, narrator: &Narrator<'_>, run_id: &str) -> Result<Ending> {
    let Context { repo, settings, options, ui } = context;
    let is_auto = options.mode == Mode::Auto;
    let is_dry = options.dry_run;
    let check_auto_mode = || pipeline::auto_mode_allowed(repo, options);
    check_auto_mode()?;
    if !is_auto && !is_dry && !ui.can_ask() {
        return Err(DriveHalt::NoTerminal.into());
    }
    let connection = &Connection::open(repo, settings, ui, &request.target)?;
    let consent = &Consent::new(ui, settings, connection, is_auto, &check_auto_mode);
    let mut writer = Writer::new(repo, connection, consent, narrator, options.skip_hooks);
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
