//! The difference between two trees, as edits that give the second one byte for byte.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::edit::{Encoding, Text, changed_lines, lines};
use crate::input::{MAX_BYTES, MAX_FINDINGS};
use crate::model::deferral::Unusable;
use crate::model::halt::CommandHalt;
use crate::model::text::is_binary;
use crate::model::{Deferral, Edit, Fix, LineSpan, Op, RepoPath};
use crate::repo::{CheckedOut, EntryKind, Id, Repo, Storage, TreeEntry};

/// How much of a change stands or falls as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    File,
    /// Each run of changed lines.
    Hunk,
}

/// A change to one file, or to some of its lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rewrite {
    pub path: RepoPath,
    pub lines: Option<LineSpan>,
    pub fix: Fix,
}

/// `fork` is a directory that has the files of `after`.
pub fn between(repo: &Repo, fork: &Path, (before, after): (Id, Id), split: Split) -> Result<Vec<Rewrite>> {
    if before == after {
        return Ok(Vec::new());
    }
    let renames = repo.trees().renames(before, after)?;
    let moved_away: HashSet<&RepoPath> = renames.values().collect();
    let mut comparison = Comparison { repo, fork, before, after, bytes: 0 };
    let mut rewrites = Vec::new();
    for to in repo.trees().changed_paths(before, after)?.iter().filter(|path| !moved_away.contains(path)) {
        let path = renames.get(to).unwrap_or(to);
        let edit = |op| Edit { file: path.to_string(), op };
        let rewrite = |ops: Vec<Op>| Rewrite {
            path: path.clone(),
            lines: lines_of(&ops),
            fix: Fix::Edits(ops.into_iter().map(edit).collect()),
        };
        match comparison.operations(path, to)? {
            Ok(ops) if split == Split::Hunk && path == to => {
                rewrites.extend(ops.into_iter().map(|op| rewrite(vec![op])))
            }
            Ok(ops) => rewrites.push(rewrite(ops)),
            Err(reason) => rewrites.push(Rewrite { fix: Fix::Withheld(Deferral::Unusable(reason)), ..rewrite(vec![]) }),
        }
        if rewrites.len() > MAX_FINDINGS || comparison.bytes > MAX_BYTES {
            return Err(CommandHalt::TooMuchChanged { most_changes: MAX_FINDINGS, most_bytes: MAX_BYTES }.into());
        }
    }
    Ok(rewrites)
}

/// The lines of a single hunk. An insertion counts for the line that follows it.
fn lines_of(ops: &[Op]) -> Option<LineSpan> {
    let [Op::Rewrite { lines, .. }] = ops else { return None };
    Some(LineSpan { first: lines.start + 1, last: lines.end.max(lines.start + 1) })
}

struct Comparison<'a> {
    repo: &'a Repo,
    fork: &'a Path,
    before: Id,
    after: Id,
    /// The size of all new text so far.
    bytes: usize,
}

impl Comparison<'_> {
    /// What makes the old file at `from` into the new one at `to`, or the reason why no edit can.
    fn operations(&mut self, from: &RepoPath, to: &RepoPath) -> Result<Result<Vec<Op>, Unusable>> {
        let (old, new) = (self.entry(self.before, from)?, self.entry(self.after, to)?);
        if old.iter().chain(&new).any(|entry| !entry.kind.is_file()) {
            return Ok(Err(Unusable::RewriteOfLink));
        }
        let Some(new) = new else { return Ok(Ok(vec![Op::Delete { content: None }])) };
        let executable = new.kind == EntryKind::Executable;
        let (content, is_filtered) = self.new_content(to, new)?;
        let Some(old) = old else {
            self.bytes += content.len();
            return Ok(Ok(vec![Op::CreateBytes { content, executable }]));
        };
        let old_content = if is_filtered {
            self.repo.checkout().as_checked_out(from, old.id)?
        } else {
            self.repo.objects().read(old.id)?
        };
        let Some(mut ops) = hunks(old_content, content) else { return Ok(Err(Unusable::RewriteOfEncoding)) };
        for op in &ops {
            if let Op::Rewrite { new, .. } = op {
                self.bytes += new.len();
            }
        }
        if old.kind != new.kind {
            ops.push(Op::SetExecutable(executable));
        }
        if from != to {
            ops.push(Op::Rename { to: to.to_string() });
        }
        Ok(Ok(ops))
    }

    fn entry(&self, tree: Id, path: &RepoPath) -> Result<Option<TreeEntry>> {
        Ok(self.repo.objects().entry(tree, path)?.filter(|entry| entry.kind != EntryKind::Directory))
    }

    /// The content, and whether it comes through a filter such as LFS. Where git converts only line endings, the
    /// stored form is used: it is right whichever endings the user's copy has.
    fn new_content(&self, path: &RepoPath, entry: TreeEntry) -> Result<(Vec<u8>, bool)> {
        let stored = self.repo.objects().read(entry.id)?;
        // Asking git takes a process for each file, and is needless for one that is checked out as it is stored.
        if fs::read(self.fork.join(path.as_path())).is_ok_and(|on_disk| on_disk == stored) {
            return Ok((stored, false));
        }
        Ok(match self.repo.checkout().read_from_tree(self.after, std::slice::from_ref(path))?.remove(path) {
            Some(CheckedOut::Clean { content, storage: Storage::Filtered { .. }, .. }) => (content, true),
            _ => (stored, false),
        })
    }
}

/// `None` if a UTF-16 file has changed its encoding, which edits keep.
fn hunks(old: Vec<u8>, new: Vec<u8>) -> Option<Vec<Op>> {
    let old = Text::new(old);
    let new = match old.encoding() {
        Encoding::Bytes => new,
        encoding => Some(Encoding::decode(new)).filter(|(found, _)| *found == encoding)?.1,
    };
    let (old_lines, new_lines): (Vec<&[u8]>, Vec<&[u8]>) = (lines(old.bytes()).collect(), lines(&new).collect());
    if old_lines != new_lines && (is_binary(old.bytes()) || is_binary(&new)) {
        return Some(vec![Op::Rewrite { lines: 0..old_lines.len(), new }]);
    }
    let runs = changed_lines(&old_lines, &new_lines).into_iter();
    Some(runs.map(|(removed, added)| Op::Rewrite { lines: removed, new: new_lines[added].concat() }).collect())
}
