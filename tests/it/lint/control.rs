//! Choosing findings, grouping them, and aiming them at the branch's commits.

use super::{at_columns, lint, verdicts};
use crate::support::{Repo, list, needs, swap, with};

const TEXT: &str = "a\nb\nc\n";

/// Rules E1, W1 and E2 on the three lines of two files.
fn project() -> (Repo, String) {
    let rules = [("E1", 1, "A"), ("W1", 2, "B"), ("E2", 3, "C")];
    let of = |file| rules.map(|(rule, row, new)| at_columns(file, rule, row, 1..2, new));
    (Repo::new(&[("x.txt", TEXT), ("sub/y.txt", TEXT)]), list(&[of("sub/y.txt"), of("x.txt")].concat()))
}

fn both(repo: &Repo) -> String {
    (repo.read("sub/y.txt") + &repo.read("x.txt")).replace('\n', "")
}

#[test]
fn one_bad_fix_does_not_cost_its_group() {
    for (group, commits) in [("finding", 5), ("rule", 3), ("file", 2), ("all", 1)] {
        for each in [&[][..], &["--test-each"]] {
            let (repo, report) = project();
            let test = "grep -q b x.txt";
            let ran = repo.apply(report, &[&["--group", group, "--test", test], each].concat()).exits(1);
            assert_eq!((both(&repo).as_str(), repo.subjects().len()), ("ABCAbC", commits), "{group} {each:?}");
            assert_eq!(verdicts(&ran)[4], "x.txt:2 FALLBACK_FAIL");
            assert_eq!(repo.git(&["log", "--format=%(trailers:key=Fix-Finding)"]).matches("Fix-Finding").count(), 5);
            if group == "rule" {
                assert_eq!(repo.subjects()[0], "refactor(E1): write A (2 findings in 2 files)");
                assert_eq!(repo.subjects()[2], "refactor(W1): write B");
            }
        }
    }
}

#[test]
fn test_each_tests_commits_and_not_the_fixes_inside_them() {
    let agree = r#"[ "$(head -n1 x.txt)" = "$(head -n1 sub/y.txt)" ]"#;
    for (group, code, fixed) in [("rule", 0, "ABCABC"), ("file", 1, "aBCaBC")] {
        let (repo, report) = project();
        repo.apply(report, &["--group", group, "--test-each", "--test", agree]).exits(code);
        assert_eq!(both(&repo), fixed);
    }
}

#[test]
fn only_skip_and_path_choose_findings() {
    for (dir, flags, fixed) in [
        ("", &["--only", "E*"][..], "AbCAbC"),
        ("", &["--only", "E1,W1", "--skip", "W*"], "AbcAbc"),
        ("", &["--only", "E"], "abcabc"),
        ("", &["--path", "sub"], "ABCabc"),
        ("", &["--path", "*.txt", "--path", ":!sub"], "abcABC"),
        ("sub", &["--path", "."], "ABCabc"),
        ("sub", &["--path", "../x.txt", "--skip", "E2"], "abcABc"),
    ] {
        let (repo, report) = project();
        let ran = repo.at(dir).apply(report, flags).exits(0);
        assert_eq!((both(&repo).as_str(), ran.column("status").len()), (fixed, 6), "{flags:?}");
    }
    let (repo, report) = project();
    let id = repo.apply(&report, &["-n"]).column("finding_id")[4].clone();
    repo.apply(&report, &["--only", id.as_str().unwrap()]).exits(0);
    assert_eq!(both(&repo), "abcaBc");
}

#[test]
fn changed_keeps_the_lines_of_this_branch() {
    let (repo, report) = project();
    repo.sh("git switch -q main && printf 'a\\nb\\nc!\\n' > sub/y.txt && git commit -qam theirs && git switch -q work")
        .exits(0);
    repo.commit(&[("x.txt", "a!\nb!\nc\n")]);
    repo.commit(&[("x.txt", "a\nb!\nc\n")]);
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    repo.apply(report, &["--changed"]).exits(0).says("left out by --changed");
    assert_eq!(both(&repo), "abc!aB!c");

    // With no line, the edit says where a finding is.
    repo.apply(list(&[swap("x.txt", "B!", "B?"), swap("x.txt", "c", "C")]), &["--changed"]).exits(0);
    assert_eq!(both(&repo), "abc!aB?c");
}

#[test]
fn changed_follows_a_renamed_file_and_a_report_from_before() {
    let repo = Repo::new(&[("old.txt", "1\n2\n3\n4\n5\n6\n7\n8\na\nb\n")]);
    repo.git(&["mv", "old.txt", "new.txt"]);
    let then = repo.commit(&[("new.txt", "1\n2\n3\n4\n5\n6\n7\n8\na\nb!\n")]);
    repo.commit(&[("new.txt", "0\n1\n2\n3\n4\n5\n6\n7\n8\na\nb!\n")]);
    let report = list(&[at_columns("new.txt", "A", 9, 1..2, "A"), at_columns("new.txt", "B", 10, 1..2, "B")]);
    repo.apply(report, &["--changed", "--at", &then]).exits(0).gives(&["DEFERRED", "VERIFIED"]);
    assert!(repo.read("new.txt").ends_with("8\na\nB!\n"));
}

#[test]
fn fixups_are_squashed_into_the_commits_that_wrote_their_lines() {
    let repo = Repo::new(&[("a.txt", "base\n-\n-\n")]);
    // A subject that repeats, or that starts another, must not send a fixup astray.
    for (line, subject) in [("one", "add more"), ("two", "add"), ("three", "same"), ("four", "same")] {
        repo.sh(&format!("printf '{line}\\n-\\n-\\n' >> a.txt && git commit -qam '{subject}'")).exits(0);
    }
    let words = ["base", "one", "two", "three", "four"];
    let findings = words.map(|word| with(swap("a.txt", word, &word.to_uppercase()), serde_json::json!({"id": word})));
    repo.apply(list(&findings), &["--fixup"]).exits(0);
    assert_eq!(repo.subjects().iter().filter(|subject| subject.starts_with("fixup! ")).count(), 4);
    let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
    repo.with_env("GIT_SEQUENCE_EDITOR", "true").git(&["rebase", "-qi", "--autosquash", "main"]);
    assert_eq!(repo.subjects(), ["add more", "add", "same", "same", "fix(a): change base"]);
    assert_eq!(repo.git(&["rev-parse", "HEAD^{tree}"]), tree);
    for (back, word) in [(4, "+ONE"), (3, "+TWO"), (2, "+THREE"), (1, "+FOUR")] {
        assert!(repo.git(&["show", &format!("HEAD~{back}")]).contains(word), "{word}");
    }
}

#[test]
fn a_fixup_stops_at_a_later_commit_that_changed_a_line_beside_it() {
    // The first commit writes a to e. Each case has the second commit's text, and the targets of the fixes.
    for (second, words, targets) in [
        ("a\nb\nc\nx\ne\n", &["a", "c"][..], &["first", "second"][..]),
        ("a\nb\nc\ne\n", &["c"], &["second"]),
        ("x\nx\nx\nb\nc\nd\ne\n", &["b", "c", "e"], &["second", "second", "first"]),
    ] {
        let repo = Repo::new(&[]);
        for (text, subject) in [("a\nb\nc\nd\ne\n", "first"), (second, "second")] {
            repo.write("a.txt", text);
            repo.sh(&format!("git add a.txt; git commit -qm {subject}")).exits(0);
        }
        let fix = |word: &&str| with(swap("a.txt", word, &word.to_uppercase()), serde_json::json!({"id": word}));
        repo.apply(list(&words.iter().map(fix).collect::<Vec<_>>()), &["--fixup"]).exits(0);
        assert_eq!(repo.subjects()[2..], targets.iter().map(|name| format!("fixup! {name}")).collect::<Vec<_>>());
        let fixed = repo.read("a.txt");
        repo.with_env("GIT_SEQUENCE_EDITOR", "true").git(&["rebase", "-qi", "--autosquash", "main"]);
        assert_eq!((repo.subjects().len(), repo.read("a.txt")), (2, fixed));
    }
}

#[test]
fn a_fix_beside_an_ordinary_one_is_no_fixup() {
    let repo = Repo::new(&[("a.txt", "a\n")]);
    repo.commit(&[("a.txt", "a\nb\n")]);
    let fixes = [at_columns("a.txt", "A", 1, 1..2, "A"), at_columns("a.txt", "B", 2, 1..2, "B")];
    repo.apply(list(&fixes), &["--fixup"]).exits(0);
    assert_eq!(repo.subjects(), ["work", "refactor(a): write A", "refactor(a): write B"]);
}

#[test]
fn a_group_makes_one_fixup_for_each_commit() {
    let repo = Repo::new(&[]);
    repo.sh("for f in x y; do printf 'a\\nb\\n' > $f.txt; done; git add x.txt y.txt; git commit -qm first").exits(0);
    repo.sh("for f in x y; do printf -- '-\\n-\\nc\\n' >> $f.txt; done; git commit -qam second").exits(0);
    let of = |file| [at_columns(file, "A", 1, 1..2, "A"), at_columns(file, "A", 5, 1..2, "C")];
    repo.apply(list(&[of("x.txt"), of("y.txt")].concat()), &["--fixup", "--group", "all"]).exits(0);
    assert_eq!(repo.subjects(), ["first", "second", "fixup! first", "fixup! second"]);
}

#[test]
fn lint_keeps_to_the_branchs_lines_and_commits_in_every_pass() {
    needs!("eslint");
    let config = "module.exports = [{rules: {'no-var': 'error', 'prefer-const': 'error'}}];\n";
    let function = |name: &str, keyword: &str| format!("function {name}() {{\n  {keyword} x = 1;\n  return x;\n}}\n");
    let repo = Repo::new(&[("eslint.config.js", config), ("a.js", &function("old", "var"))]);
    repo.commit(&[("a.js", &(function("old", "var") + &function("mine", "var")))]);
    lint(&repo, &["--changed", "--fixup"]).exits(0);
    assert_eq!(repo.subjects(), ["work", "fixup! work", "fixup! work"]);
    repo.with_env("GIT_SEQUENCE_EDITOR", "true").git(&["rebase", "-qi", "--autosquash", "main"]);
    assert_eq!((repo.subjects().len(), repo.read("a.js")), (1, function("old", "var") + &function("mine", "const")));
}
