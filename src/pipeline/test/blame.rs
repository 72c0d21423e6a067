//! Runs each check on a stack, and gives a verdict to the fixes that cannot stay in it.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::finder::{Culprit, CulpritFinder, Flake, SEARCHING, SearchScope};
use super::flakes::Cause;
use super::judge::{Comparison, Judge};
use super::own::breaks_check_of;
use super::query::{Query, Regression};
use super::under_test::{Group, UnderTest};
use crate::model::{Deferral, Failure, TestsStatus, Tier, Verdict};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::stack::Step;
use crate::verify::{Check, Job, OutOfTime, Testbed, Trust, log};

/// On a red base only a pass tells anything, so each of this many fixes at most is left out in turn.
const MOST_TO_LEAVE_OUT: usize = 6;
/// A check whose results change more often than this within one stack is given up on.
const MOST_FLAKES: usize = 8;

/// The verdicts of the fixes that fall to the first check that any fails. The caller stacks the others again.
pub fn find_failures<T: Testbed>(
    judge: &mut Judge<T>,
    under_test: &UnderTest<'_>,
) -> Result<BTreeMap<ItemId, Verdict>> {
    if judge.options.skip {
        return Ok(BTreeMap::new());
    }
    // What a search has left must be confirmed before it can land, even if the time is over.
    judge.deadline = judge.options.deadline.filter(|_| !judge.history.follows_search);
    let mut stack_check =
        StackCheck { finder: CulpritFinder::new(judge, under_test), groups: under_test.groups(), check: None };
    let outcome = stack_check.run_checks();
    stack_check.finder.judge.deadline = None;
    match outcome {
        Err(error) if error.is::<OutOfTime>() => stack_check.defer_the_unproven(),
        other => other?,
    }
    let verdicts = stack_check.verdicts();
    if verdicts.is_empty() {
        for item in under_test.stack.members().into_iter().map(|id| &under_test.items[id]) {
            let own = item.finding.verify_cmd.iter().map(|command| (command.clone(), item.finding_id.clone()));
            judge.history.standing_checks.extend(own);
        }
        judge.history.follows_search = false;
    }
    Ok(verdicts)
}

struct StackCheck<'a, T> {
    finder: CulpritFinder<'a, T>,
    groups: Vec<Group>,
    /// The check that ran last, unless that was a finding's own.
    check: Option<Check>,
}

impl<T: Testbed> StackCheck<'_, T> {
    fn has_verdicts(&self) -> bool {
        !(self.finder.culprits.is_empty() && self.finder.set_aside.is_empty() && self.finder.deferred.is_empty())
    }

    fn run_checks(&mut self) -> Result<()> {
        let (under_test, history) = (self.finder.under_test, &self.finder.judge.history);
        let is_of_bad_rule =
            |group: &&Group| under_test.rule_of(group).is_some_and(|it| history.rules_set_aside.contains(it));
        self.finder.set_aside = self.groups.iter().filter(is_of_bad_rule).flatten().copied().collect();
        if self.has_verdicts() {
            return Ok(());
        }
        self.finder.run_own_checks()?;
        let standing = self.finder.judge.history.standing_checks.clone();
        for (command, owner) in standing {
            let check = Check::Own(command);
            self.run_further(&check, &breaks_check_of(&owner, &check))?;
        }
        if self.has_verdicts() {
            return Ok(());
        }
        let fixes: Vec<&Item> = self.groups.iter().flatten().map(|&id| &under_test.items[id]).collect();
        for check in self.finder.judge.checks(&fixes, under_test.tree(&[])?, under_test.stack.tree)? {
            let check = self.without_red_linters(check, &fixes)?;
            self.run_check(&check)?;
            if self.has_verdicts() {
                return Ok(());
            }
        }
        for command in self.finder.judge.options.also.clone() {
            if self.run_further(&Check::Own(command.clone()), &format!("failed: {command}"))? {
                self.finder.judge.reason = Some(format!("`{command}` failed"));
            }
        }
        Ok(())
    }

    /// Runs a check that is not one of the project's suites, unless another has failed. True if it blames a fix.
    fn run_further(&mut self, check: &Check, heading: &str) -> Result<bool> {
        if self.has_verdicts() {
            return Ok(false);
        }
        self.run_check(check)?;
        self.finder.head(0, heading);
        Ok(self.has_verdicts())
    }

    /// A test script that lints is red on the base of a linter's fixes. Then its other steps judge them.
    fn without_red_linters(&mut self, check: Check, fixes: &[&Item]) -> Result<Check> {
        let (judge, base) = (&mut *self.finder.judge, self.finder.under_test.tree(&[])?);
        let are_linters = judge.options.lints_last || fixes.iter().all(|item| item.finding.from_linter);
        let Some(suite) = check.suite().filter(|_| are_linters) else { return Ok(check) };
        let (mut part, tests_alone) = (suite.without_linters(), suite.tests_alone());
        if tests_alone.is_none() && part.is_none() || !judge.is_red_on(&check, base)? {
            return Ok(check);
        }
        // A build may lint too. But tests that are red without it may only miss it, which would hide the real failure.
        if let Some(alone) = tests_alone.filter(|alone| Some(alone) != part.as_ref())
            && judge.is_red_on(&part.clone().map_or(check.clone(), Check::from), base)?
            && !judge.is_red_on(&alone.clone().into(), base)?
        {
            part = Some(alone);
        }
        let Some(part) = part else { return Ok(check) };
        judge.suites().reduce(&check, part.clone());
        Ok(part.into())
    }

    /// Ends when the stack passes `check`, or some fixes have their verdicts.
    fn run_check(&mut self, check: &Check) -> Result<()> {
        self.check = Some(check.clone());
        self.finder.cleared.clear();
        let query = Query::whole(check, self.finder.under_test.tree(&[])?);
        let mut flakes = 0;
        loop {
            let is_each = self.finder.judge.options.each_commit && check.suite().is_some();
            let flake = if is_each { self.each_commit(&query)? } else { self.whole_stack(&query)? };
            if let Some(flake) = flake {
                flakes += 1;
                self.finder.culprits.clear();
                self.finder.set_aside.clear();
                self.finder.cleared.clear();
                self.explain(&flake, flakes <= MOST_FLAKES)?;
            } else if !self.excuse_lost_tests(&query) {
                return Ok(());
            }
            if self.has_verdicts() {
                return Ok(());
            }
        }
    }

    /// Takes the culprits back that may land with tests lost. True if there were any.
    fn excuse_lost_tests(&mut self, query: &Query) -> bool {
        let CulpritFinder { judge, under_test, culprits, set_aside, .. } = &mut self.finder;
        let before = culprits.len();
        culprits.retain(|Culprit { group, failure, .. }| {
            let paths = group.iter().flat_map(|&id| under_test.items[id].written_paths());
            !judge.excuses(&query.check, query.base, failure, group, paths)
        });
        if culprits.len() == before {
            return false;
        }
        // They no longer count against their rule.
        set_aside.clear();
        true
    }

    /// Leaves verdicts unless the suite is flaky by itself.
    fn explain(&mut self, flake: &Flake, may_investigate: bool) -> Result<()> {
        let members: HashSet<&ItemId> = flake.members.iter().collect();
        let suspects: Vec<Group> = self.groups.iter().filter(|group| members.contains(&group[0])).cloned().collect();
        let is_explained = may_investigate
            && self.finder.searching(|finder| match finder.find_cause(flake)? {
                Cause::Suite => Ok(true),
                Cause::Unknown => Ok(false),
                Cause::Fix { query, failure, passes } => {
                    finder.search(&SearchScope { passes, ..SearchScope::new(&query, &suspects) }, *failure)?;
                    finder.head(0, "flaky: it fails now and then with this fix, and never did without");
                    Ok(!finder.culprits.is_empty())
                }
            })?;
        if is_explained {
            return Ok(());
        }
        let check = &flake.query.check;
        if suspects.is_empty() && may_investigate {
            self.finder.judge.note_flaky_suite(check, &flake.failure.failed_tests);
            return Ok(());
        }
        let unproven = if suspects.is_empty() { self.groups.concat() } else { suspects.concat() };
        self.finder.defer_unexplained(&unproven, check);
        Ok(())
    }

    fn whole_stack(&mut self, query: &Query) -> Result<Option<Flake>> {
        let Query { check, base, .. } = query;
        match self.finder.judge.compare(check, *base, self.finder.under_test.stack.tree, "all fixes")? {
            Comparison::NoWorse => Ok(None),
            Comparison::BothFail { failure, .. } => self.on_red_base(check, &failure).map(|()| None),
            Comparison::Worse(failure) => {
                self.groups = self.finder.under_test.groups_to_search()?;
                self.finder.searching(|finder| {
                    let flake = finder.search_by_test(query, &self.groups, &failure)?;
                    if flake.is_some() || !finder.culprits.is_empty() || !finder.set_aside.is_empty() {
                        return Ok(flake);
                    }
                    finder.search(&SearchScope::new(query, &self.groups), failure)
                })
            }
        }
    }

    /// The fixes were to mend a red base, and `whole` shows that together they do not.
    fn on_red_base(&mut self, check: &Check, whole: &Regression) -> Result<()> {
        let under_test = self.finder.under_test;
        if (2..=MOST_TO_LEAVE_OUT).contains(&self.groups.len()) {
            for suspect in self.groups.iter().rev() {
                let others: Vec<ItemId> = self.groups.iter().filter(|it| *it != suspect).flatten().copied().collect();
                if self.finder.judge.run_check(check, under_test.tree(&others)?, SEARCHING)?.is_none() {
                    self.finder.blame([suspect.clone()], whole);
                    return Ok(());
                }
            }
        }
        // No fix can be singled out. Those that may try again do; if none may, all fail.
        let may_retry = |id: &ItemId| under_test.items[*id].job.as_ref().is_some_and(|job| job.has_another_try());
        let retrying: Vec<ItemId> = self.groups.concat().into_iter().filter(may_retry).collect();
        self.finder.blame([if retrying.is_empty() { self.groups.concat() } else { retrying }], whole);
        Ok(())
    }

    /// Blames the step that turns the first red commit red.
    fn each_commit(&mut self, query: &Query) -> Result<Option<Flake>> {
        let CulpritFinder { judge, under_test, cleared, .. } = &mut self.finder;
        let commits: Vec<&[Step]> = under_test.stack.commits(under_test.items, under_test.grouping).collect();
        let items_of = |steps: &[Step]| steps.iter().flat_map(|step| step.items.clone()).collect::<Vec<ItemId>>();
        cleared.clear();
        for (number, steps) in commits.iter().copied().enumerate() {
            let purpose = format!("commit {} of {}", number + 1, commits.len());
            let mut failure_of = |tree| -> Result<Option<Regression>> {
                Ok(judge.compare(&query.check, query.base, tree, &purpose)?.failure())
            };
            let mut red_tree = steps.last().map_or(query.base, |step| step.tree);
            let Some(mut failure) = failure_of(red_tree)? else {
                cleared.extend(items_of(steps));
                continue;
            };
            let in_commit: HashSet<ItemId> = items_of(steps).into_iter().collect();
            let mut groups = (under_test.inseparable)()?;
            for group in &mut groups {
                group.retain(|id| in_commit.contains(id));
            }
            groups.retain(|group| !group.is_empty());
            while groups.len() > 1 {
                let later = groups.split_off(groups.len() / 2);
                let tree = under_test.tree(&[cleared.clone(), groups.concat()].concat())?;
                if let Some(sooner) = failure_of(tree)? {
                    (failure, red_tree) = (sooner, tree);
                } else {
                    cleared.extend(groups.concat());
                    groups = later;
                }
            }
            let again = Job { trust: Trust::Nothing, ..query.job(red_tree, &purpose) };
            if !failure.run.timed_out() && judge.ask(query, again)?.is_none() {
                let members = [cleared.clone(), groups.concat()].concat();
                return Ok(Some(Flake { query: query.clone(), members, failure }));
            }
            self.finder.blame(groups, &failure);
            break;
        }
        Ok(None)
    }

    fn defer_the_unproven(&mut self) {
        let blamed = self.finder.culprits.iter().flat_map(|culprit| &culprit.group);
        let judged: HashSet<&ItemId> = blamed.chain(&self.finder.set_aside).collect();
        let members = self.groups.concat();
        let cleared: HashSet<&ItemId> = self.finder.cleared.iter().collect();
        // With nothing to drop, the next stack would be this one again.
        let drops_nothing = judged.is_empty() && cleared.len() == members.len();
        let unproven = members.iter().filter(|id| !judged.contains(id) && (drops_nothing || !cleared.contains(id)));
        let reason = |id: ItemId| match self.finder.unconfirmed.iter().find(|it| it.group.contains(&id)) {
            Some(Culprit { failure, .. }) => Deferral::FailedOnce(failure.failed_tests.clone()),
            None => Deferral::OutOfTime,
        };
        let deferred: Vec<_> = unproven.map(|&id| (id, reason(id))).collect();
        self.finder.deferred.extend(deferred);
        let judge = &mut *self.finder.judge;
        judge.testbed.keep_trials();
        // The status and the reason are settled anew if any fix lands.
        judge.reason = Some("stopped at --max-time".to_owned());
        if let Some(check) = self.check.as_ref().filter(|_| judge.status == TestsStatus::Red) {
            judge.suites().set_status(check, TestsStatus::Red);
        }
    }

    fn verdicts(self) -> BTreeMap<ItemId, Verdict> {
        let CulpritFinder { judge, under_test, culprits, set_aside, deferred, .. } = self.finder;
        let mut verdicts: BTreeMap<ItemId, Verdict> = deferred.into_iter().map(|(id, it)| (id, it.into())).collect();
        for id in set_aside {
            let rule = under_test.items[id].finding.rule.clone().unwrap_or_default();
            judge.history.rules_set_aside.insert(rule.clone());
            verdicts.insert(id, Deferral::RuleSetAside(rule).into());
        }
        let steps = under_test.stack.steps.iter();
        let tiers: BTreeMap<ItemId, Tier> =
            steps.flat_map(|step| step.items.iter().map(|&id| (id, step.inspected.tier()))).collect();
        // The next stack is tested whatever the time, if it is what a search has left of this one.
        judge.history.follows_search |= !culprits.is_empty() || !self.finder.cleared.is_empty();
        judge.history.follows_search &= verdicts.len() < tiers.len();
        let check = self.check.unwrap_or(Check::Own(String::new()));
        for Culprit { group, failure, heading } in culprits {
            let lines: Vec<String> = heading.into_iter().chain([judge.record_failure(&check, &failure)]).collect();
            let evidence = log::first_lines(&lines.join("\n"));
            for id in group {
                let failure =
                    Failure::tests(tiers[&id], &evidence, failure.run.log.clone(), failure.failed_tests.clone());
                verdicts.insert(id, failure.into());
            }
        }
        verdicts
    }
}
