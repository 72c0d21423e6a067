//! Tier 3 with a named command: blame, run counts, the cache and time limits.

use serde_json::json;

use super::*;
use crate::support::{needs, with};

/// `command`, leaving a line in `~/runs` each time.
fn counted(command: &str) -> String {
    format!("echo >>\"$HOME/runs\"; {command}")
}

/// The number of runs since the last call.
fn runs(repo: &Repo) -> usize {
    let count = if repo.has("../home/runs") { repo.read("../home/runs").len() } else { 0 };
    repo.write("../home/runs", "");
    count
}

#[test]
fn the_search_blames_only_the_bad_fixes_within_its_bound() {
    let names: Vec<String> = (0..32).map(|at| format!("{at:02}")).collect();
    let repo = Repo::unborn(&[]);
    names.iter().for_each(|name| repo.write(format!("{name}.txt"), "old\n"));
    let repo = repo.started_with(&[]);
    for culprits in [&[][..], &[31], &[0, 13, 14]] {
        let fix = |at: usize| if culprits.contains(&at) { bad(&names[at]) } else { good(&names[at]) };
        let ran = repo.apply(list(&(0..32).map(fix).collect::<Vec<_>>()), &["--test", &counted(SUITE), "--no-cache"]);
        for (at, name) in names.iter().enumerate() {
            let (status, words) = if culprits.contains(&at) { ("FALLBACK_FAIL", ":bad") } else { (OK, "") };
            let entry = entry(&ran, "file", &format!("{name}.txt"));
            check(&entry, status, words);
            assert_eq!(entry["tier_reached"], if status == OK { 3 } else { 1 });
        }
        let (runs, most) = (runs(&repo), if culprits.is_empty() { 3 } else { culprits.len() * (5 + 3) + 4 });
        assert!(runs <= most && ran.json()["test_runs"] == runs, "{runs} runs: {}", ran.stdout);
        assert_eq!(ran.json()["tests_status"], "green");
        repo.sh(&format!("{SUITE} && git fix undo")).exits(0);
    }
}

#[test]
fn fixes_that_depend_on_each_other() {
    for (suite, statuses) in [
        ("grep -q old a.txt || grep -q old c.txt", [OK, OK, "FALLBACK_FAIL"]),
        ("grep -q old b.txt && { grep -q old a.txt || grep -q new c.txt; }", [OK, "FALLBACK_FAIL", OK]),
    ] {
        let repo = abc();
        repo.apply(all_good(), &["--test", suite]).exits(1).gives(&statuses);
        repo.sh(suite).exits(0);
    }
}

#[test]
fn one_flaky_run_blames_nobody() {
    let suite = format!("if mkdir \"$HOME/once\"; then exit 1; fi; {SUITE}");
    abc().apply(all_good(), &["--test", &suite]).exits(0).gives(&[OK; 3]);
}

#[test]
fn a_red_base_halts_and_blames_no_fix() {
    let repo = abc();
    let ran = halts(&repo, &all_good(), &["--test", "seq 100; echo $((6 * 7))th; false"], "tests red on the base");
    for words in ["in a fork", "42th", "fix.setup", "fix.copy", "--no-test"] {
        assert!(ran.stderr.contains(words), "{words}: {}", ran.stderr);
    }
    assert_eq!(ran.gives(&["DEFERRED"; 3]).json()["test_runs"], 4);
    repo.apply(all_good(), &["--test", "grep -q new a.txt"]).exits(0).gives(&[OK; 3]);
}

#[test]
fn a_flag_beats_the_config_which_beats_the_committed_file() {
    let repo = abc();
    repo.commit(&[(".gitfix", "[fix]\ntest = echo file\n"), ("Makefile", "test:\n\tfalse\n")]);
    let command =
        |flags: &[&str]| repo.apply(all_good(), &[&["-n"], flags].concat()).exits(0).json()["test_command"].clone();
    assert_eq!(command(&[]), "echo file");
    repo.git(&["config", "fix.test", "echo config"]);
    assert_eq!(command(&[]), "echo config");
    assert_eq!(command(&["--test", "echo flag"]), "echo flag");
    assert_eq!(command(&["--no-test"]), Value::Null);
}

#[test]
fn a_fix_cannot_change_its_own_judge() {
    let repo = abc();
    repo.commit(&[(".gitfix", "[fix]\ntest = grep -q old a.txt\n")]);
    let both = json!({"summary": "s", "edits": [bad("a"), swap(".gitfix", "grep -q old a.txt", "true")]});
    repo.apply(list(&[both]), &[]).exits(1).gives(&["FALLBACK_FAIL"]);
}

#[test]
fn a_verify_cmd_fails_its_own_finding_alone() {
    let repo = abc();
    repo.commit(&[("Makefile", "test:\n\tfalse\n")]);
    let checked = |finding: Value, command: &str| with(finding, json!({"verify_cmd": command}));
    let shared = counted("grep -q new a.txt && grep -q new c.txt");
    let findings = [checked(good("a"), &shared), checked(good("c"), &shared), checked(bad("b"), "grep new b.txt")];
    let ran = repo.apply(list(&findings[..2]), &["--dry-run"]).exits(0);
    assert_eq!((runs(&repo), ran.column("tier_reached")), (1, vec![json!(3); 2]));
    let ran = repo.apply(list(&findings), &[]).exits(1).gives(&[OK, "FALLBACK_FAIL", OK]);
    assert_eq!(ran.json()["test_runs"], 0);
    check(&entry(&ran, "file", "b.txt"), "FALLBACK_FAIL", "grep new b.txt");
}

#[test]
fn a_verify_cmd_does_not_excuse_a_fix_from_the_suite() {
    let findings = [with(bad("a"), json!({"verify_cmd": "true"})), good("b")];
    abc().apply(list(&findings), &["--test", SUITE]).exits(1).gives(&["FALLBACK_FAIL", OK]);
}

#[test]
fn a_suite_that_does_not_load_a_fix_proves_nothing_of_it() {
    let repo = Repo::new(&[("lib.sh", "x=old\n"), ("tests/check.sh", "y=old\n")]);
    let findings = list(&["lib.sh", "tests/check.sh"].map(|name| swap(name, "old", "new")));
    let outcome = |suite: &str| {
        let ran = repo.apply(&findings, &["--dry-run", "--test", suite]).exits(0);
        format!("{} {}", text(&ran.json()["tests_status"]), ran.column("tier_reached")[0])
    };
    assert_eq!(outcome("sh lib.sh"), "green 3");
    assert_eq!(outcome("sh tests/check.sh"), "green 2");
    assert_eq!(outcome("true"), "not_exercised 2");
    halts(&repo, &findings, &["--test", "true", "--require-test"], "tests required");
    repo.git(&["config", "fix.canary", "false"]);
    assert_eq!(outcome("sh tests/check.sh"), "green 3");
}

#[test]
fn passes_are_cached_by_tree_and_command_and_failures_are_not() {
    let repo = abc();
    let runs_of = |finding: Value, suite: &str, flags: &[&str]| {
        repo.apply(list(&[finding]), &[&["--dry-run", "--test", &counted(suite)], flags].concat());
        runs(&repo)
    };
    assert_eq!(runs_of(good("a"), SUITE, &[]), 3);
    assert_eq!(runs_of(good("a"), SUITE, &[]), 0);
    assert_eq!(runs_of(good("a"), SUITE, &["--no-cache"]), 3);
    assert_eq!(runs_of(good("b"), SUITE, &[]), 2);
    assert_eq!(runs_of(good("a"), &format!("{SUITE} && true"), &[]), 3);
    let red = runs_of(bad("a"), SUITE, &[]);
    assert!(red >= 2 && runs_of(bad("a"), SUITE, &[]) == red);
}

#[test]
fn test_each_refuses_a_commit_that_is_red_on_its_own() {
    let (repo, needs_c) = (abc(), "grep -q old a.txt || grep -q new c.txt");
    repo.apply(all_good(), &["--test", needs_c, "--dry-run"]).exits(0).gives(&[OK; 3]);
    repo.apply(all_good(), &["--test", needs_c, "--test-each"]).exits(1).gives(&["FALLBACK_FAIL", OK, OK]);
}

#[test]
fn a_hung_suite_is_killed_with_its_children() {
    needs!("ps");
    let repo = abc();
    repo.git(&["config", "fix.testTimeout", "3s"]);
    let suite = "sleep 600 & echo $! >>\"$HOME/children\"; if grep -q bad a.txt; then trap '' TERM; wait; fi";
    let ran = repo.apply(list(&[bad("a")]), &["--test", suite]).exits(1);
    check(&entry(&ran, "file", "a.txt"), "FALLBACK_FAIL", "timed out");
    repo.read("../home/children").lines().for_each(|child| wait_for_end(&repo, child));
}

#[test]
fn a_stage_with_no_tests_hides_no_failure_of_another() {
    let suite = "echo 'Ran 0 tests in 0.0s'; grep -q old b.txt";
    abc().apply(list(&[good("a"), good("b")]), &["--test", suite]).exits(1).gives(&[OK, "FALLBACK_FAIL"]);
}
