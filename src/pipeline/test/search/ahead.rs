//! Guesses which trials the search will ask for, so that they can run at the same time.
//!
//! The search itself goes the same way however many run ahead, and so its result does not depend on their number.

use super::state::Search;
use super::unit::Red;

impl Search {
    /// The trial under way and those that are likeliest to follow, `most` in all. Each is taken to fail like `red`.
    pub fn likely_trials(&self, most: usize, red: &Red) -> Vec<Vec<usize>> {
        let mut trials = Vec::new();
        let mut futures = vec![(1.0, self.clone())];
        while trials.len() < most {
            futures.sort_by(|(a, _), (b, _)| f64::total_cmp(a, b));
            let Some((chance, mut search)) = futures.pop() else { break };
            let Some(trial) = search.next_trial() else { continue };
            trials.push(trial);
            let chance_of_red = search.chance_of_red();
            let mut failed = search.clone();
            failed.tell(Some(red.clone()));
            search.tell(None);
            futures.extend([(chance * (1.0 - chance_of_red), search), (chance * chance_of_red, failed)]);
        }
        trials
    }
}
