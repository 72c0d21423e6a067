//! Leaves out the findings that the user did not ask for.

use anyhow::Result;
use wildmatch::WildMatch;

use super::branch::Blame;
use super::item::Item;
use super::policy::Selection;
use crate::model::Verdict;
use crate::repo::Repo;

/// Settles each finding that is left out by its name or its path.
pub fn leave_out(repo: &Repo, selection: &Selection, items: &mut [Item]) -> Result<()> {
    let patterns = |texts: &[String]| texts.iter().map(|text| WildMatch::new(text)).collect::<Vec<_>>();
    let (only, skip) = (patterns(&selection.only), patterns(&selection.skip));
    let in_paths = (!selection.pathspecs.is_empty())
        .then(|| repo.trees().matching(&selection.pathspecs, items.iter().flat_map(Item::paths).cloned().collect()))
        .transpose()?;
    for item in items {
        let is_named =
            |pattern: &WildMatch| item.finding.rule.iter().chain([&item.id]).any(|name| pattern.matches(name));
        let flag = if !only.is_empty() && !only.iter().any(is_named) {
            "--only"
        } else if skip.iter().any(is_named) {
            "--skip"
        } else if let Some(paths) = &in_paths
            && (item.paths().next().is_none() || !item.paths().all(|path| paths.contains(path)))
        {
            "--path"
        } else {
            continue;
        };
        leave(item, flag);
    }
    Ok(())
}

/// Settles each finding on lines that the branch did not change.
pub fn leave_out_unchanged(blame: &mut Blame<'_>, items: &mut [Item]) -> Result<()> {
    for item in items.iter_mut().filter(|item| !item.is_left_out) {
        if !blame.touches(item)? {
            leave(item, "--changed");
        }
    }
    Ok(())
}

fn leave(item: &mut Item, flag: &str) {
    (item.verdict, item.is_left_out) = (Some(Verdict::deferred(format!("left out by {flag}")).settled()), true);
}
