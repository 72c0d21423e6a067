//! Places edits in files that have changed since the findings were written.
//!
//! A line number says nothing once the first run has moved the lines, so a
//! finding seen before is placed in the commit that it was first applied on,
//! and carried from there. The journal knows those commits; in a fresh clone,
//! `Fix-Finding` trailers do.

use std::collections::HashMap;

use anyhow::Result;

use super::earlier::{self, EarlierRun};
use crate::edit::{Carrier, Miss, Splice, Text, locate, splices_between};
use crate::model::text::short;
use crate::model::{Deferral, Op, RepoPath};
use crate::pipeline::item::{Input, Item};
use crate::pipeline::sources::Sources;
use crate::repo::{Fate, Id, Repo};

pub struct Replay<'a> {
    repo: &'a Repo,
    sources: &'a Sources,
    /// The earlier run that had each finding, by the finding's fingerprint.
    seen: HashMap<String, EarlierRun>,
    /// The inputs whose fixes are already in the branch, with the commit that each file is described in.
    replayed: HashMap<Input, HashMap<RepoPath, Id>>,
    carriers: HashMap<(Id, RepoPath), Option<Carrier<'a>>>,
    /// The commits that findings name.
    commits: HashMap<String, Option<Id>>,
    /// The commits that HEAD was on when each input was written.
    heads: HashMap<Input, Vec<Id>>,
    head: Option<Id>,
}

type Placed = Result<Vec<Splice>, Miss>;

impl<'a> Replay<'a> {
    /// With no `head`, every finding is taken to describe today's files.
    pub fn new(repo: &'a Repo, sources: &'a Sources, head: Option<Id>, items: &[Item]) -> Result<Self> {
        let seen = match head {
            Some(head) => earlier::runs(repo, head, items)?,
            None => HashMap::new(),
        };
        let mut replay = Self {
            repo,
            sources,
            seen,
            replayed: HashMap::new(),
            carriers: HashMap::new(),
            commits: HashMap::new(),
            heads: HashMap::new(),
            head,
        };
        for item in items {
            let Some(seen) = replay.seen.get(&item.fingerprint).copied().filter(|seen| seen.landed()) else { continue };
            for edit in item.finding.fix.edits().iter().filter(|edit| !edit.op.is_on_whole_file()) {
                let Ok(path) = item.path(&edit.file) else { continue };
                let Some(file) = sources.file(path) else { continue };
                if replay.again(seen, path, &file.text, &edit.op)? == Err(Miss::AlreadyThere) {
                    replay.replayed.entry(item.input).or_default().insert(path.clone(), seen.before);
                }
            }
        }
        Ok(replay)
    }

    pub fn has_landed(&self, item: &Item) -> bool {
        self.seen.get(&item.fingerprint).is_some_and(|seen| seen.landed())
    }

    /// Whether the finding's fix landed, and has been neither reverted nor dropped from the branch.
    pub fn still_stands(&self, item: &Item) -> Result<bool> {
        let Some(seen) = self.seen.get(&item.fingerprint).filter(|seen| seen.landed()) else { return Ok(false) };
        let is_in_branch = self.head.map_or(Ok(false), |head| self.repo.history().is_ancestor(seen.after, head))?;
        for path in self.repo.trees().changed_paths(seen.before, seen.after)? {
            let is_its_own = item.paths().next().is_none_or(|own| *own == path);
            if !is_its_own || self.sources.is_same_at(self.repo, seen.after, &path)? {
                continue;
            }
            let is_reverted = self.sources.is_same_at(self.repo, seen.before, &path)?
                || self.has_lines_of(seen.before, seen.after, &path)?;
            if is_reverted || !(is_in_branch || self.has_lines_of(seen.after, seen.before, &path)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether today's file is like `commit`'s wherever that differs from `other`'s.
    fn has_lines_of(&self, commit: Id, other: Id, path: &RepoPath) -> Result<bool> {
        let versions = self.sources.at(self.repo, commit, path)?.zip(self.sources.at(self.repo, other, path)?);
        let Some(((then, other), now)) = versions.zip(self.sources.file(path)) else { return Ok(false) };
        let differences = splices_between(then.bytes(), other.bytes());
        let carrier = Carrier::new(then, &now.text);
        Ok(differences.iter().all(|splice| carrier.carry(splice, 0).is_some()))
    }

    /// Whether the finding is new, so that its positions count in today's files.
    pub fn is_fresh(&mut self, item: &Item) -> Result<bool> {
        let mut is_fresh =
            self.head.is_some() && !self.seen.contains_key(&item.fingerprint) && item.finding.at.is_none();
        for path in item.paths() {
            is_fresh = is_fresh && self.outdated_by(item, path)?.is_none();
        }
        Ok(is_fresh)
    }

    /// The splices that make `op` in `now`, which is the file at `path` today.
    pub fn place(&mut self, item: &Item, path: &RepoPath, now: &Text, op: &Op) -> Result<Placed> {
        let replayed = self.replayed.get(&item.input);
        // Where other findings of this input have landed in this file, the commit that they were written for.
        let sibling = replayed.and_then(|files| files.get(path)).copied();
        let is_replayed = replayed.is_some();
        match (self.seen.get(&item.fingerprint).copied(), &item.finding.at) {
            // Its positions count in `revision`, not in the commit that it landed on.
            (Some(seen), Some(revision)) if seen.landed() && op.is_positional() => {
                if self.sources.is_same_at(self.repo, seen.after, path)? {
                    return Ok(Err(Miss::AlreadyThere));
                }
                Ok(self.stated(revision, path, now, op)?.map_err(|_| Miss::AlreadyThere))
            }
            (Some(seen), _) if seen.landed() => self.again(seen, path, now, op),
            (Some(seen), _) if seen.fate == Fate::Overlapped && is_replayed => {
                Ok(Err(Miss::Unclear(Deferral::OverlapsLanded)))
            }
            (_, Some(revision)) => self.stated(revision, path, now, op),
            // A linter that was run again repeats what is unfixed, and means today's file.
            (Some(seen), _) if is_replayed || !item.finding.from_linter => self.again(seen, path, now, op),
            _ if !op.is_positional() => Ok(locate(now, op)),
            _ => match (self.outdated_by(item, path)?, sibling) {
                (Some(then), _) => Ok(Err(Miss::Gone(format!(
                    "{path} has changed since the input was written; make it again, or pass --at {}",
                    short(&then.to_string())
                )))),
                (None, Some(before)) => self.if_both_readings_agree(before, path, now, op),
                (None, None) => Ok(locate(now, op)),
            },
        }
    }

    /// Places an edit that is known to count in `revision`.
    fn stated(&mut self, revision: &str, path: &RepoPath, now: &Text, op: &Op) -> Result<Placed> {
        if !self.commits.contains_key(revision) {
            self.commits.insert(revision.to_owned(), self.repo.refs().commit_named(revision)?);
        }
        let placed = match self.commits.get(revision).copied().flatten() {
            Some(commit) if self.sources.is_same_at(self.repo, commit, path)? => locate(now, op),
            Some(commit) => self.carried(commit, path, op, 0)?,
            None => Err(Miss::Gone(format!("written on {revision}, which this repository lacks; fetch it"))),
        };
        Ok(placed.or_else(|miss| if op.is_positional() { Err(miss) } else { locate(now, op) }))
    }

    /// The commit that HEAD was on when the input was written, if the file is newer and differed there.
    fn outdated_by(&mut self, item: &Item, path: &RepoPath) -> Result<Option<Id>> {
        let modified = || self.repo.root().join(path.as_path()).metadata().and_then(|file| file.modified()).ok();
        let Some(written) = item.input.written else { return Ok(None) };
        if self.head.is_none() || modified() <= Some(written) {
            return Ok(None);
        }
        if !self.heads.contains_key(&item.input) {
            self.heads.insert(item.input, self.repo.refs().heads_at(written)?);
        }
        for &commit in self.heads.get(&item.input).into_iter().flatten() {
            if !self.sources.is_same_at(self.repo, commit, path)? {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    /// Places an edit of a finding that an earlier run had too.
    fn again(&mut self, seen: EarlierRun, path: &RepoPath, now: &Text, op: &Op) -> Result<Placed> {
        if self.sources.is_same_at(self.repo, seen.before, path)? {
            return Ok(locate(now, op));
        }
        let untouched_since = self.sources.is_same_at(self.repo, seen.after, path)?;
        if !seen.landed() {
            let by_position = op.is_positional() || untouched_since;
            return if by_position { self.carried(seen.before, path, op, 0) } else { Ok(locate(now, op)) };
        }
        if untouched_since {
            return Ok(Err(Miss::AlreadyThere));
        }
        // The old text may be back through a revert. But if it also matched right after the fix had landed,
        // that is a second match, which the finding never meant.
        let has_twin = || -> Result<bool> {
            Ok(self.sources.at(self.repo, seen.after, path)?.is_some_and(|after| locate(&after, op).is_ok()))
        };
        let placed =
            if op.is_positional() || has_twin()? { self.carried(seen.before, path, op, 1)? } else { locate(now, op) };
        Ok(placed.map_err(|_| Miss::AlreadyThere))
    }

    /// A new finding beside ones that have landed may count lines in either version.
    fn if_both_readings_agree(&mut self, before: Id, path: &RepoPath, now: &Text, op: &Op) -> Result<Placed> {
        let today = locate(now, op);
        if today == Err(Miss::AlreadyThere) || self.carried(before, path, op, 0)? == today {
            return Ok(today);
        }
        Ok(Err(Miss::Unclear(Deferral::TwoVersions { commit: before.to_string() })))
    }

    /// Places `op` in the file as `commit` had it, and carries it to today's.
    fn carried(&mut self, commit: Id, path: &RepoPath, op: &Op, margin: usize) -> Result<Placed> {
        let key = (commit, path.clone());
        if !self.carriers.contains_key(&key) {
            let then = self.sources.at(self.repo, commit, path)?;
            let carrier = then.zip(self.sources.file(path)).map(|(then, now)| Carrier::new(then, &now.text));
            self.carriers.insert(key.clone(), carrier);
        }
        let changed = || {
            Miss::Gone(format!("code has changed since {}, where this finding was written", short(&commit.to_string())))
        };
        let Some(Some(carrier)) = self.carriers.get(&key) else { return Ok(Err(changed())) };
        Ok(locate(carrier.then(), op).and_then(|splices| {
            splices.iter().map(|splice| carrier.carry(splice, margin).ok_or_else(changed)).collect()
        }))
    }
}
