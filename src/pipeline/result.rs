//! What came of a run. Workflows make their reports from this.

use serde::Serialize;

use super::item::Item;
use super::options::{Mode, Options};
use crate::model::{Deferral, Event, Halt, Placement, TestSummary, Verdict};

pub struct RunResult {
    pub run: String,
    pub mode: Mode,
    pub dry_run: bool,
    pub placement: Placement,
    /// The branch that was landed on, or else the one that was checked out.
    pub branch: Option<String>,
    pub halt: Option<Halt>,
    pub items: Vec<Item>,
    pub tests: TestSummary,
    pub commits: Vec<LandedCommit>,
    /// The subjects of the commits that a dry run would have made, and its whole change.
    pub planned: Vec<String>,
    pub diff: Option<String>,
    /// How many fixes were left in the working tree instead.
    pub uncommitted: usize,
    pub notes: Vec<String>,
    /// Set under `--show-prompt`.
    pub prompts: Option<Vec<String>>,
}

/// The serialised form is part of the report.
#[derive(Debug, Clone, Serialize)]
pub struct LandedCommit {
    pub sha: String,
    #[serde(rename = "msg")]
    pub subject: String,
}

impl RunResult {
    /// Of a run in which nothing has happened yet.
    pub fn new(run: &str, options: &Options) -> Self {
        Self {
            run: run.to_owned(),
            mode: options.mode,
            dry_run: options.dry_run,
            placement: options.target.placement(),
            branch: None,
            halt: None,
            items: Vec::new(),
            tests: TestSummary::default(),
            commits: Vec::new(),
            planned: Vec::new(),
            diff: None,
            uncommitted: 0,
            notes: Vec::new(),
            prompts: options.fixing.show_prompt.then(Vec::new),
        }
    }

    /// Gives every item its last verdict, now that the run has ended with `halt` or without one.
    pub(super) fn close(&mut self, halt: Option<Halt>) {
        // A dry run that stops keeps the verdicts of what would have landed.
        let has_landed = !self.commits.is_empty() || self.uncommitted > 0 || !self.planned.is_empty();
        for item in &mut self.items {
            let reason = match (item.verdict(), &halt) {
                (None, None) => Deferral::NotReached,
                (None, Some(halt)) => Deferral::Halted(halt.clone()),
                (Some(_), None) | (Some(Verdict::Deferred(_) | Verdict::Failed(_)), _) => continue,
                (Some(_), Some(_)) if has_landed => continue,
                (Some(Verdict::Verified { .. }), Some(halt)) => Deferral::Halted(halt.clone()),
                (Some(Verdict::AlreadyThere), Some(_)) => Deferral::AlreadyThere,
                (Some(Verdict::Stale(evidence)), Some(_)) => Deferral::Stale(evidence.clone()),
            };
            item.close(reason);
        }
        self.halt = halt;
    }

    /// The end of the run, for the audit log.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        let verdicts = self.items.iter().filter_map(|item| {
            let verdict = item.verdict()?;
            Some(Event::Verdict {
                finding_id: item.finding_id.clone(),
                status: verdict.status(),
                file: item.finding.file.clone(),
                line: item.finding.line.map(|line| line.first),
                tier_reached: verdict.tier().map(|tier| tier as u8),
                commit: item.commit.map(|commit| commit.to_string()),
                detail: verdict.detail(),
            })
        });
        verdicts.chain([Event::Finished {
            branch: if self.dry_run { None } else { self.branch.clone() },
            halt: self.halt.as_ref().map(Halt::to_string),
            tests_status: self.tests.status,
            open_required: self.items.iter().filter(|item| item.is_open_and_required()).map(Item::location).collect(),
        }])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::halt::RunHalt;
    use crate::model::{Failure, Inspected, Status};

    fn statuses_after_a_halt(planned: Vec<String>) -> Vec<Status> {
        let mut result = RunResult { planned, ..RunResult::new("run", &Options::default()) };
        for verdict in [Verdict::untested(Inspected::Parses), Verdict::AlreadyThere, Failure::syntax("").into()] {
            let mut item = Item::default();
            item.close(verdict);
            result.items.push(item);
        }
        result.items.push(Item::default());
        result.close(Some(RunHalt::Declined.into()));
        result.items.iter().map(|item| item.verdict().unwrap().status()).collect()
    }

    #[test]
    fn a_halt_leaves_nothing_verified_that_did_not_land() {
        use Status::*;
        assert_eq!(statuses_after_a_halt(Vec::new()), [Deferred, Deferred, SyntaxFail, Deferred]);
        assert_eq!(statuses_after_a_halt(vec!["fix".into()]), [Verified, Stale, SyntaxFail, Deferred]);
    }
}
