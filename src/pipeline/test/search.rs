//! Finds the fixes that turn a suite red. The search says what to try, and its caller runs the tests.
//!
//! Every trial is "all that is accepted, plus a batch". Testing halves apart
//! would accept two fixes that are bad only together.
//!
//! With `k` bad fixes among `n`, a run takes at most `k·(⌈log₂ n⌉ + 3) + 4` runs of the suite in all.
//! The shortcuts below are taken only while that bound has runs to spare.

use std::collections::HashSet;
use std::hash::Hash;

/// Runs besides the search's own: the whole stack, the base and the canary.
const RUNS_OUTSIDE: usize = 3;
/// With more rejects than this, trying all but one is unlikely to pay.
const MOST_FOR_LEAVE_ONE_OUT: usize = 6;
/// More fixes than this are a linter's, and those never need each other both ways.
const MOST_FROM_A_REVIEW: usize = 100;
/// From this many rejects on, the rest is tried in batches.
const DENSE_FROM: usize = 4;

/// Splits fixes that fail together into a set that passes and the rest. `F` describes a failure.
pub struct Search<Fix, F> {
    fixes: Vec<Fix>,
    /// The first this many fixes are always tried before the others, so that those get any shared blame.
    required: usize,
    /// Places in `fixes`. Those before `decided` are accepted or rejected.
    order: Vec<usize>,
    decided: usize,
    accepted: Vec<usize>,
    rejects: Vec<(usize, F)>,
    /// The rejects that have failed a second time.
    culprits: Vec<(usize, F)>,
    phase: Phase<F>,
    /// What the trial under way adds to `accepted`.
    batch: Vec<usize>,
    runs: usize,
    /// Whether the output has pointed to suspects in the latest red batch.
    had_leads: bool,
    /// Leaving the suspects out clears all else in one run, unless the output names only the first failure.
    /// Once that has been seen, the suspects are tried by themselves.
    tries_leads_alone: bool,
}

enum Phase<F> {
    /// Tries the undecided fixes, or the next batch of them.
    Advance,
    /// The undecided fixes before `end` fail, and are narrowed down to the first bad one.
    Narrow {
        end: usize,
        failure: F,
        follows_leads: bool,
    },
    /// Each reject gets a second trial: it may only have needed a later fix, or have met a flaky test.
    Retry,
    /// Fixes that need each other were rejected along with one that is really bad. Tries all culprits but this one.
    LeaveOut(usize),
    /// The others have passed together, so the one that is left is tried on top of them.
    Confirm(usize),
    Done,
}

impl<Fix: Copy + Eq + Hash, F> Search<Fix, F> {
    /// All of `fixes` together fail with `failure`. The empty set must pass.
    pub fn new(fixes: Vec<Fix>, required: usize, failure: F) -> Self {
        let count = fixes.len();
        Self {
            fixes,
            required,
            order: (0..count).collect(),
            decided: 0,
            accepted: Vec::new(),
            rejects: Vec::new(),
            culprits: Vec::new(),
            phase: if count == 0 { Phase::Done } else { Phase::Narrow { end: count, failure, follows_leads: false } },
            batch: Vec::new(),
            runs: RUNS_OUTSIDE,
            had_leads: false,
            tries_leads_alone: false,
        }
    }

    /// The set to test next, whose result [`Self::tell`] must get. `None` when the search has ended.
    ///
    /// `suspects` picks the fixes of a batch that its failure points to. Wrong picks cost runs, never the result.
    pub fn next_trial(&mut self, suspects: impl Fn(&F, &[Fix]) -> Vec<Fix>) -> Option<Vec<Fix>> {
        self.batch = loop {
            match std::mem::replace(&mut self.phase, Phase::Done) {
                Phase::Advance if self.decided == self.fixes.len() => {
                    self.rejects.sort_by_key(|&(fix, _)| fix);
                    self.phase = Phase::Retry;
                }
                Phase::Advance => {
                    self.phase = Phase::Advance;
                    break self.next_batch();
                }
                Phase::Narrow { end, failure, .. } if end - self.decided == 1 => {
                    self.rejects.push((self.order[self.decided], failure));
                    self.decided = end;
                    self.phase = Phase::Advance;
                }
                Phase::Narrow { end, failure, .. } => {
                    let by_leads = self.split_by_leads(end, |batch| suspects(&failure, batch));
                    self.had_leads |= by_leads.is_some();
                    self.phase = Phase::Narrow { end, failure, follows_leads: by_leads.is_some() };
                    let size = by_leads.unwrap_or((end - self.decided) / 2);
                    break self.order[self.decided..][..size].to_vec();
                }
                Phase::Retry => match self.rejects.pop() {
                    Some((fix, _)) => {
                        self.phase = Phase::Retry;
                        break vec![fix];
                    }
                    None => {
                        self.culprits.reverse();
                        let are_few = (3..=MOST_FOR_LEAVE_ONE_OUT).contains(&self.culprits.len());
                        if are_few && self.fixes.len() <= MOST_FROM_A_REVIEW {
                            self.phase = Phase::LeaveOut(0);
                        }
                    }
                },
                Phase::LeaveOut(suspect) => {
                    if suspect < self.culprits.len() && self.runs < self.bound(self.culprits.len()) {
                        self.phase = Phase::LeaveOut(suspect);
                        let mut others: Vec<usize> = self.culprits.iter().map(|&(fix, _)| fix).collect();
                        others.remove(suspect);
                        break others;
                    }
                }
                Phase::Confirm(fix) => {
                    self.phase = Phase::Confirm(fix);
                    break vec![fix];
                }
                Phase::Done => return None,
            }
        };
        Some(self.accepted.iter().chain(&self.batch).map(|&at| self.fixes[at]).collect())
    }

    /// Takes the result of the latest trial: its failure, or `None` for a pass.
    pub fn tell(&mut self, result: Option<F>) {
        self.runs += 1;
        let batch = std::mem::take(&mut self.batch);
        if result.is_none() {
            self.accepted.extend(&batch);
        }
        let batch_end = self.decided + batch.len();
        self.phase = match (std::mem::replace(&mut self.phase, Phase::Done), result) {
            (phase @ (Phase::Advance | Phase::Narrow { .. }), None) => {
                self.decided = batch_end;
                phase
            }
            (Phase::Advance, Some(failure)) => {
                self.had_leads = false;
                Phase::Narrow { end: batch_end, failure, follows_leads: false }
            }
            (Phase::Narrow { follows_leads, .. }, Some(failure)) => {
                self.tries_leads_alone |= follows_leads;
                Phase::Narrow { end: batch_end, failure, follows_leads }
            }
            (Phase::Retry, result) => {
                self.culprits.extend(batch.into_iter().zip(result));
                Phase::Retry
            }
            (Phase::LeaveOut(suspect), Some(_)) => Phase::LeaveOut(suspect + 1),
            (Phase::LeaveOut(suspect), None) => Phase::Confirm(self.culprits[suspect].0),
            (Phase::Confirm(fix), result) => {
                self.culprits = result.map(|failure| (fix, failure)).into_iter().collect();
                Phase::Done
            }
            (Phase::Done, _) => Phase::Done,
        };
    }

    /// Each bad fix, with the failure that it causes.
    pub fn culprits(self) -> Vec<(Fix, F)> {
        self.culprits.into_iter().map(|(at, failure)| (self.fixes[at], failure)).collect()
    }

    /// The most runs that finding this many culprits may take.
    fn bound(&self, culprits: usize) -> usize {
        culprits * (halvings(self.fixes.len()) + 3) + 4
    }

    /// All that is undecided, or, where culprits are dense, about as many fixes as hold one.
    fn next_batch(&self) -> Vec<usize> {
        let undecided = &self.order[self.decided..];
        let rejects = self.rejects.len();
        // Each reject still needs its second trial, and a small batch that is green spends a run.
        let has_spare = self.runs + rejects + 1 < self.bound(rejects);
        if rejects >= DENSE_FROM && has_spare && !self.had_leads {
            return undecided[..undecided.len().min(self.decided / rejects)].to_vec();
        }
        undecided.to_vec()
    }

    /// Sorts the red batch that ends at `end` so that its suspects are apart from the rest, and returns the size
    /// of the first part. `None` if there are no leads worth following.
    fn split_by_leads(&mut self, end: usize, suspects: impl Fn(&[Fix]) -> Vec<Fix>) -> Option<usize> {
        let size = end - self.decided;
        // Plain halving must still fit in the bound if the lead turns out to be wrong.
        if self.runs + halvings(size) + self.rejects.len() + 2 >= self.bound(self.rejects.len() + 1) {
            return None;
        }
        let batch = &mut self.order[self.decided..end];
        let named: HashSet<Fix> =
            suspects(&batch.iter().map(|&at| self.fixes[at]).collect::<Vec<_>>()).into_iter().collect();
        let is_lead = |at: usize| at >= self.required && named.contains(&self.fixes[at]);
        let goes_first = |at: usize| at < self.required || is_lead(at) == self.tries_leads_alone;
        let leads = batch.iter().filter(|&&at| is_lead(at)).count();
        let first = batch.iter().filter(|&&at| goes_first(at)).count();
        if !(1..size / 2).contains(&leads) || first == size {
            return None;
        }
        batch.sort_by_key(|&at| !goes_first(at));
        Some(first)
    }
}

fn halvings(size: usize) -> usize {
    size.next_power_of_two().trailing_zeros() as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn culprits<F>(
        count: usize,
        required: usize,
        failure: F,
        suspects: impl Fn(&F, &[usize]) -> Vec<usize>,
        mut trial: impl FnMut(&[usize]) -> Option<F>,
    ) -> Vec<(usize, F)> {
        let mut search = Search::new((0..count).collect(), required, failure);
        while let Some(set) = search.next_trial(&suspects) {
            search.tell(trial(&set));
        }
        search.culprits()
    }

    fn search(count: usize, is_red: impl FnMut(&[usize]) -> bool) -> (Vec<usize>, usize) {
        search_with_leads(count, &[], is_red)
    }

    fn search_with_leads(
        count: usize,
        leads: &[usize],
        mut is_red: impl FnMut(&[usize]) -> bool,
    ) -> (Vec<usize>, usize) {
        let mut runs = RUNS_OUTSIDE;
        let suspects = |_: &(), batch: &[usize]| batch.iter().copied().filter(|fix| leads.contains(fix)).collect();
        let found = culprits(count, 0, (), suspects, |set| {
            runs += 1;
            is_red(set).then_some(())
        });
        (found.into_iter().map(|(fix, ())| fix).collect(), runs)
    }

    #[test]
    fn good_leads_save_most_runs() {
        let bad = [100, 500, 900];
        assert_eq!(search_with_leads(1000, &bad, |set| set.iter().any(|fix| bad.contains(fix))).0, bad);
        assert!(search_with_leads(1000, &bad, |set| set.iter().any(|fix| bad.contains(fix))).1 <= 15);
    }

    #[test]
    fn output_that_names_only_the_first_bad_file_still_saves_runs() {
        let (bad, mut runs) = ([137, 512, 868], RUNS_OUTSIDE);
        let same_file =
            |named: &usize, batch: &[usize]| batch.iter().copied().filter(|fix| fix / 10 == named / 10).collect();
        let found = culprits(1000, 0, bad[0], same_file, |set| {
            runs += 1;
            bad.into_iter().find(|fix| set.contains(fix))
        });
        assert_eq!(found, bad.map(|fix| (fix, fix)));
        assert!(runs <= 26, "{runs} runs");
    }

    #[test]
    fn leads_never_shift_the_blame_to_a_required_fix() {
        let is_red = |set: &[usize]| set.contains(&50) || (set.contains(&1) && set.contains(&70));
        let leads = |_: &(), batch: &[usize]| [50, 70].into_iter().filter(|fix| batch.contains(fix)).take(1).collect();
        let found = culprits(100, 2, (), leads, |set| is_red(set).then_some(()));
        assert_eq!(found, [(50, ()), (70, ())]);
    }

    proptest! {
        #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

        #[test]
        fn three_among_a_thousand_take_at_most_forty_runs(bad in prop::collection::vec(0..1000usize, 3)) {
            prop_assert!(search(1000, |set| set.iter().any(|fix| bad.contains(fix))).1 <= 40);
        }

        #[test]
        fn finds_exactly_the_bad_fixes_within_the_bound(count in 1..300usize, picks in prop::collection::vec(0..300usize, 1..20), spread in 1..300usize, leads in prop::collection::vec(0..300usize, 0..9)) {
            let mut bad: Vec<usize> = picks.iter().map(|pick| pick % spread % count).collect();
            bad.sort();
            bad.dedup();
            let (found, runs) = search_with_leads(count, &leads, |set| set.iter().any(|fix| bad.contains(fix)));
            prop_assert_eq!(&found, &bad);
            prop_assert!(runs <= bad.len() * ((count as f64).log2().ceil() as usize + 3) + 4, "{} runs", runs);
        }
    }

    #[test]
    fn rejects_one_of_two_fixes_that_are_bad_only_together() {
        assert_eq!(search(20, |set| set.contains(&3) && set.contains(&17)).0, [17]);
    }

    #[test]
    fn keeps_a_fix_that_needs_a_later_one() {
        assert_eq!(search(20, |set| set.contains(&9) || (set.contains(&2) && !set.contains(&15))).0, [9]);
    }

    #[test]
    fn keeps_fixes_that_need_each_other() {
        assert_eq!(search(20, |set| set.contains(&9) || set.contains(&2) != set.contains(&15)).0, [9]);
    }

    #[test]
    fn blames_nothing_for_one_flaky_run() {
        assert_eq!(search(20, |_| false).0, [0; 0]);
    }
}
