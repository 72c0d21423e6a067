//! Approve mode: asks the user about each finding.

use anyhow::Result;

use crate::edit::{Change, Composition, unified};
use crate::model::text::one_line;
use crate::model::{Deferral, RepoPath};
use crate::pipeline::item::{Item, State};
use crate::pipeline::sources::Sources;
use crate::pipeline::ui::{Choice, Proposal, Ui};

/// Asks about every finding that is neither stale nor settled.
pub fn ask_each(items: &mut [Item], sources: &Sources, ui: &dyn Ui) -> Result<()> {
    let is_open = |item: &Item| item.verdict().is_none() || item.deferral().is_some_and(|reason| !reason.is_settled());
    let open: Vec<&mut Item> = items.iter_mut().filter(|item| is_open(item)).collect();
    let total = open.len();
    let mut has_answers = true;
    for (at, item) in open.into_iter().enumerate() {
        let change = offer(item, sources);
        let proposal = Proposal { number: at + 1, total, finding: &item.finding, location: item.location(), change };
        let choice = if has_answers { ui.choose(&proposal)? } else { None };
        has_answers = choice.is_some();
        match choice {
            Some(Choice::Fix) => {}
            Some(Choice::FollowUp) => item.close(Deferral::ForFollowUp),
            Some(Choice::Skip) => item.close(Deferral::Skipped),
            // The reason that it has already says more.
            Some(Choice::Defer) | None if item.deferral().is_some() => {}
            Some(Choice::Defer) => item.close(Deferral::ByUser),
            None => item.close(Deferral::NoAnswer),
        }
    }
    Ok(())
}

/// What fixing the item would do, or why it cannot be fixed.
fn offer(item: &Item, sources: &Sources) -> Result<String, String> {
    match (&item.state, &item.job) {
        (State::Placed(change), _) => Ok(diff(change, sources)),
        (_, Some(job)) => Ok(match &job.stated {
            Some(change) => diff(change, sources),
            None => "  no exact edit; the fixer will make one\n".to_owned(),
        }),
        _ => Err(item.deferral().map(Deferral::to_string).unwrap_or_default()),
    }
}

pub(super) fn diff(change: &Change, sources: &Sources) -> String {
    let mut alone = Composition::default();
    alone.add(0, change);
    change.paths().into_iter().map(|path| diff_of_file(&alone, sources, path)).collect()
}

fn diff_of_file(composition: &Composition<'_>, sources: &Sources, path: &RepoPath) -> String {
    let before = sources.bytes(path);
    let old_name = if before.is_some() { one_line(&format!("a/{path}")) } else { "/dev/null".to_owned() };
    let Some(after) = sources.render(composition, path) else {
        return unified(&old_name, before.unwrap_or_default(), "/dev/null", &[]);
    };
    let mode = match after.executable {
        Some(true) => "mode 100755\n",
        Some(false) => "mode 100644\n",
        None => "",
    };
    let new_name = one_line(&format!("b/{}", after.path));
    mode.to_owned() + &unified(&old_name, before.unwrap_or_default(), &new_name, &after.content)
}
