//! Copies what tools keep in the user's git directory, such as the key of an encrypting filter.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::repo::files::paths_in;

/// What git and `git fix` keep there about the state of the repository. A fork has its own.
const STATE: &str = "branches commondir config config.worktree fix gc.log gc.pid gitdir index lfs locked logs modules \
    objects packed-refs rebase-apply rebase-merge refs reftable rr-cache sequencer worktrees";
/// What a linked worktree reads from the common directory.
const COMMON: [&str; 3] = ["hooks", "info", "shallow"];
/// More than this is a tool's cache, not its settings.
const MOST_FILES: usize = 200;
const MOST_BYTES: u64 = 4 << 20;

/// Copies from `source` into the git directory of a numbered fork.
pub fn copy_to_own(source: &Path, target: &Path) -> Result<()> {
    copy(source, target, |name| !is_state(name))
}

/// Copies from `source` into the git directory of a linked worktree.
pub fn copy_to_linked(source: &Path, target: &Path) -> Result<()> {
    copy(source, target, |name| !is_state(name) && !COMMON.contains(&name))
}

fn is_state(name: &str) -> bool {
    // HEAD, MERGE_MSG and their like have names in capitals.
    STATE.split(' ').any(|known| known == name)
        || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        || name.ends_with(".lock")
        || ["index.", "next-index-", "sharedindex.", "fsmonitor", "git-fix"].iter().any(|start| name.starts_with(start))
}

fn copy(source: &Path, target: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    for top in paths_in(source) {
        let name = top.file_name().unwrap_or_default().to_string_lossy();
        if !is_wanted(&name) {
            continue;
        }
        let most_bytes = if COMMON.contains(&name.as_ref()) { u64::MAX } else { MOST_BYTES };
        for file in files_under(&top, most_bytes).unwrap_or_default() {
            let to = target.join(file.strip_prefix(source)?);
            fs::create_dir_all(to.parent().unwrap_or(target))?;
            match fs::copy(&file, &to) {
                // It has gone meanwhile, or is another user's.
                Err(_) if fs::File::open(&file).is_err() => {}
                copied => drop(copied.with_context(|| format!("cannot copy {} to the fork", file.display()))?),
            }
        }
    }
    Ok(())
}

/// Links are followed, so that nothing writes through a copy. `None` if there is too much.
fn files_under(top: &Path, most_bytes: u64) -> Option<Vec<PathBuf>> {
    let (mut files, mut seen, mut bytes, mut waiting) = (Vec::new(), 0, 0, vec![top.to_owned()]);
    while let Some(path) = waiting.pop() {
        let Ok(found) = path.metadata() else { continue };
        let is_useless = path.ends_with("info/sparse-checkout")
            || path.ends_with("info/refs")
            || path.extension().is_some_and(|extension| extension == "sample");
        if found.is_dir() {
            waiting.extend(paths_in(&path));
        } else if found.is_file() && !is_useless {
            bytes += found.len();
            files.push(path);
        }
        seen += 1;
        if seen > MOST_FILES || bytes > most_bytes {
            return None;
        }
    }
    Some(files)
}
