//! The second opinion on each of a fixer's changes.

use super::*;
use crate::support::swap;

#[test]
fn the_reviewer_sees_the_finding_the_report_and_one_diff_and_changes_nothing() {
    let repo = project();
    let reviewer = repo.agent(
        "reviewer",
        r"cp a.txt $here/$id-saw; echo tampered | tee -a a.txt b.txt >new.txt
        printf 'PASS\nfine\n## DISCOVERED\n- b.txt:%s is bad too\n' $line",
    );
    let findings = list(&[prose("F1", "a.txt", 1), prose("F2", "a.txt", 3), swap("b.txt", "bad 2", "exact 2")]);
    let body = r"fix; diagnose; printf '## Divergences\nkept the number\n'";
    let report = repo.fixed_by(body, &findings, &["--reviewer", &reviewer]).exits(0).gives(&["VERIFIED"; 3]).json();
    assert_eq!(repo.calls("reviewer"), ["F1 1", "F2 1"]);
    let prompt = repo.noted("reviewer-F2-1");
    holds(&prompt, &["compliance, not taste", "line 3 is bad", "it was bad", "kept the number", "+good 3"]);
    assert!(!prompt.contains("+good 1"), "{prompt}");
    assert_eq!(repo.noted("F2-saw"), "good 1\nbad 2\ngood 3\n");
    assert_eq!(repo.sh("cat *.txt").stdout, "good 1\nbad 2\ngood 3\nbad 1\nexact 2\nbad 3\n");
    holds(&report["suggested_followups"].to_string(), &["b.txt:1 is bad too", "b.txt:3 is bad too"]);
}

#[test]
fn a_fail_costs_a_round_and_its_reasons_reach_the_next_fixer() {
    let repo = project();
    let reviewer =
        repo.agent("reviewer", r"if grep -q good a.txt; then echo PASS; else printf 'FAIL\nsay good instead\n'; fi");
    repo.git(&["config", "fix.reviewer", &reviewer]);
    let body = "if grep -q 'say good instead' $here/fixer-F1-$round; then fix; else fix fine; fi";
    repo.fixed_by(body, &one(), &[]).exits(0).gives(&["VERIFIED"]);
    assert_eq!(repo.calls("fixer"), ["F1 1", "F1 2"]);
    assert_eq!(repo.read("a.txt"), "good 1\nbad 2\nbad 3\n");
}

#[test]
fn anything_else_is_not_a_pass() {
    for body in
        ["echo FAIL", "true", "echo I would FAIL it.; echo PASS", "echo PASS; exit 1", "cat $here/reviewer-F1-$round"]
    {
        let repo = project();
        repo.fixed_by("fix", &one(), &["--reviewer", &repo.agent("reviewer", body)]).exits(1).gives(&["VERIFY_FAIL"]);
        is_untouched(&repo);
    }
}

#[test]
fn a_kept_fix_is_still_reviewed() {
    let repo = project();
    repo.fixed_by("fix", &one(), &["--dry-run"]).exits(0);
    repo.fixed_by("fix", &one(), &["--reviewer", "echo FAIL"]).exits(1).gives(&["VERIFY_FAIL"]);
}

#[test]
fn a_pass_may_follow_a_sentence() {
    project().fixed_by("fix", &one(), &["--reviewer", "echo Looks fine.; echo PASS"]).exits(0).gives(&["VERIFIED"]);
}
