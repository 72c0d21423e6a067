//! Knows which items are done: by their commits' trailers, or by a record when they were left uncommitted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::code::Code;
use super::folder::Folder;
use super::instruction::Instruction;
use crate::model::RepoPath;
use crate::model::text::{digest, one_line};
use crate::os;
use crate::pipeline::message;
use crate::repo::{Id, Repo, write_atomically};

const VERSION: u32 = 1;

/// The finding's id, and so the commit's trailer. `name` is a code, or several joined by `+`.
pub fn id(folder: &str, name: &str) -> String {
    format!("{folder}/{name}")
}

pub fn done(repo: &Repo, folder: &Folder) -> Result<Vec<Code>> {
    let Some(head) = repo.refs().commit_named("HEAD")? else { return Ok(Vec::new()) };
    let mut done = BTreeSet::new();
    for commit in repo.history().fix_commits(head)? {
        let names = message::finding_ids(&commit.message).filter_map(|found| found.strip_prefix(&id(&folder.name, "")));
        let items = names.flat_map(|name| name.split('+')).filter_map(Code::parse).filter_map(|code| folder.get(code));
        // The code alone is not enough, since a folder that is written anew uses the same codes for other work.
        done.extend(items.filter(|item| commit.message.contains(&mark(item))).map(|item| item.code));
    }
    done.extend(Ledger::read(repo, folder)?.still_there(repo, head, folder)?);
    Ok(done.into_iter().collect())
}

/// The part of the commit's subject that tells this item from an earlier one that had the same code.
fn mark(item: &Instruction) -> String {
    match item.code {
        Code::Revise => format!("{}:", one_line(item.revised_name())),
        Code::Item { .. } => item.title.clone(),
    }
}

/// The items of one folder that were left uncommitted, on one branch of one worktree.
#[derive(Serialize, Deserialize)]
pub struct Ledger {
    version: u32,
    items: Vec<UncommittedItem>,
}

#[derive(Serialize, Deserialize)]
struct UncommittedItem {
    code: String,
    mark: String,
    /// For each file that it changed, the versions that lack the change. `None` is no file.
    without: BTreeMap<String, BTreeSet<Option<String>>>,
}

impl Ledger {
    fn path(repo: &Repo, folder: &Folder) -> Result<PathBuf> {
        let branch = repo.refs().current_branch()?.unwrap_or_default();
        let key = digest([os::bytes_of(repo.root()), branch.as_bytes(), folder.name.as_bytes()]);
        Ok(repo.state_dir().join("plans").join(format!("{key}.json")))
    }

    fn read(repo: &Repo, folder: &Folder) -> Result<Self> {
        let path = Self::path(repo, folder)?;
        let Ok(bytes) = std::fs::read(&path) else { return Ok(Self { version: VERSION, items: Vec::new() }) };
        let ledger: Self = serde_json::from_slice(&bytes)
            .with_context(|| format!("cannot read {}; remove it if it is damaged", path.display()))?;
        if ledger.version > VERSION {
            bail!("{} is from a newer git fix; upgrade", path.display());
        }
        Ok(ledger)
    }

    /// Records that each item's files have gone from the snapshot `start` to `tree`.
    pub fn record(repo: &Repo, folder: &Folder, start: Id, tree: Id, items: &[(Code, Vec<RepoPath>)]) -> Result<()> {
        let mut ledger = Self::read(repo, folder)?;
        let earlier = [
            repo.objects().tree_of(start)?,
            repo.objects().tree_of(repo.refs().commit_named("HEAD")?.unwrap_or(start))?,
        ];
        for (item, paths) in items.iter().filter_map(|(code, paths)| Some((folder.get(*code)?, paths))) {
            let mut without = BTreeMap::new();
            for path in paths {
                let known = ledger.items.iter().filter_map(|other| other.without.get(&path.to_string()));
                let mut versions: BTreeSet<_> = known.flatten().cloned().collect();
                versions.extend([version(repo, earlier[0], path)?, version(repo, earlier[1], path)?]);
                versions.remove(&version(repo, tree, path)?);
                without.insert(path.to_string(), versions);
            }
            ledger.items.retain(|other| other.code != item.code.to_string());
            ledger.items.push(UncommittedItem { code: item.code.to_string(), mark: mark(item), without });
        }
        write_atomically(&Self::path(repo, folder)?, &serde_json::to_vec(&ledger)?)
    }

    /// The items whose changes the user has not thrown away since.
    fn still_there(&self, repo: &Repo, head: Id, folder: &Folder) -> Result<Vec<Code>> {
        if self.items.is_empty() {
            return Ok(Vec::new());
        }
        let now = repo.objects().tree_of(repo.uncommitted_work().snapshot(head, &folder.own_paths)?)?;
        let mut codes = Vec::new();
        for written in &self.items {
            let Some(item) = Code::parse(&written.code).and_then(|code| folder.get(code)) else { continue };
            if mark(item) == written.mark && written.is_in(repo, now)? {
                codes.push(item.code);
            }
        }
        Ok(codes)
    }
}

impl UncommittedItem {
    /// Whether none of its files has gone back, in `tree`, to a version that lacks the change.
    fn is_in(&self, repo: &Repo, tree: Id) -> Result<bool> {
        for (path, without_change) in &self.without {
            let Some(path) = RepoPath::new(path.as_str()) else { return Ok(false) };
            if without_change.contains(&version(repo, tree, &path)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The id of the file's content in `tree`.
fn version(repo: &Repo, tree: Id, path: &RepoPath) -> Result<Option<String>> {
    Ok(repo.objects().entry(tree, path)?.map(|entry| entry.id.to_string()))
}
