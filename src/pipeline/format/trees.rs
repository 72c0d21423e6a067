//! Formats the files that a run's fixes have changed, in any tree that has some of those fixes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;

use super::detect::Project;
use super::formatters::{Formatter, KNOWN};
use super::invoke::{Invoker, Task};
use crate::edit::Atom;
use crate::model::text::is_binary;
use crate::model::{Observer, RepoPath};
use crate::pipeline::context::Context;
use crate::pipeline::inspect::Inspector;
use crate::pipeline::item::Item;
use crate::repo::{Id, Repo, TreeEntry};
use crate::verify::Tester;

/// A file's path and its blob.
pub type Version = (RepoPath, Id);

pub struct Formatting<'a> {
    repo: &'a Repo,
    observer: &'a dyn Observer,
    project: Project<'a>,
    invoker: Invoker<'a>,
    inspector: Inspector,
    /// Whether `fix.formatter` has chosen the formatter.
    is_named: bool,
    formatters: Vec<FormatterState<'a>>,
    /// Every file that a fix has written.
    watched: BTreeSet<RepoPath>,
}

struct FormatterState<'a> {
    formatter: Formatter<'a>,
    /// The files that are to satisfy it, each with the directory that it runs in.
    files: BTreeMap<RepoPath, PathBuf>,
    /// What it makes of a version; `None` where it fails.
    results: HashMap<Version, Option<Id>>,
}

impl<'a> Formatting<'a> {
    /// `base` is the tree without any fix.
    pub fn new(
        context: Context<'a>,
        observer: &'a dyn Observer,
        new_tester: impl Fn() -> Tester<'a> + 'a,
        base: Id,
    ) -> Self {
        let Context { repo, settings, options, .. } = context;
        // With neither tests nor hooks, the user has asked that none of the project's programs run on the fixes.
        let is_off = options.skip_formatter || (options.tests.skip && options.skip_hooks);
        let formatters = match settings.formatter.as_deref() {
            _ if is_off => Vec::new(),
            Some("") => Vec::new(),
            Some(named) => vec![Formatter::from_setting(named)],
            None => KNOWN.iter().map(Formatter::Known).collect(),
        };
        let state = |formatter| FormatterState { formatter, files: BTreeMap::new(), results: HashMap::new() };
        Self {
            repo,
            observer,
            project: Project::new(repo, base),
            invoker: Invoker::new(context, new_tester),
            inspector: Inspector::new(repo, settings),
            is_named: settings.formatter.is_some(),
            formatters: formatters.into_iter().map(state).collect(),
            watched: BTreeSet::new(),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        self.invoker.notes()
    }

    /// The names of the formatters that any fixed file is to satisfy.
    pub fn names(&self) -> Vec<&'a str> {
        self.formatters.iter().filter(|state| !state.files.is_empty()).map(|state| state.formatter.name()).collect()
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        self.formatters.iter().any(|state| state.files.contains_key(path))
    }

    /// Finds out which of the files that these items write satisfied a formatter on the base. A new file did.
    pub fn watch(&mut self, items: &[Item]) -> Result<()> {
        // Each with the path that it has on the base.
        let mut new = BTreeMap::new();
        for (path, atom) in items.iter().filter_map(Item::change).flat_map(|change| change.atoms()) {
            if self.watched.insert(path.clone()) {
                new.insert(path, if let Atom::MovedFrom(old) = atom { old } else { path });
            }
        }
        for at in 0..self.formatters.len() {
            let mut candidates = Vec::new();
            for (&path, &old) in &new {
                if let Some(home) = self.project.home(self.formatters[at].formatter, self.is_named, path)? {
                    let before = self.blob(self.project.tree, old)?.map(|blob| (path.clone(), blob));
                    self.formatters[at].files.insert(path.clone(), home);
                    candidates.extend(before);
                }
            }
            self.learn(at, &candidates)?;
            let state = &mut self.formatters[at];
            for version @ (path, blob) in &candidates {
                if state.results.get(version) != Some(&Some(*blob)) {
                    state.files.remove(path);
                }
            }
        }
        Ok(())
    }

    /// `tree` with the watched files formatted.
    pub fn tree(&mut self, tree: Id) -> Result<Id> {
        let paths: Vec<RepoPath> = self.watched.iter().filter(|path| self.covers(path)).cloned().collect();
        let mut versions = Vec::new();
        for path in paths {
            versions.extend(self.blob(tree, &path)?.map(|blob| (path, blob)));
        }
        let mut changes = Vec::new();
        for ((path, _), id) in self.versions(&versions)? {
            let entry = self.repo.objects().entry(tree, &path)?;
            changes.push((path, entry.map(|entry| TreeEntry { id, ..entry })));
        }
        if changes.is_empty() { Ok(tree) } else { self.repo.objects().edit_tree(tree, &changes) }
    }

    /// The formatted blob for each of the versions that formatting changes.
    pub fn versions(&mut self, versions: &[Version]) -> Result<HashMap<Version, Id>> {
        let mut latest = versions.to_vec();
        for at in 0..self.formatters.len() {
            self.learn(at, &latest)?;
            let state = &self.formatters[at];
            for version in latest.iter_mut().filter(|(path, _)| state.files.contains_key(path)) {
                if let Some(&Some(formatted)) = state.results.get(version) {
                    version.1 = formatted;
                }
            }
        }
        let pairs = versions.iter().zip(latest).filter(|(before, after)| *before != after);
        Ok(pairs.map(|(before, (_, formatted))| (before.clone(), formatted)).collect())
    }

    /// Runs a formatter on the versions that it has not seen. One call takes a version of each file.
    fn learn(&mut self, at: usize, versions: &[Version]) -> Result<()> {
        let state = &mut self.formatters[at];
        let formatter = state.formatter;
        let mut waiting = BTreeMap::<&RepoPath, Vec<Id>>::new();
        for version @ (path, blob) in versions.iter().filter(|(path, _)| state.files.contains_key(path)) {
            if !state.results.contains_key(version) {
                state.results.insert(version.clone(), None);
                waiting.entry(path).or_default().push(*blob);
            }
        }
        while !waiting.is_empty() {
            self.observer.progress(&format!("formatting with {}", formatter.name()), None);
            let (mut tasks, mut blobs) = (Vec::new(), Vec::new());
            for (&path, queue) in &mut waiting {
                let Some(blob) = queue.pop() else { continue };
                let content = self.repo.objects().read(blob)?;
                let is_text = !is_binary(&content) && !content.starts_with(b"version https://git-lfs");
                if is_text && !formatter.is_configured_by(path.name(), &content) {
                    tasks.push(Task { home: state.files[path].clone(), path: path.clone(), content });
                    blobs.push(blob);
                }
            }
            waiting.retain(|_, queue| !queue.is_empty());
            let mut results = self.invoker.format(&self.project, formatter, &tasks)?;
            for (Task { path, content: old, .. }, before) in tasks.into_iter().zip(blobs) {
                let Some(content) = results.remove(&path) else { continue };
                let blob = if content == old { before } else { self.repo.objects().write_blob(content.clone())? };
                // The fix's verdict speaks of the file that lands, so that has to parse too.
                if blob != before && !self.inspector.still_parses(&path, &old, &content, blob) {
                    self.invoker.note_failure(formatter, [path]);
                    continue;
                }
                state.results.insert((path.clone(), blob), Some(blob));
                state.results.insert((path, before), Some(blob));
            }
        }
        Ok(())
    }

    fn blob(&self, tree: Id, path: &RepoPath) -> Result<Option<Id>> {
        Ok(self.repo.objects().entry(tree, path)?.filter(|entry| entry.kind.is_file()).map(|entry| entry.id))
    }
}
