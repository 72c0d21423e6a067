//! A trial publishes code and runs it with the CI's secrets, so it needs the user's leave.

use anyhow::Result;

use super::branches::PREFIX;
use crate::model::halt::CiHalt;
use crate::model::text::{count, one_line, short};
use crate::pipeline::context::{Context, Destination};
use crate::pipeline::options::Mode;
use crate::repo::{Id, Remote};

const MOST_LISTED: usize = 30;

/// The refusals that need no forge.
pub fn check_allowed(context: Context<'_>, destination: Destination) -> Result<()> {
    let Context { repo, options, .. } = context;
    if options.dry_run {
        return Err(CiHalt::DryRun.into());
    }
    let uncommitted = repo.worktree().changed_tracked_paths()?;
    let is_snapshot = options.target.snapshot().is_some() || matches!(destination, Destination::WorkingTree(_));
    if !uncommitted.is_empty() || is_snapshot {
        return Err(CiHalt::Uncommitted(uncommitted).into());
    }
    Ok(())
}

/// Names the commits that a push of `start` would publish, and asks unless the run is in auto mode.
pub fn ask(context: Context<'_>, remote: &Remote, start: Id) -> Result<()> {
    let Context { repo, options, ui, .. } = context;
    let unpushed = repo.history().not_on_remote(start, &remote.name, PREFIX)?;
    let mut lines = vec![format!(
        "each trial pushes fixes to a branch {PREFIX}/… on {}, where they stay readable after it is deleted",
        remote.name
    )];
    if !unpushed.is_empty() {
        lines.push(format!("that also publishes {}:", count(unpushed.len(), "unpushed commit")));
        let listed = unpushed.iter().take(MOST_LISTED);
        lines.extend(listed.map(|(id, subject)| format!("  {} {}", short(&id.to_string()), one_line(subject))));
    }
    if unpushed.len() > MOST_LISTED {
        lines.push(format!("  and {} more", unpushed.len() - MOST_LISTED));
    }
    if options.mode == Mode::Auto {
        for line in &lines {
            ui.tell(line);
        }
    } else if !ui.can_ask() {
        return Err(CiHalt::NoConsent { shown: lines.join("\n") }.into());
    } else if !ui.allows(&format!("test on the CI of {}", remote.name), &lines.join("\n"))? {
        return Err(CiHalt::Declined.into());
    }
    Ok(())
}
