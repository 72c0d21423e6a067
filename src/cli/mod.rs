//! The command line: the only code that prints, asks or exits.

mod apply;
mod audit;
mod commit;
mod completions;
mod doctor;
mod drive;
mod exit;
mod fork;
mod hooks;
mod inputs;
mod lint;
mod log;
mod manual;
mod options;
mod pick;
mod plan;
mod print;
mod recover;
mod render;
mod review;
mod run_hook;
mod screen;
mod setup;
mod undo;
mod verify;

use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};
use exit::{Exit, Failure};

use crate::config::Settings;
use crate::pipeline::history;
use crate::repo::Repo;

/// Turn review findings into verified commits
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
    Plan(Box<plan::Args>),
    Review(Box<review::Args>),
    Drive(Box<drive::Args>),
    Verify(Box<verify::Args>),
    Hooks(Box<hooks::Args>),
    Undo(undo::Args),
    Recover(recover::Args),
    Log(log::Args),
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
    let cli = Cli::parse();
    print::set_color(cli.color);
    let outcome = match cli.command {
        Command::Apply(args) => apply::run(*args),
        Command::Lint(args) => lint::run(*args),
        Command::Plan(args) => plan::run(*args),
        Command::Review(args) => review::run(*args),
        Command::Drive(args) => drive::run(*args),
        Command::Verify(args) => verify::run(*args),
        Command::Hooks(args) => hooks::run(*args),
        Command::Fork(args) => fork::run(*args),
        Command::Commit(args) => commit::run(*args),
        Command::Pick(args) => pick::run(*args),
        Command::Audit(args) => audit::run(*args),
        Command::Setup(args) => setup::run(*args),
        Command::Completions(args) => completions::run(*args),
        Command::Doctor(args) => doctor::run(*args),
        Command::RunHook(args) => run_hook::run(*args),
        Command::Undo(args) => undo::run(&args),
        Command::Recover(args) => recover::run(&args),
        Command::Log(args) => log::run(&args),
    };
    outcome.unwrap_or_else(Failure::report).into()
}

fn find_repo() -> Result<Repo, Failure> {
    Repo::discover().map_err(|error| Failure::usage(format!("{error:#}"), "run git fix inside a git checkout"))
}

/// The repository, with any interrupted run settled first.
fn open_repo() -> Result<Repo, Failure> {
    let repo = find_repo()?;
    // A move that is pending under a held lock is not interrupted but under way.
    if repo.journal().has_pending_move() && repo.locks().lock_worktree().is_ok() {
        history::recover(&repo, &screen::Silent)?.iter().for_each(|said| print::note(said));
    }
    Ok(repo)
}

fn load_settings(repo: &Repo) -> Result<Settings, Failure> {
    accept_settings(Settings::load(repo))
}

fn accept_settings(read: anyhow::Result<Settings>) -> Result<Settings, Failure> {
    let settings =
        read.map_err(|error| Failure::usage(format!("{error:#}"), "correct the setting, then run the command again"))?;
    settings.warnings.iter().for_each(|warning| print::warning(warning));
    Ok(settings)
}

type Outcome = Result<Exit, Failure>;
