//! Completion for bash. clap's script will not do: git calls `_git_fix` in its own way, after its own options.

use clap::{Arg, Command};

use super::definition::{arguments, choice_names, flags, walk};

pub fn script(root: &Command) -> String {
    let (mut commands, mut values) = (String::new(), String::new());
    for (path, command) in walk(root) {
        let place = [vec!["fix"], path].concat().join(" ");
        let names: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
        let options: Vec<String> = arguments(command).flat_map(flags).collect();
        let operands: Vec<String> =
            arguments(command).filter(|arg| arg.is_positional()).flat_map(choice_names).collect();
        commands += &format!(
            "    '{place}')\n        commands='{}'\n        operands='{}'\n        options='{}'\n        ;;\n",
            names.join(" "),
            operands.join(" "),
            options.join(" ")
        );
        for arg in arguments(command).filter(|arg| takes_value(arg)) {
            let patterns: Vec<String> = flags(arg).iter().map(|flag| format!("'{place} {flag}'")).collect();
            values += &format!("    {}) values='{}' ;;\n", patterns.join(" | "), choice_names(arg).join(" "));
        }
    }
    include_str!("completion.bash").replace("    # COMMANDS\n", &commands).replace("    # VALUES\n", &values)
}

fn takes_value(arg: &Arg) -> bool {
    !arg.is_positional() && arg.get_action().takes_values()
}
