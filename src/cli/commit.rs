//! `git fix commit`

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use super::options::{ReportArgs, commit_named, files_under};
use super::render::Output;
use super::screen::Screen;
use super::{CommandResult, load_settings, open_repo};
use crate::input;
use crate::model::Finding;
use crate::pipeline::{Context, Options};
use crate::workflow::commit;

/// Check your own fix for one finding, and commit it
///
/// Checks the syntax of the named paths as they are on disk, and commits just those, in the standard
/// message. Other staged and unstaged work stays as it is. No tests run; `git fix pick` runs them.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # In a fork, after editing the file
  git fix commit --finding src/auth.py:42 --summary 'bound the replay window' src/auth.py")]
pub struct Args {
    /// The files or directories to commit
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Where the finding is
    #[arg(long, value_name = "FILE:LINE", value_hint = clap::ValueHint::FilePath, value_parser = NonEmptyStringValueParser::new())]
    finding: String,

    /// What the commit does, for its subject
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    summary: String,

    /// Why it matters, for the body
    #[arg(long, value_name = "TEXT")]
    why: Option<String>,

    /// Whose finding it is
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,

    /// Skip the pre-commit and commit-msg hooks
    #[arg(long)]
    no_verify: bool,

    /// Add a Signed-off-by trailer
    #[arg(short, long)]
    signoff: bool,

    #[command(flatten)]
    output: ReportArgs,
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let (settings, output, screen) = (load_settings(&repo)?, Output::new(&repo, args.output)?, Screen::new());
    let files = files_under(&repo, &args.paths, commit_named(&repo, "HEAD")?)?;
    let (file, line) = input::split_place(&args.finding);
    let Args { summary, why, reviewer, .. } = args;
    let finding = Finding { file: Some(file.to_owned()), line, summary, why, reviewer, ..Finding::default() };
    let options = Options { skip_hooks: args.no_verify, signoff: args.signoff, ..Options::default() };
    let context = Context { repo: &repo, settings: &settings, options: &options, ui: &screen };
    output.show(&commit::commit(context, finding, &files))
}
