//! One run: takes findings through the stages and always ends in a report.

use std::collections::HashSet;

use anyhow::Result;

use super::approval::Ui;
use super::commit::Planned;
use super::item::Item;
use super::policy::Policy;
use super::report::{Facts, Report};
use super::round::Bench;
use super::suite::Judge;
use super::syntax::Syntax;
use super::{crew, gates, history, intake};
use crate::audit::Recorder;
use crate::config::Settings;
use crate::model::{Batch, Event, Halt, Header, Observer, Source, Status, Verdict};
use crate::repo::{Head, Id, Lock, Repo};
use crate::verify::Tester;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub repo: &'a Repo,
    pub settings: &'a Settings,
    pub policy: &'a Policy,
    pub ui: &'a dyn Ui,
}

pub fn apply(context: Context<'_>, batches: Vec<Batch>) -> Report {
    run(context, "apply", merged_header(&batches), |run| {
        if run.facts.header.cycle.is_some() {
            run.facts.notes.push("the input's `cycle` counts only with --worktree".to_owned());
        }
        run.take(batches)?;
        run.fix()?;
        run.land()
    })
}

/// Lets `work` steer one run. Its error halts the run, or stops it if commits have landed by then.
pub fn run(
    context: Context<'_>,
    command: &str,
    header: Header,
    work: impl FnOnce(&mut Run<'_>) -> Result<()>,
) -> Report {
    let recorder = Recorder::new(context.repo, context.ui);
    let mut run = Run {
        context,
        recorder: &recorder,
        facts: Facts::new(recorder.run(), context.policy, header),
        head: Head { branch: None, commit: None },
        lock: None,
        bench: None,
        items: Vec::new(),
        ids: HashSet::new(),
        tried: 0,
        plan: Vec::new(),
    };
    let outcome = run.open(command).and_then(|()| work(&mut run));
    run.finish(outcome.err().map(Halt::from))
}

/// The first input to state a thing is believed.
pub fn merged_header(batches: &[Batch]) -> Header {
    let headers = || batches.iter().map(|batch| &batch.header);
    Header {
        source: if headers().any(|header| header.source == Source::Pr) { Source::Pr } else { Source::Local },
        pr: headers().find_map(|header| header.pr),
        url: headers().find_map(|header| header.url.clone()),
        base: headers().find_map(|header| header.base.clone()),
        cycle: headers().find_map(|header| header.cycle.clone()),
    }
}

/// [`Self::take`] and [`Self::fix`] may be repeated, each round starting from the last. [`Self::land`] ends it.
pub struct Run<'a> {
    pub context: Context<'a>,
    pub facts: Facts,
    pub(super) recorder: &'a Recorder<'a>,
    pub(super) head: Head,
    /// A refusal still owes every finding a verdict, so it waits here until they are read.
    pub(super) lock: Option<Result<Lock, Halt>>,
    pub(super) bench: Option<Bench<'a>>,
    pub(super) items: Vec<Item>,
    ids: HashSet<String>,
    /// How many of the items have had their round.
    pub(super) tried: usize,
    pub(super) plan: Vec<Planned>,
}

impl<'a> Run<'a> {
    fn open(&mut self, command: &str) -> Result<()> {
        let Context { repo, policy, .. } = self.context;
        self.lock = policy.beside.is_none().then(|| repo.locks().lock_worktree().map_err(Halt::from));
        if let Some(Ok(lock)) = &self.lock {
            self.facts.notes.extend(history::recover_locked(repo, lock, self.recorder)?);
        }
        self.head = policy
            .beside
            .map_or_else(|| repo.refs().head(), |commit| Ok(Head { branch: None, commit: Some(commit) }))?;
        self.facts.branch = self.head.branch.clone();
        self.observe(&Event::Started {
            command: command.to_owned(),
            mode: policy.mode.name().to_owned(),
            dry_run: policy.dry_run,
            branch: self.head.branch.clone(),
            head: self.head.commit.map(|commit| commit.to_string()),
        });
        Ok(())
    }

    /// Adds findings for the next round. From here on each gets a verdict, whatever happens.
    pub fn take(&mut self, batches: Vec<Batch>) -> Result<()> {
        let (Context { repo, policy, .. }, tree) = (self.context, self.tree()?);
        self.items.extend(intake::items(repo, tree, policy, batches, &mut self.ids, &mut self.facts.notes)?);
        Ok(())
    }

    /// Refuses if commits could not land. [`Self::fix`] does this itself.
    pub fn begin(&mut self) -> Result<()> {
        self.bench().map(drop)
    }

    pub(super) fn bench(&mut self) -> Result<&mut Bench<'a>> {
        let bench = self.bench.take().map_or_else(|| self.new_bench(), Ok)?;
        Ok(self.bench.insert(bench))
    }

    fn new_bench(&self) -> Result<Bench<'a>> {
        let Context { repo, settings, policy, .. } = self.context;
        if let Some(Err(halt)) = &self.lock {
            return Err(halt.clone().into());
        }
        let start = match policy.beside {
            Some(commit) => commit,
            None => gates::ready_to_land(repo, settings, policy, &self.head, self.facts.header.base.as_deref())?,
        };
        gates::auto_mode_allowed(repo, policy)?;
        if !policy.dry_run {
            // Better to learn of a missing identity now than after the tests.
            repo.commits().committer()?;
        }
        self.recorder.flush()?;
        let tester = Tester::new(repo, settings, self.recorder, start, self.recorder.run(), !policy.tests.skip_cache);
        let judge = Judge::new(repo, settings, &policy.tests, tester, repo.objects().tree_of(start)?);
        let syntax = Syntax::new(repo, settings);
        Ok(Bench {
            context: self.context,
            observer: self.recorder,
            start,
            tip: start,
            judge,
            syntax,
            run: self.recorder.run(),
            branch: self.head.branch.clone(),
            prompts: Vec::new(),
            notes: Vec::new(),
        })
    }

    /// Takes the findings that are new since the last round through the tiers, and returns them.
    /// Those with no verdict have passed, and wait to land.
    pub fn fix(&mut self) -> Result<&[Item]> {
        let first = std::mem::replace(&mut self.tried, self.items.len());
        if first < self.tried {
            self.begin()?;
        }
        if let (Some(bench), items @ [_, ..]) = (&mut self.bench, &mut self.items[first..]) {
            for mut planned in bench.round(items, &self.facts.header)? {
                planned.items.iter_mut().for_each(|index| *index += first);
                self.plan.push(planned);
            }
        }
        Ok(&self.items[first..])
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn items_mut(&mut self) -> &mut [Item] {
        &mut self.items
    }

    /// The findings that wait for their round. One that is given a verdict keeps it.
    pub fn waiting(&mut self) -> &mut [Item] {
        &mut self.items[self.tried..]
    }

    /// Takes findings that will not land out of the report, since later ones stand in for them.
    pub fn withdraw(&mut self, is_replaced: impl Fn(&Item) -> bool) {
        for item in self.items.iter_mut().filter(|item| item.verdict.is_some() && !item.withdrawn && is_replaced(item))
        {
            item.withdrawn = true;
            self.ids.remove(&item.id);
        }
    }

    /// The commit that the run started from, with every fix so far. After landing, the last real commit.
    pub fn tip(&self) -> Option<Id> {
        self.bench.as_ref().map(|bench| bench.tip).or(self.head.commit)
    }

    pub fn tree(&self) -> Result<Id> {
        let objects = self.context.repo.objects();
        self.tip().map_or(Ok(objects.empty_tree()), |commit| objects.tree_of(commit))
    }

    /// For running a workflow's own commands in the fork.
    pub fn tester(&mut self) -> Result<&mut Tester<'a>> {
        Ok(&mut self.bench()?.judge.tester)
    }

    /// When working in place, puts the worktree back as it was.
    pub fn leave(&mut self) -> Result<()> {
        self.bench.as_mut().map_or(Ok(()), |bench| bench.judge.tester.leave())
    }

    fn finish(mut self, halt: Option<Halt>) -> Report {
        if let Some(bench) = self.bench.take() {
            self.facts.tests = bench.judge.summary();
            self.facts.notes.extend_from_slice(&bench.notes);
            self.facts.notes.extend_from_slice(bench.judge.tester.notes());
            self.facts.prompts.iter_mut().for_each(|prompts| prompts.extend_from_slice(&bench.prompts));
        }
        self.items.retain(|item| !item.withdrawn);
        self.facts.notes.extend(crew::notes(&self.items));
        if let Some(halt) = &halt {
            let reason = format!("run halted: {}", halt.wording().message.split(", see ").next().unwrap_or_default());
            // A dry run that stops keeps the verdicts of what would have landed.
            let has_landed = self.facts.commits.len() + self.facts.uncommitted + self.facts.planned.len() > 0;
            for item in self.items.iter_mut().filter(|item| !item.has_failed()) {
                item.verdict = Some(match item.verdict.take() {
                    Some(verdict) if has_landed || verdict.status == Status::Deferred => verdict,
                    Some(verdict) if verdict.status == Status::Stale => Verdict { status: Status::Deferred, ..verdict },
                    _ => Verdict::deferred(&reason),
                });
            }
        }
        let mut report = Report::new(self.facts, &self.items, halt);
        report.events().for_each(|event| self.recorder.observe(&event));
        report.notes.extend(self.recorder.flush().err().map(|error| format!("{error:#}")));
        report
    }
}

impl Observer for Run<'_> {
    fn observe(&self, event: &Event) {
        self.recorder.observe(event);
    }
}
