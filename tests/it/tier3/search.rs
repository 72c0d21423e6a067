use std::process::Stdio;

use serde_json::json;

use super::*;
use crate::support::{needs, packet, wait_until, with};

#[test]
fn the_failing_tests_alone_find_their_fixes() {
    needs!("pytest");
    let repo = modules(40);
    let fixes: Vec<Value> = (0..40).map(harmless).chain([harmful(7), harmful(31)]).collect();
    let ran =
        apply(&repo, &fixes, &[]).exits(1).says("search run 7: 42 suspects left").says("found: the fix at m07.py");
    assert_eq!(files_with(&ran, FAIL), ["m07.py", "m31.py"]);
    let failed: Vec<Value> = ran.column("failed_tests").into_iter().filter(|tests| *tests != json!([])).collect();
    assert_eq!(failed, [json!(["test_m07.py::test_value"]), json!(["test_m31.py::test_value"])]);
    assert!(ran.json()["full_test_runs"].as_u64().unwrap() <= 5, "{ran:#?}");
    let executed = take_count(&repo, "executed");
    assert!(executed <= 6 * 40, "{executed} tests");
}

#[test]
fn the_search_starts_from_the_fixes_that_a_failing_test_executes() {
    needs!("pytest");
    let repo = Repo::unborn(&[]);
    let (mut fixes, mut imports) = (Vec::new(), String::new());
    for at in 0..128 {
        let file = format!("m{at:03}.py");
        repo.write(&file, "NOTE = 'old'\n\n\ndef value():\n    return int(1)\n");
        imports += &format!("import m{at:03}\n");
        fixes.extend([swap(&file, "'old'", "'new'"), swap(&file, "int(1)", if at == 93 { "2" } else { "1" })]);
    }
    // Every module is loaded, and the failure names none.
    let library = format!("{imports}\n\ndef total():\n    return m093.value()\n");
    let test = "from library import total\n\n\ndef test_total():\n    assert total() == 1\n";
    let repo = repo.started_with(&[("library.py", &library), ("test_total.py", test), ("pytest.ini", "[pytest]\n")]);
    let runs_of_the_test_alone = || {
        let ran = apply(&repo, &fixes, &["--dry-run", "--no-cache"]).exits(1);
        assert_eq!(files_with(&ran, FAIL), ["m093.py"]);
        ran.json()["test_runs"].as_u64().unwrap() - ran.json()["full_test_runs"].as_u64().unwrap()
    };
    let led = runs_of_the_test_alone();
    repo.git(&["config", "fix.canary", "false"]);
    let blind = runs_of_the_test_alone();
    assert!(led + 3 <= blind, "{led} runs with probes, {blind} without");
}

#[test]
fn max_time_ends_the_setup_of_a_run_with_probes() {
    needs!("pytest");
    let repo = modules(1);
    let lines: String = (0..40).map(|at| format!("N{at} = 'old'\n")).collect();
    repo.commit(&[("m00.py", &format!("{lines}VALUE = 1\n"))]);
    repo.git(&["config", "fix.setup", "if grep -q _git_fix m00.py; then sleep 30; touch ~/outlasted; fi"]);
    let fixes: Vec<Value> =
        (0..40).map(|at| swap("m00.py", &format!("N{at} = 'old'"), "pass")).chain([harmful(0)]).collect();
    apply(&repo, &fixes, &["--max-time", "10s"]).says("--max-time").gives(&["DEFERRED"; 41]);
    assert!(!repo.has("../home/outlasted"));
}

#[test]
fn a_test_that_fails_only_in_company_is_searched_with_the_whole_suite() {
    needs!("pytest");
    let repo = modules(4);
    repo.commit(&[("test_z.py", "import os\n\n\ndef test_clean():\n    assert 'LEAK' not in os.environ\n")]);
    repo.commit(&[("m02.py", "import os\n\nVALUE = 1\nNOTE = 'old'\n")]);
    let leak = swap("m02.py", "NOTE = 'old'", "os.environ['LEAK'] = '1'");
    let ran = apply(&repo, &[harmless(0), harmless(1), leak, harmless(3)], &[]).exits(1).gives(&[OK, OK, FAIL, OK]);
    assert_eq!(finding_in(&ran, "m02.py")["failed_tests"], json!(["test_z.py::test_clean"]));
    assert_eq!(ran.json()["flaky"], json!([]));
}

#[test]
fn a_rule_that_mostly_fails_is_set_aside_until_it_is_named() {
    let repo = texts(60, NONE_BAD);
    let bad: Vec<usize> = (0..57).filter(|at| at % 3 == 0).collect();
    let rule = |at: usize| json!({"rule": if at.is_multiple_of(3) { "PT027" } else { "I001" }});
    let fixes: Vec<Value> = text_fixes(60, &bad).into_iter().enumerate().map(|(at, fix)| with(fix, rule(at))).collect();
    let ran = apply(&repo, &fixes, &["--dry-run"]).exits(1).says("PT027 fails too often");
    assert_eq!([OK, FAIL, "DEFERRED"].map(|status| files_with(&ran, status).len()), [40, 5, 15]);
    assert!(ran.json()["deferred"][0]["reason"].as_str().unwrap().ends_with("pass --only PT027"));
    assert!(take_count(&repo, "runs") <= 25);

    let ran = apply(&repo, &fixes, &["--only", "PT027"]).exits(1);
    assert_eq!((files_with(&ran, OK), files_with(&ran, FAIL).len()), (vec!["57.txt".to_owned()], 19));
}

#[test]
fn a_rename_lands_in_the_file_whose_hunks_are_all_right() {
    let text = |name: &str| (0..6).map(|at| format!("{name} {at}\n\n")).collect::<String>();
    let repo = Repo::new(&[("a.txt", &text("old")), ("b.txt", &text("old"))]);
    let hunk = |file: &str, at: usize| {
        swap(file, &format!("old {at}"), &format!("{} {at}", if (file, at) == ("a.txt", 2) { "nwe" } else { "new" }))
    };
    let fixes: Vec<Value> = ["a.txt", "b.txt"].iter().flat_map(|file| (0..6).map(move |at| hunk(file, at))).collect();
    let one_name_a_file = "for f in a b; do [ $(grep . $f.txt | cut -d' ' -f1 | sort -u | wc -l) = 1 ] || exit 1; done";
    apply(&repo, &fixes, &["--test", one_name_a_file]).exits(1);
    assert_eq!((repo.read("a.txt"), repo.read("b.txt")), (text("old"), text("new")));
}

#[test]
fn jobs_run_side_by_side_and_give_the_same_commits() {
    let repo = texts(24, &format!("pwd >>\"$HOME/forks\"; {NONE_BAD}"));
    let land = |jobs: &str| {
        let ran = apply(&repo, &text_fixes(24, &[3, 4, 19]), &["--jobs", jobs, "--no-cache"]).exits(1);
        assert_eq!(files_with(&ran, FAIL), ["03.txt", "04.txt", "19.txt"]);
        let (head, forks) = (repo.head(), repo.sh("sort -u ~/forks; rm ~/forks").stdout.lines().count());
        repo.fix(&["undo"]).exits(0);
        (head, forks)
    };
    let (alone, together) = (land("1"), land("3"));
    assert_eq!((alone.0, alone.1, together.1), (together.0, 1, 3));
    apply(&repo, &text_fixes(1, &[]), &["--jobs", "0"]).exits(2).says("--jobs");
}

/// The suite never ends from its run with this number on, until `~/go` exists.
fn stalling_from(run: usize) -> String {
    let stall = "touch ~/stalled; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.05; done";
    format!("if [ $(wc -l <~/runs) -ge {run} ]; then {stall}; fi; {NONE_BAD}")
}

#[test]
fn ctrl_c_says_what_is_known_and_the_same_command_goes_on() {
    let fixes = text_fixes(16, &[2, 13]);
    let uninterrupted = texts(16, NONE_BAD);
    apply(&uninterrupted, &fixes, &[]).exits(1);
    let runs = take_count(&uninterrupted, "runs");

    let repo = texts(16, &stalling_from(9));
    repo.git(&["config", "fix.testTimeout", "10m"]);
    repo.write("../findings", list(&fixes));
    let mut command = repo.command("git-fix", &["apply", "--format", "json", "../findings"]);
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the suite stalls", || repo.has("../home/stalled"));
    repo.sh(&format!("kill -s INT {}", child.id())).exits(0);
    let said = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    let known = said.split("interrupted, nothing landed").nth(1).unwrap_or_else(|| panic!("{said}"));
    assert!(known.contains("the fix at 02.txt") && known.contains("run the same command"), "{said}");
    assert_eq!(repo.subjects(), [""; 0]);

    repo.write("../home/go", "");
    let ran = repo.fix(&["apply", "--format", "json", "../findings"]).exits(1);
    assert_eq!(files_with(&ran, FAIL), ["02.txt", "13.txt"]);
    assert_eq!(take_count(&repo, "runs"), runs + 1, "only the interrupted trial runs twice");
}

#[test]
fn max_time_lands_what_is_proven_unless_a_required_fix_is_not() {
    let stalled = || {
        let repo = texts(16, &stalling_from(4));
        repo.git(&["config", "fix.testTimeout", "10m"]);
        repo
    };
    let fixes = text_fixes(16, &[13]);
    let repo = stalled();
    let ran = apply(&repo, &fixes, &["--max-time", "8s"]).exits(0);
    assert_eq!([OK, "DEFERRED"].map(|status| files_with(&ran, status).len()), [8, 8]);
    assert!(ran.json()["deferred"][0]["reason"].as_str().unwrap().contains("--max-time"));

    let repo = texts(1, "sleep 600");
    apply(&repo, &fixes[..1], &["--max-time", "1s", "--atomic"]).exits(3).says("--max-time is over");
    repo.apply(packet(json!({"must_fix": [fixes[0]]})), &["--max-time", "1s"]).exits(3).says("00.txt");
    apply(&repo, &fixes[..1], &["--max-time", "soon"]).exits(2).says("such as 90s");
    assert_eq!(repo.subjects(), [""; 0]);
}

#[test]
fn a_search_that_max_time_has_ended_says_what_failed_and_the_same_command_goes_on() {
    let fixes = text_fixes(16, &[0, 13]);
    let uninterrupted = texts(16, NONE_BAD);
    apply(&uninterrupted, &fixes, &[]).exits(1);
    let runs = take_count(&uninterrupted, "runs");

    // By then the first fix has failed alone, and none has passed.
    let repo = texts(16, &stalling_from(8));
    repo.git(&["config", "fix.testTimeout", "10m"]);
    let ran = apply(&repo, &fixes, &["--max-time", "8s"]).exits(0).gives(&["DEFERRED"; 16]).says("search run 8: ");
    let report = ran.json();
    assert!(report["deferred"][0]["reason"].as_str().unwrap().starts_with("failed the tests once"), "{report}");
    assert!(report["deferred"][1]["reason"].as_str().unwrap().starts_with("not proven"), "{report}");
    assert_eq!((&report["tests_status"], &report["ready_for_pr"]), (&json!("red"), &json!(false)));
    assert_eq!(report["tests_reason"], "stopped at --max-time");

    repo.write("../home/go", "");
    let ran = apply(&repo, &fixes, &["--max-time", "10m"]).exits(1);
    assert_eq!(files_with(&ran, FAIL), ["00.txt", "13.txt"]);
    assert_eq!(take_count(&repo, "runs"), runs + 1, "only the unfinished trial runs twice");
}
