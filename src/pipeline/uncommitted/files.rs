//! Works out what a change between two trees makes of the user's files, as they are now.

use anyhow::Result;

use crate::edit::merge;
use crate::model::RepoPath;
use crate::model::halt::{RepoHalt, UncommittedHalt};
use crate::repo::{EntryKind, Id, OnDisk, Repo, Rewrite, TreeEntry, TreePair};

/// One of the user's files, without a change and with it.
pub struct Merged {
    pub now: OnDisk,
    pub next: OnDisk,
    /// Whether the file has edits that the change knew nothing of.
    pub is_edited: bool,
}

/// The file with the change from the tree `old` to `new`, or `None` if that collides with an edit.
pub fn with_change(repo: &Repo, path: &RepoPath, old: Id, new: Id) -> Result<Option<Merged>> {
    let now = repo.disk().read(path)?;
    let stored = repo.disk().in_tree(old, path)?;
    // Most files are on disk as git stores them, and asking git for another form costs a process.
    if now == stored && now != OnDisk::Absent {
        return Ok(merged(&stored, &repo.disk().in_tree(new, path)?, now));
    }
    Ok(merged(&checked_out(repo, old, path)?, &checked_out(repo, new, path)?, now))
}

fn checked_out(repo: &Repo, tree: Id, path: &RepoPath) -> Result<OnDisk> {
    match repo.objects().entry(tree, path)? {
        Some(entry) if entry.kind.is_file() => Ok(OnDisk::File {
            content: repo.checkout().as_checked_out(path, entry.id)?,
            executable: entry.kind == EntryKind::Executable,
        }),
        _ => repo.disk().in_tree(tree, path),
    }
}

fn merged(before: &OnDisk, after: &OnDisk, now: OnDisk) -> Option<Merged> {
    use OnDisk::{File, Other};
    let next = match (before, after, &now) {
        (Other, ..) | (_, Other, _) | (.., Other) => return None,
        (
            File { content: old, executable: was },
            File { content: new, executable: will },
            File { content, executable },
        ) => File { content: merge(old, new, content)?, executable: if was == will { *executable } else { *will } },
        _ if now == *before || now == *after => after.clone(),
        _ => return None,
    };
    Some(Merged { is_edited: now != *before, now, next })
}

/// Collects the versions of the files that are to change.
#[derive(Default)]
struct Changes {
    old: Vec<(RepoPath, Option<TreeEntry>)>,
    new: Vec<(RepoPath, Option<TreeEntry>)>,
    colliding: Vec<RepoPath>,
}

impl Changes {
    fn add(&mut self, repo: &Repo, path: RepoPath, merged: Option<Merged>) -> Result<()> {
        let Some(Merged { now, next, .. }) = merged else {
            self.colliding.push(path);
            return Ok(());
        };
        for (file, entries) in [(now, &mut self.old), (next, &mut self.new)] {
            if let OnDisk::File { content, executable } = file {
                let id = repo.objects().write_blob(content)?;
                entries.push((path.clone(), Some(TreeEntry { kind: EntryKind::file(executable), id })));
            }
        }
        Ok(())
    }

    fn trees(&self, repo: &Repo) -> Result<TreePair> {
        let tree = |entries| repo.objects().edit_tree(repo.objects().empty_tree(), entries);
        Ok(TreePair { old: tree(&self.old)?, new: tree(&self.new)? })
    }
}

/// The user's files without and with the change within `trees`, and those among them that have other edits too.
pub fn rewrite_for(repo: &Repo, trees: TreePair) -> Result<(TreePair, Vec<RepoPath>)> {
    let (mut changes, mut edited) = (Changes::default(), Vec::new());
    let changed = repo.rewriter().changed(trees)?;
    for path in changed.iter().cloned() {
        let mut merged = with_change(repo, &path, trees.old, trees.new)?;
        // Where the disk ignores case, the new name of a file that is renamed so is the old one, which is to go.
        let is_alias =
            |other: &RepoPath| *other != path && other.to_string().to_lowercase() == path.to_string().to_lowercase();
        if merged.as_ref().is_some_and(|merged| merged.is_edited) && changed.iter().any(is_alias) {
            merged = None;
        }
        if merged.as_ref().is_some_and(|merged| merged.is_edited) {
            edited.push(path.clone());
        }
        changes.add(repo, path, merged)?;
    }
    if !changes.colliding.is_empty() {
        return Err(RepoHalt::ChangedDuringRun { paths: changes.colliding }.into());
    }
    Ok((changes.trees(repo)?, edited))
}

/// The rewrite that takes back that of `run`, and keeps the edits made since to other lines.
pub fn reversed(repo: &Repo, run: &str, rewrite: &Rewrite) -> Result<Rewrite> {
    let run = run.to_owned();
    if let Some(pair) = rewrite.index {
        let paths = repo.rewriter().index_unlike(pair.new, pair)?;
        if !paths.is_empty() {
            return Err(UncommittedHalt::StagedSince { run, paths }.into());
        }
    }
    let (disk, mut changes) = (repo.disk(), Changes::default());
    for path in repo.rewriter().changed(rewrite.files)? {
        let (fixed, unfixed) = (disk.in_tree(rewrite.files.new, &path)?, disk.in_tree(rewrite.files.old, &path)?);
        let merged = merged(&fixed, &unfixed, disk.read(&path)?);
        changes.add(repo, path, merged)?;
    }
    if !changes.colliding.is_empty() {
        return Err(UncommittedHalt::EditedSince { run, paths: changes.colliding }.into());
    }
    Ok(Rewrite { index: rewrite.index.map(TreePair::reversed), files: changes.trees(repo)?, ..rewrite.clone() })
}
