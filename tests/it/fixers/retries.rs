//! Rounds, models, hangs, and work that is not paid for twice.

use std::process::Stdio;

use super::*;
use crate::support::{BINARY, needs, packet, wait_until, with};

fn with_models(repo: Repo) -> Repo {
    repo.git(&["config", "fix.model.standard", "small"]);
    repo.git(&["config", "fix.model.strong", "large"]);
    repo
}

fn retries(repo: &Repo) -> Vec<Value> {
    repo.fix(&["log", "--retries"]).exits(0).stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_standard_model_gets_two_rounds() {
    let repo = with_models(project());
    let ran = repo.fixed_by("echo \"attempt $round\" >&2; exit 1", &one(), &[]).exits(1).gives(&["VERIFY_FAIL"]);
    assert_eq!(repo.calls("fixer"), ["F1 1 small", "F1 2 small"]);
    holds(&ran.stdout, &["attempt 1", "attempt 2"]);
    assert_eq!(retries(&repo).len(), 1);
}

#[test]
fn the_strong_model_gets_two_rounds_and_the_standard_one_a_third() {
    let repo = with_models(project());
    let findings = packet(json!({"must_fix": [prose("F1", "a.txt", 1)], "nit": [prose("F2", "b.txt", 1)]}));
    let ran = repo.fixed_by("fix; [ $id = F2 ] || { echo \"attempt $round\"; exit 1; }", &findings, &[]);
    holds(&ran.exits(3).gives(&["VERIFY_FAIL", "DEFERRED"]).stdout, &["attempt 1", "attempt 2", "attempt 3"]);
    let calls: Vec<String> = repo.calls("fixer").into_iter().filter(|call| call.starts_with("F1")).collect();
    assert_eq!(calls, ["F1 1 large", "F1 2 large", "F1 3 small"]);
    holds(&repo.noted("fixer-F1-3"), &["attempt 1", "attempt 2"]);
    is_untouched(&repo);

    let records = retries(&repo);
    assert_eq!(records.len(), 2, "{records:?}");
    for (record, (round, after)) in records.iter().zip([(2, "strong"), (3, "standard")]) {
        let expected = json!({
            "task_id": "F1", "round_idx": round, "model_tier_before": "strong", "model_tier_after": after,
            "verdict": "VERIFY_FAIL", "finding_count": 1,
        });
        assert_eq!(*record, with(record.clone(), expected));
    }
    let events = repo.fix(&["log", "--format", "json"]).json();
    assert_eq!(events.as_array().unwrap().iter().filter(|event| event["event"] == "decision").count(), 1, "{events}");
}

#[test]
fn a_culprit_goes_back_with_the_whole_output_and_a_clean_fork() {
    let repo = project();
    let test = "if grep -q wrong a.txt; then echo first line; seq 500; echo last line; exit 1; fi";
    let body = "cat a.txt >$here/$id-saw-$round; if [ $id$round = F11 ]; then fix wrong; else fix; fi";
    let findings = list(&[prose("F1", "a.txt", 1), prose("F2", "b.txt", 1)]);
    repo.fixed_by(body, &findings, &["--test", test]).exits(0).gives(&["VERIFIED", "VERIFIED"]);
    holds(&repo.noted("fixer-F1-2"), &["first line\n1\n2\n", "\n250\n", "500\nlast line"]);
    assert_eq!((repo.noted("F1-saw-2"), repo.calls("fixer").len()), (THREE.into(), 3));
    assert_eq!(retries(&repo)[0]["verdict"], "FALLBACK_FAIL");
}

#[test]
fn a_fix_that_builds_on_a_culprit_is_made_again() {
    let repo = project();
    let body = r#"case $id$round in F11) fix wrong ;; F1*) fix ;; *) perl -pi -e 's/ 1$/ one/' a.txt ;; esac"#;
    let findings = list(&[prose("F1", "a.txt", 1), prose("F2", "a.txt", 1)]).replacen("is bad", "is poor", 1);
    repo.fixed_by(body, &findings, &["--test", "! grep wrong a.txt"]).exits(0).gives(&["VERIFIED", "VERIFIED"]);
    assert_eq!(repo.read("a.txt"), "good one\nbad 2\nbad 3\n");
}

#[test]
fn a_syntax_error_or_a_red_scoped_test_costs_a_round() {
    needs!("python3");
    let repo = Repo::new(&[("a b.py", "x = bad\n")]);
    repo.git(&["config", "fix.scopedTest", "printf '<%s>' {files}; ! grep wrong {files}"]);
    let findings = packet(json!({"must_fix": [prose("F1", "a b.py", 1)]}));
    let body = "case $round in 1) fix '(' ;; 2) fix wrong ;; 3) fix ;; esac";
    repo.fixed_by(body, &findings, &[]).exits(0).gives(&["VERIFIED"]);
    holds(&repo.noted("fixer-F1-3"), &["never closed", "a b.py>x = wrong"]);
}

#[test]
fn a_hang_is_ended_with_its_children() {
    needs!("ps");
    let repo = project();
    repo.git(&["config", "fix.fixerTimeout", "1s"]);
    // Not a script with the prelude, which a busy machine might not finish in time.
    let pids = repo.outside("pids");
    repo.write(&pids, "");
    let fixer = format!("echo good >a.txt; sleep 600 & echo $! >>{}; wait", pids.display());
    let ran = repo.apply(one(), &["--fixer", &fixer]).exits(1).gives(&["VERIFY_FAIL"]);
    holds(&first(&ran, "evidence"), &["timed out", "fix.fixerTimeout"]);
    wait_until("the children end", || repo.read(&pids).lines().all(|pid| has_ended(&repo, pid)));
    is_untouched(&repo);
}

#[test]
fn finished_fixes_survive_a_halt() {
    let repo = project();
    let findings =
        packet(json!({"should_fix": [prose("F1", "a.txt", 1), prose("F2", "a.txt", 2), prose("F3", "b.txt", 1)]}));
    let body = "[ $id = F3 ] && [ ! -e $here/mended ] || fix";
    repo.fixed_by(body, &findings, &[]).exits(3);
    is_untouched(&repo);
    repo.write(repo.outside("agents/mended"), "");
    repo.write(repo.outside("agents/fixer-calls"), "");
    repo.fixed_by(body, &findings, &[]).exits(0).gives(&["VERIFIED"; 3]);
    assert_eq!(repo.calls("fixer"), ["F3 1"]);
}

#[test]
fn a_dry_run_pays_for_the_real_one_unless_the_file_has_changed() {
    let repo = project();
    let findings = list(&[prose("F1", "a.txt", 1), prose("F2", "b.txt", 1)]);
    repo.fixed_by("fix", &findings, &["--dry-run"]).exits(0);
    is_untouched(&repo);
    repo.fixed_by("fix", &findings, &[]).exits(0).gives(&["VERIFIED"; 2]).says("reused an earlier run's fix");
    assert_eq!(repo.calls("fixer").len(), 2);

    repo.git(&["reset", "-q", "--hard", "main"]);
    repo.commit(&[("a.txt", "bad one\n")]);
    repo.fixed_by("fix", &findings, &[]).exits(0).gives(&["VERIFIED"; 2]);
    assert_eq!(repo.read("a.txt"), "good one\n");
}

#[test]
fn a_fix_that_failed_the_tests_is_not_kept_for_the_next_run() {
    let repo = project();
    let (body, flags) = ("if [ -e $here/mended ]; then fix; else fix wrong; fi", ["--test", "! grep wrong a.txt"]);
    repo.fixed_by(body, &one(), &flags).exits(1).gives(&["FALLBACK_FAIL"]);
    repo.write(repo.outside("agents/mended"), "");
    repo.fixed_by(body, &one(), &flags).exits(0).gives(&["VERIFIED"]);
}

#[test]
fn finished_fixes_survive_a_kill_and_the_fixer_does_not() {
    needs!("ps");
    let repo = project();
    let input = repo.outside("findings.json");
    repo.write(&input, list(&[prose("F1", "a.txt", 1), prose("F2", "a.txt", 2)]));
    let body =
        "fix; if [ $id = F2 ] && [ ! -e $here/pid ]; then echo $$ >$here/new; mv $here/new $here/pid; sleep 600; fi";
    let args = ["apply", "--format=json", "--fixer", &repo.agent("fixer", body), input.to_str().unwrap()];
    let mut run = repo.command(BINARY, &args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the second fixer runs", || repo.has(repo.outside("agents/pid")));
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until("the fixer ends", || has_ended(&repo, &repo.noted("pid")));
    is_untouched(&repo);

    repo.fix(&args).exits(0).gives(&["VERIFIED"; 2]);
    assert_eq!(repo.calls("fixer"), ["F1 1", "F2 1", "F2 1"]);
    assert_eq!(repo.read("a.txt"), "good 1\ngood 2\nbad 3\n");
}

#[test]
fn a_fix_that_has_landed_is_not_asked_for_again() {
    let repo = project();
    repo.fixed_by("fix", &one(), &[]).exits(0);
    repo.fixed_by("fix", &one(), &[]).exits(0).gives(&["STALE"]);
    assert_eq!((repo.calls("fixer").len(), repo.subjects().len()), (1, 1));
}

#[test]
fn the_prompt_names_the_tests_and_a_later_round_sees_the_failed_diff() {
    let repo = project();
    let body = "if [ $round = 1 ]; then fix worse; else fix; fi";
    repo.fixed_by(body, &one(), &["--test", "! grep worse a.txt"]).exits(0).gives(&["VERIFIED"]);
    holds(&repo.noted("fixer-F1-1"), &["! grep worse a.txt", "weaken an assertion", "You have 1200 seconds"]);
    holds(&repo.noted("fixer-F1-2"), &["-bad 1\n+worse 1"]);
}

#[test]
fn a_blank_line_or_a_dropped_assertion_fails_the_round() {
    let test = "def test_a():\n    assert f() == 1\n";
    let finding = list(&[json!({"id": "F1", "file": "test_a.py", "summary": "test_a fails"})]);
    for (body, said) in
        [("echo >>$file", "only white space"), ("perl -pi -e 's/assert.*/pass/' $file", "removed an assertion")]
    {
        let repo = Repo::new(&[("test_a.py", test)]);
        repo.fixed_by(body, &finding, &["--test", "true"]).exits(1).gives(&["VERIFY_FAIL"]).says(said);
        is_untouched(&repo);
    }
}

#[test]
fn an_unrelated_file_that_a_fix_deletes_is_named() {
    let ran = project().fixed_by("fix; rm b.txt; diagnose 'a.txt, b.txt'", &one(), &[]).exits(0);
    ran.gives(&["VERIFIED"]).says("the fix for a.txt:1 deletes b.txt, which the finding does not name");
}

#[test]
fn only_a_preset_gets_long_output_cut_and_the_whole_in_a_file() {
    let flags = ["--test", "if grep -q worse a.txt; then seq 100000; exit 1; fi"];
    let body = "if [ $round = 1 ]; then fix worse; else fix; fi";
    let repo = project();
    repo.fixed_by(body, &one(), &flags).exits(0);
    holds(&repo.noted("fixer-F1-2"), &["\n1\n2\n", "\n50000\n", "\n100000"]);

    let repo = project();
    let reply =
        r###"{"type": "result", "result": "## Diagnosis\nroot_cause: x\naffected_files: a.txt\napproach: y"}"###;
    repo.agent("claude", &format!("{body}; echo \"$@\" >$here/flags; printf '%s\\n' '{reply}'"));
    let path = format!("{}:{}", repo.outside("agents").display(), crate::support::PATH.display());
    repo.with_env("PATH", path).apply(one(), &[&["--fixer", "claude"], &flags[..]].concat()).exits(0);
    let prompt = repo.noted("fixer-F1-2");
    holds(&prompt, &["\n1\n2\n", "\n100000"]);
    let whole = prompt.split("The whole is in ").nth(1).unwrap().split(']').next().unwrap();
    assert!(!prompt.contains("\n50000\n") && repo.read(whole).contains("\n50000\n"));
    holds(&repo.noted("flags"), &[&format!("--add-dir={}", whole.rsplit_once('/').unwrap().0)]);
}
