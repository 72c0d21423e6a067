//! Why `--test-on-ci` refuses or stops.

use super::review::Distrust;
use super::wording::Wording;
use crate::model::RepoPath;
use crate::model::text::list;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CiHalt {
    DryRun,
    /// Empty if the command itself works on uncommitted files.
    Uncommitted(Vec<RepoPath>),
    /// `code` is a pull request, or a comment's edit.
    Untrusted {
        code: String,
        distrust: Distrust,
    },
    /// `shown` is what the user would have been asked about.
    NoConsent {
        shown: String,
    },
    Declined,
    PushFailed {
        remote: String,
        output: String,
    },
    DeleteFailed {
        remote: String,
        output: String,
    },
    /// `branches` is the pattern that the CI must run on.
    NoChecks {
        branches: String,
    },
    TimedOut {
        awaited: Vec<String>,
    },
}

impl CiHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::DryRun => {
                Wording::new("--test-on-ci pushes branches, which a dry run may not", "drop one of the two")
            }
            Self::Uncommitted(paths) if paths.is_empty() => {
                Wording::new("--test-on-ci does not publish uncommitted work", "commit it, or test on this machine")
            }
            Self::Uncommitted(paths) => Wording::new(
                format!("--test-on-ci refuses uncommitted work: {}", list(paths)),
                "commit or stash it, then run the command again",
            ),
            Self::Untrusted { code, distrust } => {
                Wording::new(format!("--test-on-ci does not run {code} with the CI's secrets"), distrust.to_string())
            }
            Self::NoConsent { shown } => Wording::new(
                "--test-on-ci asks before it pushes, and there is no terminal; --yes is no consent to that",
                "run it in a terminal, or pass --mode=auto --i-understand-the-risk",
            )
            .showing(shown),
            Self::Declined => Wording::new("declined to test on CI", "drop --test-on-ci to test on this machine"),
            Self::PushFailed { remote, output } => {
                Wording::new(format!("cannot push a trial to {remote}"), "check that you may create branches there")
                    .showing(output)
            }
            Self::DeleteFailed { remote, output } => Wording::new(
                format!("cannot delete the trials' branches on {remote}"),
                "run `git fix recover` to try again",
            )
            .showing(output),
            Self::NoChecks { branches } => Wording::new(
                "no check ran on the trial without the fixes, and no check is no pass",
                format!("make the CI run on a push to {branches}, or raise fix.checksGrace if it is slow to start"),
            ),
            Self::TimedOut { awaited } => Wording::new(
                format!("timed out waiting for the CI: {}", list(awaited)),
                "see to the checks or raise fix.checksTimeout, then run the command again",
            ),
        }
    }
}
