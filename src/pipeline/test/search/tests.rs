use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::state::RUNS_OUTSIDE;
use super::{Red, Search, Unit};
use crate::verify::Reach;

fn in_files_of(size: usize, count: usize) -> Vec<Unit> {
    (0..count).map(|at| Unit { file: at / size, rule: None, is_required: false }).collect()
}

fn leading_to(count: usize, leads: impl Fn(usize) -> bool) -> Red {
    Red { number: 0, leads: (0..count).map(|at| u8::from(leads(at))).collect() }
}

struct Ended {
    culprits: Vec<usize>,
    runs: usize,
    search: Search,
}

fn run(units: Vec<Unit>, mut trial: impl FnMut(&[usize]) -> Option<Red>) -> Ended {
    let all: Vec<usize> = (0..units.len()).collect();
    let mut search = Search::new(units, trial(&all).unwrap_or_default());
    let mut runs = RUNS_OUTSIDE;
    while let Some(set) = search.next_trial() {
        runs += 1;
        search.tell(trial(&set));
    }
    Ended { culprits: search.suspects().map(|&(unit, _)| unit).collect(), runs, search }
}

fn without_leads(units: Vec<Unit>, is_red: impl Fn(&[usize]) -> bool) -> Ended {
    run(units, |set| is_red(set).then(Red::default))
}

fn culprits(count: usize, is_red: impl Fn(&[usize]) -> bool) -> Vec<usize> {
    without_leads(in_files_of(1, count), is_red).culprits
}

fn has_any(set: &[usize], bad: &[usize]) -> bool {
    set.iter().any(|unit| bad.contains(unit))
}

#[test]
fn good_leads_save_most_runs() {
    let bad = [100, 500, 900];
    let ended = run(in_files_of(1, 1000), |set| has_any(set, &bad).then(|| leading_to(1000, |at| bad.contains(&at))));
    assert_eq!(ended.culprits, bad);
    assert!(ended.runs <= 15, "{} runs", ended.runs);
}

#[test]
fn output_that_names_only_the_first_bad_file_still_saves_runs() {
    let bad = [137, 512, 868];
    let ended = run(in_files_of(10, 1000), |set| {
        let first = bad.into_iter().find(|unit| set.contains(unit))?;
        Some(leading_to(1000, |at| at / 10 == first / 10))
    });
    assert_eq!(ended.culprits, bad);
    assert!(ended.runs <= 26, "{} runs", ended.runs);
}

/// A search among 1,000 units, in which probes show what `reach` says of a set that fails.
fn with_probes(is_red: impl Fn(&[usize]) -> bool, reach: impl Fn(&[usize], usize) -> Reach) -> Ended {
    let mut search = Search::new(in_files_of(10, 1000), Red::default()).with_cheap_trials();
    let mut runs = RUNS_OUTSIDE;
    while let Some(set) = search.next_trial() {
        runs += 1;
        match search.worth_probing() {
            Some(failing) => search.tell_reach(&(0..1000).map(|unit| reach(&failing, unit)).collect::<Vec<_>>()),
            None => search.tell(is_red(&set).then(Red::default)),
        }
    }
    Ended { culprits: search.suspects().map(|&(unit, _)| unit).collect(), runs, search }
}

#[test]
fn probes_save_runs_for_each_culprit_that_the_test_gets_to() {
    let bad = [137, 512, 868];
    let ended = with_probes(
        |set| has_any(set, &bad),
        |failing, unit| match unit {
            _ if bad.into_iter().find(|bad| failing.contains(bad)) == Some(unit) => Reach::Called,
            _ if unit % 10 == 0 => Reach::Loaded,
            _ => Reach::Missed,
        },
    );
    let blind = without_leads(in_files_of(10, 1000), |set| has_any(set, &bad));
    assert_eq!(ended.culprits, bad);
    assert!(ended.runs + 6 <= blind.runs, "{} runs against {}", ended.runs, blind.runs);
}

fn calling(units: &[usize]) -> impl Fn(&[usize], usize) -> Reach {
    move |_, unit| if units.contains(&unit) { Reach::Called } else { Reach::Missed }
}

#[test]
fn fixes_of_two_files_that_probes_have_parted_are_joined_again() {
    let is_red = |set: &[usize]| set.contains(&900) || set.contains(&109) != set.contains(&110);
    assert_eq!(with_probes(is_red, calling(&[109, 110])).culprits, [900]);
}

#[test]
fn leads_never_shift_the_blame_to_a_required_fix() {
    let mut units = in_files_of(1, 100);
    units[0].is_required = true;
    units[1].is_required = true;
    let is_red = |set: &[usize]| set.contains(&50) || (set.contains(&1) && set.contains(&70));
    let ended = run(units, |set| is_red(set).then(|| leading_to(100, |at| [1, 50, 70].contains(&at))));
    assert_eq!(ended.culprits, [50, 70]);
}

#[test]
fn rejects_one_of_two_fixes_that_are_bad_only_together() {
    assert_eq!(culprits(20, |set| set.contains(&3) && set.contains(&17)), [17]);
}

#[test]
fn keeps_a_fix_that_needs_a_later_one() {
    assert_eq!(culprits(20, |set| set.contains(&9) || (set.contains(&2) && !set.contains(&15))), [9]);
}

#[test]
fn keeps_a_chain_of_fixes_that_each_need_a_later_one() {
    let lacks = |set: &[usize], fix, needed| set.contains(&fix) && !set.contains(&needed);
    assert_eq!(culprits(4, |set| set.contains(&2) || lacks(set, 1, 0) || lacks(set, 0, 3)), [2]);
}

#[test]
fn keeps_fixes_that_need_each_other() {
    let is_parted = |set: &[usize]| set.contains(&2) != set.contains(&15);
    assert_eq!(culprits(20, |set| has_any(set, &[9]) || is_parted(set)), [9]);
    assert_eq!(culprits(20, |set| has_any(set, &[16, 17]) || is_parted(set)), [16, 17]);
}

#[test]
fn blames_nothing_for_one_flaky_run() {
    assert_eq!(culprits(20, |_| false), [0; 0]);
}

#[test]
fn a_file_whose_hunks_need_each_other_lands_beside_one_with_a_bad_hunk() {
    for bad in 0..12 {
        let is_parted = |set: &[usize], file| (1..6).contains(&set.iter().filter(|&&at| at / 6 == file).count());
        let ended =
            without_leads(in_files_of(6, 12), |set| set.contains(&bad) || is_parted(set, 0) || is_parted(set, 1));
        assert!(ended.culprits.iter().all(|unit| unit / 6 == bad / 6), "{bad}: {:?}", ended.culprits);
        assert_eq!(ended.search.accepted().len(), 6);
    }
}

fn with_rules(file_size: usize, count: usize, rule_of: impl Fn(usize) -> usize) -> Vec<Unit> {
    let units = in_files_of(file_size, count).into_iter().enumerate();
    units.map(|(at, unit)| Unit { rule: Some(rule_of(at)), ..unit }).collect()
}

#[test]
fn a_rule_that_always_fails_is_set_aside_early() {
    let layouts: [fn(usize) -> usize; 3] = [|at| at % 3, |at| at / 100, |at| (at / 10) % 3];
    for (file_size, rule_of) in [1, 3, 10, 60, 300].into_iter().flat_map(|size| layouts.map(|layout| (size, layout))) {
        let ended = without_leads(with_rules(file_size, 300, rule_of), |set| set.iter().any(|&at| rule_of(at) == 1));
        let counts = (ended.culprits.len(), ended.search.set_aside().len(), ended.search.accepted().len());
        assert_eq!(counts, (5, 95, 200));
        assert!(ended.runs <= 36, "{} runs with files of {file_size}", ended.runs);
    }
}

#[test]
fn a_rule_with_few_bad_fixes_keeps_the_good_ones() {
    for bad in [vec![0, 1, 2], vec![7, 20, 49], vec![10, 11, 12, 13, 14, 15]] {
        let ended = without_leads(with_rules(2, 50, |_| 0), |set| has_any(set, &bad));
        assert_eq!((ended.search.accepted().len(), ended.culprits), (50 - bad.len(), bad));
    }
}

/// The rounds that a search takes when `width` trials run at once.
fn rounds(bad: &[usize], width: usize) -> (usize, Vec<usize>) {
    let mut search = Search::new(in_files_of(10, 1000), Red::default());
    let (mut finished, mut rounds) = (HashSet::new(), 0);
    while let Some(set) = search.next_trial() {
        if !finished.remove(&set) {
            rounds += 1;
            finished.extend(search.likely_trials(width, &Red::default()).into_iter().skip(1));
        }
        search.tell(has_any(&set, bad).then(Red::default));
    }
    (rounds, search.suspects().map(|&(unit, _)| unit).collect())
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn three_among_a_thousand_take_at_most_43_runs(bad in prop::collection::vec(0..1000usize, 3)) {
        prop_assert!(without_leads(in_files_of(10, 1000), |set| has_any(set, &bad)).runs <= 43);
    }

    #[test]
    fn misleading_probes_cost_a_few_runs_and_never_the_result(
        bad in 0..1000usize,
        called in prop::collection::vec(0..1000usize, 1..6),
    ) {
        let ended = with_probes(|set| set.contains(&bad), calling(&called));
        prop_assert_eq!(ended.culprits, [bad]);
        prop_assert!(ended.runs <= 22, "{} runs", ended.runs);
    }

    #[test]
    fn eight_trials_at_once_find_the_same_in_few_rounds(bad in prop::collection::btree_set(0..1000usize, 3)) {
        let bad: Vec<usize> = bad.into_iter().collect();
        let (rounds, culprits) = rounds(&bad, 8);
        prop_assert_eq!(culprits, bad);
        prop_assert!(rounds <= 13, "{} rounds", rounds);
    }

    #[test]
    fn finds_exactly_the_bad_fixes_within_the_budget(
        count in 1..300usize,
        picks in prop::collection::vec(0..300usize, 1..20),
        spread in 1..300usize,
        leads in prop::collection::vec(0..300usize, 0..9),
    ) {
        let mut bad: Vec<usize> = picks.iter().map(|pick| pick % spread % count).collect();
        bad.sort();
        bad.dedup();
        let red = leading_to(count, |at| leads.contains(&at));
        let ended = run(in_files_of(1, count), |set| has_any(set, &bad).then(|| red.clone()));
        prop_assert_eq!(&ended.culprits, &bad);
        prop_assert!(ended.runs <= bad.len() * ((count as f64).log2().ceil() as usize + 3) + 4, "{} runs", ended.runs);
    }
}
