//! The completion script for each shell. All three hook into git's own completion.

use clap::{Command, ValueEnum};

use super::bash;
use super::definition::{arguments, as_documented, choice_names, walk};

/// fish reads a command's completions only when that command is typed, and some versions do not
/// hand `git fix` over to those of `git-fix`.
pub const FISH_BRIDGE: &str = r#"# Hands the completion of `git fix` over to that of git-fix.
function __git_fix_forward
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- fix $words)]
    complete -C (string join -- ' ' git-fix (string escape -- $words) (commandline -ct))
end
complete -c git -f -n '__fish_git_using_command fix' -a '(__git_fix_forward)'
"#;

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn script(cli: &Command, shell: Shell) -> String {
    let root = as_documented(cli);
    match shell {
        Shell::Bash => bash::script(&root),
        Shell::Zsh => {
            // zsh's completion for git takes a subcommand's description from the second line of its script.
            let about = root.get_about().map(ToString::to_string).unwrap_or_default().to_lowercase();
            by_clap(clap_complete::Shell::Zsh, &root).replacen('\n', &format!("\n#description {about}\n"), 1)
        }
        Shell::Fish => {
            [by_clap(clap_complete::Shell::Fish, &root), fish_operands(&root), FISH_BRIDGE.into()].join("\n")
        }
    }
}

fn by_clap(shell: clap_complete::Shell, root: &Command) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut root.clone(), "git-fix", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Completes the values of positional arguments, which clap's script for fish leaves out.
fn fish_operands(root: &Command) -> String {
    let mut lines = String::new();
    for (path, command) in walk(root) {
        let values: Vec<String> = arguments(command).filter(|arg| arg.is_positional()).flat_map(choice_names).collect();
        if !values.is_empty()
            && let Some((first, rest)) = path.split_first()
        {
            let below: String = rest.iter().map(|name| format!("; and __fish_seen_subcommand_from {name}")).collect();
            let condition = format!("__fish_git_fix_using_subcommand {first}{below}");
            lines += &format!("complete -c git-fix -n \"{condition}\" -f -a \"{}\"\n", values.join(" "));
        }
    }
    lines
}
