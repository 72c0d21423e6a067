//! A digest of what a test result depends on besides the tree, so that a cached pass expires when that changes.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::Result;

use super::layout::{CopiedPath, Layout};
use super::mirror;
use crate::config::Settings;
use crate::model::text::digest;
use crate::os::{self, FORGE_TOKENS};
use crate::repo::Repo;

/// Variables that describe the terminal or the login, or that git and hook managers set for a hook. Any other
/// variable counts: one too many costs a test run, and one too few gives a wrong pass. A `*` ends a prefix.
const INCIDENTAL_VARIABLES: &str = "_ __* ALACRITTY_* ATUIN_* CLICOLOR* COLOR* COLUMNS DBUS_* DIRENV_* DISPLAY EDITOR \
    GIT_* GNOME_* GPG_* HUSKY* ITERM_* KITTY_* KONSOLE_* LC_TERMINAL* LEFTHOOK* LESS* LINES LS_COLORS LV NO_COLOR \
    OLDPWD PAGER PRE_COMMIT* PS1 PS2 PWD SECURITYSESSIONID SHLVL SSH_* STARSHIP_* STY TERM* TMUX* VISUAL VSCODE_* \
    WAYLAND_* WEZTERM_* WINDOW* WT_* XDG_SESSION_* XPC_* ZELLIJ*";

/// Ignored files that test runs, editors and `git fix` itself write, and that no test reads.
const BY_PRODUCTS: &[&str] = &[
    ".DS_Store",
    ".clud",
    ".coverage",
    ".eslintcache",
    ".idea",
    ".stylelintcache",
    ".vscode",
    "coverage",
    "coverage.xml",
    "junit.xml",
];

/// Identifies the ignored files that a fork gets, the installed Python packages and the variables that tests see.
/// Files count by name, size and modification time.
pub fn environment_digest(repo: &Repo, settings: &Settings) -> Result<String> {
    let layout = Layout::survey(repo, &settings.copy)?;
    let tree = repo.objects().tree_of(repo.commits().head_or_empty()?)?;
    let mut facts = variables(&settings.keep_env);
    for CopiedPath { path, whole } in layout.copies_beside(repo, tree)? {
        add_files(repo.root(), &repo.root().join(path.as_path()), whole, &mut facts);
    }
    for venv in &layout.venvs {
        add_files(repo.root(), &repo.root().join(venv.as_path()).join("pyvenv.cfg"), true, &mut facts);
    }
    for dir in layout.environment.package_dirs().collect::<BTreeSet<_>>() {
        add_files(repo.root(), dir, true, &mut facts);
    }
    facts.sort();
    Ok(digest(facts))
}

fn variables(kept: &[String]) -> Vec<Vec<u8>> {
    let mut facts = Vec::new();
    for (name, value) in env::vars_os() {
        let Some(name) = name.to_str().filter(|name| matters(name) || kept.iter().any(|kept| kept == name)) else {
            continue;
        };
        let value = if name == "PATH" { path_outside_hooks(&value) } else { value };
        facts.push([name.as_bytes(), b"=", value.as_encoded_bytes()].concat());
    }
    facts
}

fn matters(name: &str) -> bool {
    let matches = |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |prefix| name.starts_with(prefix));
    // The shell that runs a hook may drop a variable that it has no way to name.
    let has_plain_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    has_plain_name && !FORGE_TOKENS.contains(&name) && !INCIDENTAL_VARIABLES.split(' ').any(matches)
}

/// `PATH` without repeats, and without what git and husky put in front of it.
fn path_outside_hooks(path: &OsString) -> OsString {
    let gits_own = env::var_os("GIT_EXEC_PATH").map(PathBuf::from);
    let mut kept = Vec::new();
    for dir in env::split_paths(path) {
        if Some(&dir) != gits_own.as_ref() && dir != Path::new("node_modules/.bin") && !kept.contains(&dir) {
            kept.push(dir);
        }
    }
    env::join_paths(kept).unwrap_or_default()
}

/// Adds a fact for each file at or under `top`. Directories add none, since a new cache changes their times.
fn add_files(root: &Path, top: &Path, whole: bool, facts: &mut Vec<Vec<u8>>) {
    let mut waiting = vec![(top.to_owned(), fs::metadata(top), whole)];
    while let Some((path, metadata, whole)) = waiting.pop() {
        let Ok(metadata) = metadata else { continue };
        if is_left_out(&path, whole) {
            continue;
        }
        if metadata.is_dir() {
            let whole = whole || path.ends_with("node_modules");
            let children = fs::read_dir(&path).into_iter().flatten().flatten();
            waiting.extend(children.map(|child| (child.path(), child.metadata(), whole)));
        } else {
            let name = os::bytes_of(path.strip_prefix(root).unwrap_or(&path));
            facts.push([name, size_and_time(&metadata).as_bytes()].concat());
        }
    }
}

fn is_left_out(path: &Path, whole: bool) -> bool {
    if whole {
        return path.ends_with("__pycache__") || mirror::is_cache_in_node_modules(path);
    }
    let is_by_product = BY_PRODUCTS.iter().any(|name| path.ends_with(name))
        || path.extension().is_some_and(|extension| extension == "log" || extension == "swp");
    is_by_product || mirror::is_derived(path)
}

fn size_and_time(file: &Metadata) -> String {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!("\0{} {}", file.len(), modified.unwrap_or_default().as_nanos())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_with_what_a_fork_gets_and_not_with_caches() {
        let dir = tempfile::tempdir().unwrap();
        let sh = |script: &str| assert!(os::Cmd::shell(script).dir(dir.path()).capture().unwrap().status.success());
        sh("git init -q . && echo '*' >.gitignore && mkdir -p node_modules/dep && : >node_modules/dep/a.js && : >.env");
        let repo = Repo::at(dir.path()).unwrap();
        let now = || environment_digest(&repo, &Settings::default()).unwrap();
        let first = now();
        sh("for d in __pycache__ .pytest_cache node_modules/.cache target; do mkdir $d; : >$d/x; done; : >.coverage");
        assert_eq!(now(), first);
        let mut seen = vec![first];
        for change in ["echo A=1 >.env", "echo 1 >node_modules/dep/a.js", "rm node_modules/dep/a.js"] {
            sh(change);
            assert!(!seen.contains(&now()), "{change}");
            seen.push(now());
        }
    }

    #[test]
    fn the_variables_of_a_hook_or_a_terminal_do_not_matter() {
        for name in ["GIT_EXEC_PATH", "GIT_PREFIX", "PWD", "OLDPWD", "SHLVL", "_", "TMUX_PANE", "GH_TOKEN", "f%%"] {
            assert!(!matters(name), "{name}");
        }
        for name in ["PATH", "NODE_ENV", "DATABASE_URL", "TZ", "VIRTUAL_ENV"] {
            assert!(matters(name), "{name}");
        }
    }
}
