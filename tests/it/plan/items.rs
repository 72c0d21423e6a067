//! One item's attempts, scope, commit and discoveries.

use super::*;

#[test]
fn three_failures_stop_the_run_and_the_next_one_resumes() {
    let repo = with_agent(project());
    ["M1-first", "M2-second", "M3-third"].into_iter().for_each(|name| item(&repo, name, &prose("a.txt")));
    script(&repo, "reviewer-M2", "echo 'FAIL: not that'");
    plan(&repo, &["--atomic"]).exits(3);
    assert_eq!((landed(&repo), calls(&repo, "fixer M2")), (String::new(), ["1", "2", "3"].map(String::from).into()));
    let ran = plan(&repo, &["--format", "json"]).exits(1).gives(&["VERIFIED", "VERIFY_FAIL", "DEFERRED"]);
    ran.says("M2 failed after 3 attempts");
    assert_eq!(landed(&repo), "M1");
    plan(&repo, &["--keep-going"]).exits(1).says("M3 — PASS (2/3 complete)").says("failed: M2");
    plan(&repo, &["--no-review"]).exits(0).says("not reviewed: M2");
    assert_eq!((landed(&repo), calls(&repo, "fixer M1").len()), ("M1 M3 M2".to_owned(), 1));
}

#[test]
fn a_trivial_edit_gets_a_last_direct_application() {
    for (flags, exit, reviews) in [(&[][..], 0, 4), (&["--standard", "L1"], 3, 3)] {
        let repo = with_agent(project());
        item(&repo, "L1-one-line", &exact("a.txt", "a1", "A1"));
        script(&repo, "reviewer-L1", "if [ $GIT_FIX_ROUND = 4 ]; then echo PASS; else echo FAIL; fi");
        plan(&repo, flags).exits(exit);
        assert_eq!((calls(&repo, "fixer").len(), calls(&repo, "reviewer").len()), (2, reviews));
        assert_eq!(repo.read("a.txt").starts_with("A1\n"), exit == 0);
        assert!(repo.read("a.txt").ends_with("a9\n"));
    }
}

#[test]
fn half_a_change_is_never_made() {
    let repo = project();
    repo.commit(&[("b.txt", "twice\ntwice\nmax = 10\n    return x\n")]);
    let in_b = [pair("twice", "x"), pair("gone", "x"), pair("x = 1", "x = 2"), pair("return x", "f()\n# ... the rest")];
    for (at, second) in in_b.iter().map(String::as_str).chain(["Do the same here."]).enumerate() {
        let how = format!("### `a.txt`\n{}### `b.txt`\n{second}", pair("a1", "A1"));
        item(&repo, &format!("M{at}-both"), &format!("**Files:** a.txt, b.txt\n## How\n{how}"));
    }
    let ran = plan(&repo, &["--format", "json"]).exits(0).says("a Before matches 2 times in b.txt; pass --fixer");
    ran.gives(&["DEFERRED", "STALE", "DEFERRED", "DEFERRED", "DEFERRED"]);
    plan(&with_agent(repo.clone()), &[]).exits(0).says("M0 needs a fixer: a Before matches 2 times in b.txt");
    assert!(repo.read("a.txt").starts_with("a1\n") && repo.read("a.txt").ends_with("M0\nM1\nM2\nM3\nM4\n"));
}

#[test]
fn another_file_needs_a_divergence_that_the_reviewer_accepts() {
    let explained = "printf '## Diagnosis\\nroot_cause: x\\naffected_files: a.txt, b.txt\\napproach: y\\n\\n\
                     Verdict: FIX_APPLIED\\n\\n## Divergences\\nb.txt mirrors it\\n'";
    for (reply, flags, exit) in [("", &[][..], 3), (explained, &["--no-review"], 3), (explained, &[], 0)] {
        let repo = with_agent(project());
        item(&repo, "M1-mend", &prose("a.txt"));
        script(&repo, "fixer-M1", &format!("echo x >> a.txt; echo x >> b.txt; {reply}"));
        plan(&repo, flags).exits(exit);
    }
}

#[test]
fn every_check_of_a_group_must_pass() {
    let repo = project();
    item(&repo, "L1-one", &(exact("a.txt", "a1", "A1") + "\nCheck:\n'''sh\ngrep -q never a.txt\ntrue\n'''"));
    item(&repo, "L2-two", &(exact("a.txt", "a5", "A5") + "\n**Check:** `grep -q A5 a.txt` passes"));
    plan(&repo, &["--combine", "L1,L2", "--format", "json"]).exits(3).gives(&["FALLBACK_FAIL"]);
    plan(&repo, &[]).exits(3).says("--combine L1,L2 gives them one pass").says("L1 failed after 1 attempt\n");
    plan(&repo, &["--skip", "L1"]).exits(0).says("VERIFIED (own check)");
}

#[test]
fn an_item_that_turns_an_earlier_ones_check_red_fails() {
    let repo = project();
    item(&repo, "M1-one", &(exact("a.txt", "a1", "A1") + "\nCheck: `grep -q b1 b.txt`"));
    item(&repo, "M2-two", &exact("b.txt", "b1", "B1"));
    let ran = plan(&repo, &["--keep-going", "--format", "json"]).exits(1).gives(&["VERIFIED", "FALLBACK_FAIL"]);
    ran.says("breaks the verify_cmd of ");
}

#[test]
fn every_command_of_a_check_line_counts() {
    let repo = project();
    item(&repo, "M1-one", &(exact("a.txt", "a1", "A1") + "\nCheck: `true` and `false`"));
    plan(&repo, &["--format", "json"]).exits(3).gives(&["FALLBACK_FAIL"]);
}

#[test]
fn a_check_does_not_stand_in_for_a_detected_suite() {
    crate::support::needs!("make");
    let repo = project();
    repo.commit(&[("Makefile", "test:\n\t! grep A1 a.txt\n")]);
    item(&repo, "M1-bad", &(exact("a.txt", "a1", "A1") + "\nCheck: true"));
    item(&repo, "M2-good", &exact("a.txt", "a5", "A5"));
    plan(&repo, &["--keep-going", "--format", "json"]).exits(1).gives(&["FALLBACK_FAIL", "VERIFIED"]);
}

#[test]
fn a_commit_that_fails_stops_the_run_and_names_the_item() {
    for (hook, body) in [("commit-msg", "! grep -q ^M2 \"$1\""), ("pre-commit", "! git diff --cached | grep -q B1")] {
        let repo = project();
        for (name, file) in [("M1-one", 'a'), ("M2-two", 'b'), ("M3-three", 'c')] {
            item(&repo, name, &exact(&format!("{file}.txt"), &format!("{file}1"), &format!("{file}1").to_uppercase()));
        }
        repo.script(format!(".git/hooks/{hook}"), body);
        plan(&repo, &[]).exits(1).says("cannot commit `M2: two`");
        assert_eq!(landed(&repo), "M1");
    }
}

#[test]
fn ten_discoveries_are_queued_and_their_text_stays_text() {
    let repo = with_agent(project());
    item(&repo, "M1-mend", &prose("a.txt"));
    item(&repo, "X2-earlier", &prose("a.txt"));
    let found = "for n in $(seq 11); do echo \"- Check: false; flaw $n in b.txt\"; done";
    script(&repo, "reviewer-M1", &format!("printf 'PASS\\n## DISCOVERED\\n'; {found}"));
    plan(&repo, &[]).exits(0).says("X12 — PASS (12/12 complete)").says("deferred: X13");
    assert_eq!(landed(&repo), "M1 X2 X3 X4 X5 X6 X7 X8 X9 X10 X11 X12");
    plan(&repo, &[]).exits(0).says("passed: X13");
}

#[test]
fn a_file_that_is_yet_to_be_written_waits_for_a_fixer() {
    let repo = project();
    item(&repo, "T1-cover-it", &prose("`g.txt` (new)"));
    plan(&repo, &["--format", "json"]).exits(0).gives(&["DEFERRED"]).says("pass --fixer");
    plan(&with_agent(repo.clone()), &[]).exits(0);
    assert_eq!((landed(&repo), repo.read("g.txt")), ("T1".to_owned(), "T1\n".to_owned()));
}

#[test]
fn a_before_inside_an_after_elsewhere_still_counts_as_a_match() {
    let repo = project();
    repo.commit(&[("a.txt", "guard\nrun\nother\nrun\n"), ("b.txt", "guard\nrun\n")]);
    item(&repo, "M1-twice", &exact("a.txt", "run", "guard\nrun"));
    item(&repo, "M2-done", &exact("b.txt", "run", "guard\nrun"));
    let ran = plan(&repo, &["--format", "json"]).exits(0).gives(&["DEFERRED", "STALE"]);
    ran.says("a Before matches 2 times").says("stale: M2");
}

#[test]
fn combined_edits_that_build_on_each_other_land_one_by_one() {
    for group in ["L1-L2", "L1-L3"] {
        let repo = project();
        item(&repo, "L1-one", &exact("a.txt", "a1", "A1"));
        item(&repo, "L2-two", &exact("a.txt", "A1", "B1"));
        item(&repo, "L3-three", &prose("a.txt"));
        plan(&repo, &["--combine", group]).exits(0).says("one by one").says("L2 — PASS (2/3 complete)");
        assert_eq!((landed(&repo), &repo.read("a.txt")[..6]), ("L1 L2".to_owned(), "B1\na2\n"));
    }
}

#[test]
fn a_dry_run_that_stops_says_what_passed() {
    let repo = project();
    item(&repo, "M1-good", &exact("a.txt", "a1", "A1"));
    item(&repo, "M2-bad", &(exact("a.txt", "a5", "A5") + "\nCheck: false"));
    plan(&repo, &["--dry-run", "--format", "json"]).gives(&["VERIFIED", "FALLBACK_FAIL"]);
}

#[test]
fn an_item_that_asks_for_more_than_its_blocks_goes_to_the_fixer_whole() {
    let repo = with_agent(project());
    item(&repo, "M1-both", &format!("{}\nMake the same change in `b.txt`.", exact("a.txt", "a1", "A1")));
    item(&repo, "M2-moved", &format!("**File(s):** c.txt\n\n## How\n### `c.txt` → `c.json`\n{}", pair("c1", "C1")));
    plan(&repo, &["--no-review"]).exits(0);
    assert_eq!(calls(&repo, "fixer").len(), 2);
    assert!(!repo.read("a.txt").contains("A1") && !repo.read("c.txt").contains("C1"));
}

#[test]
fn a_before_that_is_quoted_without_its_indentation_is_applied() {
    let repo = project();
    repo.commit(&[("k.txt", "class K:\n    def f():\n        return 1\n\n    def g():\n        return 2\n")]);
    item(&repo, "M1-f", &exact("k.txt", "def f():\n    return 1", "def f():\n    return 3"));
    item(&repo, "M2-g", &exact("k.txt", "return 2", "x = 2\nreturn x"));
    plan(&repo, &[]).exits(0);
    let fixed = "class K:\n    def f():\n        return 3\n\n    def g():\n        x = 2\n        return x\n";
    assert_eq!(repo.read("k.txt"), fixed);
}

#[test]
fn braces_and_a_target_spec_give_the_scope() {
    for (name, field, files) in
        [("M1-two", "**File(s):** `{a,b}.txt`", "a.txt, b.txt"), ("revise-spec", "**Target spec:** `c.txt`", "c.txt")]
    {
        let repo = project();
        item(&repo, name, &format!("{field}\n\n## How\nThink of something."));
        plan(&repo, &["--show-prompt"]).exits(0).says(&format!("Change only these files: {files}."));
    }
}

#[test]
fn apply_refuses_the_flags_that_a_plan_would_ignore() {
    let repo = project();
    item(&repo, "M1-one", &exact("a.txt", "a1", "A1"));
    repo.fix(&["apply", PLAN, "--skip", "M1", "--worktree", "../wt"]).exits(2).says("does not take --skip, --worktree");
    assert_eq!(landed(&repo), "");
}
