//! `git fix run`

use std::ffi::OsString;

use clap::ValueEnum;

use super::options::{ControlArgs, LandingArgs, ReportArgs};
use super::render::Output;
use super::screen::Screen;
use super::target::TargetArgs;
use super::{CommandResult, load_settings, open_repo};
use crate::pipeline::{Context, Grouping, Options};
use crate::workflow::rewrite::Split;
use crate::workflow::run::{self, Request};

/// Run a command that rewrites files, and commit the changes that pass
///
/// Runs a codemod, a formatter, sed or any other command on the committed files, in a fork. What it
/// changes, creates, deletes or renames is verified. If the tests fail, the files at fault are dropped
/// and the rest land as one commit, whose body has the command.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Modernise Python, and leave out the files that this breaks
  git fix run -m 'refactor: require Python 3.11' -- pyupgrade --py311-plus src/*.py
  # Run every pre-commit hook, and drop only the hunks at fault
  git fix run --by hunk -- pre-commit run -a
  # A pipeline needs a shell
  git fix run -- sh -c 'git grep -lz old_name | xargs -0 perl -pi -e s/old_name/new_name/g'")]
pub struct Args {
    /// The program and its arguments
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<OsString>,

    /// The commit's message; each further -m is a paragraph
    #[arg(short, long, value_name = "MESSAGE", value_parser = not_blank, conflicts_with_all = ["staged", "no_commit", "amend"])]
    message: Vec<String>,

    /// What is dropped when a check fails
    #[arg(long, value_enum, value_name = "PART", default_value = "file")]
    by: Part,

    #[command(flatten)]
    control: ControlArgs,

    #[command(flatten)]
    landing: LandingArgs,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    output: ReportArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    File,
    Hunk,
}

fn not_blank(value: &str) -> Result<String, &'static str> {
    if value.trim().is_empty() { Err("the message is empty") } else { Ok(value.trim().to_owned()) }
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let settings = load_settings(&repo)?;
    let screen = Screen::new();
    let landing = args.landing.resolve(&repo, screen.has_terminal())?;
    let options = args.control.resolve(Options { grouping: Grouping::All, ..landing });
    let options = args.target.resolve(&repo, options)?;
    let output = Output::new(&repo, args.output)?;
    let request = Request {
        words: args.command,
        message: (!args.message.is_empty()).then(|| args.message.join("\n\n")),
        split: match args.by {
            Part::File => Split::File,
            Part::Hunk => Split::Hunk,
        },
    };
    let report = run::run(Context { repo: &repo, settings: &settings, options: &options, ui: &screen }, &request);
    screen.clear();
    output.show(&report)
}
