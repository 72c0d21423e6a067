//! Why work on a pull request stops, in `git fix review` and in pull request mode of `git fix apply`.
//!
//! In the variants, `pull` is a name such as `PR #12`, and `noun` is the forge's word for one: `PR` or `MR`.

use std::fmt;

use super::forge::{ForgeHalt, token_with_account};
use super::wording::Wording;
use crate::model::ForgeKind;
use crate::model::text::{count, list};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReviewHalt {
    // Finding the pull request.
    PullNotFound {
        pull: String,
        project: String,
    },
    DetachedHead {
        noun: &'static str,
    },
    NoPullForBranch {
        noun: &'static str,
        branch: String,
    },
    SeveralPulls {
        branch: String,
        pulls: Vec<String>,
    },

    // The gates of every mode.
    NotOpen {
        pull: String,
        noun: &'static str,
        is_merged: bool,
    },
    /// `current` is the branch that is checked out, if any. `branch` and `fork` are the pull request's.
    NotCheckedOut {
        pull: String,
        current: Option<String>,
        branch: String,
        fork: Option<String>,
    },
    RebaseNeeded {
        base: String,
        conflicts: Vec<String>,
    },

    // The gates of auto mode.
    NotDraft {
        pull: String,
    },
    PendingReview {
        pull: String,
        login: String,
    },
    OtherBranch {
        pull: String,
    },
    UnknownUser {
        forge: ForgeKind,
    },
    NoWriteAccess {
        login: String,
        project: String,
    },
    NoRemoteForBranch {
        pull: String,
    },
    WouldPushOwnWork {
        commits: usize,
    },
    CannotPush {
        remote: String,
        output: String,
    },

    // Pushing and replying.
    RemoteMoved {
        remote: String,
        branch: String,
    },
    InterruptedBeforePush,
    PushFailed {
        remote: String,
        output: String,
    },
    ReplyFailed {
        cause: ForgeHalt,
        threads_left: usize,
    },
}

impl ReviewHalt {
    pub(super) fn wording(&self) -> Wording {
        const OPEN_ONE: &str = "push the branch and open one, or name it";
        match self {
            Self::PullNotFound { pull, project } => {
                Wording::new(format!("{pull} not found in {project}"), "check the number, or give its URL")
            }
            Self::DetachedHead { noun } => Wording::new(format!("a detached HEAD has no {noun}"), OPEN_ONE),
            Self::NoPullForBranch { noun, branch } => Wording::new(format!("no {noun} for branch {branch}"), OPEN_ONE),
            Self::SeveralPulls { branch, pulls } => {
                Wording::new(format!("{branch} has {}", pulls.join(" and ")), "name one of them")
            }

            Self::NotOpen { pull, noun, is_merged } => {
                let state = if *is_merged { "merged" } else { "closed" };
                let next = format!("{pull} is {state}: make further fixes in another {noun}");
                Wording::new("PR closed, nothing to fix", next)
            }
            Self::NotCheckedOut { pull, current, branch, fork } => {
                let current = current.as_deref().unwrap_or("the detached HEAD");
                let fork = fork.as_ref().map(|path| format!(" of {path}")).unwrap_or_default();
                Wording::new(
                    format!("{current} is not the head of {pull}"),
                    format!("switch to the branch {branch}{fork}, then run the command again"),
                )
            }
            Self::RebaseNeeded { base, conflicts } => Wording::new(
                format!("rebase needed, conflicts in {}", list(conflicts)),
                format!("rebase onto the forge's {base} or merge it, then run the command again"),
            ),

            Self::NotDraft { pull } => Wording::new(
                format!("auto mode needs a draft, and {pull} is ready for review"),
                "make it a draft, or use --mode=ack",
            ),
            Self::PendingReview { pull, login } => Wording::new(
                format!("{login} has a pending review on {pull}"),
                "submit or discard it first: a reply would become part of it",
            ),
            Self::OtherBranch { pull } => {
                Wording::new(format!("auto mode lands on the branch of {pull}"), "drop --branch, or use --mode=ack")
            }
            Self::UnknownUser { forge } => Wording::new(
                format!("auto mode needs a known user, and {} names none", forge.name()),
                format!("{}, or use --mode=ack", token_with_account(*forge)),
            ),
            Self::NoWriteAccess { login, project } => Wording::new(
                format!("{login} has no write access to {project}"),
                "log in as somebody who has, or use --mode=ack",
            ),
            Self::NoRemoteForBranch { pull } => Wording::new(
                format!("no remote holds the branch of {pull}"),
                "add its fork with `git remote add`, or use --mode=ack",
            ),
            Self::WouldPushOwnWork { commits } => Wording::new(
                format!("auto mode would push {} that git fix did not make", count(*commits, "commit")),
                "push your own commits first, or use --mode=ack",
            ),
            Self::CannotPush { remote, output } => {
                Wording::new(format!("cannot push to {remote}"), "check git's login for it, or use --mode=ack")
                    .showing(output)
            }

            Self::RemoteMoved { remote, branch } => Wording::new(
                format!("{branch} has moved on {remote}, nothing pushed"),
                "bring in its commits with `git pull --rebase`, then run the command again",
            ),
            Self::InterruptedBeforePush => {
                Wording::new("interrupted before the push", "run the command again to push and reply")
            }
            Self::PushFailed { remote, output } => {
                Wording::new(format!("push to {remote} failed"), "mend the cause, then run it again").showing(output)
            }
            Self::ReplyFailed { cause, threads_left } => Wording::new(
                cause.to_string(),
                format!("{} still to answer: run the command again", count(*threads_left, "thread")),
            ),
        }
    }
}

/// Why auto mode does not take what somebody wrote. It is shown with what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Distrust {
    AccountGone,
    NoWriteAccess { login: String },
    AccessUnknown { login: String },
}

impl fmt::Display for Distrust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NEXT: &str = "add the login to fix.trustedReviewer, or use --mode=ack";
        match self {
            Self::AccountGone => f.write_str("its author's account is gone; use --mode=ack"),
            Self::NoWriteAccess { login } => write!(f, "{login} has no write access; {NEXT}"),
            Self::AccessUnknown { login } => {
                write!(f, "the forge does not tell you whether {login} has write access; {NEXT}")
            }
        }
    }
}
