//! Settles a landing that was cut short.

use anyhow::Result;

use crate::model::text::{count, list};
use crate::model::{Event, Observer};
use crate::repo::{Lock, Recovered, Repo, Settled};

/// Returns a line that says how it was settled, or `None` if there was nothing to settle.
pub fn recover_landing(repo: &Repo, lock: &Lock, observer: &dyn Observer) -> Result<Option<String>> {
    let Some(recovered) = repo.recovery().recover(lock)? else { return Ok(None) };
    let (step, outcome, said) = match &recovered {
        Recovered::Completed(step) if step.undoes.is_some() => (step, "completed", "the undo is complete".to_owned()),
        Recovered::Completed(step) => (step, "completed", format!("its {} landed", count(step.commits, "commit"))),
        Recovered::RolledBack { step, kept } if kept.is_empty() => {
            (step, "rolled_back", "the branch is as it was before".to_owned())
        }
        Recovered::RolledBack { step, kept } => (
            step,
            "rolled_back",
            format!("the branch is as it was before; your changes to {} are kept, and may include fixes", list(kept)),
        ),
        Recovered::Rewrite { step, settled: Settled::Completed } => {
            let said = if step.undoes.is_some() { "the undo is complete" } else { "its fixes are staged" };
            (step, "completed", said.to_owned())
        }
        Recovered::Rewrite { step, settled: Settled::RolledBack(kept) } => {
            let mut said = "your uncommitted work is as it was before".to_owned();
            if !kept.is_empty() {
                said += &format!("; your later changes to {} are kept, and may include fixes", list(kept));
            }
            (step, "rolled_back", said)
        }
        Recovered::Abandoned(step) | Recovered::Rewrite { step, settled: Settled::Abandoned } => {
            (step, "abandoned", "HEAD has moved since, so the branch was left as it is; check `git status`".to_owned())
        }
    };
    observer.observe(&Event::Recovered { of_run: step.run.clone(), outcome: outcome.to_owned() });
    Ok(Some(format!("recovered interrupted run {}: {said}", step.run)))
}
