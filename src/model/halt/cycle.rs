//! Why a build's fix cycle stops.

use super::wording::Wording;
use crate::model::path::RepoPath;
use crate::model::text::{list, short};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CycleHalt {
    MissingFields(Vec<&'static str>),
    UnknownGate {
        gate: String,
        known: &'static [&'static str],
    },
    NotARound(String),
    TooManyRounds {
        round: usize,
        most: usize,
    },
    MainWorktree,
    AssumedUnchanged(Vec<RepoPath>),
    NotClean(Vec<RepoPath>),
    NoBuild,
    /// An earlier cycle began at the commit `start`, was killed, and HEAD has moved since.
    Killed {
        start: String,
        has_stashed: bool,
    },
}

impl CycleHalt {
    /// Also a note by itself, where HEAD has not moved.
    pub const STASHED: &str = "an interrupted fix cycle had left changes here; they are in `git stash list`";

    pub(super) fn wording(&self) -> Wording {
        match self {
            Self::MissingFields(names) => {
                let names: Vec<String> = names.iter().map(|name| format!("cycle.{name}")).collect();
                Wording::new(
                    format!("fix cycle input missing: {}", names.join(", ")),
                    "give the input `cycle: {task_id, gate, round, test_output}`; \
                     test_output may be `N/A — no failing test`",
                )
            }
            Self::UnknownGate { gate, known } => Wording::new(
                format!("cycle.gate `{gate}` is no failed gate"),
                format!("use one of {}", known.join(", ")),
            ),
            Self::NotARound(round) => {
                Wording::new(format!("cycle.round `{round}` is not a round"), "count rounds from 1")
            }
            Self::TooManyRounds { round, most } => Wording::new(
                format!("round {round} refused: a fix cycle has {most} rounds at most"),
                "take the task back to a person",
            ),
            Self::MainWorktree => Wording::new(
                "a fix cycle never runs in the main worktree",
                "give --worktree the build's linked worktree; see `git worktree list`",
            ),
            Self::AssumedUnchanged(paths) => Wording::new(
                format!("cannot tell whether the worktree is clean: {} assumed unchanged", list(paths)),
                "clear that with `git update-index --no-assume-unchanged`",
            ),
            Self::NotClean(paths) => Wording::new(
                format!("the worktree is not clean: {}", list(paths)),
                "commit or remove those changes, then run the command again",
            ),
            Self::NoBuild => Wording::new(
                "the worktree holds no commits beyond its base",
                "a fix cycle follows a build: commit the build's work first, or name its base with fix.base",
            ),
            Self::Killed { start, has_stashed } => {
                let start = short(start);
                Wording::new(
                    format!(
                        "a fix cycle was killed here at {start}, and the commits since may be its fixer's, unverified"
                    ),
                    format!("keep them, or drop them with `git reset --hard {start}`; then go on"),
                )
                .showing(if *has_stashed { Self::STASHED } else { "" })
            }
        }
    }
}
