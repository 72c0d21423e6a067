//! What to do next with an issue. Everything here is pure.

use crate::forge::{Pull, PullState, User};
use crate::workflow::drive::read::references::Promise;

/// How many pull requests one issue gets, together with its slices.
pub const MOST_PULLS: usize = 10;
/// How many more pull requests an issue gets after a merged one has failed validation.
pub const MOST_RETRIES: usize = 2;

/// A pull request that says it fixes the issue, or a part of it.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    pub number: u64,
    pub state: PullState,
    pub promise: Promise,
    /// It names slices, or the issue has unticked acceptance items.
    pub leaves_work: bool,
}

/// Why an open pull request that claims the issue is not to be driven for it, if there is a reason.
pub fn reason_to_ignore(pull: &Pull, promise: Promise, default_branch: &str, me: &User) -> Option<String> {
    match pull.state {
        PullState::Open if pull.base != default_branch => Some(format!("goes into {}", pull.base)),
        // It does only a part, so the reproduction cannot tell whether a stranger's change is right.
        PullState::Open if promise == Promise::Refs && pull.author.login != me.login => {
            Some("only refers to it".to_owned())
        }
        _ => None,
    }
}

/// What to do about an issue that is ready. A number is a pull request's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Course {
    Expand(u64),
    Validate(u64),
    Drive(u64),
    Fix,
    /// The issue has had all the pull requests that it gets.
    Capped,
}

/// `disproven` are the merged pull requests that failed validation, and `driven` counts those driven so far.
pub fn course(claims: &[Claim], disproven: &[u64], driven: usize) -> Course {
    // Of several merged pull requests, the newest says where the issue stands.
    let merged = claims
        .iter()
        .filter(|claim| claim.state == PullState::Merged && !disproven.contains(&claim.number))
        .max_by_key(|claim| claim.number);
    // Of several open ones, the oldest that closes the issue is preferred.
    let open = claims
        .iter()
        .filter(|claim| claim.state == PullState::Open)
        .min_by_key(|claim| (claim.promise != Promise::Closes, claim.number));
    match (merged, open) {
        (Some(merged), None) if merged.promise == Promise::Refs && merged.leaves_work => Course::Expand(merged.number),
        (Some(merged), open) if merged.promise == Promise::Closes || open.is_none() => Course::Validate(merged.number),
        _ if driven >= MOST_PULLS => Course::Capped,
        (_, Some(open)) => Course::Drive(open.number),
        (_, None) => Course::Fix,
    }
}

/// Whether another pull request may follow this many failed validations.
pub fn may_retry(failures: usize) -> bool {
    failures <= MOST_RETRIES
}

/// What a parent knows of one child.
#[derive(Debug, Clone, Copy)]
pub struct ChildState {
    /// `None` if the forge does not have it, or cannot be asked.
    pub is_open: Option<bool>,
    /// The ledger says that it was driven to its end.
    pub is_finished: bool,
    /// This run has dealt with it.
    pub is_visited: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParentStep {
    ReportEmpty,
    /// Drive the child at this index.
    Child(usize),
    Close,
    LeaveOpen,
}

pub fn parent_step(children: &[ChildState]) -> ParentStep {
    if !children.iter().any(|child| child.is_open == Some(true) || child.is_finished) {
        return ParentStep::ReportEmpty;
    }
    if let Some(next) = children.iter().position(|child| !child.is_visited) {
        return ParentStep::Child(next);
    }
    if children.iter().all(|child| child.is_open == Some(false)) { ParentStep::Close } else { ParentStep::LeaveOpen }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn existing_pull_requests_come_before_a_new_one() {
        let claim = |number, state, promise| Claim { number, state, promise, leaves_work: true };
        let (merged, open) = (claim(2, PullState::Merged, Promise::Closes), claim(5, PullState::Open, Promise::Closes));
        let (part, given_up) =
            (claim(3, PullState::Merged, Promise::Refs), claim(4, PullState::Closed, Promise::Closes));
        for (claims, spent, used, wanted) in [
            (vec![], vec![], 0, Course::Fix),
            (vec![given_up], vec![], 9, Course::Fix),
            (vec![open, merged], vec![], 0, Course::Validate(2)),
            (vec![open, merged], vec![2], 0, Course::Drive(5)),
            (vec![claim(1, PullState::Open, Promise::Refs), open], vec![], 0, Course::Drive(5)),
            (vec![merged, part], vec![], 0, Course::Expand(3)),
            (vec![part, open], vec![], 0, Course::Drive(5)),
            (vec![Claim { leaves_work: false, ..part }], vec![], 0, Course::Validate(3)),
            (vec![merged], vec![], 10, Course::Validate(2)),
            (vec![merged, open], vec![2], 10, Course::Capped),
        ] {
            assert_eq!(course(&claims, &spent, used), wanted, "{claims:?} {spent:?} {used}");
        }
        assert_eq!([1, 2, 3].map(may_retry), [true, true, false]);
    }

    #[test]
    fn a_parent_closes_only_when_every_child_is_closed() {
        let child = |is_open, is_finished, is_visited| ChildState { is_open, is_finished, is_visited };
        let (done, closed) = (child(Some(false), true, true), child(Some(false), false, false));
        for (children, wanted) in [
            (vec![], ParentStep::ReportEmpty),
            (vec![closed, child(None, false, false)], ParentStep::ReportEmpty),
            (vec![closed, child(Some(true), false, false)], ParentStep::Child(0)),
            (vec![done, closed], ParentStep::Child(1)),
            (vec![done, child(Some(false), false, true)], ParentStep::Close),
            (vec![done, child(Some(true), false, true)], ParentStep::LeaveOpen),
            (vec![done, child(None, false, true)], ParentStep::LeaveOpen),
            (vec![child(Some(true), true, true)], ParentStep::LeaveOpen),
        ] {
            assert_eq!(parent_step(&children), wanted, "{children:?}");
        }
    }
}
