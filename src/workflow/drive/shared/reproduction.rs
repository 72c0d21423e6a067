//! A command that fails while a bug exists, with the test files that it needs.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::fixer::rules::is_test_file;
use crate::model::RepoPath;
use crate::model::text::{one_line, truncate};
use crate::repo::{EntryKind, Id, Repo, TreeEntry, parse_id};

const COMMAND_WIDTH: usize = 100;

/// The ledger stores this, so the names of the fields here and below are a stored format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reproduction {
    pub command: String,
    /// Stands for a command that is too long to show in one line.
    pub label: Option<String>,
    /// These are laid over every tree that it runs on, so it is the same test before and after the fix.
    pub files: Vec<TestFile>,
    /// Set if the fixer wrote it.
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestFile {
    path: String,
    blob: String,
    /// The blob's content, unless that is binary. Git keeps no blob that is in no commit.
    text: Option<String>,
    is_executable: bool,
    /// The blob that was at the path when the test was written.
    replaces: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub issue: u64,
    /// A digest of the text that the fixer read.
    pub text: String,
}

impl TestFile {
    /// The files that differ between two trees, as `after` has them. Deletions and links are left out.
    pub fn between(repo: &Repo, before: Id, after: Id) -> Result<Vec<Self>> {
        let mut files = Vec::new();
        for path in repo.trees().changed_paths(before, after)? {
            if let Some(entry) = repo.objects().entry(after, &path)?.filter(|entry| entry.kind.is_file()) {
                files.push(Self {
                    path: path.to_string(),
                    blob: entry.id.to_string(),
                    text: String::from_utf8(repo.objects().read(entry.id)?).ok(),
                    is_executable: entry.kind == EntryKind::Executable,
                    replaces: repo.objects().entry(before, &path)?.map(|old| old.id.to_string()),
                });
            }
        }
        Ok(files)
    }

    fn stored(&self, repo: &Repo) -> Result<Id> {
        match &self.text {
            Some(text) => repo.objects().write_blob(text.clone().into_bytes()),
            None => parse_id(&self.blob),
        }
    }

    pub fn is_test(&self) -> bool {
        RepoPath::new(&*self.path).is_some_and(|path| is_test_file(&path))
    }
}

impl Reproduction {
    pub fn of_command(command: &str) -> Self {
        Self { command: command.to_owned(), ..Self::default() }
    }

    /// The command in one line, in backticks.
    pub fn shown(&self) -> String {
        match &self.label {
            Some(label) => truncate(label, COMMAND_WIDTH),
            None => format!("`{}`", truncate(&one_line(&self.command.replace('\n', "; ")), COMMAND_WIDTH)),
        }
    }

    /// False if git no longer has one of its binary files.
    pub fn is_whole(&self, repo: &Repo) -> bool {
        self.files.iter().all(|file| file.stored(repo).and_then(|blob| repo.objects().read(blob)).is_ok())
    }

    /// `tree` with the test files.
    pub fn laid_over(&self, repo: &Repo, tree: Id) -> Result<Id> {
        let mut changes = Vec::new();
        for file in &self.files {
            let entry = TreeEntry { kind: EntryKind::file(file.is_executable), id: file.stored(repo)? };
            changes.extend(RepoPath::new(&*file.path).map(|path| (path, Some(entry))));
        }
        if changes.is_empty() { Ok(tree) } else { repo.objects().edit_tree(tree, &changes) }
    }

    /// Whether the test files can go into `tree` without overwriting anybody's later work.
    pub fn fits(&self, repo: &Repo, tree: Id) -> Result<bool> {
        for file in &self.files {
            let Some(path) = RepoPath::new(&*file.path) else { return Ok(false) };
            let now = repo.objects().entry(tree, &path)?.map(|entry| entry.id.to_string());
            if now != file.replaces && now.as_ref() != Some(&file.blob) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The paths that a fixer may not change: its files, and the tests and scripts that the command names.
    pub fn frozen(&self) -> Vec<String> {
        let mut paths: Vec<String> = self.files.iter().map(|file| file.path.clone()).collect();
        for word in self.command.split(|c: char| c.is_whitespace() || "'\";:=&|<>()".contains(c)) {
            if let Some(module) = python_test_module(word) {
                paths.push(module);
                continue;
            }
            let Some(path) = RepoPath::new(word.trim_start_matches("./")) else { continue };
            if word.contains(['.', '/']) && (is_test_file(&path) || path.name().starts_with("repro")) {
                paths.push(path.to_string());
            }
        }
        paths
    }
}

/// The file that a dotted name such as `tests.test_dates.Case` is in.
fn python_test_module(word: &str) -> Option<String> {
    let parts: Vec<&str> = word.split('.').collect();
    let module = parts.iter().position(|part| part.starts_with("test_"))?;
    (module > 0 && !word.contains('/')).then(|| format!("{}.py", parts[..=module].join("/")))
}

#[cfg(test)]
mod tests {
    use super::Reproduction;

    #[test]
    fn the_tests_that_a_command_names_are_frozen() {
        for command in ["pytest -q ./tests/test_a.py::test_b", "python -m unittest tests.test_a.Case.test_b"] {
            assert_eq!(Reproduction::of_command(command).frozen(), ["tests/test_a.py"], "{command}");
        }
    }
}
