//! Makes the copy of Yarn's Plug'n'Play map work in a fork.
//!
//! The map gives each package's place relative to the project. That is wrong in the fork for one outside
//! the checkout, as in Yarn's global cache.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::model::RepoPath;

const KEY: &str = r#""packageLocation": ""#;
/// Yarn reads `__virtual__/<hash>/<n>/<rest>` as `n` steps up from the directory that holds it, and then `rest`.
const VIRTUAL: &str = "/__virtual__/";

pub fn is_map(path: &RepoPath) -> bool {
    matches!(path.name(), ".pnp.cjs" | ".pnp.js" | ".pnp.data.json")
}

/// Rewrites the fresh copy of the map at `path`.
pub fn relocate(root: &Path, fork: &Path, path: &RepoPath) -> Result<()> {
    let file = fork.join(path.as_path());
    let Ok(text) = fs::read_to_string(&file) else { return Ok(()) };
    let project = path.as_path().parent().unwrap_or(Path::new(""));
    let mut pieces = text.split(KEY);
    let mut new = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (location, rest) = piece.split_at(piece.find('"').unwrap_or(0));
        new.extend([KEY, moved(root, fork, project, location).as_deref().unwrap_or(location), rest]);
    }
    if new != text {
        fs::write(file, new)?;
    }
    Ok(())
}

/// `None` if `location` is right in the fork as it is.
fn moved(root: &Path, fork: &Path, project: &Path, location: &str) -> Option<String> {
    let Some((holder, tail)) = location.split_once(VIRTUAL) else {
        let rest = location.trim_start_matches("../");
        let (steps, rest) = from_fork(root, fork, project, (location.len() - rest.len()) / "../".len(), rest)?;
        return Some(format!("{}{rest}", "../".repeat(steps)));
    };
    let [hash, steps, rest] = tail.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
    let (steps, rest) =
        from_fork(root, fork, &project.join(holder.trim_start_matches("./")), steps.parse().ok()?, rest)?;
    Some(format!("{holder}{VIRTUAL}{hash}/{steps}/{rest}"))
}

/// The way from `start` in the fork to what is `steps` up from `start` in the checkout, and then `rest`.
/// It must be the shortest way, since Yarn compares these paths as text.
fn from_fork(root: &Path, fork: &Path, start: &Path, steps: usize, rest: &str) -> Option<(usize, String)> {
    let target = root.join(start).ancestors().nth(steps)?.join(rest);
    if target.starts_with(root) {
        return None;
    }
    let start = fork.join(start);
    let (steps, down) =
        start.ancestors().enumerate().find_map(|(up, dir)| Some((up, target.strip_prefix(dir).ok()?)))?;
    // These would have to be escaped twice, in JSON inside a JavaScript string.
    let added = down.to_str()?.strip_suffix(rest.trim_end_matches('/')).unwrap_or_default();
    (!added.contains(['"', '\'', '\\', '\n'])).then(|| (steps, format!("{}/", down.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moves_only_what_is_outside_the_checkout() {
        let (root, fork) = (Path::new("/home/u/src/app"), Path::new("/home/u/.cache/f/0/app"));
        let moved = |project: &str, location: &str| moved(root, fork, Path::new(project), location);
        assert_eq!(moved("", "../../.yarn/a.zip/a/").unwrap(), "../../../../.yarn/a.zip/a/");
        assert_eq!(moved("", "../lib/").unwrap(), "../../../../src/lib/");
        assert_eq!(moved("web", "../../../.cache/y/a/").unwrap(), "../../../../y/a/");
        assert_eq!(moved("", "./.yarn/__virtual__/h/3/.yarn/a/").unwrap(), "./.yarn/__virtual__/h/5/.yarn/a/");
        for inside in ["./", "./packages/a/", "../shared/", "./.yarn/__virtual__/h/1/packages/a/"] {
            assert_eq!(moved("web", inside), None, "{inside}");
        }
    }
}
