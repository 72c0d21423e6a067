//! `git fix lint`

use super::exit::Failure;
use super::options::{ControlArgs, FixerArgs, LandingArgs, ReportArgs};
use super::render::Output;
use super::screen::Screen;
use super::target::TargetArgs;
use super::{CommandResult, load_settings, open_repo};
use crate::model::Halt;
use crate::pipeline::{Context, Grouping, Options};
use crate::workflow::lint;

/// Run linters and commit their fixes, until none is left
///
/// Runs the project's linters on the committed files, in a fork and with the project's own
/// configuration. It verifies their fixes and lints again, up to ten passes. The fixes that pass
/// land together, grouped by rule, and the report lists what failed and what is left.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # Run the linters that the project uses
  git fix lint
  # Try ruff's unsafe fixes too, on a new branch; the tests find the bad ones
  git fix lint ruff --unsafe --branch lint
  # Pass arguments to the linter
  git fix lint clippy -- --all-targets -W clippy::pedantic
  # Fix only this branch's lines, ready for git rebase --autosquash
  git fix lint --changed --fixup
  # Fix what is staged, and keep the unstaged edits
  git fix lint --staged
  # Make each commit of this branch clean
  git rebase --exec 'git fix lint --amend --yes' main")]
pub struct Args {
    /// ruff, eslint, clippy, shellcheck, biome, oxlint, xo, stylelint, golangci-lint, go-vet, rubocop, clang-tidy,
    /// typos, codespell, or a name from fix.linter.<name>.command [default: detected]
    #[arg(value_name = "TOOL")]
    tools: Vec<String>,

    /// Arguments for the linter
    #[arg(value_name = "ARGS", last = true)]
    extra: Vec<String>,

    #[command(flatten)]
    control: ControlArgs,

    #[command(flatten)]
    fixing: FixerArgs,

    #[command(flatten)]
    landing: LandingArgs,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    output: ReportArgs,
}

pub fn run(args: Args) -> CommandResult {
    let repo = open_repo()?;
    let settings = load_settings(&repo)?;
    let screen = Screen::new();
    let grouping = if args.control.fixup { Grouping::Finding } else { Grouping::Rule };
    let options = args.control.resolve(Options { grouping, ..args.landing.resolve(&repo, screen.has_terminal())? });
    let options = args.fixing.resolve(&settings, options)?;
    let options = args.target.resolve(&repo, options)?;
    let output = Output::new(&repo, args.output)?;
    let linters =
        lint::choose(&repo, &settings, options.target, &args.tools, args.extra).map_err(|error| {
            match error.downcast_ref() {
                Some(halt @ Halt::Lint(_)) => Failure::bad_input(halt.clone()),
                _ => error.into(),
            }
        })?;
    let report = lint::lint(Context { repo: &repo, settings: &settings, options: &options, ui: &screen }, &linters);
    screen.clear();
    output.show(&report)
}
