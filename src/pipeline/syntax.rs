//! Tier 2: whether a change breaks a file that parsed before.

use std::collections::HashMap;

use anyhow::Result;

use crate::config::Settings;
use crate::model::RepoPath;
use crate::repo::{Id, Repo};
use crate::verify::log;
use crate::verify::syntax::{Checkers, SyntaxResult};

pub struct Syntax {
    checkers: Checkers,
    checked: HashMap<(RepoPath, Id), SyntaxResult>,
    /// The states that are taken to pass until [`Self::confirm`].
    presumed: Vec<(RepoPath, Id)>,
}

impl Syntax {
    pub fn new(repo: &Repo, settings: &Settings) -> Self {
        Self {
            checkers: Checkers::new(repo.root(), settings.checkers.clone()),
            checked: HashMap::new(),
            presumed: Vec::new(),
        }
    }

    /// Whether a new state may be taken to pass for now, while its checker works on it.
    pub fn presume(&mut self, path: &RepoPath, blob: Id, content: &[u8]) -> bool {
        let state = (path.clone(), blob);
        let is_presumed = !self.checked.contains_key(&state) && self.checkers.presume(path, content);
        self.presumed.extend(is_presumed.then_some(state));
        is_presumed
    }

    pub fn is_refuted(&self) -> bool {
        self.checkers.is_refuted()
    }

    /// Whether every presumed state has passed. If not, nothing is known of any.
    pub fn confirm(&mut self) -> bool {
        let have_passed = self.checkers.confirm();
        self.checked.extend(self.presumed.drain(..).filter(|_| have_passed).map(|state| (state, SyntaxResult::Pass)));
        have_passed
    }

    /// Judges `content`, which is stored as `blob`. `before` gives the path and content that it replaces.
    pub fn judge(
        &mut self,
        path: &RepoPath,
        blob: Id,
        content: &[u8],
        before: impl FnOnce() -> Result<Option<(RepoPath, Vec<u8>)>>,
    ) -> Result<SyntaxResult> {
        let outcome = self.checked.entry((path.clone(), blob)).or_insert_with(|| self.checkers.check(path, content));
        let SyntaxResult::Fail(evidence) = outcome else { return Ok(outcome.clone()) };
        Ok(match before()?.map(|(path, content)| self.checkers.check(&path, &content)) {
            // A second break can give the first one's error, so nothing can be said.
            Some(SyntaxResult::Fail(_)) => SyntaxResult::Skipped(format!("{path} did not parse before the fix")),
            _ => SyntaxResult::Fail(log::first_lines(evidence)),
        })
    }
}
