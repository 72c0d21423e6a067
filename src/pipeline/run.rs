//! One run: holds the items from intake to the end, and sees to it that each gets a verdict.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::context::{Context, Destination, Goal};
use super::item::{Item, ItemId, State};
use super::result::{LandedCommit, RunResult};
use super::{agents, intake, land};
use crate::audit::Recorder;
use crate::model::{Batch, Deferral, Event, Finding, Halt, LineSpan, Observer, Verdict};
use crate::repo::{Head, Id, Lock};

/// Lets `work` steer one run. Its error halts the run, or stops it if commits have landed by then.
pub fn run(context: Context<'_>, goal: Goal, work: impl FnOnce(&mut Run<'_>) -> Result<()>) -> RunResult {
    let recorder = Recorder::new(context.repo, context.ui);
    let mut result = RunResult::new(recorder.run(), context.options);
    result.dry_run |= matches!(goal.destination, Destination::Preview(_));
    let mut run = Run {
        context,
        goal,
        recorder: &recorder,
        head: Head { branch: None, commit: None },
        tip: None,
        lock: None,
        finding_ids: HashSet::new(),
        tried: 0,
        result,
        closing_notes: Vec::new(),
        warnings: Vec::new(),
    };
    let outcome = run.open().and_then(|()| work(&mut run));
    run.finish(outcome.err().map(Halt::from))
}

/// Findings can be added at any time. A `Session` takes them through the stages.
pub struct Run<'a> {
    pub(super) context: Context<'a>,
    pub(super) goal: Goal,
    pub(super) recorder: &'a Recorder<'a>,
    pub(super) head: Head,
    pub(super) tip: Option<Id>,
    /// If another run holds the lock, the findings still get their verdicts, so the halt waits for the session.
    pub(super) lock: Option<Result<Lock, Halt>>,
    finding_ids: HashSet<String>,
    /// How many of the items have had their round.
    pub(super) tried: usize,
    pub(super) result: RunResult,
    /// These follow the workflow's own notes.
    pub(super) closing_notes: Vec<String>,
    /// The notes that the user must see before agreeing to land.
    pub(super) warnings: Vec<String>,
}

impl<'a> Run<'a> {
    fn open(&mut self) -> Result<()> {
        let Context { repo, options, .. } = self.context;
        if let Some(commit) = self.goal.destination.own_start() {
            self.head.commit = Some(commit);
        } else {
            if let Ok(lock) = self.lock.insert(repo.locks().lock_worktree().map_err(Halt::from)) {
                self.result.notes.extend(land::recover_landing(repo, lock, self.recorder)?);
            }
            self.head = repo.refs().head()?;
        }
        self.tip = options.target.snapshot().map(|snapshot| snapshot.commit).or(self.head.commit);
        self.result.branch = self.head.branch.clone();
        self.observe(&Event::Started {
            command: self.goal.command.to_owned(),
            mode: options.mode.name().to_owned(),
            dry_run: self.result.dry_run,
            branch: self.head.branch.clone(),
            head: self.head.commit.map(|commit| commit.to_string()),
        });
        Ok(())
    }

    pub fn context(&self) -> Context<'a> {
        self.context
    }

    pub fn id(&self) -> &'a str {
        self.recorder.run()
    }

    pub fn branch(&self) -> Option<&str> {
        self.head.branch.as_deref()
    }

    /// The commit that the run started from, with every fix so far. After landing, the last real commit.
    pub fn tip(&self) -> Option<Id> {
        self.tip
    }

    pub fn tree(&self) -> Result<Id> {
        let repo = self.context.repo;
        self.tip.map_or(Ok(repo.objects().empty_tree()), |commit| repo.objects().tree_of(commit))
    }

    pub fn items(&self) -> &[Item] {
        &self.result.items
    }

    /// Whether there are items that have not had their round.
    pub fn has_new_items(&self) -> bool {
        self.tried < self.items().len()
    }

    /// Adds findings for the next round. From here on each gets a verdict, whatever happens.
    pub fn add(&mut self, batches: Vec<Batch>) -> Result<()> {
        let Context { repo, options, .. } = self.context;
        let intake = intake::take_in(repo, self.tree()?, options, batches, &mut self.finding_ids)?;
        self.result.notes.extend(intake.notes);
        for item in intake.items {
            self.push(item);
        }
        Ok(())
    }

    /// Like [`Self::add`], where the workflow knows some verdicts already. Those findings need an id.
    pub fn add_with_verdicts(&mut self, findings: Vec<(Finding, Option<Verdict>)>) -> Result<()> {
        let mut verdicts = HashMap::new();
        let mut batch = Batch::default();
        for (finding, verdict) in findings {
            verdicts.extend(finding.id.clone().zip(verdict));
            batch.findings.push(finding);
        }
        let first = self.items().len();
        self.add(vec![batch])?;
        for item in &mut self.result.items[first..] {
            if let Some(verdict) = item.finding.id.as_ref().and_then(|id| verdicts.get(id)) {
                item.close(verdict.clone());
            }
        }
        Ok(())
    }

    /// Adds an item for a commit that exists already. The journal will know it by that commit's id.
    pub fn add_commit(&mut self, commit: Id, finding_id: String, finding: Finding) -> ItemId {
        self.push(Item { fingerprint: commit.to_string(), ..Item::new(finding_id, finding) })
    }

    fn push(&mut self, item: Item) -> ItemId {
        let id = ItemId(self.result.items.len());
        self.result.items.push(Item { id, ..item });
        id
    }

    pub(super) fn item_mut(&mut self, id: ItemId) -> &mut Item {
        &mut self.result.items[id.0]
    }

    pub(super) fn record_commit(&mut self, commit: Id, subject: &str, fixes: &[ItemId]) {
        for &id in fixes {
            self.credit(id, commit);
        }
        self.observe(&Event::Commit { sha: commit.to_string(), subject: subject.to_owned() });
        self.result.commits.push(LandedCommit { sha: commit.to_string(), subject: subject.to_owned() });
    }

    /// Takes closed items out of the report, since later ones stand in for them.
    pub fn withdraw(&mut self, is_replaced: impl Fn(&Item) -> bool) {
        for item in self.result.items.iter_mut().filter(|item| item.verdict().is_some() && is_replaced(item)) {
            item.state = State::Withdrawn;
            self.finding_ids.remove(&item.finding_id);
        }
    }

    /// Says where later fixes have moved a finding that will not land.
    pub fn move_finding(&mut self, id: ItemId, lines: LineSpan) {
        self.item_mut(id).finding.line = Some(lines);
    }

    /// Gives a deferred finding another reason.
    pub fn defer(&mut self, id: ItemId, reason: Deferral) {
        self.item_mut(id).close(reason);
    }

    /// Says which commit holds the fix that an item found to be there already.
    pub fn credit(&mut self, id: ItemId, commit: Id) {
        self.item_mut(id).commit = Some(commit);
    }

    /// Tells the user something in the report.
    pub fn note(&mut self, note: String) {
        self.result.notes.push(note);
    }

    /// Tells the user something before the question to land, and in the report.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning.clone());
        self.note(warning);
    }

    fn finish(self, halt: Option<Halt>) -> RunResult {
        let mut result = self.result;
        result.items.retain(|item| !matches!(item.state, State::Withdrawn));
        result.items.retain(|item| self.context.options.selection.is_retried(&item.fingerprint));
        result.notes.extend(self.closing_notes);
        result.notes.extend(self.context.repo.forks().take_notes());
        result.notes.extend(agents::notes(&result.items));
        result.close(halt);
        for event in result.events() {
            self.recorder.observe(&event);
        }
        if let Err(error) = self.recorder.flush() {
            result.notes.push(format!("{error:#}"));
        }
        result
    }
}

impl Observer for Run<'_> {
    fn observe(&self, event: &Event) {
        self.recorder.observe(event);
    }
}
