//! New files that a fixer left outside its scope.

use crate::model::RepoPath;

/// A new file that the added lines of `diff` import or name, although it is not to land.
pub fn needed_stray<'a>(diff: &str, strays: &'a [RepoPath]) -> Option<&'a RepoPath> {
    const LOADS: [&str; 8] = ["import", "from", "require", "include", "mod", "use", "source", "require_relative"];
    let names = |line: &str, stray: &RepoPath| {
        let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).collect();
        let stem = stray.name().split('.').next().filter(|stem| !stem.is_empty());
        let is_loaded = stem.is_some_and(|stem| words.contains(&stem)) && words.iter().any(|word| LOADS.contains(word));
        is_loaded || (stray.name().contains('.') && line.contains(stray.name()))
    };
    let added = || diff.lines().filter(|line| !line.starts_with("+++ ")).filter_map(|line| line.strip_prefix('+'));
    strays.iter().find(|stray| added().any(|line| names(line, stray)))
}
