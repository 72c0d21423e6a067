//! Which files' findings a run takes.

use std::collections::HashSet;

use anyhow::Result;

use crate::model::Finding;
use crate::pipeline::{Session, Target};

/// The linters see the whole project. A run that adds to a change keeps to that change's files.
pub enum Scope {
    Project,
    Files(HashSet<String>),
}

impl Scope {
    /// The session has no fix yet.
    pub fn of(session: &Session<'_, '_>) -> Result<Self> {
        let context = session.run.context();
        let (repo, start) = (context.repo, session.tip());
        let before = match context.options.target {
            Target::Uncommitted(snapshot) if snapshot.is_of_index => snapshot.head,
            Target::Amend => repo.history().tree_before(&repo.history().read_commit(start)?)?,
            Target::Commits | Target::Uncommitted(_) => return Ok(Self::Project),
        };
        Ok(Self::Files(repo.trees().changed_paths(before, start)?.iter().map(ToString::to_string).collect()))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Files(files) if files.is_empty())
    }

    pub fn holds(&self, finding: &Finding) -> bool {
        match self {
            Self::Project => true,
            Self::Files(files) => finding.file.as_ref().is_some_and(|file| files.contains(file)),
        }
    }
}
