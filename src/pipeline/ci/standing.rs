//! What the checks of a trial's commit say so far. Everything here is pure.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::forge::{Check, CheckState};
use crate::verify::runner::Results;

/// What a trial is held to.
pub struct Expected<'a> {
    /// The checks that passed on the base.
    pub checks: &'a BTreeSet<String>,
    /// How long the first check gets to appear.
    pub silence: Duration,
    /// How long any further check gets.
    pub grace: Duration,
    /// How long one of `checks` gets to appear.
    pub patience: Duration,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Standing {
    /// With the checks that it waits for, if it knows any.
    Waiting(Vec<String>),
    /// Each check counts as one test. One that is expected and has not passed has failed.
    Ended(Results),
}

pub fn standing(checks: &[Check], expected: &Expected<'_>, age: Duration) -> Standing {
    let names_in = |states: &[CheckState]| -> BTreeSet<String> {
        checks.iter().filter(|check| states.contains(&check.state)).map(|check| check.name.clone()).collect()
    };
    let mut awaited = names_in(&[CheckState::Pending, CheckState::Held]);
    let mut failed = names_in(&[CheckState::Failed]);
    // After a failure, the checks that depend on it may never start.
    if failed.is_disjoint(expected.checks) && age < expected.patience {
        awaited.extend(expected.checks.iter().filter(|name| checks.iter().all(|it| it.name != **name)).cloned());
    }
    if !awaited.is_empty() || age < expected.grace || (checks.is_empty() && age < expected.silence) {
        return Standing::Waiting(awaited.into_iter().collect());
    }
    // Two workflows may each have a job of one name, and both must pass.
    let passed = &names_in(&[CheckState::Passed]) - &failed;
    failed.extend(expected.checks - &passed);
    let (passed_count, failed_count) = (Some(passed.len()), Some(failed.len()));
    Standing::Ended(Results { passed, failed, passed_count, failed_count, ..Results::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_needs_every_check_that_passed_on_the_base() {
        use CheckState::{Failed, Manual, Passed, Pending, Skipped};
        let on_base = BTreeSet::from(["a".to_owned(), "b".to_owned()]);
        let [grace, patience, silence] = [1, 9, 20].map(Duration::from_secs);
        let expected = Expected { checks: &on_base, silence, grace, patience };
        for (states, seconds, wanted) in [
            (vec![Passed, Passed], 0, "waits for "),
            (vec![Passed, Passed], 1, "failed: "),
            (vec![Passed, Passed, Manual], 1, "failed: "),
            (vec![Passed, Passed, Failed], 1, "failed: c"),
            (vec![Failed, Pending], 99, "waits for b"),
            (vec![Passed], 1, "waits for b"),
            (vec![Passed], 9, "failed: b"),
            (vec![Failed], 1, "failed: ab"),
            (vec![Passed, Skipped], 1, "failed: b"),
            (vec![], 9, "waits for "),
            (vec![], 20, "failed: ab"),
        ] {
            let check =
                |(&state, name): (_, &str)| Check { name: name.into(), state, summary: String::new(), log: None };
            let checks: Vec<Check> = states.iter().zip(["a", "b", "c"]).map(check).collect();
            let found = match standing(&checks, &expected, Duration::from_secs(seconds)) {
                Standing::Waiting(names) => format!("waits for {}", names.concat()),
                Standing::Ended(results) => format!("failed: {}", String::from_iter(results.failed)),
            };
            assert_eq!(found, wanted, "{states:?} after {seconds} s");
        }
    }
}
