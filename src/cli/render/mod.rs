//! Shows a run's report in the chosen format.

mod cycle;
mod evidence;
mod markdown;
mod phrases;
mod text;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::exit::{Exit, Failure};
use super::options::{Format, ReportArgs};
use super::{CommandResult, print};
use crate::audit::reports::{Reports, SavedInputs, SavedRun};
use crate::model::text::{inert_json, printable};
use crate::os;
use crate::repo::Repo;
use crate::workflow::report::Report;
use crate::workflow::report::{self, Drive};

pub use markdown::{escaped, fenced};

pub struct Output {
    format: Format,
    file: Option<(PathBuf, Format)>,
    verbose: bool,
    reports: Reports,
    inputs: Option<SavedInputs>,
}

fn overwrites(path: &Path) -> Failure {
    Failure::usage(format!("the report would overwrite {}", path.display()), "give --report a new or untracked file")
}

impl Output {
    /// Fails now, before anything changes, if the report could not be saved, or would overwrite a tracked file.
    pub fn new(repo: &Repo, args: ReportArgs) -> Result<Self, Failure> {
        let file = args.report.map(|path| {
            let format = args.format.unwrap_or(match path.extension().and_then(|extension| extension.to_str()) {
                Some("json") => Format::Json,
                Some("yaml" | "yml") => Format::Yaml,
                Some("md") => Format::Markdown,
                _ => Format::Text,
            });
            (path, format)
        });
        if let Some((path, _)) = &file {
            let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
            if path.is_dir() || !os::can_write(if path.exists() { path } else { dir }) {
                return Err(Failure::usage(
                    format!("cannot write the report to {}", path.display()),
                    "give --report a file in a directory that exists",
                ));
            }
            if repo.worktree().tracks(path)? {
                return Err(overwrites(path));
            }
        }
        Ok(Self {
            format: args.format.unwrap_or(Format::Text),
            file,
            verbose: args.verbose,
            reports: Reports::of(repo),
            inputs: None,
        })
    }

    /// Saves these with the report, for `--retry`.
    pub fn keeping(self, inputs: SavedInputs) -> Self {
        Self { inputs: Some(inputs), ..self }
    }

    /// For `git fix show`. A run with no findings would only hide the one before it.
    fn save(&self, report: &Report) -> Result<()> {
        if report.findings.is_empty() {
            return Ok(());
        }
        let mut whole = serde_json::to_value(report)?;
        let entries = whole["findings"].as_array_mut().into_iter().flatten();
        for (entry, finding) in entries.zip(&report.findings).filter(|(_, finding)| finding.diff.is_some()) {
            entry["diff"] = finding.diff.clone().into();
        }
        let open: Vec<String> = report.findings.iter().filter_map(|entry| entry.to_retry.clone()).collect();
        let markdown = String::from_utf8(self.plain(report, Format::Markdown)?)?;
        let mut saved = SavedRun::new(whole, text::render(report, true), markdown, open);
        if !saved.open.is_empty() {
            saved.inputs = self.inputs.clone();
        }
        self.reports.save(&report.run, &saved)
    }

    /// Fails if saving the report would overwrite an input.
    pub fn must_spare<'a>(&self, mut inputs: impl Iterator<Item = &'a PathBuf>) -> Result<(), Failure> {
        let target = self.file.as_ref().and_then(|(path, _)| path.canonicalize().ok()).filter(|path| path.is_file());
        let spoiled = inputs.find(|input| target.is_some() && input.canonicalize().ok() == target);
        spoiled.map_or(Ok(()), |input| Err(overwrites(input)))
    }

    pub fn show(&self, report: &Report) -> CommandResult {
        if let (Some(prompts), None) = (&report.prompts, &report.halt) {
            print::out(&printable(&prompts.join("\n")));
            if prompts.is_empty() {
                print::note("no finding would go to a fixer");
            }
            return Ok(Exit::Done);
        }
        if let Err(error) = self.save(report) {
            print::warning(&format!("{error:#}; git fix show will not have this run"));
        }
        let is_text = self.format == Format::Text;
        let diff = report.diff.as_deref().map(|diff| print::diff(diff) + "\n").unwrap_or_default();
        if is_text {
            print::out(&(diff + &text::render(report, self.verbose)));
        } else {
            print::err(&diff);
            print::data(&self.plain(report, self.format)?);
        }
        // The cause of a halt belongs on standard error, but not twice on one screen.
        if let Some(halt) = report.halt.as_ref().filter(|_| !(is_text && os::stdout_is_stderr())) {
            print::err(&print::halt(&halt.wording()));
        }
        let mut exit = match (&report.drive, &report.halt) {
            (Some(drive), _) => exit_of(drive),
            (_, Some(_)) if report.commits.is_empty() && report.uncommitted == 0 => Exit::Halted,
            (_, Some(_)) => Exit::NeedsAttention,
            (_, None) if report.needs_attention() => Exit::NeedsAttention,
            (_, None) => Exit::Done,
        };
        if let Some((path, format)) = &self.file
            && let Err(error) = std::fs::write(path, self.plain(report, *format)?)
        {
            print::warning(&format!("cannot write the report to {}: {error}", path.display()));
            exit = if exit == Exit::Done { Exit::NeedsAttention } else { exit };
        }
        Ok(exit)
    }

    fn plain(&self, report: &Report, format: Format) -> Result<Vec<u8>> {
        Ok(match format {
            Format::Text => anstream::adapter::strip_str(&text::render(report, self.verbose)).to_string().into_bytes(),
            Format::Yaml => serde_yaml::to_string(report)?.into_bytes(),
            Format::Json => json(report)?,
            Format::Markdown => match &report.cycle {
                Some(round) => cycle::render(report, round)?.into_bytes(),
                None => markdown::render(report).into_bytes(),
            },
        })
    }
}

/// A round that failed on the way does not count: only where it ended.
fn exit_of(drive: &Drive) -> Exit {
    match drive.outcome {
        report::Outcome::Done | report::Outcome::NotOpen | report::Outcome::Planned => Exit::Done,
        report::Outcome::Refused => Exit::Halted,
        report::Outcome::Halted if drive.writes == 0 => Exit::Halted,
        report::Outcome::Reported | report::Outcome::LeftOpen | report::Outcome::Halted => Exit::NeedsAttention,
    }
}

pub fn as_text(report: &Report) -> String {
    text::render(report, false)
}

pub fn json(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok((inert_json(serde_json::to_string_pretty(value)?) + "\n").into_bytes())
}
