//! `git fix drive`

use clap::ValueEnum;

use super::exit::Failure;
use super::options::{FixerArgs, Format, ReportArgs, TestArgs};
use super::render::Output;
use super::screen::Screen;
use super::{CommandResult, load_settings, open_repo};
use crate::forge::{Project, Target};
use crate::pipeline::{Context, Mode, Options};
use crate::workflow::drive::{self, Request};

/// Take an issue or pull request to merged, closed and validated
///
/// Sees the reproduction fail, has the fixer fix it, opens a pull request, repairs its
/// conflicts, red checks and review comments, merges it, and closes the issue once the reproduction
/// passes on the default branch. A parent issue's children are taken one at a time. All of it happens
/// in forks: your checkout stays as it is.
///
/// This is the only command that merges, closes or files. It asks before each write to the forge, and
/// before it runs a command from an issue. After a kill, run it again to go on.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # See what it makes of an issue, and what it would do
  git fix drive 123 --dry-run
  # Fix it, asking before each write
  git fix drive 123 --fixer claude
  # Name the command that fails while the bug exists
  git fix drive 123 --fixer claude --repro 'pytest tests/test_dates.py'
  # Take a pull request to its merge, unattended
  git fix drive '!45' --mode=auto --i-understand-the-risk")]
pub struct Args {
    /// An issue or pull request: a URL or a number (12, #12, !12, gitlab:12)
    #[arg(value_name = "TARGET")]
    target: String,

    /// A shell command that fails while the bug exists, instead of the one in the issue
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    repro: Option<String>,

    /// Treat the issue as a parent, whose references are its children
    #[arg(long)]
    meta: bool,

    /// Go on although the issue puts the fault in closed-source or vendored code
    #[arg(long)]
    reachable: bool,

    /// Whether to ask before each write to the forge
    #[arg(long, value_enum, default_value = "ack")]
    mode: ModeArg,

    /// Allow --mode=auto
    #[arg(long)]
    i_understand_the_risk: bool,

    /// Show the classification and the steps; run and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,

    /// Skip the pre-commit, commit-msg and pre-push hooks
    #[arg(long)]
    no_verify: bool,

    #[command(flatten)]
    fixing: FixerArgs,

    #[command(flatten)]
    tests: TestArgs,

    #[command(flatten)]
    output: ReportArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ModeArg {
    /// Show each write and each command from an issue, and ask
    Ack,
    /// Ask nothing, and log each write in .claude/auto-mode.log
    Auto,
}

fn not_blank(value: &str) -> Result<String, &'static str> {
    if value.trim().is_empty() { Err("an empty command would prove any fix") } else { Ok(value.to_owned()) }
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let settings = load_settings(&repo)?;
    let target: Target = args.target.parse().map_err(Failure::bad_input)?;
    Project::check(&repo.remotes().on_network()?, &settings, &target).map_err(Failure::bad_input)?;
    let options = Options {
        mode: if args.mode == ModeArg::Auto { Mode::Auto } else { Mode::Ack },
        accepts_risk: args.i_understand_the_risk,
        dry_run: args.dry_run,
        skip_hooks: args.no_verify,
        tests: args.tests.resolve(false),
        ..Options::default()
    };
    let options = args.fixing.resolve(&settings, options)?;
    let is_text = args.output.format.is_none_or(|format| format == Format::Text) && !options.fixing.show_prompt;
    // In other formats a program reads standard output.
    let screen = Screen::new().printing_steps(is_text);
    let output = Output::new(&repo, args.output)?;
    let request = Request { target, reproduction: args.repro, is_parent: args.meta, is_reachable: args.reachable };
    let context = Context { repo: &repo, settings: &settings, options: &options, ui: &screen };
    let report = drive::drive(context, &request);
    screen.clear();
    output.show(&report?)
}
