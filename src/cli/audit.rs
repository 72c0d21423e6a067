//! `git fix audit`

use serde_json::json;

use super::exit::Exit;
use super::options::PlainFormat;
use super::screen::Silent;
use super::{CommandResult, find_repo, print, render};
use crate::audit::Recorder;
use crate::model::{Event, Observer};

/// Append one record to the audit log
///
/// For scripts and agents that want their own steps beside those of git fix. Any number may write at once.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Record a step, then read it back
  git fix audit push origin fixes
  git fix log -n 1")]
pub struct Args {
    /// What was done, in a word
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    action: String,

    /// The details, which are joined by spaces
    #[arg(value_name = "DETAIL")]
    details: Vec<String>,

    /// The output's format
    #[arg(long, value_enum, default_value = "text")]
    format: PlainFormat,
}

pub fn run(args: Args) -> CommandResult {
    let recorder = Recorder::new(&find_repo()?, &Silent);
    let detail = args.details.join(" ");
    recorder.observe(&Event::Note { action: args.action.clone(), detail: detail.clone() });
    recorder.flush()?;
    if args.format == PlainFormat::Json {
        print::data(&render::json(
            &json!({"version": 1, "run": recorder.run(), "action": args.action, "detail": detail}),
        )?);
    }
    Ok(Exit::Done)
}
