//! Keeps symbolic links from leading out of a fork and back into the user's checkout.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use crate::model::RepoPath;
use crate::os;
use crate::repo::{Id, Repo};

/// The links of `tree` that need another target in `fork`, each with that target.
pub fn to_redirect(repo: &Repo, fork: &Path, tree: Id) -> Result<Vec<(RepoPath, PathBuf)>> {
    let mut links = Vec::new();
    for (path, target) in repo.objects().links_in(tree)? {
        let target = os::path_from_bytes(&target);
        let in_fork = retarget(repo.root(), fork, path.as_path(), target);
        if in_fork != target {
            links.push((path, in_fork));
        }
    }
    Ok(links)
}

/// The target for the fork's copy of `link`. One inside the checkout at `root` moves to the fork; one outside stays.
pub fn retarget(root: &Path, fork: &Path, link: &Path, target: &Path) -> PathBuf {
    let mut resolved = root.join(link.parent().unwrap_or(link));
    let mut leaves = target.is_absolute();
    for part in target.components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            Component::CurDir => {}
            other => resolved.push(other),
        }
        leaves |= !resolved.starts_with(root);
    }
    // A relative link that never leaves the checkout works in the fork as it is.
    if !leaves {
        return target.to_owned();
    }
    inside(root, &resolved).map_or(resolved, |path| fork.join(path))
}

/// `path` from `root`, also if it gets there through a link, as with a home directory that has two names.
fn inside(root: &Path, path: &Path) -> Option<PathBuf> {
    let outermost_first = path.ancestors().collect::<Vec<_>>().into_iter().rev();
    for start in outermost_first {
        if let Ok(within) = start.canonicalize().ok()?.strip_prefix(root) {
            return Some(within.components().chain(path.strip_prefix(start).ok()?.components()).collect());
        }
    }
    None
}
