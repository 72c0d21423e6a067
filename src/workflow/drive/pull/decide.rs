//! What to do next with an open pull request. Everything here is pure.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

use crate::forge::{Check, CheckState};
use crate::model::halt::{Awaited, PullProblem};

/// How many rounds of repairs one pull request gets.
pub const MOST_ROUNDS: usize = 3;

/// The checks of one head, taken together.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Checks {
    Pending(Awaited),
    /// Those with these names go on only if somebody starts a job.
    Manual(Vec<String>),
    Red,
    Green,
    /// None ran, and none is required.
    Absent,
}

/// `required` are the forge's patterns. `failed_before` were red on an earlier head, and must be seen to pass.
/// `is_settled` says that the head is old enough for all its checks to have started.
pub fn checks(all: &[Check], required: &[String], failed_before: &[String], is_settled: bool) -> Checks {
    let names_in = |state: CheckState| -> Vec<String> {
        all.iter().filter(|check| check.state == state).map(|check| check.name.clone()).collect()
    };
    let running = names_in(CheckState::Pending);
    if !running.is_empty() {
        return Checks::Pending(Awaited::Checks(running));
    }
    if !names_in(CheckState::Failed).is_empty() {
        return Checks::Red;
    }
    let (held, manual) = (names_in(CheckState::Held), names_in(CheckState::Manual));
    if !manual.is_empty() {
        return Checks::Manual(manual);
    }
    if !held.is_empty() {
        return Checks::Pending(Awaited::Approval(held));
    }

    let passed = names_in(CheckState::Passed);
    let has_run =
        |pattern: &str| all.iter().any(|check| check.name == pattern || WildMatch::new(pattern).matches(&check.name));
    let mut missing: BTreeSet<&String> = required.iter().filter(|pattern| !has_run(pattern)).collect();
    missing.extend(failed_before.iter().filter(|name| !passed.contains(name)));
    if !missing.is_empty() {
        let names = missing.into_iter().map(|pattern| pattern.replace('*', "any")).collect();
        return Checks::Pending(Awaited::Checks(names));
    }
    if !is_settled {
        return Checks::Pending(Awaited::NewChecks);
    }
    if passed.is_empty() { Checks::Absent } else { Checks::Green }
}

/// All that the next move depends on. An option is `None` until that has been run or read for this head.
#[derive(Debug, Clone)]
pub struct Situation {
    pub has_conflicts: bool,
    pub checks: Checks,
    /// The head has waited for its checks longer than `fix.checksTimeout`.
    pub is_overdue: bool,
    pub passes_tiers: Option<bool>,
    /// True also where there is no reproduction to pass.
    pub passes_reproduction: Option<bool>,
    pub remarks: Option<Remarks>,
    pub is_draft: bool,
    /// How many rounds of repairs it has had.
    pub rounds: usize,
}

/// What the reviewers are waiting for.
#[derive(Debug, Clone, Default)]
pub struct Remarks {
    /// There is a comment that no fix has been tried for.
    pub has_new: bool,
    /// A fixed thread has no reply yet.
    pub owes_reply: bool,
    /// Who has requested changes.
    pub objectors: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Move {
    Wait(Awaited),
    RunTiers,
    RunReproduction,
    ReadRemarks,
    Reply,
    Repair(PullProblem),
    Merge,
    Stop(Obstacle),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Obstacle {
    TimedOut(Awaited),
    ManualCheck(Vec<String>),
    OutOfRounds(PullProblem),
    /// By the people with these logins.
    ChangesRequested(Vec<String>),
    Draft,
}

pub fn next_move(situation: &Situation) -> Move {
    let repair = |problem: PullProblem| {
        if situation.rounds < MOST_ROUNDS { Move::Repair(problem) } else { Move::Stop(Obstacle::OutOfRounds(problem)) }
    };
    // Conflicts come first, since a forge may run no checks while there are any.
    if situation.has_conflicts {
        return repair(PullProblem::Conflicts);
    }
    match (&situation.checks, situation.passes_tiers) {
        (Checks::Pending(awaited), _) if situation.is_overdue => {
            return Move::Stop(Obstacle::TimedOut(awaited.clone()));
        }
        (Checks::Pending(awaited), _) => return Move::Wait(awaited.clone()),
        (Checks::Manual(names), _) => return Move::Stop(Obstacle::ManualCheck(names.clone())),
        (Checks::Red, _) => return repair(PullProblem::Checks),
        (Checks::Absent, None) => return Move::RunTiers,
        (Checks::Absent, Some(false)) => return repair(PullProblem::Tiers),
        (Checks::Absent, Some(true)) | (Checks::Green, _) => {}
    }
    match situation.passes_reproduction {
        None => return Move::RunReproduction,
        Some(false) => return repair(PullProblem::Reproduction),
        Some(true) => {}
    }
    let Some(remarks) = &situation.remarks else { return Move::ReadRemarks };
    if remarks.owes_reply {
        Move::Reply
    } else if remarks.has_new {
        repair(PullProblem::Comments)
    } else if !remarks.objectors.is_empty() {
        Move::Stop(Obstacle::ChangesRequested(remarks.objectors.clone()))
    } else if situation.is_draft {
        Move::Stop(Obstacle::Draft)
    } else {
        Move::Merge
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn checks_are_green_only_when_all_that_is_due_has_passed() {
        use CheckState::{Failed, Held, Manual, Passed, Pending, Skipped};
        let pending = |name: &str| Checks::Pending(Awaited::Checks(vec![name.to_owned()]));
        for (states, required, failed_before, is_settled, wanted) in [
            (vec![], "", "", false, Checks::Pending(Awaited::NewChecks)),
            (vec![], "", "", true, Checks::Absent),
            (vec![], "*", "", true, pending("any")),
            (vec![], "", "a", true, pending("a")),
            (vec![Passed], "", "", false, Checks::Pending(Awaited::NewChecks)),
            (vec![Passed], "b", "", true, pending("b")),
            (vec![Passed, Skipped], "b", "a", true, Checks::Green),
            (vec![Passed, Skipped], "", "b", true, pending("b")),
            (vec![Skipped], "", "", true, Checks::Absent),
            (vec![Passed, Held], "", "", true, Checks::Pending(Awaited::Approval(vec!["b".into()]))),
            (vec![Manual], "", "", false, Checks::Manual(vec!["a".into()])),
            (vec![Failed, Pending], "", "", true, pending("b")),
            (vec![Passed, Failed], "c", "", false, Checks::Red),
        ] {
            let check = |(state, name): (&CheckState, &str)| Check {
                name: name.into(),
                state: *state,
                summary: String::new(),
                log: None,
            };
            let all: Vec<Check> = states.iter().zip(["a", "b"]).map(check).collect();
            let [required, failed_before] =
                [required, failed_before].map(|text| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>());
            assert_eq!(
                checks(&all, &required, &failed_before, is_settled),
                wanted,
                "{states:?} {required:?} {failed_before:?}"
            );
        }
    }

    fn situations() -> impl Strategy<Value = Situation> {
        let states =
            prop::sample::select(vec![Checks::Pending(Awaited::LastPush), Checks::Red, Checks::Green, Checks::Absent]);
        (states, any::<[bool; 6]>(), any::<[Option<bool>; 2]>(), any::<bool>(), 0..5_usize).prop_map(
            |(checks, [has_conflicts, is_overdue, is_draft, has_new, owes_reply, objects], ran, is_read, rounds)| {
                let remarks =
                    Remarks { has_new, owes_reply, objectors: objects.then(|| "a".to_owned()).into_iter().collect() };
                let ([passes_tiers, passes_reproduction], remarks) = (ran, is_read.then_some(remarks));
                Situation {
                    has_conflicts,
                    checks,
                    is_overdue,
                    passes_tiers,
                    passes_reproduction,
                    remarks,
                    is_draft,
                    rounds,
                }
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: prop::test_runner::RngSeed::Fixed(8),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn merges_exactly_what_is_proven_and_keeps_to_the_caps(situation in situations()) {
            let is_green = situation.checks == Checks::Green || (situation.checks == Checks::Absent && situation.passes_tiers == Some(true));
            let is_quiet = situation.remarks.as_ref().is_some_and(|it| !it.has_new && !it.owes_reply && it.objectors.is_empty());
            let is_ready = is_green && is_quiet && situation.passes_reproduction == Some(true) && !situation.has_conflicts && !situation.is_draft;
            let next = next_move(&situation);
            prop_assert_eq!(next == Move::Merge, is_ready);
            prop_assert!(!matches!(next, Move::Repair(_)) || situation.rounds < MOST_ROUNDS);
            prop_assert!(!matches!(next, Move::Wait(_)) || !situation.is_overdue);
        }
    }
}
