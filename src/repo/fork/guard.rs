//! Watches over the user's stashes, tags, branches and configuration while commands run in a linked worktree.
//!
//! The record is on disk, so that the next command can settle it after a kill. The user may be at work in another
//! worktree meanwhile, and a command's changes cannot be told from theirs. So lost stashes and tags are put back,
//! and other changes are only named.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::in_place::keep_discarded;
use crate::model::text::{digest, list, short};
use crate::repo::files::{paths_in, remove, try_lock, write_atomically};
use crate::repo::plumbing::Plumbing;
use crate::repo::worktree::{Stash, StashList};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    stashes: StashList,
    /// The id of each tag and branch, by its full name.
    refs: BTreeMap<String, String>,
    config: String,
}

pub struct Guard {
    path: PathBuf,
    _lock: File,
}

impl Guard {
    /// `name` stands for the worktree.
    pub fn start(repo: &Plumbing, name: &str) -> Result<Self> {
        let path = records_dir(repo).join(format!("{name}.json"));
        let guard = Self::try_take(repo, path)?.context("another run is working in this worktree")?;
        // The record of a killed run is older, and so knows all that a new one would have to put back.
        if !guard.path.exists() {
            let record =
                Record { version: VERSION, stashes: Stash::new(repo).list()?, refs: refs(repo)?, config: config(repo) };
            write_atomically(&guard.path, &serde_json::to_vec(&record)?)?;
        }
        Ok(guard)
    }

    /// The guards of runs that were killed.
    pub fn abandoned(repo: &Plumbing) -> Result<Vec<Self>> {
        let mut guards = Vec::new();
        for path in paths_in(&records_dir(repo)) {
            if path.extension().is_some_and(|extension| extension == "json") {
                guards.extend(Self::try_take(repo, path)?);
            }
        }
        Ok(guards)
    }

    fn try_take(repo: &Plumbing, path: PathBuf) -> Result<Option<Self>> {
        let name = format!("guard-{}", path.file_stem().unwrap_or_default().to_string_lossy());
        Ok(try_lock(&repo.state_dir().join("locks").join(name))?.map(|lock| Self { path, _lock: lock }))
    }

    /// Puts back what is lost, and returns notes for the user. After the first time it does nothing.
    pub fn settle(&self, repo: &Plumbing) -> Result<Vec<String>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        let record = read(&self.path)?;
        let mut notes = Vec::new();
        for name in Stash::new(repo).restore_dropped(record.stashes)? {
            notes.push(format!("a stash went missing during the run, and is put back: {name}"));
        }
        notes.extend(settle_refs(repo, &record.refs)?);
        if config(repo) != record.config {
            let copy = records_dir(repo).join(format!("config.before-{}", short(&digest([&record.config]))));
            write_atomically(&copy, record.config.as_bytes())?;
            notes.push(format!("git's configuration changed during the run; the earlier one is {}", copy.display()));
        }
        remove(&self.path)?;
        Ok(notes)
    }
}

fn settle_refs(repo: &Plumbing, before: &BTreeMap<String, String>) -> Result<Vec<String>> {
    let now = refs(repo)?;
    let mut notes = Vec::new();
    for (name, id) in before.iter().filter(|(name, id)| now.get(*name) != Some(id)) {
        let was = short(id);
        match (name.strip_prefix("refs/tags/"), now.contains_key(name)) {
            (Some(tag), false) if repo.git(["update-ref", name, id, ""]).answer()?.is_some() => {
                notes.push(format!("the tag {tag} went missing during the run, and is put back"));
            }
            (Some(tag), _) => notes.push(format!("the tag {tag} changed during the run; it was {was}")),
            // A branch that has only gained commits has lost nothing.
            (None, true) if repo.git(["merge-base", "--is-ancestor", id, name]).answer()?.is_some() => {}
            (None, true) => {
                let branch = name.trim_start_matches("refs/heads/");
                notes.push(format!("the branch {branch} was rewritten during the run; it was {was}"));
            }
            (None, false) => {
                let branch = name.trim_start_matches("refs/heads/");
                // This fails if `git gc` has taken the commit since.
                let _ = keep_discarded(repo, id, &format!("git fix: deleted branch {branch}"));
                notes.push(format!("the branch {branch} was deleted during the run; it was {was}"));
            }
        }
    }
    let added = now.keys().filter(|name| !before.contains_key(*name));
    let new_tags: Vec<&str> = added.filter_map(|name| name.strip_prefix("refs/tags/")).collect();
    if !new_tags.is_empty() {
        notes.push(format!("tags appeared during the run: {}", list(new_tags)));
    }
    Ok(notes)
}

fn records_dir(repo: &Plumbing) -> PathBuf {
    repo.state_dir().join("guards")
}

fn read(path: &Path) -> Result<Record> {
    let damaged = || format!("cannot read {}; remove it if it is damaged", path.display());
    let record: Record = serde_json::from_slice(&fs::read(path).with_context(damaged)?).with_context(damaged)?;
    if record.version > VERSION {
        bail!("{} is from a newer git fix; upgrade", path.display());
    }
    Ok(record)
}

fn refs(repo: &Plumbing) -> Result<BTreeMap<String, String>> {
    let listing = repo.git(["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"]).text()?;
    let pairs = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(pairs.map(|(name, id)| (name.to_owned(), id.to_owned())).collect())
}

fn config(repo: &Plumbing) -> String {
    String::from_utf8_lossy(&fs::read(repo.common_dir.join("config")).unwrap_or_default()).into_owned()
}
