//! Whole plans, from the folder to the commits.

use std::process::Stdio;

use super::*;
use crate::support::{PROJECT, wait_until};

#[test]
fn a_dozen_drifting_instructions_run_to_the_end_across_a_kill() {
    let repo = with_agent(project());
    for (name, body) in [
        (
            "C1-close-the-hole",
            "**Severity:** Critical\n**File(s):** `a.txt:1–3`\n**Specialty:** code-reviewer\n\n---\n\n## What\nx\n## Why\nIt leaks.\n## Where\n`a.txt`\n## How\nx\n## Expected Outcome\nx\n\nCheck: grep -q C1 a.txt\n## Scope\nx",
        ),
        ("H1-guard-b", "**Files:** b.txt (lines 2–4)\n**Specialty:** planner + simplifier, code-reviewer"),
        (
            "H2-guard-c",
            "- **Severity:** High\n- **Files affected:**\n  - `c.txt` (like `a.txt`)\n\n## Verification\nLook.",
        ),
        (
            "G1-both-ends",
            "**Severity:** High\n**Consolidates:** H7, L9\n**Files touched:**\n- `a.txt` (top)\n- `new.txt` (new file)",
        ),
        ("M1-mend-d", "## Where\n`d.txt`, lines 1–2.\n## Implementation\nx"),
        ("M2-tidy-up", "## What\nWhatever is untidy."),
        ("M10-swap-e", &exact("e.txt", "e1\ne2", "one\ntwo")),
        ("L1-fix-a-typo", &prose("f.txt")),
        ("L2-rename-f1", &prose("`f.txt:1`")),
        ("L3-stale-comment", &prose("f.txt [near the end]")),
        ("T1-cover-b", "**File:** b.txt"),
        ("D1-rewrite-it-all", &prose("a.txt")),
    ] {
        item(&repo, name, body);
    }
    repo.write(format!("{PLAN}/README.md"), "About this plan.\n");
    script(&repo, "fixer-G1", "echo G1 >> a.txt; echo G1 > new.txt");
    script(&repo, "fixer-M2", "echo M2 >> d.txt");
    script(&repo, "reviewer-H1", "if [ $GIT_FIX_ROUND = 1 ]; then echo 'FAIL: half done'; else echo PASS; fi");
    script(&repo, "reviewer-H2", "printf 'PASS\\n## DISCOVERED\\n- e.txt:9 has no end marker\\n'");
    // Each of the first batch waits for the others, so they can only pass side by side.
    for (code, file) in [("C1", "a"), ("H1", "b"), ("H2", "c")] {
        let wait = "until [ $(ls $here | grep -c ^met-) = 3 ]; do sleep 0.05; done";
        script(&repo, &format!("fixer-{code}"), &format!("touch $here/met-$code; {wait}; echo $code >> {file}.txt"));
    }
    script(&repo, "fixer-T1", "touch $here/stuck; while [ -e $here/stuck ]; do sleep 0.05; done");
    repo.git(&["config", "fix.fixerTimeout", "2m"]);
    let flags = ["plan", "--combine", "L1-L3", "--test", "test -s a.txt"];

    let mut first = repo.command(crate::support::BINARY, &flags).stderr(Stdio::null()).spawn().unwrap();
    wait_until("T1 has started", || repo.has("../agent/stuck"));
    wait_until("its neighbours are finished", || {
        let kept = std::fs::read_dir(repo.dir.join(".git/fix/fixes")).unwrap().flatten();
        kept.filter(|file| file.path().extension().is_some_and(|extension| extension == "json")).count() == 8
    });
    first.kill().unwrap();
    first.wait().unwrap();
    repo.sh("rm ../agent/stuck ../agent/fixer-T1");
    assert_eq!(landed(&repo), "");
    let paid = calls(&repo, "fixer").len();

    let ran = repo.fix(&flags).exits(0);
    assert_eq!(calls(&repo, "fixer")[paid..], ["T1 1", "X1 1"]);
    assert_eq!(landed(&repo), "C1 H1 H2 G1 M1 M2 M10 L1+L2+L3 T1 X1");
    assert_eq!(repo.subjects()[0], "C1: close the hole");
    assert!(repo.read("a.txt").ends_with("a9\nC1\nG1\n") && repo.read("d.txt").ends_with("d9\nM1\nM2\n"));
    assert!(repo.read("e.txt").starts_with("one\ntwo\ne3\n") && repo.read("e.txt").ends_with("X1\n"));
    assert_eq!(repo.status(), "?? docs/");
    assert_eq!(calls(&repo, "reviewer H1"), ["1 simplifier", "2 simplifier"]);
    assert_eq!((calls(&repo, "fixer L1+L2+L3").len(), calls(&repo, "reviewer L1+L2+L3").len()), (1, 3));
    assert!(calls(&repo, "fixer M10").is_empty() && calls(&repo, "reviewer M10") == ["1 test-auditor"]);
    assert!(repo.read(format!("{PLAN}/X1-e-txt-9-has-no-end.md")).contains("**File(s):** `e.txt`"));
    [
        "per-finding, 13 instructions",
        "Ignored: README.md",
        "Running batch: C1, H1, H2 in parallel",
        "M1 — PASS (5/12 complete)\nNext: M2 — tidy up\nM2 — PASS",
        "passed: C1, H1 (1 retry), H2,",
        "deferred: D1",
    ]
    .into_iter()
    .fold(ran, Ran::says);

    let head = repo.head();
    repo.fix(&flags).exits(0).says("done earlier: C1, H1");
    assert_eq!((repo.head(), calls(&repo, "fixer").len()), (head, paid + 2));
}

#[test]
fn before_and_after_lands_with_no_fixer() {
    let repo = project();
    let new_file = "### New file: `lib/g.txt`\n\n'''text\ng1\n'''\n";
    let how = format!("## How\n{new_file}### `a.txt`\n{}In `b.txt`:\n\n{}", pair("a1", "A1"), pair("b2\nb3", "B"));
    item(&repo, "H1-three-files", &format!("**Files touched:**\n- `a.txt`\n- `b.txt`\n- `lib/g.txt` (new)\n\n{how}"));
    item(&repo, "M1-on-top", &exact("a.txt", "A1\na2", "A1\nA2"));
    item(&repo, "M2-drop-a-line", "**File:** c.txt\n## How\nBefore:\n'''\nc5\n'''\nAfter:\n'''\n'''");
    let ran = repo.at("docs").fix(&["apply", "combs/plans/one"]).exits(0).says("not reviewed: H1, M1, M2");
    ran.says("M2 — PASS (3/3 complete)");
    assert_eq!(repo.subjects(), ["H1: three files", "M1: on top", "M2: drop a line"]);
    assert!(repo.read("a.txt").starts_with("A1\nA2\na3\n") && repo.read("b.txt").starts_with("b1\nB\nb4\n"));
    assert!(repo.read("c.txt").contains("c4\nc6\n") && repo.read("lib/g.txt") == "g1\n");
    assert!(repo.git(&["log", "-1", "--format=%B"]).ends_with(&format!("Fix-Finding: {PLAN}/M2")));

    repo.fix(&["undo"]).exits(0);
    plan(&repo, &["--dry-run"]).exits(0).says("would land 3 commits");
    assert_eq!((landed(&repo), repo.status()), (String::new(), "?? docs/".to_owned()));
}

#[test]
fn the_example_lands_on_the_example_project() {
    let repo = Repo::unborn(&[]);
    repo.sh(&format!("cp -R '{PROJECT}/examples/project/.' ."));
    let repo = repo.started_with(&[]);
    let ran = repo.fix(&["plan", &format!("{PROJECT}/examples/plan"), "--test", "sh test.sh"]).exits(0);
    ran.says("1 loaded by tests, 1 with an own check, 1 with no change to code").says("deferred: D1");
    assert_eq!(landed(&repo), "M1 L1 T1");
}

#[test]
fn a_revise_folder_is_one_item() {
    let repo = with_agent(project());
    repo.write(format!("{PLAN}/revise-the-spec.md"), "# Revisions\n**Specialty:** simplifier\n**File:** a.txt\n");
    script(&repo, "reviewer-revise", "printf 'PASS\\n## DISCOVERED\\n- b.txt disagrees\\n'");
    plan(&repo, &["--dry-run"]).exits(0).says("follow-up: b.txt disagrees");
    plan(&repo, &[]).exits(0).says("single revise document").says("discovered: X1 — b.txt disagrees");
    assert_eq!(repo.subjects(), ["revise the-spec: apply review revisions", "X1: b.txt disagrees"]);
    assert_eq!(calls(&repo, "reviewer revise"), ["1 consistency-auditor"]);
    plan(&repo, &[]).exits(0).says("Already done: revise, X1");
}

#[test]
fn resuming_tells_one_m1_from_another() {
    let repo = project();
    item(&repo, "M1-mend", &exact("a.txt", "a1", "A1"));
    plan(&repo, &[]).exits(0);
    repo.sh(&format!("mv {PLAN} docs/combs/plans/two; sed -i.bak 's/a1/a2/; s/A1/A2/' docs/combs/plans/two/*"));
    plan(&repo, &[]).exits(0);
    item(&repo, "M1-other-work", &exact("a.txt", "a3", "A3"));
    plan(&repo, &[PLAN]).exits(0);
    assert_eq!(repo.subjects(), ["M1: mend", "M1: mend", "M1: other work"]);
}
