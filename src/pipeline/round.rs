//! Takes one set of findings through triage and the three tiers, on top of the fixes so far.

use anyhow::Result;

use super::approval;
use super::branch::{Blame, fork_point, no_base};
use super::commit::Planned;
use super::crew::{self, Crew};
use super::item::Item;
use super::policy::{Mode, OnFailure};
use super::replay::Replay;
use super::run::Context;
use super::sources::Sources;
use super::stack::{Stack, Stacker};
use super::suite::Judge;
use super::syntax::Syntax;
use super::test;
use super::{gates, message, select, triage};
use crate::model::{Halt, Header, Observer, Status, Verdict};
use crate::repo::Id;

/// What lasts from one round to the next.
pub struct Bench<'a> {
    pub context: Context<'a>,
    pub observer: &'a dyn Observer,
    pub start: Id,
    /// `start` with every fix so far, in a commit that never lands.
    pub tip: Id,
    pub judge: Judge<'a>,
    pub syntax: Syntax,
    pub run: &'a str,
    pub branch: Option<String>,
    /// What `--show-prompt` has collected.
    pub prompts: Vec<String>,
    pub notes: Vec<String>,
}

impl Bench<'_> {
    /// Plans a commit for each fix that passes. The others get their verdicts.
    pub fn round(&mut self, items: &mut [Item], header: &Header) -> Result<Vec<Planned>> {
        let Context { repo, settings, policy, ui } = self.context;
        let base = || fork_point(repo, settings, header.base.as_deref(), self.start);
        let blame = |base: Id| Blame::new(repo, base, self.start, self.tip);
        let changed = if policy.selection.changed_lines { Some(blame(base()?.ok_or_else(no_base)?)) } else { None };
        let mut fixups = if policy.fixup { Some(blame(base()?.ok_or_else(no_base)?)) } else { None };
        self.judge.tester.leave()?;
        select::leave_out(repo, &policy.selection, items)?;

        let checkout = (policy.beside.is_none() && !policy.ignores_checkout).then_some(self.start);
        let mut sources = Sources::new(repo.objects().tree_of(self.tip)?, checkout);
        sources.read(repo, items.iter().flat_map(Item::paths))?;
        let mut replay = Replay::new(repo, &sources, (!policy.input_is_fresh).then_some(self.start), items)?;
        triage::triage(items, &sources, &mut replay, policy)?;
        if let Some(mut blame) = changed {
            select::leave_out_unchanged(&mut blame, items)?;
        }
        gates::within_must_fix_cap(settings, items)?;
        if policy.mode == Mode::Approve {
            approval::ask_each(items, &sources, ui)?;
        }

        let crew = items.iter().any(Item::waits_for_worker).then(|| Crew::new(self, header, items)).transpose()?;
        if policy.fixing.show_prompt {
            self.prompts.extend(crew.iter().flat_map(|crew| crew.prompts(items)));
            return Ok(Vec::new());
        }

        // Dropping a fix changes the states after it and may free a rival, so all tiers run again.
        let stack = loop {
            if let Some(blame) = &mut fixups {
                blame.aim_fixups(items, &sources)?;
            }
            let mut stacker = Stacker::new(repo, &sources, &mut self.syntax, self.observer);
            let stack = stacker.build(items, policy.grouping)?;
            crew.iter().for_each(|crew| crew.send_back(repo, items, self.observer));
            halt_on_failure(policy.on_failure, items)?;
            if let Some(crew) = crew.as_ref().filter(|_| items.iter().any(Item::waits_for_worker)) {
                self.judge.tester.leave()?;
                let stashes = repo.stash().list()?;
                let worked = crew.work(repo, items, &mut sources, self.observer, ui);
                let restored = repo.stash().restore_dropped(stashes)?.into_iter();
                self.notes.extend(
                    restored.map(|name| format!("a stash went missing while a fixer ran, and is put back: {name}")),
                );
                worked?;
                continue;
            }
            crew::halt_on_overlap(items, &stack)?;
            if stack.steps.is_empty() || !self.judge.reject_failures(&stacker, items, &stack, policy.grouping)? {
                break stack;
            }
        };
        self.tip = repo.commits().scratch_commit(stack.tree, self.start)?;
        Ok(self.adopt(items, &stack))
    }

    fn adopt(&self, items: &mut [Item], stack: &Stack) -> Vec<Planned> {
        for &(loser, winner) in &stack.losers {
            let winner = &items[winner];
            let reason = format!("overlaps {} at {}; review again once that has landed", winner.id, winner.location());
            (items[loser].verdict, items[loser].overlapped) = (Some(Verdict::deferred(reason)), true);
        }
        let commits = stack.commits(items, self.context.policy.grouping).filter_map(|steps| {
            let members: Vec<usize> = steps.iter().flat_map(|step| step.items.iter().copied()).collect();
            let fixed: Vec<&Item> = members.iter().map(|&index| &items[index]).collect();
            let message = message::for_items(&fixed, steps.len() == 1, self.context.policy.grouping);
            Some(Planned { tree: steps.last()?.tree, message, author: None, is_vetted: false, items: members })
        });
        commits.collect()
    }
}

pub fn halt_on_failure(policy: OnFailure, items: &[Item]) -> Result<(), Halt> {
    let halts = |item: &&Item| match policy {
        OnFailure::HaltIfRequired => item.finding.severity.is_required(),
        OnFailure::KeepGoing => false,
        OnFailure::Halt => true,
    };
    let failed = items.iter().filter(|item| item.has_failed()).find(halts);
    let Some((item, verdict)) = failed.and_then(|item| Some((item, item.verdict.as_ref()?))) else { return Ok(()) };
    let halt = match (&verdict.log, verdict.status) {
        (Some(log), Status::FallbackFail) => test::red_after_fix(log),
        (_, Status::SyntaxFail) => Halt::new(format!("fix for {} breaks the syntax", item.location()), ""),
        _ if item.job.is_some() => Halt::new(format!("the fixer did not fix {}", item.location()), ""),
        _ => Halt::new(format!("fix for {} cannot be made as stated", item.location()), ""),
    };
    let way_on = if policy == OnFailure::Halt { "drop --atomic" } else { "pass --keep-going" };
    Err(Halt::Worded(crate::model::halt::Wording {
        next: format!("correct the fix, or {way_on} to land the others"),
        ..halt.wording()
    }))
}
