//! A fork's submodules, which are clones of the user's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::os::path_from_bytes;
use crate::repo::files::remove;
use crate::repo::git::{Git, fields};
use crate::repo::plumbing::Plumbing;

/// Git with no hooks, and allowed to clone from a local path.
fn git(dir: &Path) -> Git {
    Git::anywhere(dir).args(["-c", "core.hooksPath=/dev/null", "-c", "protocol.file.allow=always"])
}

fn inside(checkout: &Path, args: &[&str]) -> Git {
    Git::new(checkout, &checkout.join(".git"), args)
}

/// The path and the commit of each submodule.
fn listed_in(checkout: &Path) -> Result<Vec<(PathBuf, String)>> {
    // A line is `<mode> <id> <stage>\t<path>`, and 160000 is the mode of a submodule.
    let read = |line: &[u8]| {
        let rest = line.strip_prefix(b"160000 ")?;
        let (info, path) = rest.split_at_checked(memchr::memchr(b'\t', rest)?)?;
        Some((path_from_bytes(&path[1..]).to_owned(), String::from_utf8_lossy(info).split(' ').next()?.to_owned()))
    };
    Ok(fields(&git(checkout).args(["ls-files", "--stage", "-z"]).bytes()?).filter_map(read).collect())
}

/// Checks out each submodule that the user has, from the user's copy and without the network.
pub fn fill(repo: &Plumbing, source: &Path, target: &Path) -> Result<()> {
    for (path, commit) in listed_in(target)? {
        let (from, to) = (source.join(&path), target.join(&path));
        if !from.join(".git").exists() {
            continue;
        }
        let check_out = || {
            let checkout = ["checkout", "-q", "-f", "--detach", "--no-recurse-submodules", &commit];
            repo.git_at(&to, &to.join(".git")).args(checkout).run()?;
            inside(&to, &["clean", "-q", "-ffdx"]).run()
        };
        if !to.join(".git").is_dir() || check_out().is_err() {
            remove(&to)?;
            // Unlike a worktree, a clone that borrows objects leaves no trace in the user's submodule.
            let clone = repo.config.without_hooks(git(target)).args(["clone", "-q", "--shared", "--no-checkout", "--"]);
            clone.args([&from, &to]).run()?;
            check_out().with_context(|| {
                format!("cannot check out the submodule {}; run `git submodule update`", from.display())
            })?;
        }
        fill(repo, &from, &to)?;
    }
    Ok(())
}

/// The submodules of `fork` with a commit that neither a remote nor the user's copy has.
pub fn with_own_commits(source: &Path, fork: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for (path, _) in listed_in(fork)?.into_iter().filter(|(path, _)| fork.join(path).join(".git").exists()) {
        let (users, own) = (source.join(&path), fork.join(&path));
        let local = inside(&own, &["rev-list", "HEAD", "--all", "--not", "--remotes", "--tags"]).bytes()?;
        let users_lacks = |commits: Vec<u8>| -> Result<bool> {
            let lookup = inside(&users, &["cat-file", "--batch-check"]).input(commits);
            Ok(!users.join(".git").exists() || lookup.text()?.contains(" missing"))
        };
        if !local.is_empty() && users_lacks(local)? {
            found.push(path.clone());
        }
        found.extend(with_own_commits(&users, &own)?.into_iter().map(|nested| path.join(nested)));
    }
    Ok(found)
}
