//! Which of the branch's commits touched which lines, for `--changed` and `--fixup`.

use std::collections::HashMap;

use anyhow::Result;

use crate::edit::{self, Atom, Text, locate};
use crate::model::{LineSpan, RepoPath};
use crate::pipeline::item::Item;
use crate::pipeline::sources::Sources;
use crate::repo::{Id, Repo};

pub struct Blame<'a> {
    repo: &'a Repo,
    base: Id,
    /// The branch's tip, and the same with the run's fixes so far.
    start: Id,
    tip: Id,
    /// What [`Self::owners`] and [`Self::changed_lines`] have found, by commit and path.
    files: HashMap<(Id, RepoPath), Vec<Option<Id>>>,
    changes: HashMap<(Id, RepoPath), (Text, Vec<usize>)>,
}

impl<'a> Blame<'a> {
    pub fn new(repo: &'a Repo, base: Id, start: Id, tip: Id) -> Self {
        Self { repo, base, start, tip, files: HashMap::new(), changes: HashMap::new() }
    }

    /// The branch's commit behind each line of `path` as `commit` has it.
    fn owners(&mut self, commit: Id, path: &RepoPath) -> Result<&[Option<Id>]> {
        let key = (commit, path.clone());
        if !self.files.contains_key(&key) {
            let entry = |commit: Id| self.repo.objects().entry(self.repo.objects().tree_of(commit)?, path);
            let is_changed = entry(commit)?.is_some() && entry(commit)? != entry(self.base)?;
            // The run's own fixes are in a commit that never lands, so no line may be given to it.
            let ignored = (self.tip != self.start).then_some(self.tip);
            let owners =
                if is_changed { self.repo.history().blame(self.base, commit, ignored, path)? } else { Vec::new() };
            self.files.insert(key.clone(), owners);
        }
        Ok(self.files.get(&key).map_or(&[], Vec::as_slice))
    }

    /// Whether the branch changed a line that the finding cites, or else one that it edits.
    pub fn touches(&mut self, item: &Item) -> Result<bool> {
        let Some(path) = item.own_path() else { return Ok(false) };
        let at =
            item.finding.at.as_deref().map(|revision| self.repo.refs().commit_named(revision)).transpose()?.flatten();
        let key = (at.unwrap_or(self.tip), path.clone());
        if !self.changes.contains_key(&key) {
            let changes = self.changed_lines(key.0, path)?;
            self.changes.insert(key.clone(), changes);
        }
        let Some((text, changed)) = self.changes.get(&key) else { return Ok(false) };
        let mut spans: Vec<LineSpan> = item.finding.line.into_iter().collect();
        if spans.is_empty() {
            let edits = item.finding.fix.edits().iter().filter(|edit| item.path(&edit.file) == Ok(path));
            let splices = edits.filter_map(|edit| locate(text, &edit.op).ok()).flatten();
            spans.extend(splices.map(|splice| text.lines_of(&splice.range())));
        }
        let is_cited = |line: &usize| spans.is_empty() || spans.iter().any(|at| (at.first..=at.last).contains(line));
        Ok(changed.iter().any(is_cited))
    }

    /// The file as `commit` has it, and the lines that the base lacks.
    fn changed_lines(&mut self, commit: Id, path: &RepoPath) -> Result<(Text, Vec<usize>)> {
        let read = |commit: Id| -> Result<Option<Vec<u8>>> {
            let entry = self.repo.objects().entry(self.repo.objects().tree_of(commit)?, path)?;
            entry.filter(|entry| entry.kind.is_file()).map(|entry| self.repo.objects().read(entry.id)).transpose()
        };
        let (old, new) = (read(self.base)?, read(commit)?.unwrap_or_default());
        let changed = match old {
            // Unlike blame, this leaves out a line that was changed back.
            Some(old) => {
                let runs = edit::changed_lines(&Vec::from_iter(edit::lines(&old)), &Vec::from_iter(edit::lines(&new)));
                runs.into_iter().flat_map(|(_, added)| added).map(|index| index + 1).collect()
            }
            // Blame follows a rename.
            None => (1..).zip(self.owners(commit, path)?).filter_map(|(line, owner)| owner.map(|_| line)).collect(),
        };
        Ok((Text::new(new), changed))
    }

    /// Gives each fix the newest commit that touched its lines.
    pub fn aim_fixups(&mut self, items: &mut [Item], sources: &Sources) -> Result<()> {
        let targets = self.fixup_targets()?;
        for item in items {
            let mut commits = Vec::<Id>::new();
            for (path, atom) in item.change().into_iter().flat_map(|change| change.atoms()) {
                let lines = match (atom, sources.file(path)) {
                    (Atom::Splice(splice), Some(file)) => Some(file.text.lines_of(&splice.range())),
                    _ => None,
                };
                let (first, last) = lines.map_or((1, usize::MAX), |lines| (lines.first, lines.last));
                commits.extend(self.owners(self.tip, path)?.iter().take(last).skip(first - 1).flatten().copied());
            }
            item.fixes_up = targets.iter().rfind(|(id, _)| commits.contains(id)).map(|(_, name)| name.clone());
        }
        Ok(())
    }

    /// The branch's commits, oldest first, each with a name by which `rebase --autosquash` finds it.
    pub fn fixup_targets(&self) -> Result<Vec<(Id, String)>> {
        let subjects = self.repo.history().subjects(self.base, self.start)?;
        let name = |id: &Id, subject: &str| {
            let original = subject.trim_start_matches("fixup! ");
            let is_unique = subjects.iter().filter(|(_, other)| other == original).count() == 1;
            if is_unique && !original.is_empty() { original.to_owned() } else { id.to_string() }
        };
        Ok(subjects.iter().rev().map(|(id, subject)| (*id, name(id, subject))).collect())
    }
}
