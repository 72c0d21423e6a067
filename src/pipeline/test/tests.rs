//! Tier 3 against a made-up project, in which a tree is the set of fixes that it has.

use std::path::PathBuf;

use anyhow::Result;

use super::{Judge, Trial, find_failures};
use crate::config::Settings;
use crate::model::halt::RunHalt;
use crate::model::{Halt, Inspected, Severity, TestsStatus, Tier};
use crate::pipeline::context::Purpose;
use crate::pipeline::item::{Item, ItemId, State};
use crate::pipeline::options::{Grouping, RedBase, TestOptions};
use crate::pipeline::stack::{Stack, Step};
use crate::repo::Id;
use crate::verify::detect::Detection;
use crate::verify::{Check, TestOutcome, TestRun, Testbed};

/// Byte `n` of the id says whether the tree has fix `n`.
fn tree(fixes: impl IntoIterator<Item = usize>) -> Id {
    let mut bytes = [0; 20];
    for fix in fixes {
        bytes[fix] = 1;
    }
    Id::from_bytes_or_panic(&bytes)
}

struct Project {
    /// Takes the command, and the fixes in the tree.
    is_red: fn(&str, &[usize]) -> bool,
    reads_the_changes: bool,
    runs: usize,
}

impl Testbed for Project {
    fn detect(&self, _: Id) -> Result<Detection> {
        Ok(Detection::Found("suite".into()))
    }

    fn test(&mut self, check: &Check, tree: Id, _: &str) -> Result<TestRun> {
        self.runs += usize::from(check.is_suite());
        let fixes: Vec<usize> = (0..20).filter(|&fix| tree.as_bytes()[fix] == 1).collect();
        let outcome = if (self.is_red)(check.command(), &fixes) { TestOutcome::Failed } else { TestOutcome::Passed };
        Ok(TestRun { outcome, log: PathBuf::new(), results: None })
    }

    fn test_today(&mut self, check: &Check, tree: Id, purpose: &str) -> Result<TestRun> {
        self.test(check, tree, purpose)
    }

    fn break_changes(&self, _: Id, after: Id) -> Result<Option<Id>> {
        Ok(Some(after))
    }

    fn notices(&mut self, _: &Check, _: Id) -> Result<bool> {
        Ok(self.reads_the_changes)
    }

    fn suite_runs(&self) -> usize {
        self.runs
    }
}

fn judge(options: TestOptions, is_red: fn(&str, &[usize]) -> bool) -> Judge<Project> {
    let project = Project { is_red, reads_the_changes: true, runs: 0 };
    Judge::new(project, &Settings::default(), &options, &Purpose::Findings, tree([]))
}

fn items(count: usize) -> Vec<Item> {
    (0..count).map(|at| Item { id: ItemId(at), ..Item::default() }).collect()
}

fn blamed(judge: &mut Judge<Project>, items: &[Item]) -> Result<Vec<usize>> {
    let step = |at: usize| Step { items: vec![ItemId(at)], tree: tree(0..=at), inspected: Inspected::Parses };
    let stack = Stack { steps: (0..items.len()).map(step).collect(), tree: tree(0..items.len()), overlaps: Vec::new() };
    let tree_with = |members: &[ItemId]| Ok(tree(members.iter().map(|id| id.0)));
    let failures =
        find_failures(judge, &Trial { items, stack: &stack, grouping: Grouping::Finding, tree_with: &tree_with })?;
    Ok(failures.into_iter().map(|(id, _)| id.0).collect())
}

#[test]
fn a_green_stack_costs_one_run() {
    let mut judge = judge(TestOptions::default(), |_, _| false);
    assert_eq!(blamed(&mut judge, &items(8)).unwrap(), [0; 0]);
    assert_eq!(judge.summary().runs, 1);
}

#[test]
fn of_two_fixes_that_clash_the_optional_one_is_blamed() {
    let mut items = items(8);
    items[6].finding.severity = Severity::MustFix;
    let mut judge = judge(TestOptions::default(), |_, fixes| fixes.contains(&2) && fixes.contains(&6));
    assert_eq!(blamed(&mut judge, &items).unwrap(), [2]);
}

#[test]
fn a_red_base_halts_and_blames_nothing() {
    let error = blamed(&mut judge(TestOptions::default(), |_, _| true), &items(3)).unwrap_err();
    assert!(matches!(Halt::from(error), Halt::Run(halt) if matches!(*halt, RunHalt::RedBase { .. })));
}

#[test]
fn where_a_red_base_is_expected_the_fix_that_keeps_it_red_is_blamed() {
    let options = TestOptions { red_base: RedBase::Expected, ..TestOptions::default() };
    let mut judge = judge(options, |_, fixes| !fixes.contains(&0) || fixes.contains(&1));
    assert_eq!(blamed(&mut judge, &items(3)).unwrap(), [1]);
}

#[test]
fn testing_each_commit_finds_a_break_that_a_later_fix_hides() {
    let is_red: fn(&str, &[usize]) -> bool = |_, fixes| fixes.contains(&1) && !fixes.contains(&3);
    assert_eq!(blamed(&mut judge(TestOptions::default(), is_red), &items(4)).unwrap(), [0; 0]);
    let options = TestOptions { each_commit: true, ..TestOptions::default() };
    assert_eq!(blamed(&mut judge(options, is_red), &items(4)).unwrap(), [1]);
}

#[test]
fn a_fix_that_breaks_anothers_own_check_is_blamed_and_the_owner_is_not() {
    let mut items = items(4);
    items[0].finding.verify_cmd = Some("own".into());
    let mut judge =
        judge(TestOptions::default(), |command, fixes| command == "own" && (!fixes.contains(&0) || fixes.contains(&2)));
    assert_eq!(blamed(&mut judge, &items).unwrap(), [2]);
}

#[test]
fn a_suite_that_misses_the_canary_gives_no_tier_3() {
    for (reads, status, tier) in
        [(true, TestsStatus::Green, Tier::Tests), (false, TestsStatus::NotExercised, Tier::Syntax)]
    {
        let mut judge = judge(TestOptions::default(), |_, _| false);
        judge.testbed.reads_the_changes = reads;
        let mut item = Item { state: State::passed_elsewhere(Inspected::Parses), ..Item::default() };
        judge.conclude(tree([0]), &[&item]).unwrap();
        judge.verify(&mut item);
        assert_eq!((judge.summary().status, item.verdict().unwrap().tier()), (status, Some(tier)));
    }
}
