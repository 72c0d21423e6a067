//! What the user should know of the fixers' work, besides the verdicts.

use crate::model::text::list;
use crate::pipeline::item::Item;

pub fn notes(items: &[Item]) -> Vec<String> {
    let jobs = || items.iter().filter_map(|item| Some((item, item.job.as_ref()?)));
    let mut notes = Vec::new();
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
