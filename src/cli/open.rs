//! Finds the repository and the settings that a command works with.

use super::exit::Failure;
use super::{print, screen};
use crate::config::Settings;
use crate::repo::Repo;
use crate::workflow::recover;

pub fn find_repo() -> Result<Repo, Failure> {
    Repo::discover().map_err(|error| Failure::usage(format!("{error:#}"), "run git fix inside a git checkout"))
}

/// The repository, with any interrupted run settled first.
pub fn open_repo() -> Result<Repo, Failure> {
    let repo = find_repo()?;
    for note in recover::settle(&repo, &screen::Silent, false)? {
        print::note(&note);
    }
    Ok(repo)
}

pub fn load_settings(repo: &Repo) -> Result<Settings, Failure> {
    accept_settings(Settings::load(repo))
}

/// Turns a bad setting into a usage error, and prints the warnings about the others.
pub fn accept_settings(read: anyhow::Result<Settings>) -> Result<Settings, Failure> {
    let settings =
        read.map_err(|error| Failure::usage(format!("{error:#}"), "correct the setting, then run the command again"))?;
    for warning in &settings.warnings {
        print::warning(warning);
    }
    Ok(settings)
}
