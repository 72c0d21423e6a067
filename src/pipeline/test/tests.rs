//! Tier 3 against a made-up project, in which a tree is the set of fixes that it has.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Judge, UnderTest, find_failures};
use crate::config::Settings;
use crate::model::halt::RunHalt;
use crate::model::{Deferral, Halt, Inspected, RepoPath, RunCounts, SearchNews, Severity, Verdict};
use crate::pipeline::context::Purpose;
use crate::pipeline::item::{Item, ItemId};
use crate::pipeline::options::{Grouping, RedBase, TestOptions};
use crate::pipeline::stack::{Stack, Step};
use crate::repo::Id;
use crate::verify::runner::{Checks, Results, Suite};
use crate::verify::{Job, OutOfTime, TestOutcome, TestRun, Testbed, Trust};

/// Bit `n` of the id says whether the tree has fix `n`. The last one keeps it from being the null id.
fn tree(fixes: impl IntoIterator<Item = usize>) -> Id {
    let mut bytes = [0; 20];
    for fix in fixes.into_iter().chain([159]) {
        bytes[fix / 8] |= 1 << (fix % 8);
    }
    Id::from_bytes_or_panic(&bytes)
}

/// One test's run, or the whole command's where the project names no tests.
struct Case<'a> {
    command: &'a str,
    test: usize,
    /// How many other tests run with it.
    beside: usize,
    /// Counts every case so far, from 1.
    run: usize,
    fixes: &'a [usize],
    /// From 0 to 99, and different each time.
    luck: u64,
}

impl Case<'_> {
    fn has(&self, fix: usize) -> bool {
        self.fixes.contains(&fix)
    }
}

struct Project {
    is_red: fn(&Case) -> bool,
    /// How many tests it names.
    tests: usize,
    /// A deadline comes after this many runs.
    runs_in_time: usize,
    seed: u64,
    tests_executed: usize,
    passes: HashMap<String, TestRun>,
    counts: RunCounts,
}

impl Project {
    fn fails(&mut self, job: &Job, test: usize) -> bool {
        let fixes: Vec<usize> = (0..159).filter(|fix| job.tree.as_bytes()[fix / 8] >> (fix % 8) & 1 == 1).collect();
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.tests_executed += 1;
        let (command, luck) = (&job.check.command(), (self.seed >> 33) % 100);
        (self.is_red)(&Case {
            command,
            test,
            beside: job.only.map_or(self.tests, <[String]>::len).saturating_sub(1),
            run: self.tests_executed,
            fixes: &fixes,
            luck,
        })
    }

    fn results(&mut self, job: &Job) -> Results {
        let mut results = Results { is_complete: true, ..Results::default() };
        for test in 0..self.tests {
            let name = format!("test_{test}");
            if job.only.is_none_or(|only| only.contains(&name)) {
                if self.fails(job, test) { &mut results.failed } else { &mut results.passed }.insert(name);
            }
        }
        Results { passed_count: Some(results.passed.len()), failed_count: Some(results.failed.len()), ..results }
    }
}

impl Testbed for Project {
    fn detect(&self, _: Id, _: Option<&str>) -> Result<Checks> {
        let mut checks = Checks::default();
        checks.suites.push(Suite::plain("suite"));
        Ok(checks)
    }

    fn changed_paths(&self, _: Id, _: Id) -> Result<Vec<RepoPath>> {
        Ok(Vec::new())
    }

    fn can_choose(&self, _: &Suite, _: &[String]) -> bool {
        true
    }

    fn run(&mut self, job: &Job) -> Result<TestRun> {
        let key = format!("{} {} {:?}", job.check.key(), job.tree, job.only);
        if let Some(run) = self.passes.get(&key).filter(|_| job.trust != Trust::Nothing) {
            return Ok(run.clone());
        }
        if job.deadline.is_some() && self.counts.tests >= self.runs_in_time {
            return Err(OutOfTime.into());
        }
        self.counts.add("test", job.check.runs_tests(), job.only.is_none());
        let results = (self.tests > 0).then(|| self.results(job));
        let is_red = results.as_ref().map_or_else(|| self.fails(job, 0), |results| !results.failed.is_empty());
        let outcome = if is_red { TestOutcome::Failed } else { TestOutcome::Passed };
        let run = TestRun { outcome, log: PathBuf::new(), results, took: Duration::ZERO };
        if is_red {
            self.passes.remove(&key)
        } else {
            self.passes.insert(key, run.clone())
        };
        Ok(run)
    }

    fn width(&self) -> usize {
        1
    }

    fn has_result(&mut self, _: &Job) -> Result<bool> {
        Ok(false)
    }

    fn run_ahead(&mut self, _: &[Job]) -> Result<()> {
        Ok(())
    }

    fn begin_search(&mut self) {}

    fn keep_trials(&mut self) {}

    fn announce(&self, _: SearchNews) {}

    fn end_search(&mut self, _: SearchNews) {}

    fn counts(&self) -> &RunCounts {
        &self.counts
    }
}

fn judge_with(options: TestOptions, tests: usize, is_red: fn(&Case) -> bool) -> Judge<Project> {
    let project = Project {
        is_red,
        tests,
        runs_in_time: usize::MAX,
        seed: 0,
        tests_executed: 0,
        passes: HashMap::new(),
        counts: RunCounts::default(),
    };
    Judge::new(project, &Settings::default(), &options, &Purpose::Findings, tree([]))
}

fn judge(is_red: fn(&Case) -> bool) -> Judge<Project> {
    judge_with(TestOptions::default(), 0, is_red)
}

fn items(count: usize) -> Vec<Item> {
    (0..count).map(|at| Item { id: ItemId(at), ..Item::default() }).collect()
}

/// Stacks and tests until what is left passes, as a round does.
fn verdicts(judge: &mut Judge<Project>, items: &[Item]) -> Result<BTreeMap<usize, Verdict>> {
    let mut verdicts = BTreeMap::new();
    loop {
        let left: Vec<usize> = (0..items.len()).filter(|at| !verdicts.contains_key(at)).collect();
        let up_to = |last: usize| tree(left.iter().copied().filter(|&at| at <= last));
        let step = |&at: &usize| Step { items: vec![ItemId(at)], tree: up_to(at), inspected: Inspected::Parses };
        let stack = Stack { steps: left.iter().map(step).collect(), tree: up_to(usize::MAX), overlaps: Vec::new() };
        let tree_with = |members: &[ItemId]| Ok(tree(members.iter().map(|id| id.0)));
        let inseparable = || Ok(left.iter().map(|&at| vec![ItemId(at)]).collect());
        let under_test = UnderTest {
            items,
            stack: &stack,
            single_steps: &[],
            grouping: Grouping::Finding,
            named_rules: &[],
            tree_with: &tree_with,
            inseparable: &inseparable,
        };
        let more = if left.is_empty() { BTreeMap::new() } else { find_failures(judge, &under_test)? };
        if more.is_empty() {
            return Ok(verdicts);
        }
        verdicts.extend(more.into_iter().map(|(id, verdict)| (id.0, verdict)));
    }
}

fn blamed(judge: &mut Judge<Project>, items: &[Item]) -> Result<Vec<usize>> {
    Ok(verdicts(judge, items)?.into_iter().filter(|(_, it)| it.status().is_failure()).map(|(at, _)| at).collect())
}

#[test]
fn a_green_stack_costs_a_run_and_one_of_its_base() {
    let mut judge = judge(|_| false);
    assert_eq!(blamed(&mut judge, &items(8)).unwrap(), [0; 0]);
    assert_eq!(judge.summary().runs, 2);
}

#[test]
fn of_two_fixes_that_clash_the_optional_one_is_blamed() {
    let mut items = items(8);
    items[6].finding.severity = Severity::MustFix;
    assert_eq!(blamed(&mut judge(|case| case.has(2) && case.has(6)), &items).unwrap(), [2]);
}

#[test]
fn a_red_base_halts_and_blames_nothing() {
    let error = blamed(&mut judge(|_| true), &items(3)).unwrap_err();
    assert!(matches!(Halt::from(error), Halt::Run(halt) if matches!(*halt, RunHalt::RedBase { .. })));
}

#[test]
fn where_a_red_base_is_expected_the_fix_that_keeps_it_red_is_blamed() {
    let options = TestOptions { red_base: RedBase::Expected, ..TestOptions::default() };
    assert_eq!(blamed(&mut judge_with(options, 0, |case| !case.has(0) || case.has(1)), &items(3)).unwrap(), [1]);
}

#[test]
fn testing_each_commit_finds_a_break_that_a_later_fix_hides() {
    let is_red: fn(&Case) -> bool = |case| case.has(1) && !case.has(3);
    assert_eq!(blamed(&mut judge(is_red), &items(4)).unwrap(), [0; 0]);
    let options = TestOptions { each_commit: true, ..TestOptions::default() };
    assert_eq!(blamed(&mut judge_with(options, 0, is_red), &items(4)).unwrap(), [1]);
}

#[test]
fn a_fix_that_breaks_anothers_own_check_is_blamed_and_the_owner_is_not() {
    let mut items = items(4);
    items[0].finding.verify_cmd = Some("own".into());
    let mut judge = judge(|case| case.command == "own" && (!case.has(0) || case.has(2)));
    assert_eq!(blamed(&mut judge, &items).unwrap(), [2]);
}

#[test]
fn named_tests_are_searched_alone_and_each_culprit_lists_its_own() {
    let is_red: fn(&Case) -> bool =
        |case| [(17, 1), (17, 2), (80, 8), (133, 13)].iter().any(|&(fix, test)| case.has(fix) && case.test == test);
    let mut judge = judge_with(TestOptions::default(), 100, is_red);
    let failed_tests: Vec<(usize, String)> = (verdicts(&mut judge, &items(150)).unwrap().into_iter())
        .map(|(at, verdict)| match verdict {
            Verdict::Failed(failure) => (at, failure.failed_tests.join(" ")),
            other => panic!("{other:?}"),
        })
        .collect();
    assert_eq!(failed_tests, [(17, "test_1 test_2".into()), (80, "test_8".into()), (133, "test_13".into())]);
    assert_eq!(judge.summary().full_runs, 3);
    assert!(judge.testbed.tests_executed <= 400, "{}", judge.testbed.tests_executed);
}

#[test]
fn a_test_that_fails_only_in_company_is_searched_with_the_whole_suite() {
    let mut judge = judge_with(TestOptions::default(), 5, |case| case.has(7) && case.test == 3 && case.beside > 0);
    assert_eq!(blamed(&mut judge, &items(20)).unwrap(), [7]);
    assert_eq!(judge.summary().flaky, [""; 0]);
}

#[test]
fn a_test_that_needs_another_to_run_first_guides_no_search() {
    let is_red: fn(&Case) -> bool = |case| case.has(7) || (case.test == 0 && case.beside == 0);
    let mut judge = judge_with(TestOptions::default(), 2, is_red);
    assert_eq!(verdicts(&mut judge, &items(20)).unwrap().into_keys().collect::<Vec<_>>(), [7]);
    assert_eq!(judge.summary().flaky, [""; 0]);
}

#[test]
fn an_own_check_that_has_failed_once_is_not_forgiven() {
    let mut items = items(4);
    items[0].finding.verify_cmd = Some("own".into());
    let mut judge = judge(|case| case.command == "own" && case.run == 1);
    let unexplained = Verdict::Deferred(Deferral::FailedUnexplained("own".into()));
    assert_eq!(verdicts(&mut judge, &items).unwrap(), [(0, unexplained)].into());
    assert_eq!(judge.summary().flaky, ["own"]);
}

fn with_rules(count: usize, rule_of: fn(usize) -> usize) -> Vec<Item> {
    let mut items = items(count);
    for item in &mut items {
        item.finding.rule = Some(format!("R{}", rule_of(item.id.0)));
    }
    items
}

#[test]
fn a_bad_rule_is_set_aside_but_for_its_required_fixes() {
    let opaque: fn(&Case) -> bool = |case| case.fixes.iter().any(|fix| fix % 3 == 1 && *fix != 100);
    let named: fn(&Case) -> bool = |case| case.test % 3 == 1 && case.test != 100 && case.has(case.test);
    for (tests, is_red) in [(0, opaque), (150, named)] {
        let mut items = with_rules(150, |at| at % 3);
        items[100].finding.severity = Severity::MustFix;
        let mut judge = judge_with(TestOptions::default(), tests, is_red);
        let verdicts = verdicts(&mut judge, &items).unwrap();
        let set_aside = Verdict::Deferred(Deferral::RuleSetAside("R1".into()));
        assert_eq!((verdicts.len(), verdicts.values().filter(|it| **it == set_aside).count()), (49, 44));
        assert!(verdicts.keys().all(|at| at % 3 == 1 && *at != 100));
        assert!(judge.summary().full_runs <= 39, "{}", judge.summary().full_runs);
    }
}

#[test]
fn named_tests_do_not_set_aside_a_rule_that_is_mostly_good() {
    let mut judge = judge_with(TestOptions::default(), 100, |case| case.test % 10 == 0 && case.has(case.test));
    let verdicts = verdicts(&mut judge, &with_rules(100, |_| 0)).unwrap();
    assert!(verdicts.len() == 10 && verdicts.values().all(|verdict| verdict.status().is_failure()));
}

/// For each of 200 runs on 50 fixes: those that did not land, or `None` for a halt, and whether it said "flaky".
fn many_runs(tests: usize, is_red: fn(&Case) -> bool) -> Vec<(Option<Vec<usize>>, bool)> {
    let run = |seed| {
        let mut judge = judge_with(TestOptions::default(), tests, is_red);
        judge.testbed.seed = seed;
        let dropped = verdicts(&mut judge, &items(50)).ok().map(|verdicts| verdicts.into_keys().collect());
        (dropped, !judge.summary().flaky.is_empty())
    };
    (0..200).map(run).collect()
}

#[test]
fn a_suite_that_fails_one_run_in_five_rarely_costs_an_innocent_fix_or_the_run() {
    let opaque: fn(&Case) -> bool = |case| case.has(20) || case.luck < 20;
    let one_test: fn(&Case) -> bool = |case| (case.test == 1 && case.has(20)) || (case.test == 3 && case.luck < 20);
    let any_test: fn(&Case) -> bool = |case| (case.test == 1 && case.has(20)) || case.luck < 4;
    for (tests, is_red) in [(0, opaque), (5, one_test), (5, any_test)] {
        let runs = many_runs(tests, is_red);
        let halts = runs.iter().filter(|(dropped, _)| dropped.is_none()).count();
        let wrong = runs.iter().filter(|(dropped, _)| dropped.as_ref().is_some_and(|it| *it != [20])).count();
        let warned = runs.iter().filter(|(_, says_flaky)| *says_flaky).count();
        assert!(halts < 8 && wrong < 8 && warned > 60, "{tests}: {halts} halts, {wrong} wrong, {warned} warned");
    }
}

#[test]
fn a_fix_that_has_been_seen_to_fail_now_and_then_does_not_land() {
    for tests in [0, 5] {
        let runs = many_runs(tests, |case| case.test == 0 && case.has(20) && case.luck < 50);
        // A stack that passes at its first try has shown nothing.
        let seen: Vec<&Vec<usize>> =
            runs.iter().filter_map(|(dropped, said)| dropped.as_ref().filter(|it| *said || !it.is_empty())).collect();
        let exact = seen.iter().filter(|dropped| ***dropped == [20]).count();
        assert!(seen.len() > 80 && exact * 100 >= seen.len() * 90, "{tests}: {exact} of {}", seen.len());
        assert!(seen.iter().all(|dropped| !dropped.is_empty()));
    }
}

#[test]
fn when_the_time_is_over_what_has_passed_stays() {
    let options = TestOptions { deadline: Some(Instant::now()), ..TestOptions::default() };
    for (runs_in_time, kept) in [(1, 0), (3, 32), (4, 48)] {
        let mut judge = judge_with(options.clone(), 0, |case| case.has(60));
        judge.testbed.runs_in_time = runs_in_time;
        let verdicts = verdicts(&mut judge, &items(64)).unwrap();
        assert_eq!(verdicts, (kept..64).map(|at| (at, Deferral::OutOfTime.into())).collect());
    }
}
