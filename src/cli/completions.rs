//! `git fix completions`

use super::exit::Exit;
use super::manual::completion::{self, Shell};
use super::{CommandResult, print};

/// Print a shell's completion script
///
/// The script plugs into git's own completion, which must be loaded. To install the scripts where
/// the shells look for them, run git fix setup instead.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # In ~/.bashrc
  eval \"$(git fix completions bash)\"
  # In ~/.zshrc, after compinit
  eval \"$(git fix completions zsh)\"
  # In ~/.config/fish/config.fish
  git fix completions fish | source")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args, cli: &clap::Command) -> CommandResult {
    print::data(completion::script(cli, args.shell).as_bytes());
    Ok(Exit::Done)
}
