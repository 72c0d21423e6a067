//! Files as they are checked out, and the way back to what git stores.
//!
//! Findings count positions in the checked-out file, which line ending rules,
//! encodings and filters can make unlike its blob.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;

use anyhow::{Context, Result};
use gix::objs::Kind;

use super::status::Worktree;
use crate::model::RepoPath;
use crate::model::text::to_lf;
use crate::os;
use crate::repo::config::GitConfig;
use crate::repo::git::{fields, nul_separated};
use crate::repo::id::{Id, parse_id};
use crate::repo::objects::{EntryKind, TreeEntry, despite_pruning};
use crate::repo::plumbing::Plumbing;

/// Keeps command lines well under the system's limit.
const PATHS_PER_CALL: usize = 200;

pub enum CheckedOut {
    Clean {
        content: Vec<u8>,
        executable: bool,
        storage: Storage,
    },
    /// Neither committed nor on disk.
    Absent,
    /// Staged, modified, deleted or untracked.
    Uncommitted,
}

/// How to store new content for a path as `git add` would.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Verbatim,
    /// With CRLF line endings turned into LF.
    Lf,
    /// Through git's filters. `reversible` says that checking out the old blob gave the old content, so
    /// the same is required of new content.
    Filtered {
        reversible: bool,
    },
}

pub struct Checkout<'a> {
    repo: &'a Plumbing,
}

impl<'a> Checkout<'a> {
    pub(in crate::repo) fn new(repo: &'a Plumbing) -> Self {
        Self { repo }
    }

    /// Reads the user's copy of each path, which `head` has as a regular file or not at all.
    pub fn read_from_disk(&self, head: Id, paths: &[RepoPath]) -> Result<HashMap<RepoPath, CheckedOut>> {
        let mut files = HashMap::new();
        if paths.is_empty() {
            return Ok(files);
        }
        let tree = self.repo.objects.tree_of(head)?;
        let staged = Worktree::new(self.repo).staged_paths(head)?;
        let filtered = self.filtered_paths(paths)?;
        let mut converted = Vec::new();
        for path in paths {
            let on_disk = self.repo.root.join(path.as_path());
            let file = match (self.repo.objects.entry(tree, path)?, fs::symlink_metadata(&on_disk).ok()) {
                _ if staged.contains(path) || self.is_behind_a_file(path) => CheckedOut::Uncommitted,
                (None, None) => CheckedOut::Absent,
                (Some(entry), None) if self.is_outside_sparse_checkout(path)? => {
                    self.classify(path, entry, self.as_checked_out(path, entry.id)?, filtered.get(path))?
                }
                (Some(entry), Some(metadata)) if metadata.is_file() => {
                    let mode_changed = os::is_executable(&metadata) != (entry.kind == EntryKind::Executable);
                    if mode_changed && GitConfig::new(self.repo).flag("core.fileMode", true)? {
                        CheckedOut::Uncommitted
                    } else {
                        let content = fs::read(&on_disk).with_context(|| format!("cannot read {path}"))?;
                        let file = self.classify(path, entry, content, filtered.get(path))?;
                        if !matches!(file, CheckedOut::Clean { storage: Storage::Verbatim, .. }) {
                            converted.push((path, entry.id));
                        }
                        file
                    }
                }
                _ => CheckedOut::Uncommitted,
            };
            files.insert(path.clone(), file);
        }
        // These differ from their blobs. Git hashes them, to tell its own conversion from an edit by the user.
        for chunk in converted.chunks(PATHS_PER_CALL) {
            let ids = self.repo.git(["hash-object", "--"]).args(chunk.iter().map(|(path, _)| path.as_path())).text()?;
            for (id, &(path, committed)) in ids.lines().zip(chunk) {
                if parse_id(id)? != committed {
                    files.insert(path.clone(), CheckedOut::Uncommitted);
                }
            }
        }
        Ok(files)
    }

    /// Reads each path as a checkout of `tree` would have it.
    pub fn read_from_tree(&self, tree: Id, paths: &[RepoPath]) -> Result<HashMap<RepoPath, CheckedOut>> {
        if paths.is_empty() {
            return Ok(HashMap::new());
        }
        let filtered = self.filtered_paths(paths)?;
        let read = |path: &RepoPath| match self.repo.objects.entry(tree, path)? {
            Some(entry) => self.classify(path, entry, self.as_checked_out(path, entry.id)?, filtered.get(path)),
            None => Ok(CheckedOut::Absent),
        };
        paths.iter().map(|path| Ok((path.clone(), read(path)?))).collect()
    }

    /// Those of `paths` that a filter or an encoding converts on their way into the repository.
    pub fn converted_paths(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        let filtered = self.filtered_paths(paths)?.into_iter();
        Ok(filtered.filter(|(_, filter)| matches!(filter, Filter::Other)).map(|(path, _)| path).collect())
    }

    /// The bytes that a checkout of `blob` at `path` writes.
    pub fn as_checked_out(&self, path: &RepoPath, blob: Id) -> Result<Vec<u8>> {
        self.repo
            .git_reading_trials(["cat-file", "--filters"])?
            .args([path_option(path), blob.to_string().into()])
            .bytes()
    }

    /// Stores checked-out content. `None` means that git's filters would not give it back.
    pub fn store(&self, path: &RepoPath, content: Vec<u8>, storage: Storage) -> Result<Option<Id>> {
        match storage {
            Storage::Verbatim => self.repo.objects.write_blob(content).map(Some),
            Storage::Lf => self.repo.objects.write_blob(to_lf(&content)).map(Some),
            Storage::Filtered { reversible } => {
                let id = despite_pruning(|| {
                    let git = self.repo.git_making_trials(["hash-object", "-w", "--stdin"])?;
                    self.repo.objects.adopt(Kind::Blob, git.args([path_option(path)]).input(content.clone()).id()?)
                })?;
                Ok((!reversible || self.as_checked_out(path, id)? == content).then_some(id))
            }
        }
    }

    /// Works out how `content`, the checked-out form of `entry`, relates to its blob.
    fn classify(
        &self,
        path: &RepoPath,
        entry: TreeEntry,
        content: Vec<u8>,
        filter: Option<&Filter>,
    ) -> Result<CheckedOut> {
        let storage = match filter {
            Some(Filter::Ident) => Storage::Filtered { reversible: false },
            Some(Filter::Other) => Storage::Filtered { reversible: self.as_checked_out(path, entry.id)? == content },
            None => match self.repo.objects.read(entry.id)? {
                // Tried first, so that a file committed with CRLF keeps it under `text=auto`.
                blob if blob == content => Storage::Verbatim,
                blob if blob == to_lf(&content) => Storage::Lf,
                _ => return Ok(CheckedOut::Uncommitted),
            },
        };
        Ok(CheckedOut::Clean { content, executable: entry.kind == EntryKind::Executable, storage })
    }

    fn filtered_paths(&self, paths: &[RepoPath]) -> Result<HashMap<RepoPath, Filter>> {
        let check = self.repo.git(["check-attr", "-z", "--stdin", "filter", "working-tree-encoding", "ident"]);
        let output = check.input(nul_separated(paths)).bytes()?;
        let parts: Vec<&[u8]> = fields(&output).collect();
        let mut filtered = HashMap::new();
        for &[path, attribute, value] in parts.as_chunks().0 {
            if !matches!(value, b"unspecified" | b"unset")
                && let Some(path) = RepoPath::new(path)
            {
                filtered.insert(path, if attribute == b"ident" { Filter::Ident } else { Filter::Other });
            }
        }
        Ok(filtered)
    }

    /// Whether the user has a file or link where `path` needs a directory.
    fn is_behind_a_file(&self, path: &RepoPath) -> bool {
        path.ancestors()
            .any(|dir| fs::symlink_metadata(self.repo.root.join(dir.as_path())).is_ok_and(|found| !found.is_dir()))
    }

    fn is_outside_sparse_checkout(&self, path: &RepoPath) -> Result<bool> {
        Ok(self
            .repo
            .git(["--literal-pathspecs", "ls-files", "-t", "--"])
            .args([path.as_path()])
            .bytes()?
            .starts_with(b"S "))
    }
}

enum Filter {
    /// The `ident` attribute. `$Id$` expands to the id of the blob, so new content never comes back as it went in.
    Ident,
    /// A filter driver or a working-tree encoding.
    Other,
}

fn path_option(path: &RepoPath) -> OsString {
    let mut option = OsString::from("--path=");
    option.push(path.as_path());
    option
}
