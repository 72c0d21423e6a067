//! A linter runs in a fork, so its paths and offsets are the fork's. This restates them for the repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::edit::{Text, locate};
use crate::model::deferral::LintDeferral;
use crate::model::{Batch, Counting, Deferral, Edit, Fix, Op, Position, Range, RepoPath, Unit};
use crate::repo::{Fork, Id, Repo};

pub struct Rehomer<'a> {
    repo: &'a Repo,
    fork: PathBuf,
    scratch: PathBuf,
    tree: Id,
}

/// What has been looked up about each file, since a report names the same file many times.
#[derive(Default)]
struct FileCache {
    names: HashMap<String, String>,
    in_checkout: HashMap<String, bool>,
    converted: HashMap<String, Option<Text>>,
}

impl<'a> Rehomer<'a> {
    pub fn new(repo: &'a Repo, fork: &Fork<'_>, tree: Id) -> Self {
        Self { repo, fork: fork.path().to_owned(), scratch: fork.scratch_dir(), tree }
    }

    /// Adds what a linter found when it ran in `dir` to `all`.
    pub fn add(&self, batch: Batch, dir: &Path, all: &mut Batch) -> Result<()> {
        all.notes.extend(batch.notes.iter().map(|note| self.plain(note)));
        let mut cache = FileCache::default();
        for mut finding in batch.findings {
            let was_read_in_checkout = finding.fix.edits().iter().any(|edit| {
                *cache.in_checkout.entry(edit.file.clone()).or_insert_with(|| self.is_in_checkout(&edit.file, dir))
            });
            if was_read_in_checkout {
                finding.fix = Fix::Withheld(Deferral::Lint(LintDeferral::ReadInCheckout));
            }
            if let Some(file) = &mut finding.file {
                self.rename(file, dir, &mut cache);
                if self.is_generated(file)? {
                    all.notes.push("findings in files that git does not track are left out".to_owned());
                    continue;
                }
            }
            finding.summary = self.plain(&finding.summary);
            finding.why = finding.why.map(|why| self.plain(&why));
            finding.hint = finding.hint.map(|hint| self.plain(&hint));
            if let Fix::Edits(edits) | Fix::Unsafe(edits) = &mut finding.fix {
                for edit in edits {
                    self.restate(edit, dir, &mut cache);
                }
            }
            all.findings.push(finding);
        }
        Ok(())
    }

    fn restate(&self, edit: &mut Edit, dir: &Path, cache: &mut FileCache) {
        self.rename(&mut edit.file, dir, cache);
        match &mut edit.op {
            Op::Rename { to } => self.rename(to, dir, cache),
            Op::Range(Range { start: Position::Offset(_), .. }) => {
                let text = cache.converted.entry(edit.file.clone()).or_insert_with(|| self.converted_text(&edit.file));
                if let Some(range) = text.as_ref().and_then(|text| by_line(text, &edit.op)) {
                    edit.op = Op::Range(range);
                }
            }
            _ => {}
        }
    }

    /// Makes a path from the linter into one from the repository's root.
    fn rename(&self, file: &mut String, dir: &Path, cache: &mut FileCache) {
        let name = cache.names.entry(file.clone()).or_insert_with(|| self.name_from_root(file, dir));
        file.clone_from(name);
    }

    /// The text with no trace of where the fork is.
    pub fn plain(&self, text: &str) -> String {
        let fork = self.fork.to_string_lossy();
        text.replace(&format!("file://{fork}/"), "").replace(&format!("{fork}/"), "").replace(&*fork, ".")
    }

    /// Cargo's relative paths start at its workspace, which may be above `dir`.
    fn name_from_root(&self, file: &str, dir: &Path) -> String {
        let reading = |dir: &Path| normal(&self.fork.join(dir).join(file));
        let path = dir.ancestors().map(reading).find(|path| path.exists()).unwrap_or_else(|| reading(dir));
        match path.strip_prefix(&self.fork) {
            Ok(inside) => inside.to_string_lossy().into_owned(),
            Err(_) => file.to_owned(),
        }
    }

    /// Whether the linter read the user's own copy of the file. That lacks the fixes of earlier passes, so an edit
    /// for it would land in the wrong place.
    fn is_in_checkout(&self, file: &str, dir: &Path) -> bool {
        let (Ok(file), Ok(fork)) = (self.fork.join(dir).join(file).canonicalize(), self.fork.canonicalize()) else {
            return false;
        };
        let mut checkouts = self.repo.main_worktree().into_iter().chain([self.repo.root()]);
        !file.starts_with(fork) && checkouts.any(|root| file.starts_with(root))
    }

    /// Whether the file is not committed, but was copied into the fork or built there.
    fn is_generated(&self, file: &str) -> Result<bool> {
        let Some(path) = RepoPath::new(file) else { return Ok(Path::new(file).starts_with(&self.scratch)) };
        if self.repo.objects().entry(self.tree, &path)?.is_some() {
            return Ok(false);
        }
        // A path through a link or into a submodule is kept, so that the report can say why it is not fixed.
        for dir in path.ancestors() {
            if self
                .repo
                .objects()
                .entry(self.tree, &dir)?
                .is_some_and(|entry| entry.kind != crate::repo::EntryKind::Directory)
            {
                return Ok(false);
            }
        }
        Ok(self.fork.join(file).is_file())
    }

    /// The fork's text of a file whose line endings the user's copy may not share.
    fn converted_text(&self, file: &str) -> Option<Text> {
        let stored = self.repo.objects().file(self.tree, file).ok()??;
        let linted = fs::read(self.fork.join(file)).ok()?;
        let own = fs::read(self.repo.root().join(file)).ok()?;
        (linted != stored || own.contains(&b'\r') != stored.contains(&b'\r')).then(|| Text::new(linted))
    }
}

/// The same edit by line and column, which unlike offsets hold with either line ending.
fn by_line(text: &Text, op: &Op) -> Option<Range> {
    let splice = locate(text, op).ok()?.pop()?;
    let position = |offset: usize| {
        let line = text.line_at(offset);
        Some(Position::At { line, column: 1 + offset.checked_sub(text.line_start(line))? })
    };
    let start = position(splice.start)?;
    let end = position(splice.end)?;
    let new = String::from_utf8(splice.text).ok()?;
    Some(Range { rank: splice.rank, ..Range::new(start, end, Counting::after_bom(Unit::Utf8), new) })
}

/// The path with each `..` resolved, without asking the file system.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}
