//! Parses the command line, and hands it to the command's own file.

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::exit::Failure;
use super::overview::with_grouped_help;
use super::{
    apply, audit, commit, completions, doctor, drive, fork, hooks, lint, log, pick, plan, print, recover, review, run,
    run_hook, setup, show, undo, verify,
};

/// Turn unchecked changes into verified commits
///
/// Each finding becomes one commit, made away from your files and checked in three tiers: the edit
/// is read back, the file is parsed, and the project's tests run in a fork. The commits land in a
/// fixed order or not at all, and every finding gets a verdict.
#[derive(Parser)]
#[command(name = "git-fix", bin_name = "git fix", version, max_term_width = 100)]
#[command(after_long_help = "Examples:
  # Apply a review's findings, one commit each
  git fix apply packet.yaml
  # Run the project's linters, and keep the fixes that pass the tests
  git fix lint
  # Take the last run back
  git fix undo
  # Verify every push
  git fix hooks install")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Apply(Box<apply::Args>),
    Lint(Box<lint::Args>),
    Run(Box<run::Args>),
    Plan(Box<plan::Args>),
    Review(Box<review::Args>),
    Drive(Box<drive::Args>),
    Verify(Box<verify::Args>),
    Hooks(Box<hooks::Args>),
    Undo(undo::Args),
    Recover(recover::Args),
    Log(log::Args),
    Show(show::Args),
    Fork(Box<fork::Args>),
    Commit(Box<commit::Args>),
    Pick(Box<pick::Args>),
    Audit(Box<audit::Args>),
    Setup(Box<setup::Args>),
    Completions(Box<completions::Args>),
    Doctor(Box<doctor::Args>),
    #[command(hide = true)]
    RunHook(Box<run_hook::Args>),
}

/// Runs `git fix` with the process's arguments.
pub fn main() -> ExitCode {
    let matches = with_grouped_help(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    print::set_color(cli.color);
    let result = match cli.command {
        Command::Apply(args) => apply::run(*args),
        Command::Lint(args) => lint::run(*args),
        Command::Run(args) => run::run(*args),
        Command::Plan(args) => plan::run(*args),
        Command::Review(args) => review::run(*args),
        Command::Drive(args) => drive::run(*args),
        Command::Verify(args) => verify::run(*args),
        Command::Hooks(args) => hooks::run(*args),
        Command::Fork(args) => fork::run(*args),
        Command::Commit(args) => commit::run(*args),
        Command::Pick(args) => pick::run(*args),
        Command::Audit(args) => audit::run(*args),
        Command::Setup(args) => setup::run(*args, &Cli::command()),
        Command::Completions(args) => completions::run(*args, &Cli::command()),
        Command::Doctor(args) => doctor::run(*args),
        Command::RunHook(args) => run_hook::run(*args),
        Command::Undo(args) => undo::run(&args),
        Command::Recover(args) => recover::run(&args),
        Command::Show(args) => show::run(&args),
        Command::Log(args) => log::run(&args),
    };
    result.unwrap_or_else(Failure::report).into()
}
