//! Builds a tree that no suite can pass if it really runs the changed files.
//!
//! A suite can be green in a fork because it imports the user's checkout instead.

use anyhow::Result;

use crate::model::RepoPath;
use crate::repo::{Id, Repo, TreeEntry};

/// A syntax error in every language.
const BROKEN: &[u8] = b")]} git fix broke this file to see whether the tests notice '\"\n";

const SOURCE_EXTENSIONS: &[&str] = &[
    "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex", "exs", "go", "h", "hpp", "hs",
    "java", "js", "jsx", "kt", "lua", "m", "mjs", "ml", "mts", "php", "pl", "pm", "py", "r", "rb", "rs", "scala", "sh",
    "svelte", "swift", "ts", "tsx", "vue", "zig", "zsh",
];

/// Source files are broken if any changed, else tests, else the rest. Breaking a test as well would prove nothing
/// about the sources: a runner reads its tests from the fork even when it imports the code from elsewhere.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
enum FileRole {
    Source,
    Test,
    Other,
}

fn role_of(path: &RepoPath) -> FileRole {
    let name = path.name();
    let in_test_dir = || path.ancestors().any(|dir| matches!(dir.name(), "test" | "tests" | "__tests__" | "spec"));
    let stem = name.split('.').next().unwrap_or_default();
    let named_as_test = matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || stem.ends_with("_test")
        || stem.ends_with("_spec")
        || [".test.", ".spec.", ".config."].iter().any(|part| name.contains(part));
    if !SOURCE_EXTENSIONS.contains(&path.extension().as_str()) {
        FileRole::Other
    } else if named_as_test || in_test_dir() {
        FileRole::Test
    } else {
        FileRole::Source
    }
}

/// `tree` with changed files broken; `None` if it has none of them.
pub fn broken_tree(repo: &Repo, tree: Id, changed: &[RepoPath]) -> Result<Option<Id>> {
    let mut files = Vec::new();
    for path in changed {
        if let Some(entry) = repo.objects().entry(tree, path)?
            && entry.kind.is_file()
        {
            files.push((path, entry));
        }
    }
    let Some(first) = files.iter().map(|(path, _)| role_of(path)).min() else { return Ok(None) };
    let id = repo.objects().write_blob(BROKEN.to_vec())?;
    let chosen = files.into_iter().filter(|(path, _)| role_of(path) == first);
    let changes: Vec<_> = chosen.map(|(path, entry)| (path.clone(), Some(TreeEntry { id, ..entry }))).collect();
    repo.objects().edit_tree(tree, &changes).map(Some)
}
