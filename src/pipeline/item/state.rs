//! An item and its states.

use std::ops::{Index, IndexMut};
use std::time::SystemTime;

use super::id::ItemId;
use super::job::Job;
use crate::edit::Change;
use crate::model::deferral::{BadPath, PathFault};
use crate::model::halt::FixFault;
use crate::model::{Deferral, Failure, Finding, Inspected, RepoPath, Support, Tier, Verdict};
use crate::pipeline::options::Grouping;
use crate::repo::Id;

#[derive(Debug, Default)]
pub struct Item {
    pub id: ItemId,
    /// The id that reports and commit messages show: the input's own, or one made from the fingerprint.
    pub finding_id: String,
    /// Its paths are from the repository's root wherever they lead into it.
    pub finding: Finding,
    /// Recognises the same finding in a later run, whatever its id.
    pub fingerprint: String,
    pub input: Input,
    /// Each file that it names, as in `finding`, with the path or the reason why it has none.
    pub targets: Vec<(String, Result<RepoPath, BadPath>)>,
    pub state: State,
    /// Set when a fixer or a reviewer has a part in it.
    pub job: Option<Job>,
    /// The file, if any, whose worker it has joined after an overlap.
    pub works_with: Option<Option<String>>,
    /// Its positions count in the commit that this run started from.
    pub read_at_start: bool,
    /// The subject, or the id, of the commit that it is a `fixup!` for.
    pub fixes_up: Option<String>,
    /// The change that has failed a tier, until its round ends. Then it is kept as a diff.
    pub failed_change: Option<Change>,
    pub failed_diff: Option<String>,
    /// The commit that holds its fix.
    pub commit: Option<Id>,
}

#[derive(Debug, Default)]
pub enum State {
    #[default]
    New,
    /// It waits for a fixer or a reviewer, as its job says.
    NeedsAgent,
    /// It has a change, which the tiers have yet to judge.
    Placed(Change),
    /// Its change has been through the tiers, and waits to land.
    Passed(Passed),
    Closed(Verdict),
    /// A later finding has taken its place, so the report leaves it out.
    Withdrawn,
}

impl State {
    /// For a change that was made elsewhere, and has passed tiers 1 and 2.
    pub fn passed_elsewhere(inspected: Inspected) -> Self {
        Self::Passed(Passed { change: None, inspected })
    }
}

#[derive(Debug)]
pub struct Passed {
    /// `None` for a change that was made elsewhere, and is known only by its tree.
    pub change: Option<Change>,
    pub inspected: Inspected,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Group<'a> {
    fixes_up: Option<&'a str>,
    /// The rule or the file.
    name: Option<&'a str>,
}

/// The input that a finding came from.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Input {
    pub index: usize,
    pub written: Option<SystemTime>,
    /// Recognises, in a later run, all the findings that were taken in together.
    pub set: u64,
}

impl Item {
    /// For a finding that belongs to no run.
    pub fn new(finding_id: String, finding: Finding) -> Self {
        Self { finding_id, finding, ..Self::default() }
    }

    /// `file:line`, or as much of it as is known.
    pub fn location(&self) -> String {
        match (&self.finding.file, self.finding.line) {
            (Some(file), Some(line)) if self.finding.from_linter => format!("{file}:{}", line.first),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.clone(),
            (None, _) => self.finding_id.clone(),
        }
    }

    pub fn path(&self, file: &str) -> Result<&RepoPath, Deferral> {
        match self.targets.iter().find(|(name, _)| name == file) {
            Some((_, Ok(path))) => Ok(path),
            Some((_, Err(bad))) => Err(Deferral::BadPath(bad.clone())),
            None => Err(Deferral::BadPath(BadPath { written: file.to_owned(), fault: PathFault::NotNamed })),
        }
    }

    /// The file that the finding is about.
    pub fn own_path(&self) -> Option<&RepoPath> {
        self.path(self.finding.file.as_deref()?).ok()
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.targets.iter().filter_map(|(_, target)| target.as_ref().ok())
    }

    /// Its change, while that is still in the running.
    pub fn change(&self) -> Option<&Change> {
        match &self.state {
            State::Placed(change) => Some(change),
            State::Passed(passed) => passed.change.as_ref(),
            _ => None,
        }
    }

    /// Every path that its change writes or removes, with repeats.
    pub fn written_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.change().into_iter().flat_map(Change::atoms).map(|(path, _)| path)
    }

    /// The earlier items whose changes its own was made on top of.
    pub fn builds_on(&self) -> &[ItemId] {
        self.job.as_ref().map_or(&[], |job| &job.builds_on)
    }

    /// What it has in common with the fixes that may share its commit. `None` if it gets a commit of its own.
    pub fn group(&self, grouping: Grouping) -> Option<Group<'_>> {
        let name = match grouping {
            Grouping::Finding => return None,
            Grouping::Rule => Some(self.finding.rule.as_deref()?),
            Grouping::File => self.finding.file.as_deref(),
            Grouping::All => None,
        };
        Some(Group { fixes_up: self.fixes_up.as_deref(), name })
    }

    pub fn shares_commit(&self, other: &Self, grouping: Grouping) -> bool {
        self.group(grouping).is_some_and(|group| Some(group) == other.group(grouping))
    }

    pub fn needs_agent(&self) -> bool {
        matches!(self.state, State::NeedsAgent)
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        match &self.state {
            State::Closed(verdict) => Some(verdict),
            _ => None,
        }
    }

    pub fn deferral(&self) -> Option<&Deferral> {
        match self.verdict()? {
            Verdict::Deferred(reason) => Some(reason),
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self.verdict()? {
            Verdict::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    /// How a failure of its fix is named when that stops the run.
    pub fn fault(&self, failure: &Failure) -> FixFault {
        let location = self.location();
        match (failure.failed, &failure.log) {
            (Tier::Tests, Some(log)) => FixFault::Tests { log: log.clone(), output: String::new() },
            (Tier::Syntax, _) => FixFault::Syntax { location },
            _ if self.job.is_some() => FixFault::NotFixed { location },
            _ => FixFault::NotAsStated { location },
        }
    }

    pub fn has_failed(&self) -> bool {
        self.failure().is_some()
    }

    /// Whether the user's flags exclude it.
    pub fn is_left_out(&self) -> bool {
        matches!(self.deferral(), Some(Deferral::LeftOut(_)))
    }

    pub fn has_lost_overlap(&self) -> bool {
        matches!(self.deferral(), Some(Deferral::Overlaps { .. }))
    }

    pub fn is_open_and_required(&self) -> bool {
        self.finding.severity.is_required() && !self.verdict().is_some_and(Verdict::is_settled)
    }

    /// Closes it as verified, if it has passed.
    pub fn verify(&mut self, support: Support) {
        if let State::Passed(Passed { inspected, .. }) = &self.state {
            self.close(Verdict::Verified { inspected: inspected.clone(), support });
        }
    }

    pub fn close(&mut self, verdict: impl Into<Verdict>) {
        let before = std::mem::replace(&mut self.state, State::Closed(verdict.into()));
        if let (State::Placed(change), true) = (before, self.has_failed()) {
            self.failed_change = Some(change);
        }
    }
}

/// A stage sees the items of one round, which need not start with the run's first.
impl Index<ItemId> for [Item] {
    type Output = Item;

    fn index(&self, id: ItemId) -> &Item {
        &self[id.0 - self[0].id.0]
    }
}

impl IndexMut<ItemId> for [Item] {
    fn index_mut(&mut self, id: ItemId) -> &mut Item {
        let first = self[0].id.0;
        &mut self[id.0 - first]
    }
}
