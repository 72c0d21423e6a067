//! What every worker of one round needs to know, and what follows a failed try.

use std::path::Path;

use anyhow::Result;

use super::cache;
use crate::config::Settings;
use crate::fixer::prompt::{self, Standards};
use crate::fixer::{Agent, PROJECT_SETTINGS, overflow};
use crate::model::text::truncate;
use crate::model::{Event, Failure, Finding, Observer, RepoPath};
use crate::pipeline::branch::{base_branch, fork_point};
use crate::pipeline::context::{Context, Rework};
use crate::pipeline::item::{FailedRound, Item, Job, State};
use crate::pipeline::options::Options;
use crate::repo::{Id, Repo};
use crate::verify::{Check, log, runner};

/// More of a branch's diff would crowd the finding out of the prompt.
const MOST_DIFF: usize = 200_000;

/// Where the run stands when a round begins.
pub struct Scene {
    pub run: String,
    pub branch: Option<String>,
    /// The base branch, if the input names one.
    pub stated_base: Option<String>,
    pub start: Id,
    /// `start` with every fix so far.
    pub tip: Id,
    pub rework: Option<Rework>,
}

pub struct Briefing<'a> {
    pub(super) settings: &'a Settings,
    pub(super) options: &'a Options,
    pub(super) scene: Scene,
    pub(super) test_command: Option<String>,
    pub(super) editor: String,
    /// The user wrote the whole branch, and it leaves the agents' own settings as its base has them.
    pub(super) is_own_branch: bool,
    base: Option<String>,
    branch_diff: String,
    standards: Standards,
}

impl<'a> Briefing<'a> {
    /// Halts if an agent that would be called is not installed.
    pub fn new(context: Context<'a>, scene: Scene) -> Result<Self> {
        let Context { repo, settings, options, .. } = context;
        let fixing = &options.fixing;
        if !fixing.show_prompt {
            fixing.fixer.iter().chain(&fixing.reviewer).try_for_each(Agent::check_installed)?;
        }
        let tree = repo.objects().tree_of(scene.start)?;
        let mut standards = Vec::new();
        for name in Standards::FILES {
            if let Some(text) = repo.objects().file(tree, name)? {
                standards.push((name.to_owned(), String::from_utf8_lossy(&text).into_owned()));
            }
        }
        let stated_base = scene.stated_base.as_deref();
        let fork_point = fork_point(repo, settings, stated_base, scene.start)?;
        let branch_diff = match fork_point {
            Some(base) => truncate(&repo.trees().diff(base, scene.tip)?, MOST_DIFF),
            None => String::new(),
        };
        let named = options.tests.command.as_deref().or(settings.test.as_deref());
        let checks: Vec<Check> =
            runner::detect(repo, settings, tree, named)?.suites.into_iter().map(Check::from).collect();
        Ok(Self {
            settings,
            options,
            test_command: Check::test_command(&checks),
            is_own_branch: is_own_branch(repo, fork_point, scene.start)?,
            editor: if fixing.uses_editor() { repo.git_config().editor()? } else { String::new() },
            base: base_branch(repo, settings, stated_base)?,
            branch_diff,
            standards: Standards::new(standards),
            scene,
        })
    }

    /// Whether a reply must have a diagnosis. A plain command may just edit files, except in rework.
    pub(super) fn needs_diagnosis(&self) -> bool {
        match &self.options.fixing.fixer {
            Some(fixer) => fixer.is_preset() || (self.scene.rework.is_some() && !fixer.is_editor()),
            None => true,
        }
    }

    /// The test command, if the tests will run.
    pub(super) fn tests_to_pass(&self) -> Option<&str> {
        self.test_command.as_deref().filter(|_| !self.options.tests.skip)
    }

    /// Output that the fixer has no room for is saved in `attachments`. Without that, all is given whole.
    pub(super) fn prompt(
        &self,
        finding_id: &str,
        finding: &Finding,
        job: &Job,
        attachments: Option<&Path>,
    ) -> Result<String> {
        let failing = finding.brief.test_output.clone().unwrap_or_default();
        let mut outputs: Vec<String> = job.failed.iter().map(in_full).chain([failing]).collect();
        let room = self.options.fixing.fixer.as_ref().map_or(usize::MAX, Agent::room_for_output);
        if let Some(dir) = attachments
            && outputs.iter().map(String::len).sum::<usize>() > room
        {
            let share = room / outputs.iter().filter(|output| !output.is_empty()).count();
            for (at, output) in outputs.iter_mut().enumerate() {
                *output = overflow::fit(output, share, &dir.join(format!("output-{}.log", at + 1)))?.into_owned();
            }
        }
        let test_output = outputs.pop().unwrap_or_default();
        let failed_diff = job.failed.iter().rev().find_map(|round| round.diff.as_deref());
        Ok(prompt::for_fixer(&prompt::Job {
            finding_id,
            finding,
            branch: self.scene.branch.as_deref(),
            base: self.base.as_deref(),
            standards: &self.standards,
            focus: self.options.fixing.focus.as_deref(),
            branch_diff: &self.branch_diff,
            round: job.round,
            earlier: &outputs,
            failed_diff: &truncate(failed_diff.unwrap_or_default(), MOST_DIFF),
            test_output: &test_output,
            test_command: self.tests_to_pass(),
            timeout: self.settings.fixer_timeout,
            needs_diagnosis: self.needs_diagnosis(),
        }))
    }

    /// The first prompt of each item that needs an agent.
    pub fn prompts(&self, items: &[Item]) -> Result<Vec<String>> {
        let waiting = items.iter().filter(|item| item.needs_agent());
        waiting
            .filter_map(|item| Some(self.prompt(&item.finding_id, &item.finding, item.job.as_ref()?, None)))
            .collect()
    }

    /// Opens an item again whose agent's change has just failed a tier, if it has another try.
    pub fn send_back(&self, repo: &Repo, item: &mut Item, observer: &dyn Observer) {
        let (Some(failure), Some(job)) = (item.failure().cloned(), &mut item.job) else { return };
        cache::forget(repo, job);
        if self.tries_again(&item.finding_id, job, &failure, observer) {
            item.state = State::NeedsAgent;
        }
    }

    /// Records a failed round, and returns whether another follows.
    pub(super) fn tries_again(
        &self,
        finding_id: &str,
        job: &mut Job,
        failure: &Failure,
        observer: &dyn Observer,
    ) -> bool {
        let before = job.tier().unwrap_or_default();
        job.fail(failure);
        if job.attempts.is_empty() {
            return false;
        }
        let task = self.scene.rework.as_ref().map_or(finding_id, |rework| &rework.task_id);
        let tiers = (before, job.tier().unwrap_or(before));
        for event in Event::retry(task, job.round, tiers, failure.status().name(), 1) {
            observer.observe(&event);
        }
        true
    }
}

/// An author's address can be forged, so a branch that changes the agents' settings counts as somebody else's too.
fn is_own_branch(repo: &Repo, fork_point: Option<Id>, tip: Id) -> Result<bool> {
    let Some(base) = fork_point else { return Ok(false) };
    let changed = repo.trees().changed_paths(base, tip)?;
    let sets_up_agents = |path: &RepoPath| {
        path.to_string().split('/').next().is_some_and(|name| name == ".env" || PROJECT_SETTINGS.contains(&name))
    };
    Ok(!changed.iter().any(sets_up_agents) && repo.commits().are_all_own(base, tip)?)
}

/// A failed round as the next fixer is told of it.
pub(super) fn in_full(round: &FailedRound) -> String {
    let whole = round.log.as_deref().map(log::read).unwrap_or_default();
    let evidence = if whole.contains(&round.evidence) { "" } else { &round.evidence };
    format!("{}\n{evidence}\n{whole}", round.status.name()).trim_end().to_owned()
}
