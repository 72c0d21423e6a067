//! `git fix setup`

mod installed;
mod places;

use std::path::{Path, PathBuf};

use anyhow::Result;
use installed::{Change, InstalledFiles, Part};
use places::Places;
pub use places::man_page;

use super::exit::Exit;
use super::{CommandResult, print};
use crate::model::text::{count, one_line};

/// Install the man pages and completions for the current user
///
/// Afterwards git fix --help shows the manual, and bash, zsh and fish complete git fix. It names
/// each file that it writes, and prints any line that you must add to a shell's start-up file. Run it
/// again after an upgrade. A file that it did not write, or that was edited since, is left alone.
#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  # After cargo install
  git fix setup
  # Teach Claude Code and Codex to call git fix
  git fix setup --skill
  # Remove all of it
  git fix setup --uninstall")]
pub struct Args {
    /// Install the skill for coding agents instead, in ~/.claude/skills and ~/.codex/skills
    #[arg(long)]
    skill: bool,

    /// Remove all that setup wrote; with --skill, only the skill
    #[arg(long)]
    uninstall: bool,
}

pub fn run(args: Args, cli: &clap::Command) -> CommandResult {
    let places = Places::find()?;
    let mut installed = InstalledFiles::load(&places.installed_list())?;
    let result = match (args.uninstall, args.skill) {
        (true, true) => uninstall(&mut installed, &[Part::Skill]),
        (true, false) => uninstall(&mut installed, &[Part::Manual, Part::Skill]),
        (false, true) => install(&mut installed, Part::Skill, &places.skills()),
        (false, false) => {
            install(&mut installed, Part::Manual, &places.manual(cli)).map(|()| print_next_steps(&places))
        }
    };
    // Save the list after a failure too, so that --uninstall can remove the files written before it.
    let saved = installed.save(&places.installed_list());
    result.and(saved)?;
    Ok(Exit::Done)
}

fn install(installed: &mut InstalledFiles, part: Part, files: &[(PathBuf, String)]) -> Result<()> {
    let mut up_to_date = 0;
    for (path, content) in files {
        let change = installed.write(part, path, content)?;
        if change == Change::Current {
            up_to_date += 1;
        }
        print_change(change, path);
    }
    // Remove what an earlier setup wrote and this one does not, such as a copy in a place that is no longer used.
    for path in installed.paths(part).iter().filter(|path| files.iter().all(|(wanted, _)| wanted != *path)) {
        print_change(installed.remove(path)?, path);
    }
    if up_to_date > 0 {
        print::out(&format!("{} up to date\n", count(up_to_date, "file")));
    }
    Ok(())
}

fn uninstall(installed: &mut InstalledFiles, parts: &[Part]) -> Result<()> {
    let paths: Vec<PathBuf> = parts.iter().flat_map(|&part| installed.paths(part)).collect();
    if paths.is_empty() {
        print::out("nothing to remove\n");
    }
    for path in &paths {
        print_change(installed.remove(path)?, path);
    }
    Ok(())
}

fn print_change(change: Change, path: &Path) {
    let path = one_line(&path.to_string_lossy());
    match change {
        Change::Wrote => print::out(&format!("wrote {path}\n")),
        Change::Removed => print::out(&format!("removed {path}\n")),
        Change::LeftAlone => print::warning(&format!("left {path} alone: it was edited, or setup did not write it")),
        Change::Current => {}
    }
}

/// Prints what the user must still add to start-up files.
fn print_next_steps(places: &Places) {
    let quoted = |dir: PathBuf| {
        let dir = dir.to_string_lossy();
        shlex::try_quote(&dir).map(String::from).unwrap_or_default()
    };
    if which::which("man").is_err() {
        print::out("\ngit fix --help needs man, which is not installed; git fix -h works without it.\n");
    } else if man_page().is_none() {
        let line = format!("export MANPATH={}:\"$MANPATH\"", quoted(places.man_dir()));
        print::out(&format!("\nFor git fix --help, add to your shell's profile:\n    {line}\n"));
    }
    // By default zsh looks for completions in no directory under the user's home.
    if which::which("zsh").is_ok() {
        let line = format!("fpath=({} $fpath)", quoted(places.zsh_dir()));
        print::out(&format!("\nFor completion in zsh, add to ~/.zshrc, before compinit:\n    {line}\n"));
    }
    print::out("\nCompletion starts with the next shell.\n");
}
