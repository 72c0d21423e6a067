//! How the evidence is worded for people.

use serde_json::json;

use super::*;
use crate::support::needs;

fn shown(repo: &Repo, input: &str, flags: &[&str]) -> Ran {
    repo.run_with_input("git", &[&["fix", "apply", "--dry-run"], flags].concat(), input)
}

#[test]
fn each_fix_says_how_it_is_known_and_the_unrun_ones_are_listed_by_file() {
    needs!("python3");
    let repo = calculator();
    let at_line = |((file, old, new, _), line): (Case<'_>, usize)| with(swap(file, old, new), json!({"line": line}));
    let input = list(&[(RUN, 3), (NOT_RUN, 7), (UNLOADED, 1), (COMMENT, 1)].map(at_line));
    let headline = "1 run by tests, 1 not run, 1 in files that no test loads, 1 with no change to code";
    shown(&repo, &input, &[])
        .says("VERIFIED (tests) ")
        .says("VERIFIED (syntax only; no test runs it) ")
        .says("VERIFIED (syntax only; no test loads it) ")
        .says("VERIFIED (no code changed) ")
        .says(&format!("\n\n{headline}\n  not run     calc.py    line 7\n  not loaded  script.py  line 1\n"));
    shown(&repo, &input, &["--format", "markdown"])
        .says(&format!("# git fix: PASS\n\n**{headline}**"))
        .says("| calc.py | line 7 | not run |\n| script.py | line 1 | not loaded |");
}

#[test]
fn a_fix_of_several_files_is_not_pinned_on_its_first() {
    needs!("python3");
    let edits = [RUN, UNLOADED].map(|(file, old, new, _)| json!({"file": file, "old": old, "new": new}));
    let input = list(&[json!({"file": "calc.py", "summary": "two files", "edits": edits})]);
    shown(&calculator(), &input, &[]).says("not loaded  calc.py or another");
}

#[test]
fn a_pass_without_evidence_says_what_it_rests_on() {
    needs!("python3");
    let repo = calculator();
    let own = with(swap("script.py", "'old'", "'new'"), json!({"verify_cmd": "python3 script.py"}));
    shown(&repo, &list(&[own]), &[]).says("VERIFIED (own check)");
    repo.git(&["config", "fix.canary", "false"]);
    shown(&repo, &findings(&[UNLOADED]), &[]).says("VERIFIED (suite passes)");
    let red = ["--allow-red-base", "--test", "echo 1..2; echo ok 1 good; echo not ok 2 red; false"];
    shown(&repo, &findings(&[RUN]), &red).says("VERIFIED (no new failures)");
}

#[test]
fn findings_that_were_filtered_out_or_have_no_fix_are_only_counted() {
    let repo = calculator();
    let input =
        "calc.py:2:1: A100 first\ncalc.py:3:1: A200 second\ncalc.py:6:1: B100 third\ncalc.py:7:1: B200 fourth\n";
    let text = shown(&repo, input, &["--skip", "B*"]).exits(0).stdout;
    let rows: Vec<&str> = text.lines().take_while(|line| !line.is_empty()).collect();
    assert_eq!(rows.len(), 2, "{text}");
    assert_eq!(rows[0], "DEFERRED  2 findings  left out by --skip");
    assert!(rows[1].starts_with("DEFERRED  2 findings  the linter offers no fix"), "{text}");
    shown(&repo, input, &["--skip", "B*", "--verbose"]).says("fourth");
}

#[test]
fn a_failed_fix_is_followed_by_the_tests_that_fail() {
    needs!("pytest");
    let repo = calculator();
    repo.commit(&[("test_calc.py", "import calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n")]);
    let input = list(&[swap("calc.py", "a + b", "a - b")]);
    for format in ["text", "markdown"] {
        shown(&repo, &input, &["--test", "python3 -m pytest", "--format", format])
            .says("FALLBACK_FAIL (tests fail)")
            .says("failed: test_calc.py::test_add");
    }
}
