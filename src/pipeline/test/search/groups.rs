//! Fixes that pass only together are each rejected once the search has parted them. This says which to try together.

use super::unit::Unit;

/// With more culprits than this, trying all but one is unlikely to pay.
const MOST_FOR_ALL_BUT_ONE: usize = 6;
const MOST_FOR_PAIRS: usize = 5;
/// More fixes than this are a linter's, and those rarely need each other across files.
const MOST_FROM_A_REVIEW: usize = 100;

/// The sets of `culprits` that may pass, the likeliest last. All of them together are known to fail.
pub fn to_try(units: &[Unit], culprits: &[usize], are_trials_cheap: bool) -> Vec<Vec<usize>> {
    let joins_files = are_trials_cheap || units.len() <= MOST_FROM_A_REVIEW;
    let mut groups = Vec::new();
    if joins_files && culprits.len() <= MOST_FOR_ALL_BUT_ONE {
        add_subsets(culprits, &mut groups);
    } else {
        for of_one_file in culprits.chunk_by(|&a, &b| units[a].file == units[b].file) {
            add_subsets(of_one_file, &mut groups);
        }
    }
    groups.reverse();
    groups
}

fn add_subsets(culprits: &[usize], groups: &mut Vec<Vec<usize>>) {
    if (3..=MOST_FOR_ALL_BUT_ONE).contains(&culprits.len()) {
        for left_out in culprits {
            groups.push(culprits.iter().copied().filter(|unit| unit != left_out).collect());
        }
    }
    if (4..=MOST_FOR_PAIRS).contains(&culprits.len()) {
        for (at, &first) in culprits.iter().enumerate() {
            groups.extend(culprits[at + 1..].iter().map(|&second| vec![first, second]));
        }
    }
}
