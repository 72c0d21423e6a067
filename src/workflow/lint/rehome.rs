//! Makes findings about the fork into findings about the repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::edit::{Text, locate};
use crate::model::{Batch, Counting, Finding, Fix, Op, Position, Range, RepoPath, Unit};
use crate::repo::{Fork, Id, Repo};

const READ_IN_CHECKOUT: &str = "the linter read your checkout instead of the fork; give it relative paths";

pub struct Rehomer<'a> {
    repo: &'a Repo,
    fork: PathBuf,
    scratch: PathBuf,
    tree: Id,
}

impl<'a> Rehomer<'a> {
    pub fn new(repo: &'a Repo, fork: &Fork<'_>, tree: Id) -> Self {
        Self { repo, fork: fork.path().to_owned(), scratch: fork.scratch_dir(), tree }
    }

    /// Adds what a linter found when it ran in `dir` to `all`.
    pub fn add(&self, batch: Batch, dir: &Path, all: &mut Batch) -> Result<()> {
        all.notes.extend(batch.notes.iter().map(|note| self.plain(note)));
        let (mut names, mut texts) = (HashMap::new(), HashMap::new());
        let mut rename = |file: &mut String| {
            file.clone_from(names.entry(file.clone()).or_insert_with(|| self.name_from_root(file, dir)));
        };
        let mut read_there = HashMap::new();
        for mut finding in batch.findings {
            let mut edited = finding.fix.edits().iter().map(|edit| &edit.file);
            if edited.any(|file| *read_there.entry(file.clone()).or_insert_with(|| self.is_in_checkout(file, dir))) {
                finding.fix = Fix::Withheld(READ_IN_CHECKOUT.to_owned());
            }
            finding.file.iter_mut().for_each(&mut rename);
            if finding.file.as_deref().map(|file| self.is_generated(file)).transpose()? == Some(true) {
                all.notes.push("findings in files that git does not track are left out".to_owned());
                continue;
            }
            let Finding { summary, why, hint, fix, .. } = &mut finding;
            [Some(summary), why.as_mut(), hint.as_mut()]
                .into_iter()
                .flatten()
                .for_each(|text| *text = self.plain(text));
            let (Fix::Edits(edits) | Fix::Unsafe(edits)) = fix else {
                all.findings.push(finding);
                continue;
            };
            for edit in edits {
                rename(&mut edit.file);
                match &mut edit.op {
                    Op::Rename { to } => rename(to),
                    Op::Range(Range { start: Position::Offset(_), .. }) => {
                        let text = texts.entry(edit.file.clone()).or_insert_with(|| self.if_converted(&edit.file));
                        if let Some(range) = text.as_ref().and_then(|text| by_line(text, &edit.op)) {
                            edit.op = Op::Range(range);
                        }
                    }
                    _ => {}
                }
            }
            all.findings.push(finding);
        }
        Ok(())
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

    /// The user's copy of a file lacks the fixes so far, so positions in it would garble the fork's.
    fn is_in_checkout(&self, file: &str, dir: &Path) -> bool {
        let (Ok(file), Ok(fork)) = (self.fork.join(dir).join(file).canonicalize(), self.fork.canonicalize()) else {
            return false;
        };
        let mut checkouts = self.repo.main_worktree().into_iter().chain([self.repo.root()]);
        !file.starts_with(fork) && checkouts.any(|root| file.starts_with(root))
    }

    /// Whether the file is one that the fork was given or has built, and no commit has.
    fn is_generated(&self, file: &str) -> Result<bool> {
        let Some(path) = RepoPath::new(file) else { return Ok(Path::new(file).starts_with(&self.scratch)) };
        if self.repo.objects().entry(self.tree, &path)?.is_some() {
            return Ok(false);
        }
        // The pipeline knows what to do with a path through a link or into a submodule.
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
    fn if_converted(&self, file: &str) -> Option<Text> {
        let stored = self.repo.objects().file(self.tree, file).ok()??;
        let (linted, own) = (fs::read(self.fork.join(file)).ok()?, fs::read(self.repo.root().join(file)).ok()?);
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
    let (start, end, new) = (position(splice.start)?, position(splice.end)?, String::from_utf8(splice.text).ok()?);
    Some(Range { rank: splice.rank, ..Range::new(start, end, Counting::after_bom(Unit::Utf8), new) })
}

fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
