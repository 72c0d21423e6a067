//! The base of the branch that is being fixed.

use anyhow::Result;

use crate::config::Settings;
use crate::repo::{Id, Repo};

/// The name of the branch that changes are meant to be merged into.
pub fn base_branch(repo: &Repo, settings: &Settings, stated: Option<&str>) -> Result<Option<String>> {
    if let Some(named) = stated.or(settings.base.as_deref()) {
        let name = named.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
        let remotes = repo.remotes().names()?;
        let local = name
            .split_once('/')
            .filter(|(remote, _)| *remote == "origin" || remotes.iter().any(|known| known == remote));
        return Ok(Some(local.map_or(name, |(_, branch)| branch).to_owned()));
    }
    if let Some(name) = repo.refs().origin_head()? {
        return Ok(Some(name));
    }
    for name in ["main", "master"] {
        if repo.refs().branch_tip(name)?.is_some() {
            return Ok(Some(name.to_owned()));
        }
    }
    Ok(None)
}

/// The commit at which `tip` left its base, be that the local branch or origin's.
pub fn fork_point(repo: &Repo, settings: &Settings, stated: Option<&str>, tip: Id) -> Result<Option<Id>> {
    let Some(name) = base_branch(repo, settings, stated)? else { return Ok(None) };
    let spellings = [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")];
    let mut bases = Vec::new();
    for revision in spellings.iter().map(String::as_str).chain(stated.or(settings.base.as_deref())) {
        bases.extend(repo.refs().commit_named(revision)?);
    }
    repo.history().merge_base(tip, &bases)
}
