//! Every reason for a command to stop, and its wording, with a file for each subject.
//!
//! The rest of the code builds and matches variants. It never reads or edits the words.

mod ci;
mod command;
mod cycle;
mod drive;
mod fixer;
mod forge;
mod lint;
mod merge_rule;
mod no_proof;
mod plan;
mod repo;
mod review;
mod run;
mod setup;
mod uncommitted;
mod wording;

use std::fmt;

pub use ci::CiHalt;
pub use command::{CommandFailure, CommandHalt};
pub use cycle::CycleHalt;
pub use drive::{Awaited, DriveHalt, ForeignCommand, Leftover, PullProblem};
pub use fixer::FixerHalt;
pub use forge::{AnswerFlaw, ForgeCall, ForgeHalt, LoginMethod};
pub use lint::{LintHalt, LinterFailure};
pub use merge_rule::MergeRule;
pub use no_proof::NoProof;
pub use plan::{CodeListError, CombConfigError, PlanHalt};
pub use repo::RepoHalt;
pub use review::{Distrust, ReviewHalt};
pub use run::{FixFault, RedBaseCause, Rejection, RunHalt, WayOn};
pub use setup::{SetupHalt, UnsavedWork};
pub use uncommitted::UncommittedHalt;
pub use wording::Wording;

/// A refusal to go on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Halt {
    Command(Box<CommandHalt>),
    Ci(Box<CiHalt>),
    Cycle(Box<CycleHalt>),
    Drive(Box<DriveHalt>),
    Fixer(Box<FixerHalt>),
    Forge(Box<ForgeHalt>),
    Lint(Box<LintHalt>),
    Plan(Box<PlanHalt>),
    Repo(Box<RepoHalt>),
    Review(Box<ReviewHalt>),
    Run(Box<RunHalt>),
    Setup(Box<SetupHalt>),
    Uncommitted(Box<UncommittedHalt>),
    /// An error that nobody foresaw, such as a full disk, with its chain of causes.
    Error(String),
}

impl Halt {
    pub fn wording(&self) -> Wording {
        match self {
            Self::Command(halt) => halt.wording(),
            Self::Ci(halt) => halt.wording(),
            Self::Cycle(halt) => halt.wording(),
            Self::Drive(halt) => halt.wording(),
            Self::Fixer(halt) => halt.wording(),
            Self::Forge(halt) => halt.wording(),
            Self::Lint(halt) => halt.wording(),
            Self::Plan(halt) => halt.wording(),
            Self::Repo(halt) => halt.wording(),
            Self::Review(halt) => halt.wording(),
            Self::Run(halt) => halt.wording(),
            Self::Setup(halt) => halt.wording(),
            Self::Uncommitted(halt) => halt.wording(),
            Self::Error(text) => {
                let (message, output) = text.split_once('\n').unwrap_or((text, ""));
                Wording::new(message, "mend the cause, then run the command again").showing(output)
            }
        }
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.wording().message)
    }
}

impl std::error::Error for Halt {}

/// Any other error stops a run in the same way as a refusal.
impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::Error(format!("{error:#}")))
    }
}

/// Lets `?` and `.into()` take a subject's halt to a [`Halt`], or to an error that holds one.
macro_rules! conversions {
    ($($variant:ident($subject:ty)),*) => {$(
        impl From<$subject> for Halt {
            fn from(halt: $subject) -> Self {
                Self::$variant(Box::new(halt))
            }
        }

        impl From<$subject> for anyhow::Error {
            fn from(halt: $subject) -> Self {
                Halt::from(halt).into()
            }
        }
    )*};
}

conversions!(
    Command(CommandHalt),
    Ci(CiHalt),
    Cycle(CycleHalt),
    Drive(DriveHalt),
    Fixer(FixerHalt),
    Forge(ForgeHalt),
    Lint(LintHalt),
    Plan(PlanHalt),
    Repo(RepoHalt),
    Review(ReviewHalt),
    Run(RunHalt),
    Setup(SetupHalt),
    Uncommitted(UncommittedHalt)
);
