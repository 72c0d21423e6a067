//! The list of commands in `git fix -h`, grouped by job.

use std::fmt::Write;

use clap::Command;

const GROUPS: &[(&str, &[&str])] = &[
    ("Commands that make fixes", &["lint", "run", "apply", "plan"]),
    ("Commands for pull requests and issues", &["review", "drive"]),
    ("Commands that check your changes", &["verify", "hooks"]),
    ("Commands for earlier runs", &["show", "log", "undo", "recover"]),
    ("Commands for your own workflow", &["fork", "commit", "pick", "audit"]),
    ("Commands for setting up", &["setup", "completions", "doctor"]),
];

/// clap has one heading for all commands, so the list is written into the template.
pub fn with_grouped_help(cli: Command) -> Command {
    let (heading, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let width = cli.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut list = String::new();
    for (title, names) in GROUPS {
        let _ = writeln!(list, "{heading}{title}:{heading:#}");
        for command in names.iter().filter_map(|name| cli.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(list, "  {literal}{:width$}{literal:#}  {about}", command.get_name());
        }
        list.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    cli.help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{options}"))
}
