//! What the committed files say about the linters: where each has to run, and on which files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::tools::{Parts, Sources, Tool};
use crate::model::RepoPath;
use crate::pipeline::Target;
use crate::repo::{Id, Repo};

/// What is in a directory of this name is no part of the project, whatever configuration it has.
const NOT_PARTS: [&str; 9] = [
    "node_modules",
    "vendor",
    "third_party",
    "testdata",
    "fixture",
    "fixtures",
    "__fixtures__",
    "template",
    "templates",
];

/// The files that the run starts from.
pub struct Project<'a> {
    repo: &'a Repo,
    pub tree: Id,
    files: Vec<RepoPath>,
}

impl<'a> Project<'a> {
    pub fn new(repo: &'a Repo, target: Target) -> Result<Self> {
        let tree = match target.snapshot().map(|snapshot| snapshot.commit).or(repo.refs().head()?.commit) {
            Some(commit) => repo.objects().tree_of(commit)?,
            None => repo.objects().empty_tree(),
        };
        Ok(Self { repo, tree, files: repo.trees().files_in(tree)? })
    }

    /// The directories, from the current one down, in which the tool runs with the project's configuration.
    pub fn parts(&self, tool: &Tool) -> Vec<PathBuf> {
        let here = self.repo.prefix();
        let configured = self.dirs_with(|path| (tool.is_configured_by)(path.name(), &|| self.text(path)));
        let is_go = tool.parts == Parts::GoModules;
        let modules = if is_go { self.dirs_with(|path| path.name() == "go.mod") } else { BTreeSet::new() };
        let is_under = |dir: &Path, tops: &BTreeSet<&Path>| dir.ancestors().any(|above| tops.contains(above));
        let is_part = |dir: &Path| {
            dir.strip_prefix(here).is_ok_and(|below| !below.iter().any(|name| NOT_PARTS.iter().any(|it| name == *it)))
        };
        let mut parts: BTreeSet<&Path> = configured.iter().chain(&modules).copied().chain([here]).collect();
        parts.retain(|dir| is_part(dir) && is_under(dir, &configured) && (!is_go || is_under(dir, &modules)));
        let is_covered =
            |dir: &Path| tool.parts == Parts::Outermost && dir.parent().is_some_and(|above| is_under(above, &parts));
        parts.iter().filter(|dir| !is_covered(dir)).map(|dir| dir.to_path_buf()).collect()
    }

    /// Whether the current directory has files for which the tool is run even without configuration.
    pub fn has_sources(&self, tool: &Tool) -> bool {
        let mut below = self.files_below(self.repo.prefix());
        match tool.sources {
            Sources::None => false,
            Sources::Extensions(extensions) => below.any(|(path, _)| extensions.contains(&&*path.extension())),
            Sources::Taken => below.any(|(path, _)| self.is_taken(tool, path)),
        }
    }

    /// The files that the tool is given when it runs in `dir`, from there, each starting `./`.
    pub fn files_for(&self, tool: &Tool, dir: &Path) -> Vec<String> {
        let taken = self.files_below(dir).filter(|(path, _)| self.is_taken(tool, path));
        taken.filter_map(|(_, from_dir)| Some(format!("./{}", from_dir.to_str()?))).collect()
    }

    fn is_taken(&self, tool: &Tool, path: &RepoPath) -> bool {
        tool.takes_file.is_some_and(|takes| takes(self.repo.root(), path))
            && matches!(self.repo.objects().entry(self.tree, path), Ok(Some(entry)) if entry.kind.is_file())
    }

    fn dirs_with(&self, is_wanted: impl Fn(&RepoPath) -> bool) -> BTreeSet<&Path> {
        self.files.iter().filter(|path| is_wanted(path)).filter_map(|path| path.as_path().parent()).collect()
    }

    /// The files under `dir`, each also with its path from there.
    fn files_below(&self, dir: &Path) -> impl Iterator<Item = (&RepoPath, &Path)> {
        self.files.iter().filter_map(move |path| Some((path, path.as_path().strip_prefix(dir).ok()?)))
    }

    fn text(&self, path: &RepoPath) -> String {
        let content = self.repo.objects().file(self.tree, &path.to_string()).ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&content).into_owned()
    }
}
