//! Tier 3 on projects whose tests have names: several suites, the search, flakes, time limits and the cache.

mod cache;
mod flakes;
mod lost;
mod search;
mod suites;
mod time;

use serde_json::Value;

use crate::support::{Ran, Repo, list, swap};

const OK: &str = "VERIFIED";
const FAIL: &str = "FALLBACK_FAIL";

/// Modules `m00.py` and on, each with a test that needs `VALUE` to stay 1. Each test leaves a line in `~/executed`.
fn modules(count: usize) -> Repo {
    let repo = Repo::unborn(&[]);
    for at in 0..count {
        repo.write(format!("m{at:02}.py"), "NOTE = 'old'\nVALUE = 1\n");
        repo.write(
            format!("test_m{at:02}.py"),
            format!("import m{at:02}\n\n\ndef test_value():\n    assert m{at:02}.VALUE == 1\n"),
        );
    }
    let conftest = "import os\n\n\ndef pytest_runtest_setup():\n    \
        with open(os.path.expanduser('~/executed'), 'a') as file:\n        file.write('\\n')\n";
    repo.started_with(&[("conftest.py", conftest), ("pytest.ini", "[pytest]\n")])
}

fn harmless(module: usize) -> Value {
    swap(&format!("m{module:02}.py"), "'old'", "'new'")
}

fn harmful(module: usize) -> Value {
    swap(&format!("m{module:02}.py"), "VALUE = 1", "VALUE = 2")
}

/// Files `00.txt` and on, each holding `old`, and a suite that names no tests. Each run leaves a line in `~/runs`.
fn texts(count: usize, suite: &str) -> Repo {
    let repo = Repo::unborn(&[]);
    for at in 0..count {
        repo.write(format!("{at:02}.txt"), "old\n");
    }
    let repo = repo.started_with(&[]);
    repo.git(&["config", "fix.test", &format!("echo >>\"$HOME/runs\"; {suite}")]);
    repo.git(&["config", "fix.canary", "false"]);
    repo
}

const NONE_BAD: &str = "! grep -q bad *.txt";

/// A fix for each of the files of [`texts`], which writes `bad` in those of `bad`.
fn text_fixes(count: usize, bad: &[usize]) -> Vec<Value> {
    (0..count).map(|at| swap(&format!("{at:02}.txt"), "old", if bad.contains(&at) { "bad" } else { "new" })).collect()
}

/// The lines in a file in the home directory, which is emptied.
fn take_count(repo: &Repo, name: &str) -> usize {
    let path = repo.home().join(name);
    let count = if repo.has(&path) { repo.read(&path).lines().count() } else { 0 };
    repo.write(&path, "");
    count
}

/// The files of the findings with this status, sorted.
fn files_with(ran: &Ran, status: &str) -> Vec<String> {
    let files = ran.column("file").into_iter().zip(ran.column("status"));
    let mut files: Vec<String> =
        files.filter(|(_, it)| it == status).map(|(file, _)| file.as_str().unwrap().to_owned()).collect();
    files.sort();
    files
}

fn finding_in(ran: &Ran, file: &str) -> Value {
    ran.json()["findings"].as_array().unwrap().iter().find(|finding| finding["file"] == file).unwrap().clone()
}

fn apply(repo: &Repo, findings: &[Value], flags: &[&str]) -> Ran {
    repo.apply(list(findings), flags)
}
