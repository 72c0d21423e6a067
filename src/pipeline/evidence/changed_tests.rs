//! Separates what a fix does to tests from what it does to other code.

use anyhow::Result;

use crate::fixer::rules::is_test_file;
use crate::model::RepoPath;
use crate::repo::{Id, Repo, TreeEntry};
use crate::verify::Step;
use crate::verify::evidence::{is_fixture, with_changed_tests};

/// A fix's changes to tests, and to the data that they read.
pub struct ChangedTests {
    /// Each file as it is with only those changes. `None` if it is deleted.
    files: Vec<(RepoPath, Option<TreeEntry>)>,
}

impl ChangedTests {
    /// `None` if the fix changes no test.
    pub fn of(repo: &Repo, step: &Step) -> Result<Option<Self>> {
        let objects = repo.objects();
        let mut files = Vec::new();
        for path in &step.paths {
            let (before, after) = (objects.entry(step.before, path)?, objects.entry(step.after, path)?);
            if is_test_file(path) || is_fixture(path) {
                files.push((path.clone(), after));
            } else if let (Some(before), Some(after)) = (before, after)
                && before.kind.is_file()
                && after.kind.is_file()
                && let Some(text) = with_changed_tests(path, &objects.read(before.id)?, &objects.read(after.id)?)
            {
                files.push((path.clone(), Some(TreeEntry { id: objects.write_blob(text)?, ..before })));
            }
        }
        Ok((!files.is_empty()).then_some(Self { files }))
    }

    /// Those of the tests with these names that may be in the changed files.
    pub fn among(&self, repo: &Repo, names: Vec<String>) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for entry in self.files.iter().filter_map(|(_, entry)| entry.filter(|entry| entry.kind.is_file())) {
            texts.push(String::from_utf8_lossy(&repo.objects().read(entry.id)?).into_owned());
        }
        Ok(names.into_iter().filter(|name| texts.iter().any(|text| text.contains(written_name(name)))).collect())
    }

    /// The tree that the fix would have given, had it changed only tests.
    pub fn without_the_code(&self, repo: &Repo, step: &Step) -> Result<Id> {
        repo.objects().edit_tree(step.before, &self.files)
    }
}

/// The part of a test's name that stands in its file: without its file, its groups and its parameters.
fn written_name(name: &str) -> &str {
    let without_parameters = name.split('[').next().unwrap_or(name);
    let separators = ["::", " > ", " › ", ".", "#", "/"];
    let starts = separators.iter().filter_map(|it| Some(without_parameters.rfind(it)? + it.len()));
    without_parameters[starts.max().unwrap_or(0)..].trim()
}
