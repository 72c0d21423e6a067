//! Holds the files of a change to tier 1 and then to tier 2, which asks whether a file that parsed still does.

use std::collections::{BTreeSet, HashMap};

use super::reread::{Edits, FileChange};
use crate::config::Settings;
use crate::model::text::list;
use crate::model::{Failure, Inspected, RepoPath};
use crate::repo::{Id, Repo};
use crate::verify::log;
use crate::verify::syntax::{Checkers, SyntaxResult};

pub struct Inspector {
    checkers: Checkers,
    /// By path and blob.
    checked: HashMap<(RepoPath, Id), SyntaxResult>,
    /// Between [`Self::start_presuming`] and [`Self::confirm`]: the files that were taken to pass.
    presumed: Option<Vec<(RepoPath, Id)>>,
    parsed_last_only: BTreeSet<RepoPath>,
}

impl Inspector {
    pub fn new(repo: &Repo, settings: &Settings) -> Self {
        Self {
            checkers: Checkers::new(repo.root(), settings.checkers.clone()),
            checked: HashMap::new(),
            presumed: None,
            parsed_last_only: BTreeSet::new(),
        }
    }

    /// Says that these files will be parsed soon.
    pub fn warm_up<'p>(&mut self, paths: impl Iterator<Item = &'p RepoPath>) {
        paths.for_each(|path| self.checkers.warm_up(path));
    }

    pub fn inspect(&mut self, files: &[FileChange<'_>]) -> Result<Inspected, Failure> {
        files.iter().try_for_each(FileChange::reread)?;
        let mut inspected = Inspected::Parses;
        for file in files {
            if let unchecked @ Inspected::Unchecked(_) = self.parse(file)? {
                inspected = unchecked;
            }
        }
        Ok(inspected)
    }

    /// Tier 2 alone.
    pub fn parse(&mut self, file: &FileChange<'_>) -> Result<Inspected, Failure> {
        match self.check_syntax(file) {
            SyntaxResult::Pass => Ok(Inspected::Parses),
            SyntaxResult::Skipped(reason) => Ok(Inspected::Unchecked(reason)),
            SyntaxResult::Fail(evidence) => Err(Failure::syntax(evidence)),
        }
    }

    pub fn note_parsed_last_only(&mut self, path: &RepoPath) {
        self.parsed_last_only.insert(path.clone());
    }

    /// What the report must say of the commits that were not parsed.
    pub fn note(&self) -> Option<String> {
        let files = Some(&self.parsed_last_only).filter(|files| !files.is_empty())?;
        Some(format!("syntax checked with all fixes, not in each commit, since there are so many: {}", list(files)))
    }

    /// Whether `content`, which a tool or a merge has made of `old`, parses as well as that did.
    pub fn still_parses(&mut self, path: &RepoPath, old: &[u8], content: &[u8], blob: Id) -> bool {
        let file = FileChange { path, content, blob, before: Some((path, old)), edits: Edits::Unknown };
        !matches!(self.check_syntax(&file), SyntaxResult::Fail(_))
    }

    /// From now on a file is taken to parse while its checker is still at work, so that the caller can build the
    /// next one meanwhile. No result counts until [`Self::confirm`] says so.
    pub fn start_presuming(&mut self) {
        self.presumed = Some(Vec::new());
    }

    /// Whether it is known already that [`Self::confirm`] will fail.
    pub fn is_refuted(&self) -> bool {
        self.checkers.is_refuted()
    }

    /// Stops presuming. Returns whether every presumed file has passed; if not, nothing is known of any.
    pub fn confirm(&mut self) -> bool {
        let presumed = self.presumed.take().unwrap_or_default();
        let have_passed = self.checkers.confirm();
        if have_passed {
            self.checked.extend(presumed.into_iter().map(|file| (file, SyntaxResult::Pass)));
        }
        have_passed
    }

    fn check_syntax(&mut self, file: &FileChange<'_>) -> SyntaxResult {
        let key = (file.path.clone(), file.blob);
        if let Some(presumed) = &mut self.presumed
            && !self.checked.contains_key(&key)
            && self.checkers.presume(file.path, file.content)
        {
            presumed.push(key);
            return SyntaxResult::Pass;
        }
        let result = self.checked.entry(key).or_insert_with(|| self.checkers.check(file.path, file.content));
        let SyntaxResult::Fail(evidence) = result else { return result.clone() };
        match file.before.map(|(path, content)| self.checkers.check(path, content)) {
            // A second break can give the first one's error, so nothing can be said.
            Some(SyntaxResult::Fail(_)) => SyntaxResult::Skipped(format!("{} did not parse before the fix", file.path)),
            _ => SyntaxResult::Fail(log::first_lines(evidence)),
        }
    }
}
