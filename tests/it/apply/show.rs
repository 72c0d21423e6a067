//! `git fix show` and `apply --retry`.

use serde_json::json;

use super::*;

const TEST: &str = "if grep -q BAD a.txt; then echo the limit is broken; exit 1; fi";

/// One fix lands and moves the lines below it, one fails, and one is prose.
fn after_a_run() -> (Repo, String) {
    let repo = Repo::new(&[("a.txt", "one\ntwo\nthree\nfour\n")]);
    let at = |line: usize, new: &str| json!({"file": "a.txt", "line": line, "summary": format!("line {line}"), "suggestion": new});
    let findings = list(&[at(1, "a = 1\nb = 1"), at(3, "BAD = 3"), json!({"file": "a.txt", "summary": "think"})]);
    let ran = repo.apply(findings, &["--test", TEST]).exits(1).gives(&["DEFERRED", "VERIFIED", "FALLBACK_FAIL"]);
    let run = ran.json()["run"].as_str().unwrap().to_owned();
    (repo, run)
}

#[test]
fn show_has_each_failures_reason_diff_and_log_in_every_format() {
    let (repo, run) = after_a_run();
    repo.apply("[]", &[]).exits(0);
    for format in ["text", "markdown", "yaml", "json"] {
        let ran = repo.fix(&["show", "--format", format]).exits(0);
        ran.says("FALLBACK_FAIL").says("+BAD = 3").says("the limit is broken").says("think");
    }
    repo.apply(list(&[swap("a.txt", "four", "4")]), &["--no-test"]).exits(0);
    repo.fix(&["show", "--format=json"]).gives(&["VERIFIED"]);
    assert_eq!(repo.fix(&["show", &run, "--format=json"]).json()["run"], run);
    repo.fix(&["show", "2"]).exits(2).says("2 runs start with `2`");
    repo.fix(&["show", "../x"]).exits(2).says("no report of a run");
    Repo::new(&[]).fix(&["show"]).exits(2).says("no run has a report yet");
}

#[test]
fn retry_takes_up_only_what_is_open_at_its_new_lines() {
    let (repo, run) = after_a_run();
    let retry = |flag: &str| repo.fix(&["apply", flag, "--format=json", "--no-test"]).exits(0);
    retry("--retry").gives(&["DEFERRED", "VERIFIED"]);
    assert_eq!(repo.read("a.txt"), "a = 1\nb = 1\ntwo\nBAD = 3\nfour\n");
    retry("--retry").gives(&["DEFERRED"]);
    retry(&format!("--retry={run}")).gives(&["DEFERRED", "STALE"]);
    repo.fix(&["apply", "--retry", "--fixer", "echo thought >>a.txt", "--format=json"]).exits(0).gives(&["VERIFIED"]);
    repo.fix(&["apply", "--retry"]).exits(0).says("nothing to fix");
}
