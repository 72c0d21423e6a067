//! What a run tells the screen and the audit log while it works.

use serde::Serialize;

use super::{ModelTier, SearchNews, Status, TestsStatus};

/// The serialised form is the audit log's format: add to it, never change it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// For the screen only. `steps` is `(done, total)` when they can be counted.
    #[serde(skip)]
    Progress {
        doing: String,
        steps: Option<(usize, usize)>,
    },
    /// For the screen only.
    #[serde(skip)]
    Search(SearchNews),
    /// For the screen only.
    #[serde(skip)]
    SearchEnded,
    Started {
        command: String,
        mode: String,
        dry_run: bool,
        branch: Option<String>,
        head: Option<String>,
    },
    TestRun {
        command: String,
        purpose: String,
        tree: String,
        passed: bool,
        seconds: u64,
        log: String,
    },
    Commit {
        sha: String,
        subject: String,
    },
    Landed {
        branch: Option<String>,
        old: String,
        new: String,
        commits: usize,
    },
    /// Fixes went into the user's files, and perhaps the index, with no commit.
    Wrote {
        fixes: usize,
        staged: bool,
    },
    Verdict {
        finding_id: String,
        status: Status,
        file: Option<String>,
        line: Option<usize>,
        tier_reached: Option<u8>,
        commit: Option<String>,
        detail: Option<String>,
    },
    Finished {
        /// `None` also for a run that could change no branch.
        branch: Option<String>,
        halt: Option<String>,
        tests_status: TestsStatus,
        /// Where the required findings are that the run left open.
        open_required: Vec<String>,
    },
    Undone {
        of_run: String,
        branch: Option<String>,
        old: String,
        new: String,
    },
    Recovered {
        of_run: String,
        outcome: String,
    },
    /// A failed fix goes back to a fixer. `round_idx` is the round that starts.
    Retry {
        task_id: String,
        round_idx: usize,
        model_tier_before: ModelTier,
        model_tier_after: ModelTier,
        verdict: String,
        finding_count: usize,
    },
    Decision {
        task_id: String,
        decision: String,
    },
    /// What a script recorded with `git fix audit`.
    Note {
        action: String,
        detail: String,
    },
    /// A push, or a write to the forge.
    Forge {
        action: String,
        detail: String,
    },
}

impl Event {
    /// A retry that moves from one model tier to another, and the decision behind it if that is a downgrade.
    pub fn retry(
        task: &str,
        round: usize,
        tiers: (ModelTier, ModelTier),
        verdict: &str,
        findings: usize,
    ) -> impl Iterator<Item = Self> + use<> {
        let retry = Self::Retry {
            task_id: task.to_owned(),
            round_idx: round,
            model_tier_before: tiers.0,
            model_tier_after: tiers.1,
            verdict: verdict.to_owned(),
            finding_count: findings,
        };
        let decision = (tiers == (ModelTier::Strong, ModelTier::Standard)).then(|| Self::Decision {
            task_id: task.to_owned(),
            decision: format!("downgrade to the standard model for round {round}: the strong one failed"),
        });
        std::iter::once(retry).chain(decision)
    }
}

pub trait Observer {
    fn observe(&self, event: &Event);

    fn progress(&self, doing: &str, steps: Option<(usize, usize)>) {
        self.observe(&Event::Progress { doing: doing.to_owned(), steps });
    }
}
