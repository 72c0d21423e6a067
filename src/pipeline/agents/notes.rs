//! What the user should know of the fixers' work, besides the verdicts.

use crate::model::Status;
use crate::model::text::list;
use crate::pipeline::item::Item;

pub fn notes(items: &[Item]) -> Vec<String> {
    let jobs = || items.iter().filter_map(|item| Some((item, item.job.as_ref()?)));
    let mut notes = deletions(items);
    let reused: Vec<String> = jobs().filter(|(_, job)| job.is_from_cache).map(|(item, _)| item.location()).collect();
    if !reused.is_empty() {
        notes.push(format!("reused an earlier run's fix for {}; --no-cache asks the fixer again", list(reused)));
    }
    for (item, job) in jobs() {
        let place = item.location();
        if !job.work.strays.is_empty() {
            let strays = list(&job.work.strays);
            notes.push(format!("the fix for {place} leaves out new files that are not in affected_files: {strays}"));
        }
        if let (Some(draft), None) = (&job.draft, item.commit) {
            notes.push(format!("your edit for {place} is in {}", draft.patch.display()));
        }
    }
    notes
}

/// The files that fixes delete although their findings do not name them.
pub fn deletions(items: &[Item]) -> Vec<String> {
    let is_in = |item: &&Item| item.verdict().is_none_or(|verdict| verdict.status() == Status::Verified);
    let note = |item: &Item| {
        let deleted = &item.job.as_ref()?.work.deleted;
        let place = item.location();
        (!deleted.is_empty())
            .then(|| format!("the fix for {place} deletes {}, which the finding does not name", list(deleted)))
    };
    items.iter().filter(is_in).filter_map(note).collect()
}
