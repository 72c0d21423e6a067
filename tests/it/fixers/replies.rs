//! Each verdict, and each way in which a change is refused.

use super::*;
use crate::support::{packet, with};

const PATCH: &str =
    r"printf '%s\n' '```diff' '--- a/a.txt' '+++ b/a.txt' '@@ -1,2 +1,2 @@' '-bad 1' '+good 1' ' bad 2' '```'";
const EDITS: &str = r#"echo ORCHESTRATOR_APPLY_REQUIRED
echo '[{"file_path": "a.txt", "old_string": "bad 1", "new_string": "good 1", "finding_ref": "F1"}]'"#;

#[test]
fn each_way_to_hand_over_a_fix_gives_the_same_commit() {
    let heads = [
        "fix".to_owned(),
        "fix; diagnose; echo '**FIX_APPLIED**'".to_owned(),
        format!("diagnose; echo FIX_APPLIED; {PATCH}"),
        format!("fix; diagnose; echo FIX_APPLIED; {PATCH}"),
        format!("diagnose; {EDITS}"),
        format!("diagnose \"$PWD/a.txt\"; {{ {EDITS}; }} | sed \"s|a.txt|$PWD/a.txt|\""),
        "fix; git commit -qam 'address review'".to_owned(),
        "git switch -qc side; fix; echo junk >notes.tmp; mkdir .cache; echo junk >.cache/x".to_owned(),
    ]
    .map(|body| {
        let repo = project();
        repo.fixed_by(&body, &one(), &[]).exits(0).gives(&["VERIFIED"]);
        assert_eq!(repo.git(&["diff", "--name-only", "main"]), "a.txt", "{body}");
        assert_eq!((repo.read("a.txt"), repo.status()), ("good 1\nbad 2\nbad 3\n".into(), String::new()), "{body}");
        assert_eq!(repo.subjects(), ["fix(a): line 1 is bad"], "{body}");
        assert_eq!(repo.calls("fixer"), ["F1 1"], "{body}");
        repo.git(&["rev-parse", "HEAD^{tree}"])
    });
    assert!(heads.iter().all(|head| *head == heads[0]));
}

#[test]
fn a_fixer_that_cannot_write_is_not_asked_again() {
    let repo = project();
    let ran = repo.fixed_by(&EDITS.replace("bad 1", "absent"), &one(), &[]).exits(1).gives(&["VERIFY_FAIL"]);
    assert_eq!(repo.calls("fixer"), ["F1 1"], "{}", ran.stdout);

    let repo = project();
    repo.fixed_by(EDITS, &one(), &["--test", "! grep good a.txt"]).exits(1).gives(&["FALLBACK_FAIL"]);
    assert_eq!(repo.calls("fixer"), ["F1 1"]);
    is_untouched(&repo);
}

#[test]
fn a_rejection_is_deferred_with_its_justification() {
    let repo = project();
    let body = r"fix; diagnose; printf 'FIX_REJECTED_TECHNICAL\n## Technical Justification\nthe caller checks it\n'";
    let findings = packet(json!({"must_fix": [prose("F1", "a.txt", 1)]}));
    let ran = repo.fixed_by(body, &findings, &[]).exits(1).gives(&["DEFERRED"]);
    holds(&first(&ran, "deferred_reason"), &["the caller checks it"]);
    assert_eq!(repo.calls("fixer").len(), 1);
    is_untouched(&repo);
}

#[test]
fn out_of_scope_becomes_a_follow_up() {
    let repo = project();
    let ran = repo.fixed_by(r"printf 'OUT_OF_SCOPE\n## Follow-up\nneeds a migration\n'", &one(), &[]);
    let report = ran.exits(0).gives(&["DEFERRED"]).json();
    holds(&report["suggested_followups"].to_string(), &["line 1 is bad", "needs a migration"]);
    is_untouched(&repo);
}

#[test]
fn a_declared_file_may_be_changed_created_or_deleted() {
    let repo = Repo::new(&[("a.txt", THREE), ("b.txt", THREE), ("c.txt", THREE)]);
    let body = "fix; echo more >>b.txt; rm c.txt; mkdir d; echo new >d/e; chmod +x d/e; diagnose 'b.txt, c.txt, ./d/e'";
    repo.fixed_by(body, &one(), &[]).exits(0).gives(&["VERIFIED"]);
    assert_eq!(repo.git(&["diff", "--name-status", "--no-renames", "main"]), "M\ta.txt\nM\tb.txt\nD\tc.txt\nA\td/e");
    assert!(repo.git(&["ls-tree", "HEAD", "d/e"]).starts_with("100755"));
}

#[test]
fn a_fault_fails_the_round_and_the_next_fixer_hears_why() {
    let stale_patch = format!("echo FIX_APPLIED; {}", PATCH.replace("-bad", "-absent"));
    let outside = EDITS.replace("a.txt", "../escape.txt").replace("bad 1", "");
    for (body, why) in [
        ("echo FIX_APPLIED", "no change"),
        ("fix; echo more >>b.txt", "b.txt"),
        ("fix; rm b.txt; diagnose", "b.txt"),
        ("printf 'def test_a():\\n    # ... rest unchanged\\n' >test_a.py; diagnose test_a.py", "placeholder"),
        ("fix; echo '# fixed per review' >>test_a.py; diagnose test_a.py", "comment about the review"),
        ("fix; echo pass >test_a.py; diagnose test_a.py", "deleted a test"),
        ("fix; perl -pi -e 'print qq(\\@skip\\n) if /def/' test_a.py; diagnose test_a.py", "skipped a test"),
        ("fix; echo true >check.sh; diagnose check.sh", "how the tests are run"),
        ("fix; printf '[fix]\\ntest = true\\n' >.gitfix; diagnose .gitfix", "how the tests are run"),
        ("fix; echo FIX_APPLIED; echo OUT_OF_SCOPE", "two verdicts"),
        ("fix; echo 'out of credit' >&2; exit 7", "out of credit"),
        (&stale_patch, "patch"),
    ] {
        let repo = Repo::new(&[
            ("a.txt", THREE),
            ("b.txt", THREE),
            ("test_a.py", "def test_a():\n    assert 1\n"),
            ("check.sh", "test -f a.txt\n"),
        ]);
        let ran = repo.fixed_by(body, &one(), &["--test", "sh check.sh"]).exits(1).gives(&["VERIFY_FAIL"]);
        holds(&first(&ran, "evidence"), &[why]);
        holds(
            repo.noted("fixer-F1-2").split_once("Failed round 1").unwrap().1.split_once("# Reply").unwrap().0,
            &[why],
        );
        is_untouched(&repo);
    }
    let repo = project();
    repo.fixed_by(&format!("diagnose ../escape.txt; {outside}"), &one(), &[]).exits(1).gives(&["VERIFY_FAIL"]);
    assert_eq!(repo.run("find", &["..", "-name", "escape.txt"]).stdout, "");
}

#[test]
fn a_test_may_go_when_the_finding_says_so() {
    let repo = Repo::new(&[("test_a.py", "def test_a():\n    pass\n")]);
    let finding = with(prose("F1", "test_a.py", 1), json!({"summary": "this test is obsolete; remove it"}));
    repo.fixed_by("rm test_a.py", &list(&[finding]), &["--no-test"]).exits(0).gives(&["VERIFIED"]);
    assert!(!repo.has("test_a.py"));
}

#[test]
fn a_subject_that_says_nothing_is_replaced() {
    for (subject, expected) in [("Address review feedback", "line 1 is bad"), ("Make line 1 good", "ake line 1 good")] {
        let repo = project();
        repo.fixed_by(&format!("fix; echo 'Subject: {subject}'"), &one(), &[]).exits(0);
        holds(&repo.subjects()[0], &[expected]);
        holds(&repo.git(&["log", "-1", "--format=%b"]), &["Fix-Finding: F1"]);
    }
}

#[test]
fn a_files_line_endings_and_other_bytes_survive_a_fixer() {
    let repo = Repo::unborn(&[]);
    repo.write("a.txt", b"\xef\xbb\xbfbad 1\r\n\xff\r\nend");
    repo.write("b.txt", "bad 1\r\nbad 2\r\n");
    let repo = repo.started_with(&[(".gitattributes", "b.txt text eol=crlf\n")]);
    repo.fixed_by("fix", &list(&[prose("F1", "a.txt", 1), prose("F2", "b.txt", 2)]), &[]).exits(0);
    assert_eq!(repo.bytes("a.txt"), b"\xef\xbb\xbfgood 1\r\n\xff\r\nend");
    assert_eq!((repo.git(&["show", "HEAD:b.txt"]), repo.status()), ("bad 1\ngood 2".into(), String::new()));
}

#[test]
fn a_fixer_that_wrecks_its_fork_only_loses_the_round() {
    for wreck in ["rm .git", "rm .git; git init -q", "rm -rf \"$PWD\"", ": >\"$(git rev-parse --git-path index.lock)\""]
    {
        let repo = project();
        let body = format!("if [ $round = 1 ]; then {wreck}; else fix; fi");
        repo.fixed_by(&body, &one(), &[]).exits(0).gives(&["VERIFIED"]);
        assert_eq!((repo.git(&["diff", "--name-only", "main"]), repo.status()), ("a.txt".into(), String::new()));
    }
}

#[test]
fn a_file_that_the_user_is_editing_is_left_alone() {
    let repo = project();
    repo.write("b.txt", "unsaved\n");
    let ran = repo.fixed_by("fix; echo more >>b.txt; diagnose b.txt", &one(), &[]).exits(0).gives(&["DEFERRED"]);
    holds(&first(&ran, "deferred_reason"), &["b.txt has uncommitted changes"]);
    assert_eq!((repo.read("a.txt"), repo.read("b.txt")), (THREE.into(), "unsaved\n".into()));
}

#[test]
fn a_finding_with_no_file_goes_by_the_diagnosis() {
    let repo = project();
    let findings = list(&[json!({"id": "F1", "severity": "MEDIUM", "summary": "there is no change log"})]);
    repo.fixed_by("echo new >CHANGES; diagnose CHANGES", &findings, &[]).exits(0).gives(&["VERIFIED"]);
    assert_eq!(repo.read("CHANGES"), "new\n");
}

#[test]
fn a_stray_file_is_named_and_fails_a_fix_that_needs_it() {
    let ran = project().fixed_by("fix; echo x >util.py", &one(), &[]).exits(0);
    ran.says("leaves out new files that are not in affected_files: util.py");
    let ran = project().fixed_by("fix 'from util import x'; echo x >util.py", &one(), &[]).exits(1);
    ran.says("uses util.py, a new file that is not in affected_files");
}

#[test]
fn a_fixer_cannot_pop_the_users_stash() {
    let repo = project();
    repo.sh("echo mine >b.txt; git stash push -qm precious").exits(0);
    repo.fixed_by("git stash -q; git stash pop -q; git checkout -q .; fix", &one(), &[]).exits(0);
    assert_eq!(repo.git(&["stash", "list"]), "stash@{0}: On work: precious");
}

#[test]
fn a_script_that_the_fork_lacks_halts_at_once() {
    let repo = project();
    repo.script("fixer.sh", "true");
    for command in ["./fixer.sh", "sh fixer.sh"] {
        repo.apply(one(), &["--fixer", command]).exits(3).says("fixer.sh is not in the fork");
    }
}
