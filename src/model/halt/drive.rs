//! Why `git fix drive` stops.
//!
//! In the variants, `issue` and `pull` are names as the forge writes them, such as `#12` and `MR !12`.

use std::fmt;
use std::path::PathBuf;

use super::forge::{ForgeHalt, token_with_account};
use super::merge_rule::MergeRule;
use super::no_proof::NoProof;
use super::review::Distrust;
use super::wording::Wording;
use crate::model::ForgeKind;
use crate::model::text::{count, list};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DriveHalt {
    // Starting.
    NoTerminal,
    UnknownUser {
        forge: ForgeKind,
    },
    NoDefaultBranch {
        project: String,
    },
    NoIssueTracker,
    TargetNotFound {
        target: String,
        project: String,
    },
    IssueMoved {
        number: u64,
        url: String,
    },
    PullIsNoParent {
        pull: String,
    },
    ReadOnly {
        login: String,
        project: String,
    },
    AlreadyDriven {
        subject: String,
    },
    BranchMissing {
        remote: String,
        branch: String,
    },
    LedgerUnreadable {
        path: PathBuf,
        cause: String,
    },
    LedgerVersion {
        path: PathBuf,
        version: u32,
    },

    // Consent.
    /// `action` is what the user was asked about.
    Declined {
        action: String,
    },
    /// `author` is empty for a deleted account.
    UntrustedCommand {
        command: ForeignCommand,
        author: String,
    },
    UntrustedPull {
        pull: String,
        distrust: Distrust,
    },

    // Fixing an issue.
    ForeignCode {
        issue: String,
        words: String,
    },
    NoReproduction {
        issue: String,
    },
    /// `of` is an issue or `--repro`, and `place` a commit that should have the bug.
    NotReproduced {
        of: String,
        place: String,
        result: NoProof,
    },
    NoFixerForIssue {
        issue: String,
    },
    FixerFailed {
        issue: String,
        output: String,
    },
    FixFailsReproduction {
        issue: String,
    },
    SliceHasNoCheck {
        issue: String,
    },
    SliceCheckPasses {
        issue: String,
    },
    BranchTaken {
        branch: String,
    },
    TooManyPulls {
        issue: u64,
        most: usize,
    },
    TooManySlices {
        issue: String,
        left: Leftover,
        most: usize,
    },

    // Validating.
    ClosesUnfinishedParent {
        pull: String,
        parent: String,
        children: Vec<String>,
    },
    ClosesUnprovableIssue {
        pull: String,
        issue: String,
    },
    NotFixedAfterRetries {
        issue: String,
        retries: usize,
        output: String,
    },
    ParentStillFails {
        issue: String,
    },
    MergedButStillFails {
        pull: String,
        branch: String,
    },

    // Driving a pull request.
    HeadUnreachable {
        pull: String,
    },
    ClosedUnmerged {
        pull: String,
    },
    NoFixerForRepair {
        pull: String,
        problem: PullProblem,
    },
    NoRemoteForRepair {
        pull: String,
        problem: PullProblem,
    },
    RepairOnDefaultBranch {
        pull: String,
        problem: PullProblem,
        branch: String,
    },
    WholeFileConflict {
        path: String,
        base: String,
        branch: String,
    },
    OutOfRounds {
        pull: String,
        problem: PullProblem,
        rounds: usize,
        output: String,
    },
    TimedOut {
        pull: String,
        awaited: Awaited,
    },
    ChangesRequested {
        pull: String,
        objectors: Vec<String>,
    },
    Draft {
        pull: String,
    },
    ManualCheck {
        pull: String,
        checks: Vec<String>,
    },
    MergeBlocked {
        pull: String,
        base: String,
        rule: MergeRule,
    },
    BaseKeepsMoving {
        pull: String,
        base: String,
        updates: usize,
    },
    DroppedFromQueue {
        pull: String,
    },
    MergeUndecided {
        pull: String,
    },
    MergeRefused {
        pull: String,
        cause: ForgeHalt,
    },
    MergeUnfinished {
        pull: String,
    },
}

impl DriveHalt {
    pub(super) fn wording(&self) -> Wording {
        const ADD_FORK: &str = "add its fork with `git remote add`";
        const FIX_BY_HAND: &str = "fix it by hand, or try another fixer";
        const NAME_FIXER: &str = "pass --fixer, or set fix.fixer";
        const MOVE_LEDGER: &str = "upgrade git fix, or move the file away: the forge tells most of what it held";
        match self {
            Self::NoTerminal => Wording::new(
                "drive asks before each write to the forge, and there is no terminal",
                "run it in a terminal, or pass --dry-run, or --mode=auto --i-understand-the-risk",
            ),
            Self::UnknownUser { forge } => Wording::new(
                format!("drive needs a known user, and {} names none", forge.name()),
                token_with_account(*forge),
            ),
            Self::NoDefaultBranch { project } => {
                Wording::new(format!("{project} has no default branch"), "push one, then run the command again")
            }
            Self::NoIssueTracker => {
                Wording::new("Bitbucket no longer has issues", "name a pull request: drive takes those there")
            }
            Self::TargetNotFound { target, project } => {
                Wording::new(format!("{target} not found in {project}"), "check the number, or give its URL")
            }
            Self::IssueMoved { number, url } => Wording::new(format!("#{number} has moved to {url}"), "drive it there"),
            Self::PullIsNoParent { pull } => {
                Wording::new(format!("{pull} is no issue, so it has no children"), "drop --meta")
            }
            Self::ReadOnly { login, project } => Wording::new(
                format!("{login} cannot push to {project}"),
                "drive merges and closes, so it needs write access: log in as somebody who has it",
            ),
            Self::AlreadyDriven { subject } => {
                Wording::new(format!("another run is driving {subject}"), "wait for it to end")
            }
            Self::BranchMissing { remote, branch } => {
                Wording::new(format!("{remote} has no branch {branch}"), "check the remote")
            }
            Self::LedgerUnreadable { path, cause } => {
                Wording::new(format!("cannot read the ledger {}: {cause}", path.display()), MOVE_LEDGER)
            }
            Self::LedgerVersion { path, version } => {
                Wording::new(format!("cannot read the ledger {}: version {version}", path.display()), MOVE_LEDGER)
            }

            Self::Declined { action } => {
                Wording::new(format!("declined to {action}"), "run the command again to go on from here")
            }
            Self::UntrustedCommand { command, author } => {
                let who = if author.is_empty() { "its author" } else { author };
                let next = match command {
                    ForeignCommand::OfIssue(_) => "read it, then pass it as --repro, or drop --mode=auto to be asked",
                    _ => "read it, then drop --mode=auto to be asked",
                };
                Wording::new(format!("{command} is not run unattended: {who} is not known to have write access"), next)
            }
            Self::UntrustedPull { pull, distrust } => {
                Wording::new(format!("{pull} is not driven unattended"), distrust.to_string())
            }

            Self::ForeignCode { issue, words } => Wording::new(
                format!("{issue} puts the fault in somebody else's code: {words}"),
                "pass --reachable if it can be fixed in this repository",
            ),
            Self::NoReproduction { issue } => Wording::new(
                format!("{issue} has no reproduction to prove a fix with"),
                "pass --repro, add a shell block under `## Reproduce`, or say enough for a fixer to write a test",
            ),
            Self::NotReproduced { of, place, result } => Wording::new(
                format!("the reproduction of {of} {}, so it can prove no fix", result.on(place)),
                "pass --repro with a command that runs from the repository's root, and fails without the fix",
            ),
            Self::NoFixerForIssue { issue } => Wording::new(format!("no fixer to fix {issue}"), NAME_FIXER),
            Self::FixerFailed { issue, output } => {
                Wording::new(format!("the fixer did not fix {issue}"), FIX_BY_HAND).showing(output)
            }
            Self::FixFailsReproduction { issue } => Wording::new(
                format!("the fix for {issue} fails its reproduction"),
                "drop --no-test, so that the fixer learns why",
            ),
            Self::SliceHasNoCheck { issue } => {
                Wording::new(format!("the fixer's first slice of {issue} has no check"), "split the issue by hand")
            }
            Self::SliceCheckPasses { issue } => Wording::new(
                format!("the fixer's first slice of {issue} has a check that passes already"),
                "split the issue by hand",
            ),
            Self::BranchTaken { branch } => {
                Wording::new(format!("somebody else has just pushed {branch}"), "run the command again")
            }
            Self::TooManyPulls { issue, most } => Wording::new(
                format!("#{issue} has had its {most} pull requests"),
                "look at what is left, then run the command again",
            ),
            Self::TooManySlices { issue, left, most } => Wording::new(
                format!("{issue} has {left} left, and the cap is {most} pull requests"),
                "split it by hand",
            ),

            Self::ClosesUnfinishedParent { pull, parent, children } => Wording::new(
                format!("{pull} closes {parent}, a parent that still waits for {}", list(children)),
                format!("make it say `Refs {parent}`, or finish the children first"),
            ),
            Self::ClosesUnprovableIssue { pull, issue } => Wording::new(
                format!("{pull} also closes {issue}, which has no reproduction to prove a fix with"),
                "add a shell block to it under `## Reproduce`, or drop the closing keyword",
            ),
            Self::NotFixedAfterRetries { issue, retries, output } => {
                Wording::new(format!("{issue} is not fixed after {retries} retries, and stays open"), FIX_BY_HAND)
                    .showing(output)
            }
            Self::ParentStillFails { issue } => Wording::new(
                format!("the children of {issue} are closed, but its own reproduction still fails"),
                "file what is left as another child, then run the command again",
            ),
            Self::MergedButStillFails { pull, branch } => Wording::new(
                format!("{pull} is merged, but the reproduction fails on {branch}"),
                "the bug is still there: fix it in another pull request",
            ),

            Self::HeadUnreachable { pull } => Wording::new(format!("cannot fetch the head of {pull}"), ADD_FORK),
            Self::ClosedUnmerged { pull } => {
                Wording::new(format!("{pull} was closed without a merge"), "reopen it, or run the command again")
            }
            Self::NoFixerForRepair { pull, problem } => {
                Wording::new(format!("no fixer to repair {pull}: {problem}"), NAME_FIXER)
            }
            Self::NoRemoteForRepair { pull, problem } => {
                Wording::new(format!("{pull} is not merged: {problem}, and no remote has its branch"), ADD_FORK)
            }
            Self::RepairOnDefaultBranch { pull, problem, branch } => Wording::new(
                format!("{pull} is not merged: {problem}, and it comes from {branch}"),
                "a repair would be pushed straight there, so mend it by hand",
            ),
            Self::WholeFileConflict { path, base, branch } => Wording::new(
                format!("{path} conflicts with {base} as a whole file"),
                format!("merge {base} into {branch} by hand, then run the command again"),
            ),
            Self::OutOfRounds { pull, problem, rounds, output } => Wording::new(
                format!("{pull} is not merged: {problem} after {rounds} rounds"),
                "mend it by hand, then run the command again",
            )
            .showing(output),
            Self::TimedOut { pull, awaited } => {
                let next = match awaited {
                    Awaited::Approval(_) => "approve the run on the forge, then run the command again",
                    Awaited::Queue => "it stays in the queue: run the command again to go on waiting",
                    _ => "see to the checks or raise fix.checksTimeout, then run the command again",
                };
                Wording::new(format!("{pull} is not merged: timed out waiting for {awaited}"), next)
            }
            Self::ChangesRequested { pull, objectors } => Wording::new(
                format!("{pull} is not merged: changes requested by {}", list(objectors)),
                "ask for another review, then run the command again",
            ),
            Self::Draft { pull } => Wording::new(
                format!("{pull} is not merged: it is a draft"),
                "mark it ready, then run the command again",
            ),
            Self::ManualCheck { pull, checks } => Wording::new(
                format!("{pull} is not merged: {} waits for a manual job", list(checks)),
                "start the job on the forge, then run the command again",
            ),
            Self::MergeBlocked { pull, base, rule } => rule.wording(pull, base),
            Self::BaseKeepsMoving { pull, base, updates } => Wording::new(
                format!("{pull} is not merged: it is behind {base} again after {updates} updates"),
                format!("run the command again when {base} is quieter"),
            ),
            Self::DroppedFromQueue { pull } => Wording::new(
                format!("{pull} is not merged: the merge queue has dropped it"),
                "its page on the forge says why; mend that, then run the command again",
            ),
            Self::MergeUndecided { pull } => Wording::new(
                format!("{pull} is not merged: the forge has not worked out whether it can be"),
                "run the command again later",
            ),
            Self::MergeRefused { pull, cause } => Wording::new(
                format!("{pull} is not merged: {cause}"),
                "meet the branch's rules or change fix.mergeMethod, then run the command again",
            ),
            Self::MergeUnfinished { pull } => {
                Wording::new(format!("the forge has not finished merging {pull}"), "run the command again later")
            }
        }
    }
}

/// A shell command that somebody other than the user may have written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ForeignCommand {
    /// The reproduction of the issue with this number.
    OfIssue(u64),
    /// The check of a slice that is yet to be planned for this issue.
    OfSlice { issue: String },
    /// The check of a slice in this pull request's description.
    InPull { pull: String },
}

impl fmt::Display for ForeignCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OfIssue(number) => write!(f, "the command for #{number}"),
            Self::OfSlice { issue } => write!(f, "a check for a slice of {issue}"),
            Self::InPull { pull } => write!(f, "a check in {pull}"),
        }
    }
}

/// How much of an issue a merged pull request has left undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leftover {
    Slices(usize),
    AcceptanceItems(usize),
}

impl fmt::Display for Leftover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match *self {
            Self::Slices(slices) => count(slices, "slice"),
            Self::AcceptanceItems(items) => count(items, "unticked acceptance item"),
        })
    }
}

/// What must be repaired before a pull request can be merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PullProblem {
    Conflicts,
    Checks,
    Tiers,
    Reproduction,
    Comments,
    Behind,
}

impl fmt::Display for PullProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Conflicts => "it conflicts with its base",
            Self::Checks => "its checks are red",
            Self::Tiers => "it fails the local tiers",
            Self::Reproduction => "it fails the reproduction",
            Self::Comments => "it has new review comments",
            Self::Behind => "it is behind its base",
        })
    }
}

/// What a pull request is waiting for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Awaited {
    /// The results of the checks with these names.
    Checks(Vec<String>),
    /// Somebody's leave to start the checks with these names.
    Approval(Vec<String>),
    /// The merge queue, which has it.
    Queue,
    /// Checks that the forge may still start.
    NewChecks,
    /// The forge still shows an earlier head.
    LastPush,
}

impl fmt::Display for Awaited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Checks(names) => f.write_str(&list(names)),
            Self::Approval(names) => write!(f, "somebody to approve {}", list(names)),
            Self::Queue => f.write_str("the merge queue"),
            Self::NewChecks => f.write_str("checks to appear"),
            Self::LastPush => f.write_str("the forge to see the last push"),
        }
    }
}
