//! `--staged`

use serde_json::json;

use super::*;
use crate::support::needs;

#[test]
fn fixes_go_into_the_index_and_the_file_beside_unstaged_edits() {
    let repo = partly_staged(LINES, "zero\none\ntwo!\nthree\nfour\n");
    repo.sh("chmod 600 a.txt; echo mine >>b.txt; echo new >untracked").exits(0);
    let refs = repo.git(&["for-each-ref"]);
    // The suite sees what is staged, and nothing else.
    let suite = "grep -qx two a.txt && ! grep -q mine b.txt && test ! -e untracked && ! grep -q BAD a.txt";
    let ran = replace(&repo, &[("three", "THREE"), ("four", "BAD")], &["--staged", "--test", suite]).exits(1);
    let report = ran.gives(&[OK, "FALLBACK_FAIL"]).says("kept the unstaged edits to a.txt").json();
    assert_eq!(
        [&report["placement"], &report["uncommitted"], &report["commits"]],
        [&json!("staged"), &json!(1), &json!([])]
    );
    assert_eq!(in_index(&repo, "a.txt"), "one\ntwo\nTHREE\nfour\n");
    assert_eq!(repo.read("a.txt"), "zero\none\ntwo!\nTHREE\nfour\n");
    assert_eq!(repo.status(), "MM a.txt\n M b.txt\n?? untracked");
    assert_eq!(repo.git(&["for-each-ref"]), refs);
    repo.sh("test $(stat -c %a a.txt) = 600; git fsck --no-dangling; git fix log").exits(0).says("staged 1 fix");
}

#[test]
fn a_fix_that_collides_is_deferred_and_the_rest_are_tested_without_it() {
    let repo = partly_staged(LINES, "one\ntwo!\nthree\nfour\n");
    let flags = ["--staged", "--test", "cat a.txt >>~/tested"];
    let ran = replace(&repo, &[("one", "ONE"), ("two", "TWO"), ("four", "FOUR")], &flags).exits(0);
    ran.gives(&[OK, "DEFERRED", OK]).says("collides with an unstaged edit to a.txt");
    assert_eq!(in_index(&repo, "a.txt"), "ONE\ntwo\nthree\nFOUR\n");
    assert_eq!(repo.read("a.txt"), "ONE\ntwo!\nthree\nFOUR\n");
    let tested = repo.read("../home/tested");
    assert!(tested.contains("ONE\ntwo\nthree\nFOUR\n") && !tested.contains("TWO"), "{tested}");
}

#[test]
fn a_fix_that_would_break_the_syntax_of_the_unstaged_version_collides() {
    let repo = Repo::new(&[("a.sh", "if true; then\n  echo a\n  # and\n  echo b\nfi\n")]);
    repo.write("a.sh", "if true; then\n  echo a\n  # and\nfi\n");
    let before = state(&repo);
    repo.apply(list(&[swap("a.sh", "  echo a\n", "")]), &["--staged"]).gives(&["DEFERRED"]).says("collides");
    assert_eq!(state(&repo), before);
}

#[test]
fn what_the_formatter_makes_of_a_fix_can_collide_too() {
    needs!("ruff");
    let staged = "x = [\n    1,\n    2,\n]\ny = 0\n";
    let repo = Repo::new(&[("a.py", staged), ("ruff.toml", "[format]\n")]);
    repo.write("a.py", staged.replace("1,", "11,"));
    let findings = [swap("a.py", "2,", "2"), swap("a.py", "y = 0", "y=3")];
    repo.apply(list(&findings), &["--staged"]).exits(0).gives(&[OK, "DEFERRED"]);
    assert_eq!(in_index(&repo, "a.py"), staged.replace("y = 0", "y = 3"));
    assert_eq!(repo.read("a.py"), "x = [\n    11,\n    2,\n]\ny = 3\n");
}

#[test]
fn a_line_number_counts_only_where_both_versions_agree() {
    let repo = partly_staged(LINES, "one\ntwo\nnew\nthree\nfour\n");
    let at = |line: u32| json!({"file": "a.txt", "line": line, "summary": "say more", "suggestion": "x\ny"});
    let findings = list(&[at(1), at(4)]);
    repo.apply(&findings, &["--staged"]).gives(&[OK, "DEFERRED"]).says("as it is staged or as it is on disk");
    assert_eq!(repo.read("a.txt"), "x\ny\ntwo\nnew\nthree\nfour\n");
    let once = state(&repo);
    repo.apply(&findings, &["--staged"]).gives(&["STALE", "DEFERRED"]);
    assert_eq!(state(&repo), once);
}

#[test]
fn files_are_made_moved_and_deleted_but_never_over_the_users() {
    let names = ["d/gone", "edited", "moved", "removed"];
    let repo = Repo::new(&names.map(|name| (name, name)));
    repo.sh("echo more >>edited; echo mine >taken; echo loose >loose; rm removed; ln -s d link").exits(0);
    let before = state(&repo);
    let script =
        "rm -r d edited; mkdir e link; mv moved e/; echo x >removed; echo x >taken; echo x >link/x; echo x >new
        chmod +x new";
    repo.fix(&["run", "--staged", "--", "sh", "-c", script]).exits(0).says("staged 3 fixes").says("4 DEFERRED");
    let status = "D  d/gone\nR  moved -> e/moved\n M edited\nA  new\n D removed\n?? link\n?? loose\n?? taken";
    assert_eq!(repo.status(), status);
    repo.sh("test -x new; test ! -e d").exits(0);
    repo.fix(&["undo"]).exits(0);
    assert_eq!(state(&repo), before);
    repo.apply(list(&[swap("loose", "loose", "x")]), &["--staged"]).gives(&["DEFERRED"]).says("`git add` it");
}

#[test]
fn line_endings_and_what_a_filter_leaves_out_are_kept() {
    let repo = Repo::unborn(&[]);
    repo.sh("git config filter.strip.clean 'sed /^secret/d'").exits(0);
    let repo = repo.started_with(&[(".gitattributes", "a.txt eol=crlf\nb.txt text\nc.txt filter=strip\n")]);
    repo.sh(
        r"printf 'x\r\ny\r\n' | tee a.txt >b.txt; printf 'x\ny\nsecret\n' >c.txt; git add .; printf 'z\r\n' >>a.txt",
    )
    .exits(0);
    let findings = ["a.txt", "b.txt", "c.txt"].map(|file| swap(file, "x", "X"));
    repo.apply(list(&findings), &["--staged"]).exits(0).gives(&[OK; 3]);
    assert_eq!(["a.txt", "b.txt", "c.txt"].map(|file| in_index(&repo, file)), ["X\ny\n"; 3]);
    assert_eq!(
        ["a.txt", "b.txt", "c.txt"].map(|file| repo.read(file)),
        ["X\r\ny\r\nz\r\n", "X\r\ny\r\n", "X\ny\nsecret\n"]
    );
    assert_eq!(repo.git(&["diff-files", "--name-only"]), "a.txt");
}

#[test]
fn hidden_edits_stay_hidden() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let repo = partly_staged(LINES, "one\ntwo\nthree\nlocal\n");
        repo.git(&["update-index", flag, "a.txt"]);
        replace(&repo, &[("one", "ONE")], &["--staged"]).exits(0).gives(&[OK]);
        assert_eq!((repo.status(), repo.read("a.txt")), ("M  a.txt".into(), "ONE\ntwo\nthree\nlocal\n".into()));
    }
}

#[test]
fn what_the_user_does_during_the_run_is_kept() {
    let during = |script: &str| {
        let repo = partly_staged(LINES, LINES);
        let suite = format!("cat a.txt; cd '{}'; test -e ~/done || {{ {script}; : >~/done; }}", repo.dir.display());
        (replace(&repo, &[("one", "ONE")], &["--staged", "--test", &suite]), repo)
    };
    let (ran, repo) = during("echo five >>a.txt; echo x >b.txt; git add b.txt");
    ran.exits(0);
    assert_eq!((repo.read("a.txt"), in_index(&repo, "b.txt")), ("ONE\ntwo\nthree\nfour\nfive\n".into(), "x\n".into()));

    let (ran, repo) = during("echo mine >a.txt");
    ran.exits(3).says("a.txt changed during the run").gives(&["DEFERRED"]);
    assert_eq!((repo.read("a.txt"), in_index(&repo, "a.txt")), ("mine\n".into(), LINES.into()));

    let (ran, repo) = during("echo five >>a.txt; git add a.txt");
    ran.exits(3).says("what is staged of a.txt changed");
    assert_eq!([repo.read("a.txt"), in_index(&repo, "a.txt")], ["one\ntwo\nthree\nfour\nfive\n"; 2]);

    let (ran, repo) = during("git commit -qm mine");
    ran.exits(3).says("HEAD moved");
    assert_eq!(repo.status(), "");
}

#[test]
fn lint_names_the_flag_and_then_fixes_only_the_staged_files() {
    needs!("ruff");
    let repo = Repo::new(&[("ruff.toml", "lint.select = ['F']\n"), ("clean.py", "")]);
    repo.write("new.py", "import os\nimport sys\n\nprint(sys.argv)\n");
    repo.git(&["add", "new.py"]);
    repo.fix(&["lint"]).exits(0).says("linted without the uncommitted changes to new.py; --staged");

    repo.sh("echo 'import re' >old.py; git add old.py; git commit -qm old old.py; echo 'import json' >>new.py")
        .exits(0);
    repo.fix(&["lint", "--staged"]).exits(0).says("staged 1 fix; `git fix undo` takes it back");
    assert_eq!(in_index(&repo, "new.py"), "import sys\n\nprint(sys.argv)\n");
    assert_eq!(repo.read("new.py"), "import sys\n\nprint(sys.argv)\nimport json\n");
    assert_eq!(repo.status(), "AM new.py");
}

#[test]
fn it_works_before_the_first_commit_and_on_the_base_branch() {
    let repo = with_linter(Repo::unborn(&[]));
    repo.fix(&["lint", "--staged"]).exits(0).says("nothing is staged");
    repo.sh("echo bad >a.txt; git add a.txt; git fix lint --staged; git fix undo; grep -qx bad a.txt").exits(0);
    repo.sh("git fix lint --staged; git commit -qm one; echo bad >>a.txt; git add a.txt; git fix lint --staged")
        .exits(0);
    assert_eq!(in_index(&repo, "a.txt"), "good\ngood\n");
}

#[test]
fn a_command_sees_what_is_staged_as_staged() {
    let repo = partly_staged(LINES, LINES);
    let script = "git diff --cached --name-only | xargs sed -i 1d";
    repo.fix(&["run", "--staged", "--", "sh", "-c", script]).exits(0);
    assert_eq!((repo.status(), repo.read("a.txt")), ("M  a.txt".into(), "two\nthree\nfour\n".into()));
}

#[test]
fn a_dry_run_and_each_refusal_change_nothing() {
    let repo = partly_staged(LINES, LINES);
    let before = state(&repo);
    repo.fix(&["run", "--staged", "-n", "--", "sed", "-i", "1d", "a.txt"])
        .exits(0)
        .says("-one")
        .says("would stage 1 fix");
    for flags in [&["--amend"][..], &["--no-commit"], &["--branch", "x"], &["--fixup"], &["--pr", "1"]] {
        replace(&repo, &[("one", "ONE")], &[flags, &["--staged"]].concat()).exits(2).says("cannot be used with");
    }
    repo.write(".git/index.lock", "");
    replace(&repo, &[("one", "ONE")], &["--staged"]).exits(3).says("holds index.lock");
    assert_eq!(state(&repo), before);

    repo.sh(
        "rm .git/index.lock; git commit -qm a; git switch -q main; echo x >a.txt; git commit -qam b; ! git merge work",
    )
    .exits(0);
    replace(&repo, &[("one", "ONE")], &["--staged"]).exits(3).says("unresolved conflicts in a.txt");
}
