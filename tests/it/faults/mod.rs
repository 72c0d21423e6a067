//! Kills, full disks, odd repositories and hostile input: nothing of the user's may be lost.

mod children;
mod disk;
mod kills;
mod limits;
mod output;
mod races;
mod repositories;
mod text;

use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

use rustix::process::Pid;
use serde_json::{Value, json};

use crate::support::{Repo, has_reftable, list, swap, wait_until};

const OK: &str = "VERIFIED";

/// Staged, unstaged, untracked and ignored work, none of it in a file that [`fixes`] changes.
const WORK: &str = "echo staged >>mine; git add mine; echo unstaged >>mine; chmod +x mine
    echo staged >added; git add added; echo intended >intended; git add -N intended
    git rm -q removed; rm deleted; ln -s mine link
    echo untracked >d/untracked; printf '\\0\\377' >d/binary; echo ignored >d/x.ignored";

/// Commits the files that [`fixes`] changes, then does [`WORK`].
fn busy(repo: Repo) -> Repo {
    let long = format!("old\n{}", "filler\n".repeat(2000));
    let small = ["a.txt", "d/c.txt", "z.txt", "gone/e.txt", "mine", "removed", "deleted"].map(|name| (name, "old\n"));
    let repo = repo.started_with(&[&small[..], &[("b.txt", &long), (".gitignore", "*.ignored\n")]].concat());
    repo.sh(WORK).exits(0);
    repo
}

/// Saves findings that edit, create, delete and move files, and returns their path.
fn fixes(repo: &Repo) -> String {
    let patch = |patch: &str| json!({"summary": "reshape", "patch": patch});
    let findings = [
        swap("a.txt", "old", "new"),
        swap("b.txt", "old", &"new\n".repeat(3000)),
        swap("c/made.txt", "", "new\n"),
        patch("diff --git a/d/c.txt b/d/moved.txt\nrename from d/c.txt\nrename to d/moved.txt\n"),
        patch("--- a/gone/e.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-old\n"),
        swap("z.txt", "old", "new"),
    ];
    save(repo, &findings)
}

fn save(repo: &Repo, findings: &[Value]) -> String {
    let path = repo.outside("findings");
    repo.write(&path, list(findings));
    path.display().to_string()
}

/// HEAD, the refs, the stashes, the configuration, the index, and the kind, mode and content of everything in the checkout.
fn snapshot(repo: &Repo) -> String {
    let script = "git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref; git ls-files --stage -v
        git stash list --format=%H; git config --local --list | grep -v ^fix.test
        git --no-optional-locks status --porcelain
        find . -name .git -prune -o -printf '%M %p %l\\n' -type f -exec sha256sum {} + | sort";
    repo.sh(script).exits(0).stdout
}

#[track_caller]
fn assert_state(repo: &Repo, wanted: &str, when: &str) {
    let now = snapshot(repo);
    let only_in = |a: &str, b: &str| a.lines().filter(|line| !b.contains(line)).collect::<Vec<_>>().join("\n");
    assert!(now == wanted, "{when}\nfound:\n{}\nwanted:\n{}", only_in(&now, wanted), only_in(wanted, &now));
}

/// `git fsck` finds nothing, and no lock or journal stands in the user's way.
#[track_caller]
fn assert_sound(repo: &Repo, when: &str) {
    let script =
        "GIT_ADVICE=0 git fsck --full --strict --no-dangling --no-progress; cd \"$(git rev-parse --git-common-dir)\"
        find . -path ./worktrees -prune -o -name '*.lock' -print -o -path './fix/pending/*.json' -print \\
            -o -name '*.keep' -print -o -path './fix/trials/*' -print";
    let ran = repo.sh(script);
    assert!(ran.code == 0 && ran.stdout.is_empty() && ran.stderr.is_empty(), "{when}: {ran:#?}");
}

/// The living processes that were started in this repository's setting, which alone has its home.
fn processes(repo: &Repo) -> Vec<Pid> {
    let home = [b"HOME=", repo.home().as_os_str().as_bytes()].concat();
    let ours = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        fs::read(entry.path().join("environ")).ok()?.split(|&b| b == 0).any(|pair| pair == home).then_some(pid)
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(ours).collect()
}

#[track_caller]
fn assert_no_process_is_left(repo: &Repo, when: &str) {
    wait_until(&format!("no process is left ({when})"), || processes(repo).is_empty());
}

/// The harness would swallow `eprintln!`.
fn tell(text: &str) {
    std::io::stderr().write_all(format!("{text}\n").as_bytes()).unwrap();
}
