//! `git fix show`

use std::path::Path;

use owo_colors::OwoColorize;
use serde_json::Value;

use super::exit::{Exit, Failure};
use super::options::Format;
use super::{CommandResult, open_repo, print, render};
use crate::audit::reports::{Reports, SavedRun};
use crate::model::text::one_line;
use crate::repo::Repo;
use crate::verify::log;

/// How much of a log's end is shown without --verbose.
const LOG_LINES: usize = 100;

/// Print the report of an earlier run
///
/// Lists every finding, and then each failure with its reason, the diff that was tried and its log.
/// The last 50 runs that had findings are kept.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # See why the last run dropped a fix
  git fix show
  # Get an earlier run as JSON; git fix log lists the runs
  git fix show 20260314-101502 --format json")]
pub struct Args {
    /// The run's id, or its start [default: the last run]
    run: Option<String>,

    /// The report's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Show each log whole, not only its end
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let SavedRun { mut report, text, markdown, .. } = saved_run(&open_repo()?, args.run.as_deref())?;
    let run = one_line(report["run"].as_str().unwrap_or_default());
    let mut failures = Vec::new();
    for entry in report["findings"].as_array_mut().into_iter().flatten() {
        if let Some(path) = entry["log"].as_str().map(Path::new).filter(|path| path.exists()) {
            entry["log_text"] = end_of(&log::read(path), args.verbose).into();
        }
        failures.extend(Details::of(entry));
    }
    match args.format {
        Format::Json => print::data(&render::json(&report)?),
        Format::Yaml => print::data(serde_yaml::to_string(&report).map_err(anyhow::Error::from)?.as_bytes()),
        Format::Text => {
            print::out(&format!("run {run}\n\n{text}{}", failures.iter().map(Details::text).collect::<String>()))
        }
        Format::Markdown => {
            print::data((markdown + &failures.iter().map(Details::markdown).collect::<String>()).as_bytes())
        }
    }
    Ok(Exit::Done)
}

/// The run whose id starts with `wanted`, or else the last.
pub fn saved_run(repo: &Repo, wanted: Option<&str>) -> Result<SavedRun, Failure> {
    const NEXT: &str = "`git fix log` lists the runs; the last 50 that had findings have a report";
    let reports = Reports::of(repo);
    let mut runs = reports.runs();
    runs.retain(|run| run.starts_with(wanted.unwrap_or_default()));
    match (runs.as_slice(), wanted) {
        ([only], _) | ([.., only], None) => Ok(reports.load(only)?),
        ([], None) => Err(Failure::usage("no run has a report yet", NEXT)),
        ([], Some(wanted)) => Err(Failure::usage(format!("no report of a run `{wanted}`"), NEXT)),
        (_, Some(wanted)) => {
            Err(Failure::usage(format!("{} runs start with `{wanted}`", runs.len()), "give more of the id"))
        }
    }
}

fn end_of(log: &str, is_whole: bool) -> String {
    match log.lines().count().saturating_sub(LOG_LINES) {
        left_out if left_out == 0 || is_whole => log.to_owned(),
        left_out => {
            let end: String = log.split_inclusive('\n').skip(left_out).collect();
            format!("[{left_out} earlier lines; --verbose shows all]\n{end}")
        }
    }
}

/// What a report leaves out about a failure.
struct Details {
    title: String,
    diff: Option<String>,
    log: Option<String>,
}

impl Details {
    fn of(entry: &Value) -> Option<Self> {
        let text = |key: &str| entry[key].as_str().map(str::to_owned);
        let line = entry["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        let title = format!("{} {}{line}: {}", text("status")?, text("file").or(text("finding_id"))?, text("summary")?);
        let (diff, log) = (text("diff"), text("log_text"));
        (diff.is_some() || log.is_some()).then_some(Self { title, diff, log })
    }

    fn text(&self) -> String {
        let diff = self.diff.as_deref().map(print::diff).unwrap_or_default();
        let log = self.log.as_deref().map(|log| format!("log:\n{}", print::indented(log))).unwrap_or_default();
        format!("\n{}\n{diff}{log}", one_line(&self.title).bold())
    }

    fn markdown(&self) -> String {
        let blocks: Vec<String> = self.diff.iter().chain(&self.log).map(|text| render::fenced(text)).collect();
        format!("\n## What was tried: {}\n\n{}", render::escaped(&self.title), blocks.join("\n"))
    }
}
