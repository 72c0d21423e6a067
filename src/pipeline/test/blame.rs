//! Runs each check on a stack, and blames the fixes that fail it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::judge::{Comparison, Judge};
use super::search::Search;
use crate::model::{Failure, Tier};
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::Grouping;
use crate::pipeline::stack::{Stack, Step};
use crate::repo::Id;
use crate::verify::{Check, Mentions, TestRun, Testbed, log};

/// When more fixes than this share a `verify_cmd`, it is first run without them: red there too, it guides no search.
const MOST_TO_TRY_BLINDLY: usize = 16;

/// On a red base only a pass tells anything, so each of this many fixes at most is left out in turn.
const MOST_TO_LEAVE_OUT: usize = 6;

const SEARCHING: &str = "searching for the bad fix";

/// The fixes under test.
pub struct Trial<'a> {
    pub items: &'a [Item],
    pub stack: &'a Stack,
    pub grouping: Grouping,
    /// Builds the tree that has just these members of the stack.
    pub tree_with: &'a dyn Fn(&[ItemId]) -> Result<Id>,
}

struct Culprit {
    id: ItemId,
    run: TestRun,
    /// Names the check, where that is not the suite.
    heading: Option<String>,
}

/// The fixes that fail the first check that any fails. The caller stacks the others again.
pub fn find_failures<T: Testbed>(judge: &mut Judge<T>, trial: &Trial<'_>) -> Result<Vec<(ItemId, Failure)>> {
    if judge.options().skip {
        return Ok(Vec::new());
    }
    let mut members = trial.stack.members();
    // Of two fixes that are bad only together, the later one is blamed: let that be the optional one.
    members.sort_by_key(|&id| !trial.is_required(id));
    let culprits = Blamer { judge, trial, members }.culprits()?;

    let tiers: BTreeMap<ItemId, Tier> =
        trial.stack.steps.iter().flat_map(|step| step.items.iter().map(|&id| (id, step.inspected.tier()))).collect();
    let mut failures = Vec::new();
    for Culprit { id, run, heading } in culprits {
        let lines: Vec<String> = heading.into_iter().chain([judge.condemn(&run)]).collect();
        failures.push((id, Failure::tests(tiers[&id], log::first_lines(&lines.join("\n")), run.log)));
    }
    Ok(failures)
}

impl Trial<'_> {
    fn is_required(&self, id: ItemId) -> bool {
        self.items[id].finding.severity.is_required()
    }

    /// The optional fixes of `batch` whose lines the failure's output names, or else whose files.
    fn suspects(&self, run: &TestRun, batch: &[ItemId]) -> Vec<ItemId> {
        let mentions = Mentions::new(&log::read(&run.log));
        let closeness = |id: ItemId| {
            let item = &self.items[id];
            item.paths().map(|path| mentions.closeness(path, item.finding.line)).max().unwrap_or(0)
        };
        let optional = batch.iter().copied().filter(|&id| !self.is_required(id));
        let scored: Vec<(ItemId, u8)> = optional.map(|id| (id, closeness(id))).collect();
        let closest = scored.iter().map(|&(_, score)| score).max().unwrap_or(0);
        scored.into_iter().filter(|&(_, score)| score > 0 && score == closest).map(|(id, _)| id).collect()
    }
}

struct Blamer<'a, T> {
    judge: &'a mut Judge<T>,
    trial: &'a Trial<'a>,
    /// The stack's items, the required ones first.
    members: Vec<ItemId>,
}

impl<T: Testbed> Blamer<'_, T> {
    fn culprits(mut self) -> Result<Vec<Culprit>> {
        let mut culprits = self.own_checks()?;
        let fixes: Vec<&Item> = self.members.iter().map(|&id| &self.trial.items[id]).collect();
        if culprits.is_empty()
            && let Some(suite) = self.judge.suite_for(&fixes)?
        {
            culprits =
                if self.judge.options().each_commit { self.each_commit(&suite)? } else { self.whole_stack(&suite)? };
        }
        if !culprits.is_empty() {
            return Ok(culprits);
        }
        for command in self.judge.options().also.clone() {
            let culprits = self.whole_stack(&Check::Own(command.clone()))?;
            if !culprits.is_empty() {
                self.judge.set_failed_check(Some(&command));
                return Ok(headed(culprits, &format!("failed: {command}")));
            }
            self.judge.set_failed_check(None);
        }
        Ok(Vec::new())
    }

    fn tree_with(&self, members: &[ItemId]) -> Result<Id> {
        (self.trial.tree_with)(members)
    }

    fn whole_stack(&mut self, check: &Check) -> Result<Vec<Culprit>> {
        let base = self.tree_with(&[])?;
        let whole = match self.judge.compare(check, base, self.trial.stack.tree, "all fixes")? {
            Comparison::NoWorse => return Ok(Vec::new()),
            Comparison::BothFail { run, .. } => return self.on_red_base(check, &run),
            Comparison::Worse(run) => run,
        };
        let required = self.members.iter().filter(|&&id| self.trial.is_required(id)).count();
        let mut search = Search::new(self.members.clone(), required, whole);
        while let Some(set) = search.next_trial(|run, batch| self.trial.suspects(run, batch)) {
            let tree = self.tree_with(&set)?;
            search.tell(self.judge.compare(check, base, tree, SEARCHING)?.failure());
        }
        Ok(search.culprits().into_iter().map(|(id, run)| Culprit { id, run, heading: None }).collect())
    }

    /// The fixes were to mend a red base, and `whole` shows that together they do not.
    fn on_red_base(&mut self, check: &Check, whole: &TestRun) -> Result<Vec<Culprit>> {
        if (2..=MOST_TO_LEAVE_OUT).contains(&self.members.len()) {
            for suspect in self.members.clone().into_iter().rev() {
                let tree = self.tree_with(&self.members_except(&[suspect]))?;
                if self.judge.failure(check, tree, SEARCHING)?.is_none() {
                    return Ok(all_of(&[suspect], whole));
                }
            }
        }
        // No fix can be singled out. Those that may try again do; if none may, all fail.
        let may_retry = |id: &ItemId| self.trial.items[*id].job.as_ref().is_some_and(|job| job.has_another_try());
        let retrying: Vec<ItemId> = self.members.iter().copied().filter(may_retry).collect();
        Ok(all_of(if retrying.is_empty() { &self.members } else { &retrying }, whole))
    }

    fn members_except(&self, left_out: &[ItemId]) -> Vec<ItemId> {
        self.members.iter().copied().filter(|id| !left_out.contains(id)).collect()
    }

    /// Blames the step that turns the first red commit red.
    fn each_commit(&mut self, suite: &Check) -> Result<Vec<Culprit>> {
        let base = self.tree_with(&[])?;
        let commits: Vec<&[Step]> = self.trial.stack.commits(self.trial.items, self.trial.grouping).collect();
        for (number, mut steps) in commits.iter().copied().enumerate() {
            let purpose = format!("commit {} of {}", number + 1, commits.len());
            let mut failure_after = |steps: &[Step]| -> Result<Option<TestRun>> {
                let tree = steps.last().map_or(base, |step| step.tree);
                Ok(self.judge.compare(suite, base, tree, &purpose)?.failure())
            };
            let Some(mut run) = failure_after(steps)? else { continue };
            while steps.len() > 1 {
                let (earlier, later) = steps.split_at(steps.len() / 2);
                match failure_after(earlier)? {
                    Some(sooner) => {
                        steps = earlier;
                        run = sooner;
                    }
                    None => steps = later,
                }
            }
            return Ok(all_of(&steps[0].items, &run));
        }
        Ok(Vec::new())
    }

    /// Runs each distinct `verify_cmd` once.
    fn own_checks(&mut self) -> Result<Vec<Culprit>> {
        let mut owners_of = BTreeMap::<&str, Vec<ItemId>>::new();
        for &id in &self.members {
            if let Some(command) = &self.trial.items[id].finding.verify_cmd {
                owners_of.entry(command).or_default().push(id);
            }
        }
        let mut culprits = Vec::<Culprit>::new();
        for (command, owners) in owners_of {
            // A check that has lost one of its fixes is run again on the next stack.
            if culprits.iter().any(|culprit| owners.contains(&culprit.id)) {
                continue;
            }
            let check = Check::Own(command.to_owned());
            let whole = self.judge.testbed.test(&check, self.trial.stack.tree, "verify_cmd")?;
            if !whole.passed() {
                culprits.extend(self.blame_for_own(&check, &owners, whole)?);
            }
        }
        Ok(culprits)
    }

    /// A `verify_cmd` may be red on the base, so the search starts from the fixes that it belongs to.
    fn blame_for_own(&mut self, check: &Check, owners: &[ItemId], whole: TestRun) -> Result<Vec<Culprit>> {
        let others = self.members_except(owners);
        let on_their_own = if others.is_empty() { Some(whole.clone()) } else { self.own_failure(check, owners)? };
        let (mut culprits, heading) = match on_their_own {
            None => {
                let owner = &self.trial.items[owners[0]].finding_id;
                let heading = format!("breaks the verify_cmd of {owner}: {}", check.command());
                (self.search_own(check, owners, others, whole)?, heading)
            }
            Some(run) => {
                let is_hopeless = owners.len() == 1
                    || (owners.len() > MOST_TO_TRY_BLINDLY && self.own_failure(check, &[])?.is_some());
                let found =
                    if is_hopeless { all_of(owners, &run) } else { self.search_own(check, &[], owners.to_vec(), run)? };
                (found, format!("verify_cmd failed: {}", check.command()))
            }
        };
        // The search met no failure that came back. If the whole stack fails once more, the check is not to be trusted.
        if culprits.is_empty()
            && let Some(again) = self.own_failure(check, &self.members.clone())?
        {
            culprits = all_of(owners, &again);
        }
        Ok(headed(culprits, &heading))
    }

    /// Searches among `suspects`, with `kept` in every trial.
    fn search_own(
        &mut self,
        check: &Check,
        kept: &[ItemId],
        suspects: Vec<ItemId>,
        run: TestRun,
    ) -> Result<Vec<Culprit>> {
        let mut search = Search::new(suspects, 0, run);
        while let Some(set) = search.next_trial(|_, _| Vec::new()) {
            search.tell(self.own_failure(check, &[&set, kept].concat())?);
        }
        Ok(search.culprits().into_iter().map(|(id, run)| Culprit { id, run, heading: None }).collect())
    }

    fn own_failure(&mut self, check: &Check, members: &[ItemId]) -> Result<Option<TestRun>> {
        let tree = self.tree_with(members)?;
        self.judge.failure(check, tree, "verify_cmd")
    }
}

fn all_of(ids: &[ItemId], run: &TestRun) -> Vec<Culprit> {
    ids.iter().map(|&id| Culprit { id, run: run.clone(), heading: None }).collect()
}

fn headed(culprits: Vec<Culprit>, heading: &str) -> Vec<Culprit> {
    culprits.into_iter().map(|culprit| Culprit { heading: Some(heading.to_owned()), ..culprit }).collect()
}
