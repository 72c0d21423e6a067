//! `git fix drive`, on a real Gitea and through the real `gh` and `glab`, with a scripted fixer.

mod asking;
mod claims;
mod endings;
mod issue;
mod parents;
mod proof;
mod pulls;
mod reports;
mod rules;
mod slices;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

pub use asking::Terminal;
use serde_json::{Value, json};

use crate::review::forges::{Gitea, OWNER, Server, Site};
use crate::support::{BINARY, Ran, Repo, wait_until};

const AUTO: [&str; 2] = ["--mode=auto", "--i-understand-the-risk"];
const BASE: [(&str, &str); 3] = [
    ("a.txt", "wrong\n"),
    ("b.txt", "wrong\n"),
    (".gitfix", "[fix]\ntest = ! grep -q broken *.txt\ncanary = off\nchecksGrace = 10ms\nchecksTimeout = 2m\n"),
];

/// Notes each call, and runs the script that is named after the finding.
const FIXER: &str = r#"here=$(dirname "$0")
id=$(sed -n 's/^  "id": "\(.*\)",$/\1/p' "$GIT_FIX_FINDING")
echo "$id" >>"$here/calls"
cat >"$here/prompt-$id"
env >>"$here/environment"
. "$here/$id""#;

fn gitea() -> Option<Site<Gitea>> {
    gitea_with(&BASE)
}

fn gitea_with(files: &[(&str, &str)]) -> Option<Site<Gitea>> {
    let site = Site::gitea(files)?;
    // It has no pull requests until it has digested the first push.
    wait_until("Gitea has seen main", || site.forge.try_call(OWNER, "GET", "pulls", Value::Null).is_ok());
    Some(with_fixer(site))
}

fn with_fixer<S>(site: Site<S>) -> Site<S> {
    let path = site.repo.outside("fixer/run");
    site.repo.script(&path, FIXER);
    site.repo.write(site.repo.outside("fixer/calls"), "");
    site.repo.git(&["config", "fix.fixer", path.to_str().unwrap()]);
    site
}

/// What the fixer does for the finding with this id.
fn on(repo: &Repo, id: &str, script: &str) {
    repo.write(repo.outside(&format!("fixer/{id}")), script);
}

fn calls(repo: &Repo) -> Vec<String> {
    repo.read(repo.outside("fixer/calls")).lines().map(str::to_owned).collect()
}

fn prompt(repo: &Repo, id: &str) -> String {
    repo.read(repo.outside(&format!("fixer/prompt-{id}")))
}

fn described(reproduction: &str) -> String {
    format!("It should be right.\n\n## Reproduce\n\n```sh\n{reproduction}\n```\n")
}

/// Files an issue that is ready, and that the fixer can fix.
fn bug<S: Server>(site: &Site<S>, file: &str) -> u64 {
    let number =
        site.forge.file_issue(OWNER, &format!("{file} is wrong"), &described(&format!("grep -q right {file}")));
    on(&site.repo, &format!("issue-{number}"), &format!("echo right >{file}"));
    number
}

fn drive(repo: &Repo, target: impl ToString, flags: &[&str]) -> Ran {
    repo.fix(&[&["drive", &target.to_string()], &AUTO[..], flags].concat())
}

/// Kills each run as soon as it tells of a write, until one ends by itself. Gives its exit code, and the kills.
fn drive_with_kills(repo: &Repo, target: u64) -> (i32, usize) {
    const WRITES: [&str; 7] = ["push:", "open:", "merge:", "comment:", "edit:", "file:", "close:"];
    for kills in 0..40 {
        let mut command = repo.command(BINARY, &[&["drive", &target.to_string()], &AUTO[..]].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        if !lines.any(|line| WRITES.iter().any(|write| line.starts_with(write))) {
            return (child.wait().unwrap().code().unwrap(), kills);
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    panic!("every run writes something");
}

/// A file as the forge's `main` has it.
fn on_main(repo: &Repo, file: &str) -> String {
    repo.git(&["fetch", "-q", "origin"]);
    repo.git(&["show", &format!("origin/main:{file}")])
}

fn merged<S: Server>(site: &Site<S>) -> Vec<bool> {
    site.forge.proposals().iter().map(|pull| pull.is_merged).collect()
}

fn ledger(site: &Site<Gitea>, number: u64) -> Value {
    let name = format!(".clud/fix/{}__issue-{number}.json", site.forge.path.replace('/', "__"));
    serde_json::from_str(&site.repo.read(name)).unwrap()
}

fn set_state(site: &Site<Gitea>, number: u64, state: &str) {
    site.forge.call(OWNER, "PATCH", &format!("issues/{number}"), json!({"state": state}));
}

fn merge_by_hand(site: &Site<Gitea>, pull: u64) {
    site.forge.call_when_ready(OWNER, "POST", &format!("pulls/{pull}/merge"), &json!({"Do": "squash"}));
}

fn last_line(ran: &Ran) -> &str {
    ran.stdout.lines().next_back().unwrap_or_default()
}
