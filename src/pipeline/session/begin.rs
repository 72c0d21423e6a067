//! Checks that a run may go ahead, and sets up what its stages need.

use std::ops::Range;

use anyhow::Result;

use crate::edit::Change;
use crate::pipeline::ci::{SessionTestbed, Trials};
use crate::pipeline::context::Context;
use crate::pipeline::evidence::Gatherer;
use crate::pipeline::format::Formatting;
use crate::pipeline::gates;
use crate::pipeline::inspect::Inspector;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::land::{Messages, PlannedCommit};
use crate::pipeline::run::Run;
use crate::pipeline::sources::Sources;
use crate::pipeline::target::Target;
use crate::pipeline::test::Judge;
use crate::repo::{ForkHead, Id};
use crate::verify::{LocalOptions, LocalTestbed, Tester};

pub struct Session<'r, 'a> {
    pub run: &'r mut Run<'a>,
    pub(super) context: Context<'a>,
    /// The commit that the fixes build on.
    pub(super) start: Id,
    pub(super) stated_base: Option<String>,
    pub(super) inspector: Inspector,
    pub(super) judge: Judge<SessionTestbed<'a>>,
    pub(super) formatting: Formatting<'a>,
    pub(super) messages: Messages<'a>,
    pub(super) gatherer: Gatherer<'a>,
    /// The commits for every fix that has passed so far.
    pub(super) plan: Vec<PlannedCommit>,
    /// Kept only if the user will be asked before landing.
    pub(super) rounds: Vec<PastRound>,
    pub(super) asks_before_landing: bool,
}

/// What it takes to verify a round again without some of its fixes.
pub(super) struct PastRound {
    /// Its part of the run's items.
    pub range: Range<usize>,
    pub changes: Vec<(ItemId, Change)>,
    /// The files that the changes count in.
    pub sources: Sources,
}

impl PastRound {
    pub fn new(items: &[Item], sources: Sources) -> Self {
        let first = items.first().map_or(0, |item| item.id.0);
        let changes = items.iter().filter_map(|item| Some((item.id, item.change()?.clone()))).collect();
        Self { range: first..first + items.len(), changes, sources }
    }
}

impl<'r, 'a> Session<'r, 'a> {
    /// Refuses if commits could not land. `stated_base` is the base branch, if the input names one.
    pub fn begin(run: &'r mut Run<'a>, stated_base: Option<&str>) -> Result<Self> {
        let context @ Context { repo, settings, options, .. } = run.context;
        if let Some(Err(halt)) = &run.lock {
            return Err(halt.clone().into());
        }
        let start = match (run.goal.destination.own_start(), options.target) {
            (Some(commit), _) => commit,
            (None, Target::Commits) => gates::ready_to_land(context, &run.head, stated_base)?,
            (None, Target::Amend) => gates::ready_to_amend(context, &run.head, stated_base)?,
            (None, Target::Uncommitted(snapshot)) => snapshot.commit,
        };
        gates::auto_mode_allowed(repo, options)?;
        // Better to learn of a missing identity, or of an audit log that cannot be written, before the tests.
        if !run.result.dry_run && options.target.snapshot().is_none() {
            repo.commits().committer()?;
        }
        run.recorder.flush()?;
        let branch = gates::new_branch(options, &run.head).or(run.head.branch.as_deref());
        repo.forks().set_head(branch.map_or(ForkHead::Detached, |name| ForkHead::Branch(name.to_owned())));
        let (recorder, id, base) = (run.recorder, run.id(), repo.objects().tree_of(start)?);
        let new_tester = move || Tester::new(repo, settings, recorder, start, id);
        let tests = &options.tests;
        let mut ci = None;
        if tests.on_ci {
            ci = Some(Trials::open(context, run.recorder, run.goal.destination, start, run.id())?);
        }
        // On CI, --jobs says nothing of what this machine can run side by side.
        let jobs = if tests.on_ci { 1 } else { tests.jobs };
        let local =
            LocalTestbed::new(new_tester(), LocalOptions { uses_cache: !tests.skip_cache, resumes: true, jobs });
        let testbed = SessionTestbed { local, ci };
        Ok(Self {
            context,
            start,
            stated_base: stated_base.map(str::to_owned),
            inspector: Inspector::new(repo, settings),
            judge: Judge::new(testbed, settings, tests, &run.goal.purpose, base),
            formatting: Formatting::new(context, recorder, new_tester, base),
            messages: Messages::new(context, run.recorder),
            gatherer: Gatherer::new(context, &run.goal.purpose),
            plan: Vec::new(),
            rounds: Vec::new(),
            asks_before_landing: false,
            run,
        })
    }

    /// The commit that the run started from, with every fix so far.
    pub fn tip(&self) -> Id {
        self.run.tip.unwrap_or(self.start)
    }

    /// For running a workflow's own commands in the fork.
    pub fn tester(&mut self) -> &mut Tester<'a> {
        &mut self.judge.testbed.local.tester
    }
}

/// However a session ends, the run's result says what was tested.
impl Drop for Session<'_, '_> {
    fn drop(&mut self) {
        self.run.result.tests = self.judge.summary();
        self.run.result.notes.extend(self.inspector.note());
        self.run.result.notes.append(&mut self.judge.notes);
        self.run.closing_notes.extend(self.judge.testbed.ci.as_ref().and_then(Trials::note));
        self.run.closing_notes.extend_from_slice(self.judge.testbed.local.tester.notes());
        self.run.closing_notes.extend(self.formatting.notes());
        self.run.closing_notes.extend(self.messages.note.take());
    }
}
