//! Reads clap's definition of the command line.

use clap::{Arg, Command};

/// The command line as users see it: no hidden command, and no `help` at every level.
pub fn as_documented(full: &Command) -> Command {
    let mut shown = Command::new("git-fix")
        .version(env!("CARGO_PKG_VERSION"))
        .about(full.get_about().cloned().unwrap_or_default())
        .long_about(full.get_long_about().cloned().unwrap_or_default())
        .after_long_help(full.get_after_long_help().cloned().unwrap_or_default())
        .args(full.get_arguments().cloned())
        .subcommands(full.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
        .subcommand_required(true)
        .disable_help_subcommand(true);
    shown.build();
    shown
}

/// `command` and everything below it, each with the words that lead to it from `command`.
pub fn walk(command: &Command) -> Vec<(Vec<&str>, &Command)> {
    let mut all = vec![(Vec::new(), command)];
    for child in command.get_subcommands() {
        for (mut path, command) in walk(child) {
            path.insert(0, child.get_name());
            all.push((path, command));
        }
    }
    all
}

pub fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|arg| !arg.is_hide_set())
}

/// `-n` and `--dry-run`; none for a positional argument.
pub fn flags(arg: &Arg) -> Vec<String> {
    let shorts = arg.get_short_and_visible_aliases().into_iter().flatten().map(|short| format!("-{short}"));
    shorts.chain(arg.get_long_and_visible_aliases().into_iter().flatten().map(|long| format!("--{long}"))).collect()
}

pub fn choices(arg: &Arg) -> Vec<clap::builder::PossibleValue> {
    arg.get_possible_values().into_iter().filter(|value| !value.is_hide_set()).collect()
}

pub fn choice_names(arg: &Arg) -> Vec<String> {
    choices(arg).iter().map(|value| value.get_name().to_owned()).collect()
}
