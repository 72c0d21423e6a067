//! `git fix apply`, `undo`, `recover` and `log`.

mod commits;
mod compose;
mod demo;
mod detection;
mod edits;
mod files;
mod forks;
mod hooks;
mod input;
mod landing;
mod layers;
mod log;
mod modes;
mod output;
mod platform;
mod recovery;
mod reread;
mod show;
mod suite;
mod syntax;
mod terminal;
mod toolz;
mod triage;
mod twice;
mod undo;

use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::{Ran, Repo, list, swap, wait_until};

const OK: &str = "VERIFIED";

/// Fails if a `.txt` file holds `bad`, or anything else than one lower-case word.
const SUITE: &str = "! grep -E 'bad|[^a-z]' *.txt";

/// `a.txt`, `b.txt` and `c.txt`, each holding `old`.
fn abc() -> Repo {
    abc_in(Repo::unborn(&[]))
}

fn abc_in(repo: Repo) -> Repo {
    repo.started_with(&[("a.txt", "old\n"), ("b.txt", "old\n"), ("c.txt", "old\n")])
}

fn good(name: &str) -> Value {
    swap(&format!("{name}.txt"), "old", "new")
}

fn bad(name: &str) -> Value {
    swap(&format!("{name}.txt"), "old", "bad")
}

/// A good fix for each file of [`abc`].
fn all_good() -> String {
    list(&["a", "b", "c"].map(good))
}

/// All that is the user's: HEAD, the refs, the index and every file.
fn state(repo: &Repo) -> String {
    let script = "git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref; git ls-files -st
        find . -name .git -prune -o -type f -exec cksum {} + | sort";
    repo.sh(script).exits(0).stdout
}

/// Checks that the run halts with `message`, says what to do next, and changes nothing.
#[track_caller]
fn halts(repo: &Repo, findings: &str, flags: &[&str], message: &str) -> Ran {
    let before = state(repo);
    let ran = repo.apply(findings, flags).exits(3);
    let report = ran.json();
    assert!(text(&report["halt"]).starts_with(message), "{ran:#?}");
    assert!(ran.stderr.contains(text(&report["halt"])) && ran.stderr.contains(text(&report["next_step"])), "{ran:#?}");
    assert!(!ran.column("status").contains(&OK.into()) && report["ready_for_pr"] == false, "{ran:#?}");
    assert_eq!(state(repo), before);
    ran
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// The report's entry whose `field` is `value`.
#[track_caller]
fn entry(ran: &Ran, field: &str, value: &str) -> Value {
    let report = ran.json();
    let found = report["findings"].as_array().unwrap().iter().find(|finding| finding[field] == value);
    found.unwrap_or_else(|| panic!("no {value} in {}", ran.stdout)).clone()
}

/// Checks an entry's status, and that its reason or evidence holds `words`.
#[track_caller]
fn check(entry: &Value, status: &str, words: &str) {
    let detail = entry["deferred_reason"].as_str().or(entry["evidence"].as_str()).unwrap_or_default();
    assert!(entry["status"] == status && detail.contains(words), "wanted {status} `{words}`: {entry:#}");
}

/// Saves findings beside the repository.
fn saved(repo: &Repo, findings: impl AsRef<[u8]>) -> String {
    let path = repo.outside("findings");
    repo.write(&path, findings);
    path.display().to_string()
}

/// Shell code that notes its process in `~/held`, then waits for `~/go` or the end of the test.
const HOLD: &str = r#"echo $$ >"$HOME/held"; while [ -d "$HOME" ] && [ ! -e "$HOME/go" ]; do sleep 0.05; done"#;

/// Starts `git fix`, and returns once it has come to [`HOLD`].
fn start_until_held(repo: &Repo, args: &[&str]) -> Child {
    let mut command = repo.command("git-fix", args);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the run is held", || {
        assert_eq!(child.try_wait().unwrap(), None, "the run ended early");
        repo.has("../home/held") && repo.read("../home/held").ends_with('\n')
    });
    child
}

fn release(repo: &Repo) {
    repo.write("../home/go", "");
}

fn signal(repo: &Repo, name: &str, process: impl ToString) {
    repo.sh(&format!("kill -s {name} {}", process.to_string().trim())).exits(0);
}

fn wait_for_end(repo: &Repo, process: &str) {
    // Where nothing reaps orphans, an ended process stays as a zombie.
    wait_until("the process has ended", || {
        let state = repo.run("ps", &["-o", "stat=", "-p", process.trim()]).stdout;
        state.trim().is_empty() || state.trim().starts_with('Z')
    });
}

fn ruff(repo: &Repo, rules: &str) -> String {
    let args = ["check", "--isolated", "--no-cache", "--select", rules, "--output-format", "json", "."];
    repo.run("ruff", &args).exits(1).stdout
}

/// Runs `git fix` bound by file permissions, which root is not.
pub fn unprivileged(repo: &Repo, args: &[&str]) -> Option<Ran> {
    if !rustix::process::geteuid().is_root() {
        return Some(repo.fix(args));
    }
    let dropped = ["--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", "git-fix"];
    crate::support::is_there("setpriv", which::which("setpriv").is_ok())
        .then(|| repo.run("setpriv", &[&dropped, args].concat()))
}
