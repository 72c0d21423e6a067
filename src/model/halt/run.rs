//! Why a run of the pipeline stops.

use std::path::PathBuf;

use super::wording::Wording;
use crate::model::evidence::Evidence;
use crate::model::path::RepoPath;
use crate::model::testing::TestSummary;
use crate::model::text::{list, short};

const ADD_A_TEST: &str = "add a test that runs the change, or drop --require-test";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RunHalt {
    NoCommit,
    BranchExists(String),
    OnBaseBranch {
        has_branch_flag: bool,
    },
    NoBase {
        has_range_flag: bool,
    },
    /// A rebase, a merge or the like, by the name of its git command.
    Unfinished(String),
    Unmerged(Vec<RepoPath>),
    TooManyMustFix {
        count: usize,
        limit: usize,
    },
    RiskNotAccepted,
    AutoModeVetoed(PathBuf),

    FixFailed {
        fault: FixFault,
        way_on: WayOn,
    },
    WorkersOverlap(Vec<RepoPath>),
    ReplaceAllTooLarge(RepoPath),
    EditsTooLarge,
    SetupFailed {
        log: PathBuf,
        output: String,
    },
    RedBase {
        command: String,
        log: PathBuf,
        output: String,
        cause: RedBaseCause,
    },
    TestsRequired(Box<TestSummary>),
    /// The tests neither cleared nor blamed a fix that the run cannot do without.
    Unproven {
        location: String,
        is_out_of_time: bool,
    },
    /// A test script was green before the fixes, and its steps that lint or build are red after them.
    ScriptRed {
        command: String,
        log: PathBuf,
        output: String,
    },
    /// The suite passes, but does not vouch for this fix and some others.
    FixUntested {
        location: String,
        evidence: Evidence,
        others: usize,
    },
    NoFixTested,

    HookRejected(Rejection),
    /// One commit among several, the earlier of which can still land.
    CannotCommit {
        subject: String,
        cause: Wording,
    },
    Declined,

    NoChange(Vec<RepoPath>),
    PickConflict {
        commit: String,
        paths: Vec<RepoPath>,
    },

    /// The last landing was on this other branch, or on a detached HEAD.
    NothingToUndoHere(Option<String>),
    CommitsGone {
        run: String,
    },
    BranchMovedOn {
        run: String,
        old: String,
        new: String,
    },
}

/// What is wrong with a fix that the run cannot do without. `location` is the finding's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FixFault {
    NotAsStated { location: String },
    NotFixed { location: String },
    Syntax { location: String },
    Tests { log: PathBuf, output: String },
}

/// What the user can do about a failed fix, which depends on the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WayOn {
    KeepGoing,
    DropAtomic,
    CommitAgain,
    LeaveCommitOut,
    PickFewer,
}

/// A refusal by one of the user's hooks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    /// The message hook's name, and the subject that it refused; `None` for the pre-commit hook.
    pub subject: Option<(&'static str, String)>,
    pub log: PathBuf,
    pub output: String,
}

/// Why a red base halts the run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedBaseCause {
    InFork,
    OnCi,
    /// It was allowed, but its failures could not be told apart.
    Unreadable,
}

impl RunHalt {
    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::NoCommit => {
                Wording::new("no commit to build on", "make the first commit, then run the command again")
            }
            Self::BranchExists(name) => {
                Wording::new(format!("branch {name} already exists"), "switch to it, or give --branch another name")
            }
            Self::OnBaseBranch { has_branch_flag } => {
                let flag = if *has_branch_flag { ", or pass --branch NAME to land on a new one" } else { "" };
                Wording::new("on base branch, refuse to commit fixes here", format!("switch to another branch{flag}"))
            }
            Self::NoBase { has_range_flag } => {
                let flag = if *has_range_flag { ", or pass --range" } else { "" };
                Wording::new("cannot tell the base branch", format!("name it with `git config fix.base NAME`{flag}"))
            }
            Self::Unfinished(name) => Wording::new(
                format!("{name} in progress"),
                format!("finish it with `git {name} --continue` or `git {name} --abort`"),
            ),
            Self::Unmerged(paths) => Wording::new(
                format!("unresolved conflicts in {}", list(paths)),
                "resolve them, then run the command again",
            ),
            Self::TooManyMustFix { count, limit } => Wording::new(
                "too many must-fix — recommend split into followup PR",
                format!("{count} must-fix findings, limit {limit}: split the packet, or raise fix.maxMustFix"),
            ),
            Self::RiskNotAccepted => {
                Wording::new("auto mode needs --i-understand-the-risk", "add that flag, or use --mode=ack")
            }
            Self::AutoModeVetoed(file) => Wording::new(
                format!("auto mode is disabled by {}", file.display()),
                "use --mode=ack, or remove that file",
            ),

            Self::FixFailed { fault, way_on } => fault.wording(*way_on),
            Self::WorkersOverlap(paths) => Wording::new(
                format!("fixes from different workers overlap in {}", list(paths)),
                "run it again with --no-parallel, so that each fix sees the earlier ones",
            ),
            Self::EditsTooLarge => {
                Wording::new("the edits expand past the limit of 256 MiB", "split the input into several runs")
            }
            Self::ReplaceAllTooLarge(path) => Wording::new(
                format!("replace_all in {path} passes the limit of 200,000 matches or 32 MiB of new text"),
                "quote more of the old text, or give the change as a diff",
            ),
            Self::SetupFailed { log, output } => {
                Wording::new("fix.setup failed", "correct fix.setup").see(log).showing(output)
            }
            Self::RedBase { command, log, output, cause } => {
                let next = match cause {
                    RedBaseCause::Unreadable => {
                        "cannot tell which tests fail: let the whole suite run, and name its JUnit XML in fix.junit; \
                         or pass --no-test"
                    }
                    RedBaseCause::InFork => {
                        "mend the suite; if it passes in your checkout, prepare the fork with fix.setup or fix.copy, \
                         or move it with fix.forkDir; \
                         or pass --allow-red-base or --no-test"
                    }
                    RedBaseCause::OnCi => "mend the failing checks, or pass --allow-red-base to go by the others",
                };
                let how = if *cause == RedBaseCause::OnCi { "failed" } else { "ran in a fork" };
                let message = format!("tests red on the base too, before any fix: `{command}` {how}");
                Wording::new(message, next).see(log).showing(output)
            }
            Self::TestsRequired(tests) => Wording::new(
                format!(
                    "tests required, but {}: {}",
                    tests.status.words(),
                    tests.reason.as_deref().unwrap_or_default()
                ),
                "name a command that tests the change with --test, or drop --require-test",
            ),
            Self::FixUntested { location, evidence, others } => {
                let others = if *others == 0 { String::new() } else { format!(", and {others} more like it") };
                Wording::new(format!("tests required, but for the fix at {location} {evidence}{others}"), ADD_A_TEST)
            }
            Self::NoFixTested => Wording::new("tests required, but they run none of the fixes", ADD_A_TEST),

            Self::Unproven { location, is_out_of_time: true } => Wording::new(
                format!("--max-time is over, and the fix for {location} is not proven"),
                "allow more time, or pass --keep-going without --atomic to land what is proven",
            ),
            Self::Unproven { location, is_out_of_time: false } => Wording::new(
                format!("the tests failed now and then with the fix for {location}, and not without the fixes"),
                "run the command again",
            ),
            Self::ScriptRed { command, log, output } => {
                Wording::new(format!("`{command}` is red after the fixes"), "run the command again")
                    .see(log)
                    .showing(output)
            }

            Self::HookRejected(rejection) => rejection.wording(),
            Self::CannotCommit { subject, cause } => Wording {
                message: format!("cannot commit `{subject}`: {}", cause.message),
                brief: format!("cannot commit `{subject}`: {}", cause.brief),
                ..cause.clone()
            },
            Self::Declined => Wording::new(
                "declined, nothing landed",
                "run the command again to land; tests that passed are not repeated",
            ),

            Self::NoChange(paths) => {
                Wording::new(format!("no change in {}", list(paths)), "edit the files, then commit")
            }
            Self::PickConflict { commit, paths } => Wording::new(
                format!("conflict in {}", list(paths)),
                format!("leave {} out, or make it again on top of the others", short(commit)),
            ),

            Self::NothingToUndoHere(Some(branch)) => {
                Wording::new(format!("no run to undo here; the last one landed on {branch}"), "switch to it, then undo")
            }
            Self::NothingToUndoHere(None) => Wording::new(
                "no run to undo here; the last one landed on a detached HEAD",
                "switch to it, then undo; if it was part of a rebase, `git reset --keep @{1}` takes the whole rebase back",
            ),
            Self::CommitsGone { run } => Wording::new(
                format!("the commits of run {run} are no longer on this branch"),
                "if they were rewritten, `git revert` those with a Fix-Finding trailer",
            ),
            Self::BranchMovedOn { run, old, new } => Wording::new(
                format!("the branch has moved since run {run}; undoing it would lose later work"),
                format!(
                    "to keep the later work and take the fixes back, run `git revert {}..{}`",
                    short(old),
                    short(new)
                ),
            ),
        }
    }
}

impl FixFault {
    fn wording(&self, way_on: WayOn) -> Wording {
        let next = match way_on {
            WayOn::KeepGoing => "correct the fix, or pass --keep-going to land the others",
            WayOn::DropAtomic => "correct the fix, or drop --atomic to land the others",
            WayOn::CommitAgain => "correct the file, then commit again",
            WayOn::LeaveCommitOut => "correct that commit, or leave it out",
            WayOn::PickFewer => "correct the commits, or pick fewer",
        };
        match self {
            Self::NotAsStated { location } => {
                Wording::new(format!("fix for {location} cannot be made as stated"), next)
            }
            Self::NotFixed { location } => Wording::new(format!("the fixer did not fix {location}"), next),
            Self::Syntax { location } => Wording::new(format!("fix for {location} breaks the syntax"), next),
            Self::Tests { log, output } => Wording::new("tests red after fix", next).see(log).showing(output),
        }
    }
}

impl Rejection {
    fn wording(&self) -> Wording {
        let next = "satisfy the hook, or pass --no-verify to skip it";
        let wording = match &self.subject {
            Some(("commit-msg", subject)) => Wording::new(
                format!("commit-msg hook rejected `{subject}`"),
                format!("{next}; fix.commitSubject sets the form of a subject"),
            ),
            Some((hook, subject)) => Wording::new(format!("{hook} hook rejected `{subject}`"), "satisfy the hook"),
            None => Wording::new(
                "pre-commit hook rejected the change",
                format!("{next}; it ran in a fork, on a detached HEAD"),
            ),
        };
        wording.see(&self.log).showing(&self.output)
    }
}
