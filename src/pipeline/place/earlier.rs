//! Finds the earlier runs that had the same findings. The journal knows them; in a fresh clone, trailers do.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use crate::edit::{Carrier, Text, locate};
use crate::model::{Op, RepoPath};
use crate::pipeline::item::{Input, Item};
use crate::pipeline::message;
use crate::repo::{Fate, Id, Repo};

#[derive(Debug, Clone, Copy)]
pub struct EarlierRun {
    /// The commits that the run started from and ended on.
    pub before: Id,
    pub after: Id,
    /// What became of the finding.
    pub fate: Fate,
}

impl EarlierRun {
    pub fn landed(&self) -> bool {
        self.fate == Fate::Landed
    }
}

/// By the finding's fingerprint.
pub fn runs(repo: &Repo, head: Id, items: &[Item]) -> Result<HashMap<String, EarlierRun>> {
    let mut runs = from_journal(repo, items)?;
    let unknown: Vec<&Item> = items.iter().filter(|item| !runs.contains_key(&item.fingerprint)).collect();
    if !unknown.is_empty() {
        runs.extend(from_trailers(repo, head, &unknown)?);
    }
    Ok(runs)
}

fn from_journal(repo: &Repo, items: &[Item]) -> Result<HashMap<String, EarlierRun>> {
    let wanted: HashSet<&str> = items.iter().map(|item| item.fingerprint.as_str()).collect();
    let mut runs = HashMap::<String, EarlierRun>::new();
    for record in repo.journal().landings() {
        let step = record?.step;
        let found: Vec<_> = step.findings.into_iter().filter(|(print, _)| wanted.contains(print.as_str())).collect();
        // After a rebase and a garbage collection the commits are gone.
        if found.is_empty() || repo.objects().tree_of(step.old).and(repo.objects().tree_of(step.new)).is_err() {
            continue;
        }
        for (fingerprint, fate) in found {
            // The journal lists the newest first. Where a later run landed the fix, this one only says
            // which commit the finding was written for.
            let run = match runs.get(&fingerprint) {
                Some(later) if later.landed() => EarlierRun { before: step.old, ..*later },
                _ => EarlierRun { before: step.old, after: step.new, fate },
            };
            runs.insert(fingerprint, run);
        }
    }
    Ok(runs)
}

fn from_trailers(repo: &Repo, head: Id, items: &[&Item]) -> Result<HashMap<String, EarlierRun>> {
    let by_id: HashMap<&str, &Item> = items.iter().map(|item| (item.finding_id.as_str(), *item)).collect();
    // The commits for one input count as one run.
    let mut by_input = HashMap::<Input, EarlierRun>::new();
    let mut landed = Vec::new();
    let set = message::set_id(items[0]);
    for commit in repo.history().fix_commits(head)? {
        if message::finding_ids(&commit.message).any(|id| id == set) {
            for item in changed_in(repo, (commit.parent, commit.id), items, &by_input)? {
                let first = EarlierRun { before: commit.parent, after: commit.id, fate: Fate::Landed };
                by_input.entry(item.input).or_insert(first).after = commit.id;
                landed.push(item);
            }
        }
        for item in message::finding_ids(&commit.message).filter_map(|id| by_id.get(id)) {
            // An id such as F1 is used again by every review.
            if item.finding.id.is_none() || message::describes(&commit.message, item) {
                let first = EarlierRun { before: commit.parent, after: commit.id, fate: Fate::Landed };
                by_input.entry(item.input).or_insert(first).after = commit.id;
                landed.push(*item);
            }
        }
    }
    Ok(landed.into_iter().filter_map(|item| Some((item.fingerprint.clone(), *by_input.get(&item.input)?))).collect())
}

/// The commit of a large group does not name its findings. They are taken to be those whose lines it has changed.
/// `runs` has the commits that were found before this one.
fn changed_in<'i>(
    repo: &Repo,
    (parent, commit): (Id, Id),
    items: &[&'i Item],
    runs: &HashMap<Input, EarlierRun>,
) -> Result<Vec<&'i Item>> {
    let changed: HashSet<RepoPath> = repo.trees().changed_paths(parent, commit)?.into_iter().collect();
    // By the commit that the edits count in, and their file.
    let mut edits = BTreeMap::<(Id, &RepoPath), Vec<(&Item, &Op)>>::new();
    for &item in items {
        let before = runs.get(&item.input).map_or(parent, |run| run.before);
        for edit in item.finding.fix.edits() {
            if let Some(path) = item.path(&edit.file).ok().filter(|path| changed.contains(path)) {
                edits.entry((before, path)).or_default().push((item, &edit.op));
            }
        }
    }
    let mut found = Vec::new();
    for ((before, path), edits) in edits {
        let text = |commit: Id| -> Result<Text> {
            Ok(Text::new(repo.objects().file(repo.objects().tree_of(commit)?, &path.to_string())?.unwrap_or_default()))
        };
        let after = text(commit)?;
        let carrier = Carrier::new(text(before)?, &after);
        let is_untouched = |op: &Op| {
            let splices = locate(carrier.then(), op).unwrap_or_default();
            !splices.is_empty() && splices.iter().all(|splice| carrier.carry(splice, 0).is_some())
        };
        found.extend(edits.into_iter().filter(|(_, op)| !is_untouched(op)).map(|(item, _)| item));
    }
    Ok(found)
}
