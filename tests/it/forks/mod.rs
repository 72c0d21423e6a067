//! Forks cannot harm the user's repository, work like the checkout, and do not pile up.

mod collection;
mod hooks;
mod isolation;
mod linked;
mod memory;
mod modes;
mod objects;
mod projects;

use serde_json::json;

use crate::support::{Ran, Repo, list, needs, swap};

const OK: &str = "VERIFIED";

/// Fails if `a.txt` is neither as it was nor mended.
const SUITE: &str = "grep -qxE 'old|new' a.txt";

fn project() -> Repo {
    Repo::new(&[("a.txt", "old\n"), ("b.txt", "old\n")])
}

/// A [`project`] with a stash, a tag and a remote.
fn lived_in() -> Repo {
    let repo = project();
    let script = "git tag -am release v1; git init -q --bare ../origin; git remote add origin \"$PWD/../origin\"
        git push -q origin main; git remote set-head origin main; echo precious >b.txt; git stash push -qm precious";
    repo.sh(script).exits(0);
    repo
}

fn mend() -> String {
    list(&[swap("a.txt", "old", "new")])
}

fn prose() -> String {
    list(&[json!({"file": "a.txt", "line": 1, "summary": "it is old", "fix_hint": "renew it"})])
}

/// A fixer that runs `script`, and then mends `a.txt`.
fn fixer(repo: &Repo, script: &str) -> String {
    let reply = r"## Diagnosis\nroot_cause: old\naffected_files: a.txt\napproach: new\n\nFIX_APPLIED\n";
    repo.script("../fixer", &format!("({script}) >&2\necho new >a.txt\nprintf '{reply}'"));
    repo.outside("fixer").display().to_string()
}

/// A dry run of [`mend`] with this suite.
fn try_with(repo: &Repo, suite: &str) -> Ran {
    repo.apply(mend(), &["--dry-run", "--no-cache", "--test", suite])
}

/// The refs but for the branch that fixes land on, the stashes, the configuration and the worktrees.
fn shared_state(repo: &Repo) -> String {
    let script = "git for-each-ref | grep -v refs/heads/work; git stash list --format='%H %gs'; git config --local -l
        git worktree list --porcelain | grep ^worktree; git log --all --format=%s --not work";
    repo.sh(script).exits(0).stdout
}

/// The numbered forks of every repository.
fn numbered_forks(repo: &Repo) -> Vec<String> {
    let found = repo.sh("find ~/.cache/git-fix -mindepth 2 -maxdepth 2 -type d -name '[0-9]*' -printf '%f\\n' | sort");
    found.exits(0).stdout.lines().map(str::to_owned).collect()
}

/// `repo` with a `git` that runs `script` first, with git's arguments.
fn with_git_wrapper(repo: &Repo, script: &str) -> Repo {
    let real = which::which("git").unwrap().display().to_string();
    repo.script("../bin/git", &format!("git={real}\n{script}\nexec $git \"$@\""));
    repo.with_env("PATH", format!("{}:{}", repo.outside("bin").display(), crate::support::PATH.display()))
}
