//! The original text of the files that findings name.

use std::collections::HashMap;

use anyhow::{Result, anyhow};

use crate::edit::{Composition, Encoding, Rendered, Text};
use crate::model::RepoPath;
use crate::repo::{CheckedOut, EntryKind, Id, Repo, Storage, TreeEntry};

#[derive(Clone)]
pub enum Source {
    File(File),
    Absent,
    Uncommitted,
}

#[derive(Clone)]
pub struct File {
    pub text: Text,
    pub executable: bool,
    pub storage: Storage,
}

#[derive(Clone)]
pub struct Sources {
    pub tree: Id,
    /// The commit that the user has checked out, when the fixes are to land there.
    checkout: Option<Id>,
    files: HashMap<RepoPath, Source>,
}

impl Sources {
    pub fn new(tree: Id, checkout: Option<Id>) -> Self {
        Self { tree, checkout, files: HashMap::new() }
    }

    /// Reads those of `paths` that are not known yet.
    pub fn read<'a>(&mut self, repo: &Repo, paths: impl Iterator<Item = &'a RepoPath>) -> Result<()> {
        let mut paths: Vec<RepoPath> = paths.filter(|path| !self.files.contains_key(path)).cloned().collect();
        paths.sort();
        paths.dedup();
        let files = match self.checkout {
            Some(head) => self.read_through_checkout(repo, head, &paths)?,
            None => repo.checkout().read_from_tree(self.tree, &paths)?,
        };
        let source = |file: CheckedOut| match file {
            CheckedOut::Clean { content, executable, storage } => {
                Source::File(File { text: Text::new(content), executable, storage })
            }
            CheckedOut::Absent => Source::Absent,
            CheckedOut::Uncommitted => Source::Uncommitted,
        };
        self.files.extend(files.into_iter().map(|(path, file)| (path, source(file))));
        Ok(())
    }

    /// The user's copies, apart from those that the run's earlier fixes have changed.
    fn read_through_checkout(
        &self,
        repo: &Repo,
        head: Id,
        paths: &[RepoPath],
    ) -> Result<HashMap<RepoPath, CheckedOut>> {
        let mut files = repo.checkout().read_from_disk(head, paths)?;
        let head_tree = repo.objects().tree_of(head)?;
        // Changed files that git converts on checkout, so that their blobs cannot be used as they are.
        let mut converted = Vec::new();
        for (path, file) in &mut files {
            let entry = repo.objects().entry(self.tree, path)?;
            if entry == repo.objects().entry(head_tree, path)? {
                continue;
            }
            match (file, entry) {
                (CheckedOut::Uncommitted, _) => {}
                (CheckedOut::Clean { content, executable, storage: Storage::Verbatim }, Some(entry)) => {
                    *content = repo.objects().read(entry.id)?;
                    *executable = entry.kind == EntryKind::Executable;
                }
                _ => converted.push(path.clone()),
            }
        }
        files.extend(repo.checkout().read_from_tree(self.tree, &converted)?);
        Ok(files)
    }

    /// Takes over the files that a copy has read since.
    pub fn absorb(&mut self, copy: Self) {
        for (path, source) in copy.files {
            self.files.entry(path).or_insert(source);
        }
    }

    pub fn get(&self, path: &RepoPath) -> &Source {
        self.files.get(path).unwrap_or(&Source::Absent)
    }

    pub fn file(&self, path: &RepoPath) -> Option<&File> {
        match self.get(path) {
            Source::File(file) => Some(file),
            Source::Absent | Source::Uncommitted => None,
        }
    }

    pub fn bytes(&self, path: &RepoPath) -> Option<&[u8]> {
        self.file(path).map(|file| file.text.bytes())
    }

    pub fn render(&self, composition: &Composition<'_>, path: &RepoPath) -> Option<Rendered> {
        composition.render(path, self.bytes(path))
    }

    /// The tree with every change of `composition`.
    pub fn tree_with(&self, repo: &Repo, composition: &Composition<'_>) -> Result<Id> {
        let (mut removed, mut written) = (Vec::new(), Vec::new());
        for path in composition.paths() {
            let after = self.render(composition, path);
            if after.as_ref().is_none_or(|after| after.path != *path) {
                removed.push((path.clone(), None));
            }
            if let Some(after) = after {
                let entry =
                    self.store(repo, path, &after)?.ok_or_else(|| anyhow!("{path} would not read back as edited"))?;
                written.push((after.path, Some(entry)));
            }
        }
        repo.objects().edit_tree(self.tree, &[removed, written].concat())
    }

    /// Stores the new content of the file that was at `original`. `None` if git would not give that content back.
    pub fn store(&self, repo: &Repo, original: &RepoPath, file: &Rendered) -> Result<Option<TreeEntry>> {
        let source = self.file(original);
        // Only git knows how a path that is new to it is to be stored.
        let storage = match source {
            Some(source) if *original == file.path => source.storage,
            _ => Storage::Filtered { reversible: false },
        };
        let Some(content) = source.map_or(Encoding::Bytes, |source| source.text.encoding()).encode(&file.content)
        else {
            return Ok(None);
        };
        let kind = EntryKind::file(file.executable.unwrap_or(source.is_some_and(|source| source.executable)));
        Ok(repo.checkout().store(&file.path, content, storage)?.map(|id| TreeEntry { kind, id }))
    }

    /// The text that `path` had in another commit, read the way it is checked out today.
    pub fn at(&self, repo: &Repo, commit: Id, path: &RepoPath) -> Result<Option<Text>> {
        let entry = repo.objects().entry(repo.objects().tree_of(commit)?, path)?.filter(|entry| entry.kind.is_file());
        let (Some(entry), Some(file)) = (entry, self.file(path)) else { return Ok(None) };
        let content = match file.storage {
            _ if self.is_same_at(repo, commit, path)? => return Ok(Some(file.text.clone())),
            Storage::Verbatim => repo.objects().read(entry.id)?,
            Storage::Lf | Storage::Filtered { .. } => repo.checkout().as_checked_out(path, entry.id)?,
        };
        Ok(Some(Text::new(content)))
    }

    pub fn is_same_at(&self, repo: &Repo, commit: Id, path: &RepoPath) -> Result<bool> {
        let blob = |tree: Id| repo.objects().entry(tree, path).map(|entry| entry.map(|entry| entry.id));
        Ok(blob(repo.objects().tree_of(commit)?)? == blob(self.tree)?)
    }
}
