//! One round: takes the new items through every stage but the landing, on top of the fixes so far.

use std::cell::RefCell;

use anyhow::Result;

use super::begin::{PastRound, Session};
use crate::model::halt::{RunHalt, WayOn};
use crate::model::{Deferral, Halt};
use crate::pipeline::agents::{self, Briefing, Scene};
use crate::pipeline::branch::fork_point;
use crate::pipeline::context::{Context, Destination, Purpose};
use crate::pipeline::item::{Item, ItemId, Passed, State};
use crate::pipeline::options::{Mode, OnFailure};
use crate::pipeline::place::{self, Blame, Replay};
use crate::pipeline::sources::Sources;
use crate::pipeline::stack::{self, Overlap, Stack, StackBuilder};
use crate::pipeline::test::{self, UnderTest};
use crate::pipeline::{evidence, format, gates, land, uncommitted};

impl<'a> Session<'_, 'a> {
    /// Leaves each item that is new since the last round passed or closed, and returns them.
    pub fn fix(&mut self) -> Result<&[Item]> {
        let first = self.run.tried;
        let mut items = self.run.result.items.split_off(first);
        let outcome = if items.is_empty() { Ok(()) } else { self.round(&mut items) };
        self.run.result.items.append(&mut items);
        self.run.tried = self.run.items().len();
        outcome.map(|()| &self.run.items()[first..])
    }

    fn round(&mut self, items: &mut [Item]) -> Result<()> {
        let options = self.context.options;
        let changed_lines = if options.selection.changed_lines { Some(self.blame()?) } else { None };
        if options.fixup {
            // Without a base there is nothing to fix up, which is better known before any question.
            self.blame()?;
        }
        self.inspector.warm_up(items.iter().flat_map(Item::paths));
        let mut sources = self.place(items, changed_lines)?;
        let briefing = self.brief_agents(items)?;
        if let Some(prompts) = &mut self.run.result.prompts {
            prompts.extend(briefing.map(|briefing| briefing.prompts(items)).transpose()?.unwrap_or_default());
            return Ok(());
        }
        self.verify(items, &mut sources, briefing.as_ref())?;
        if options.confirm || options.fixing.confirm {
            self.rounds.push(PastRound::new(items, sources));
        }
        Ok(())
    }

    /// Takes the placed items through the tiers, and plans the commits of those that pass.
    pub(super) fn verify(
        &mut self,
        items: &mut [Item],
        sources: &mut Sources,
        briefing: Option<&Briefing<'_>>,
    ) -> Result<()> {
        let Context { repo, options, .. } = self.context;
        let fixups = if options.fixup { Some(self.blame()?) } else { None };
        let stack = self.stack_and_test(items, sources, briefing, fixups);
        keep_failed_diffs(items, sources);
        let stack = stack?;
        self.run.tip = Some(repo.commits().scratch_commit(stack.tree, self.start)?);
        self.plan.extend(land::plan_commits(self.context, &stack, items));
        accept(items, stack);
        Ok(())
    }

    pub(super) fn blame(&self) -> Result<Blame<'a>> {
        let Context { repo, settings, .. } = self.context;
        let base = fork_point(repo, settings, self.stated_base.as_deref(), self.start)?;
        Ok(Blame::new(repo, base.ok_or(RunHalt::NoBase { has_range_flag: false })?, self.start, self.tip()))
    }

    /// Returns the files that the items' changes count in.
    fn place(&mut self, items: &mut [Item], changed_lines: Option<Blame<'_>>) -> Result<Sources> {
        let Context { repo, settings, options, ui } = self.context;
        self.tester().leave()?;
        place::leave_out(repo, &options.selection, items)?;

        let goal = &self.run.goal;
        let is_uncommitted = options.target.snapshot().is_some();
        let checkout = (goal.destination == Destination::Branch && !is_uncommitted).then_some(self.start);
        let mut sources = Sources::new(self.run.tree()?, checkout);
        sources.read(repo, items.iter().flat_map(Item::paths))?;
        let history = if goal.purpose.is_about_tip() { None } else { Some(self.start) };
        let mut replay = Replay::new(repo, &sources, history, items)?;
        place::triage(items, &sources, &mut replay, options, &goal.purpose, ui.can_ask())?;
        if is_uncommitted && !goal.purpose.is_about_tip() {
            uncommitted::defer_unclear(repo, &sources, items)?;
        }

        if let Some(mut blame) = changed_lines {
            place::leave_out_unchanged(&mut blame, items)?;
        }
        gates::within_must_fix_cap(settings, items)?;
        if options.mode == Mode::Approve {
            place::ask_each(self.context, items, &sources)?;
        }
        Ok(sources)
    }

    /// `None` if no item needs an agent.
    fn brief_agents(&self, items: &mut [Item]) -> Result<Option<Briefing<'a>>> {
        if !items.iter().any(Item::needs_agent) {
            return Ok(None);
        }
        let rework = self.run.goal.purpose.rework();
        let scene = Scene {
            run: self.run.id().to_owned(),
            branch: self.run.head.branch.clone(),
            stated_base: self.stated_base.clone(),
            start: self.start,
            tip: self.tip(),
            rework: rework.cloned(),
        };
        let briefing = Briefing::new(self.context, scene)?;
        agents::assign(items, self.context.options, rework.map_or(1, |rework| rework.round));
        Ok(Some(briefing))
    }

    /// The stack that passes. Dropping a fix changes every later tree and may free a rival, and a fixer's
    /// change that fails gets another try, so the stages repeat until nothing fails.
    fn stack_and_test(
        &mut self,
        items: &mut [Item],
        sources: &mut Sources,
        briefing: Option<&Briefing<'_>>,
        mut fixups: Option<Blame<'_>>,
    ) -> Result<Stack> {
        let Context { repo, options, .. } = self.context;
        let observer = self.run.recorder;
        let send_back = |items: &mut [Item], id: ItemId| {
            if let Some(briefing) = briefing {
                briefing.send_back(repo, &mut items[id], observer);
            }
        };
        loop {
            if let Some(blame) = &mut fixups {
                blame.aim_fixups(items, sources)?;
            }
            let mut builder = StackBuilder { repo, sources, inspector: &mut self.inspector, observer };
            let (stack, failed) = builder.build(items, options.grouping)?;
            for id in failed {
                send_back(items, id);
            }
            halt_on_failure(options.on_failure, items)?;

            if let Some(briefing) = briefing
                && items.iter().any(Item::needs_agent)
            {
                self.call_agents(briefing, items, sources)?;
                continue;
            }
            agents::halt_on_undone_fix(items, sources)?;
            if let Some(briefing) = briefing
                && agents::join_overlapping(items, options, stack.overlaps.iter().map(|it| (it.loser, it.winner)))
            {
                self.call_agents(briefing, items, sources)?;
                continue;
            }
            if stack.steps.is_empty() {
                return Ok(stack);
            }
            let steps = if self.gatherer.needs_steps() {
                stack::single_steps(repo, sources, items, &stack)?
            } else {
                Vec::new()
            };
            if defer(evidence::unsafe_in_tests(self.context, items, &steps)?, items) {
                continue;
            }
            // A rejected message is better known before the tests. Later rounds go by the same convention.
            // Tasks have titles of their own, and those ahead of a rejected one still land.
            if self.writes_messages() && self.plan.is_empty() && !matches!(self.run.goal.purpose, Purpose::Tasks) {
                self.messages.try_out(&mut self.judge.testbed.local.tester, || {
                    land::plan_commits(self.context, &stack, items)
                })?;
            }

            self.formatting.watch(items)?;
            let undone =
                format::undone_fixes(repo, &mut self.formatting, (self.run.tree()?, &*sources), items, &stack)?;
            if defer(undone.into_iter().map(|id| (id, Deferral::UndoneByFormatter)).collect(), items) {
                continue;
            }
            let formatted = self.formatted_stack(&stack, items)?;
            if options.target.snapshot().is_some() && self.defer_collisions(items, sources, &formatted)? {
                continue;
            }
            let formatting = RefCell::new(&mut self.formatting);
            let tree_with =
                |members: &[ItemId]| formatting.borrow_mut().tree(stack::tree_with(repo, sources, items, members)?);
            let (grouping, named_rules) = (options.grouping, &options.selection.only);
            let builder = RefCell::new(StackBuilder { repo, sources, inspector: &mut self.inspector, observer });
            let inseparable = || builder.borrow_mut().inseparable(items, &stack, grouping);
            let under_test = UnderTest {
                items,
                stack: &formatted,
                single_steps: &steps,
                grouping,
                named_rules,
                tree_with: &tree_with,
                inseparable: &inseparable,
            };
            let verdicts = test::find_failures(&mut self.judge, &under_test)?;
            if verdicts.is_empty() {
                let Self { gatherer, judge, .. } = self;
                if !defer(evidence::untested(options, gatherer, judge, items, &steps, formatted.tree)?, items) {
                    gatherer.accept(steps);
                    return Ok(stack);
                }
            }
            for (id, verdict) in verdicts {
                items[id].close(verdict);
                send_back(items, id);
            }
        }
    }

    /// The stack with each tree that could be tested as a whole formatted.
    fn formatted_stack(&mut self, stack: &Stack, items: &[Item]) -> Result<Stack> {
        let options = self.context.options;
        let mut formatted = Stack { tree: self.formatting.tree(stack.tree)?, ..stack.clone() };
        if options.tests.each_commit {
            let mut end = 0;
            for steps in stack.commits(items, options.grouping) {
                end += steps.len();
                formatted.steps[end - 1].tree = self.formatting.tree(stack.steps[end - 1].tree)?;
            }
        }
        Ok(formatted)
    }

    fn call_agents(&mut self, briefing: &Briefing<'_>, items: &mut [Item], sources: &mut Sources) -> Result<()> {
        let Context { repo, ui, .. } = self.context;
        self.tester().leave()?;
        ui.pause();
        agents::work(repo, briefing, items, sources, self.run.recorder)
    }
}

/// Whether there was any to defer.
fn defer(deferrals: Vec<(ItemId, Deferral)>, items: &mut [Item]) -> bool {
    let is_any = !deferrals.is_empty();
    for (id, reason) in deferrals {
        items[id].close(reason);
    }
    is_any
}

/// For a later look at what was tried.
fn keep_failed_diffs(items: &mut [Item], sources: &Sources) {
    for item in items.iter_mut().filter(|item| item.has_failed()) {
        let of_fixer = item.job.as_ref().and_then(|job| job.failed.last()?.diff.clone());
        let own = item.failed_change.take().filter(|change| !change.builds_on_others());
        item.failed_diff = of_fixer.or_else(|| Some(place::diff(&own?, sources))).or(item.failed_diff.take());
    }
}

/// Marks the stack's members as passed, and defers the losers of its overlaps.
fn accept(items: &mut [Item], stack: Stack) {
    for Overlap { loser, winner } in stack.overlaps {
        let reason =
            Deferral::Overlaps { winner: items[winner].finding_id.clone(), location: items[winner].location() };
        items[loser].close(reason);
    }
    for step in stack.steps {
        for id in step.items {
            let item = &mut items[id];
            if let State::Placed(change) = std::mem::take(&mut item.state) {
                item.state = State::Passed(Passed { change: Some(change), inspected: step.inspected.clone() });
            }
        }
    }
}

fn halt_on_failure(on_failure: OnFailure, items: &[Item]) -> Result<(), Halt> {
    let (way_on, counts): (WayOn, fn(&Item) -> bool) = match on_failure {
        OnFailure::KeepGoing => return Ok(()),
        OnFailure::HaltIfRequired => (WayOn::KeepGoing, |item| item.finding.severity.is_required()),
        OnFailure::Halt => (WayOn::DropAtomic, |_| true),
    };
    let counted = || items.iter().filter(|item| counts(item));
    if let Some(fault) = counted().find_map(|item| Some(item.fault(item.failure()?))) {
        return Err(RunHalt::FixFailed { fault, way_on }.into());
    }
    for item in counted() {
        let is_out_of_time = matches!(item.deferral(), Some(Deferral::OutOfTime | Deferral::FailedOnce(_)));
        if is_out_of_time || matches!(item.deferral(), Some(Deferral::FailedUnexplained(_))) {
            return Err(RunHalt::Unproven { location: item.location(), is_out_of_time }.into());
        }
    }
    Ok(())
}
