//! Leaves out the findings that the user did not ask for.

use anyhow::Result;
use wildmatch::WildMatch;

use super::blame::Blame;
use crate::model::Deferral;
use crate::model::deferral::Filter;
use crate::pipeline::item::Item;
use crate::pipeline::options::Selection;
use crate::repo::Repo;

/// Closes each item that is left out by its name or its path.
pub fn leave_out(repo: &Repo, selection: &Selection, items: &mut [Item]) -> Result<()> {
    let patterns = |texts: &[String]| texts.iter().map(|text| WildMatch::new(text)).collect::<Vec<_>>();
    let only = patterns(&selection.only);
    let skip = patterns(&selection.skip);
    let in_paths = match selection.pathspecs.as_slice() {
        [] => None,
        pathspecs => Some(repo.trees().matching(pathspecs, items.iter().flat_map(Item::paths).cloned().collect())?),
    };
    for item in items {
        let is_named =
            |pattern: &WildMatch| item.finding.rule.iter().chain([&item.finding_id]).any(|name| pattern.matches(name));
        let filter = if !selection.is_retried(&item.fingerprint) {
            Filter::Retry
        } else if !only.is_empty() && !only.iter().any(is_named) {
            Filter::Only
        } else if skip.iter().any(is_named) {
            Filter::Skip
        } else if let Some(paths) = &in_paths
            && (item.paths().next().is_none() || !item.paths().all(|path| paths.contains(path)))
        {
            Filter::Path
        } else {
            continue;
        };
        item.close(Deferral::LeftOut(filter));
    }
    Ok(())
}

/// Closes each item on lines that the branch did not change.
pub fn leave_out_unchanged(blame: &mut Blame<'_>, items: &mut [Item]) -> Result<()> {
    for item in items.iter_mut().filter(|item| !item.is_left_out()) {
        if !blame.touches(item)? {
            item.close(Deferral::LeftOut(Filter::Changed));
        }
    }
    Ok(())
}
