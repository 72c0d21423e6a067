//! Moves objects into the run's trial store, and out of it.

use anyhow::{Context, Result, anyhow};
use gix::objs::{CommitRef, Kind};

use super::database::Objects;
use crate::os;
use crate::repo::git::Git;
use crate::repo::id::Id;

/// Leaves out what git borrows, which under [`Stores::reading_trials`](super::Stores) is the trial objects.
const USERS_ONLY: &str = "--local";

impl Objects {
    /// Puts `commit` and all that it needs in the user's store, safe from `git gc` until the run ends.
    /// Only then may a ref or the user's index point to any of it.
    pub fn publish(&self, commit: Id) -> Result<()> {
        // A run that has needed no fork is spared the way through the trial store, at the price of a few
        // objects that nothing refers to.
        if let Some(pack) = self.take_whole_pack()? {
            return self.stores.publish_pack(pack, vec![commit]).context("cannot store the new commits");
        }
        self.flush()?;
        let (commits, bases) = self.trial_history(commit, |commit| self.stores.is_published(commit))?;
        if commits.is_empty() {
            return Ok(());
        }
        let pack = pack(self.stores.reading_trials(self.stores.git(&[])), &[commit], &bases, &[]);
        pack.and_then(|pack| self.stores.publish_pack(pack, commits)).context("cannot store the new commits")
    }

    /// The commits of the user's that `commit` builds on: itself, if it is no trial commit.
    pub(in crate::repo) fn bases_of(&self, commit: Id) -> Result<Vec<Id>> {
        self.flush()?;
        Ok(self.trial_history(commit, |_| false)?.1)
    }

    /// The trial commits from `tip` down, and the commits below those.
    fn trial_history(&self, tip: Id, stops_at: impl Fn(Id) -> bool) -> Result<(Vec<Id>, Vec<Id>)> {
        let (mut commits, mut bases, mut waiting) = (Vec::new(), Vec::new(), vec![tip]);
        while let Some(id) = waiting.pop() {
            match self.find_trial(&id).filter(|_| !stops_at(id)) {
                Some((_, data)) => {
                    let commit = CommitRef::from_bytes(&data, id.kind());
                    waiting.extend(commit.map_err(|error| anyhow!("commit {id} is damaged: {error}"))?.parents());
                    commits.push(id);
                }
                None => bases.push(id),
            }
        }
        Ok((commits, bases))
    }

    /// Makes an object that git has just written a trial object. Git writes none that the user's store has
    /// already, even if that copy is unreferenced and about to be pruned.
    pub(in crate::repo) fn adopt(&self, kind: Kind, id: Id) -> Result<Id> {
        self.write(kind, self.read(id)?)
    }

    /// Like [`Self::adopt`], for all that `tree` has beyond the trees `known`.
    pub(in crate::repo) fn adopt_tree(&self, tree: Id, known: &[Id]) -> Result<Id> {
        self.copy_tree(self.stores.reading_trials(self.stores.git(&[])), tree, known, &[USERS_ONLY])
    }

    /// Like [`Self::adopt_tree`], but leaves the files, which may be large, to the user's index that holds them.
    pub(in crate::repo) fn adopt_staged_tree(&self, tree: Id, known: &[Id]) -> Result<Id> {
        let git = self.stores.reading_trials(self.stores.git(&[]));
        self.copy_tree(git, tree, known, &[USERS_ONLY, "--filter=blob:none"])
    }

    /// Copies what `tree` has beyond the tree `known` from the fork that `git` runs on.
    pub(in crate::repo) fn adopt_forks_tree(&self, git: Git, tree: Id, known: Id) -> Result<Id> {
        self.copy_tree(git, tree, &[known], &[])
    }

    fn copy_tree(&self, git: Git, tree: Id, known: &[Id], options: &[&str]) -> Result<Id> {
        if !known.contains(&tree) {
            let pack = pack(git, &[tree], known, options)?;
            // The header ends with the number of objects.
            if pack.get(8..12) != Some(&[0; 4]) {
                self.import(pack)?;
            }
        }
        Ok(tree)
    }

    /// A pack of what `trees` have beyond the tree `known`, for a later run to [`Self::import`].
    pub fn export(&self, trees: &[Id], known: Id) -> Result<Vec<u8>> {
        self.flush()?;
        pack(self.stores.reading_trials(self.stores.git(&[])), trees, &[known], &[])
    }

    pub fn import(&self, pack: Vec<u8>) -> Result<()> {
        self.stores.add_trial_pack(pack)
    }
}

/// Runs `attempt`, in which git writes objects that are then adopted. It fails if the user's copy of one is pruned
/// between the two. That copy is gone by the second attempt, so git writes its own.
pub fn despite_pruning<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    attempt().or_else(|error| if os::was_interrupted() { Err(error) } else { attempt() })
}

fn pack(git: Git, wanted: &[Id], known: &[Id], options: &[&str]) -> Result<Vec<u8>> {
    let lines = wanted.iter().map(|id| format!("{id}\n")).chain(known.iter().map(|id| format!("^{id}\n")));
    // The deltas that exist are kept, and no time is spent on a search for more.
    let usual = ["--revs", "--stdout", "-q", "--delta-base-offset", "--window=0", "--no-use-bitmap-index"];
    git.args(["pack-objects"]).args(usual).args(options).input(lines.collect::<String>()).bytes()
}
