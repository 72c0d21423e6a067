//! Commit messages, and the hooks that see them.

use serde_json::{Value, json};

use crate::support::{Repo, list, needs, swap, with};

fn finding(file: &str, fields: Value) -> Value {
    with(swap(file, "old", "new"), fields)
}

fn message(repo: &Repo) -> String {
    repo.git(&["log", "-1", "--format=%B"])
}

/// A report of ruff's, with a finding that deletes the first character of each of the lines.
fn linted(rule: &str, lines: std::ops::RangeInclusive<u32>) -> Vec<Value> {
    let one = |row: u32| {
        let [start, end] = [1, 2].map(|column| json!({"row": row, "column": column}));
        json!({
            "code": rule, "message": format!("Expected indentation of {row} spaces but found {}.", row + 1),
            "filename": "a.txt", "location": start, "end_location": end,
            "fix": {"applicability": "safe", "edits": [{"content": "", "location": start, "end_location": end}]},
        })
    };
    lines.map(one).collect()
}

fn numbered_lines(count: u32) -> String {
    (1..=count).map(|n| format!("  line {n}\n")).collect()
}

#[test]
fn commitlints_conventional_preset_accepts_them() {
    needs!("commitlint");
    let summaries = [
        "Remove the unused import.".to_owned(),
        "SQL injection".to_owned(),
        "ALL WRONG".to_owned(),
        "HttpClient leaks".to_owned(),
        "Élan Is Missing...".to_owned(),
        "'x' is never reassigned. Use 'const' instead.".to_owned(),
        "3 Items".to_owned(),
        "BREAKING CHANGE: none\nCloses #1".to_owned(),
        format!("Replace `{}` with `b`", "a ".repeat(80)),
        "😀".repeat(70),
        "Very long words ".repeat(30),
    ];
    let names: Vec<String> =
        (0..summaries.len()).map(|n| format!("{}/File {n}.txt", "deep/".repeat(n * 3) + "d")).collect();
    let lines = numbered_lines(30);
    let files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "old\n")).collect();
    let repo = Repo::new(&[&files[..], &[("a.txt", &lines)]].concat());
    let findings = names.iter().zip(&summaries).map(|(name, summary)| finding(name, json!({"summary": summary})));
    repo.apply(list(&findings.collect::<Vec<_>>()), &[]).exits(0);
    let report = [linted("@stylistic/indent", 1..=20), linted("E1", 21..=23)].concat();
    repo.apply(list(&report), &["--group", "rule", "--signoff"]).exits(0);
    repo.fix(&["run", "--", "sh", "-c", &format!("echo {} >b.txt", "word ".repeat(50))]).exits(0);
    assert_eq!(repo.subjects().len(), summaries.len() + 3);

    let program = which::which("commitlint").unwrap().canonicalize().unwrap();
    let modules = program.ancestors().find(|dir| dir.ends_with("node_modules")).unwrap();
    let preset = modules.join("@commitlint/config-conventional/lib/index.js");
    repo.run("commitlint", &["--config", preset.to_str().unwrap(), "--strict", "--from", "main"]).exits(0);
    assert!(repo.subjects().iter().all(|subject| subject.matches('`').count() % 2 == 0), "{:?}", repo.subjects());
}

#[test]
fn a_large_group_has_a_short_message_and_is_known_again() {
    let repo = Repo::new(&[("a.txt", &numbered_lines(200))]);
    let report = list(&linted("@stylistic/indent", 1..=200));
    let ran = repo.apply(&report, &["--group", "rule"]).exits(0);
    assert_eq!(ran.column("commit"), vec![repo.head(); 200]);
    let message = message(&repo);
    let start = "refactor(indent): expected indentation of N spaces but found N (200 findings in 1 file)\n\n\
                 Addresses 200 findings from ruff (@\u{200b}stylistic/indent) in a.txt.\n\nFix-Finding: set-";
    assert!(message.starts_with(start) && message.lines().count() == 5, "{message}");

    // A fresh clone has no journal, and a second deletion would damage each line.
    repo.sh("rm -r .git/fix").exits(0);
    repo.apply(&report, &[]).exits(0).gives(&["STALE"; 200]);
}

#[test]
fn a_message_of_the_first_release_is_still_known() {
    let why = "the reason goes on for longer than one line of a message has room for, and names @somebody";
    let repo = Repo::new(&[("a.txt", "a\nb\n")]);
    repo.write("a.txt", "b\n");
    let body = format!("Addresses the reviewer's finding at a.txt:1: {why}.");
    repo.git(&["commit", "-qa", "-m", "fix(a): Drop it.", "-m", &body, "-m", "Fix-Finding: F1"]);
    let finding = json!({"id": "F1", "file": "a.txt", "line": 1, "summary": "Drop it.", "why": why, "suggestion": ""});
    repo.apply(list(&[finding]), &[]).exits(0).gives(&["STALE"]);
    assert_eq!(repo.read("a.txt"), "b\n");
}

#[test]
fn the_hunks_of_a_diff_share_a_commit() {
    let repo = Repo::new(&[("a.txt", &numbered_lines(60)), ("b.txt", "old\n")]);
    let diff = repo.sh("sed -i.old 's/0$/0!/' a.txt; echo new >b.txt; git diff; git checkout -q .").stdout;
    repo.apply(&diff, &[]).exits(0).gives(&["VERIFIED"; 7]);
    assert_eq!(repo.subjects(), ["fix(repo): apply a patch to 2 files"]);
    repo.git(&["reset", "-q", "--hard", "main"]);
    repo.apply(&diff, &["--group", "finding"]).exits(0);
    assert_eq!(repo.subjects().len(), 7);
}

#[test]
fn a_findings_words_do_not_act_on_a_forge() {
    let repo = Repo::new(&[("a.txt", "old\n")]);
    let words = "it is wrong, Closes #1 @name [skip ci]";
    repo.apply(list(&[finding("a.txt", json!({"summary": words, "why": words}))]), &[]).exits(0);
    let message = message(&repo);
    assert!(["Closes #1", "@name", "[skip ci]"].iter().all(|active| !message.contains(active)), "{message}");
    assert!(message.replace('\u{200b}', "").starts_with(&format!("fix(a): {words}\n")), "{message}");
}

#[test]
fn a_template_gives_the_subject_another_form() {
    let repo = Repo::new(&[("auth.txt", "old\n")]);
    let findings = list(&[finding("auth.txt", json!({"id": "F7", "summary": "bound the window."}))]);
    repo.git(&["config", "fix.commitSubject", "{scope}: {title}"]);
    repo.run_with_input("git", &["fix", "apply"], &findings).exits(2).says("bad fix.commitSubject").says("{summary}");
    repo.git(&["config", "fix.commitSubject", "[{scope}] {Summary} ({id})"]);
    repo.apply(&findings, &[]).exits(0);
    assert_eq!(repo.subjects(), ["[auth] Bound the window (F7)"]);
}

#[test]
fn a_signoff_comes_from_the_flag_or_from_prepare_commit_msg() {
    let repo = Repo::new(&[("a.txt", "old\n"), ("b.txt", "old\n"), ("c.txt", "old\n")]);
    let fix = |file: &str, flags: &[&str]| repo.apply(list(&[finding(file, json!({}))]), flags);
    let signer = || repo.git(&["log", "-1", "--format=%(trailers:key=Signed-off-by,valueonly)"]);
    repo.script(".git/hooks/commit-msg", r#"grep -q ^Signed-off-by: "$1""#);
    fix("a.txt", &[]).exits(3).says("commit-msg hook rejected");
    fix("a.txt", &["--signoff"]).exits(0);
    assert_eq!(signer(), "Test <test@example.com>");

    repo.script(".git/hooks/prepare-commit-msg", r#"echo "Signed-off-by: $2 <hook@example.com>" >>"$1""#);
    for (file, flags) in [("b.txt", &[][..]), ("c.txt", &["--no-verify"])] {
        fix(file, flags).exits(0);
        assert_eq!(signer(), "message <hook@example.com>");
    }

    repo.commit(&[("d.txt", "old\n")]);
    repo.script(".git/hooks/prepare-commit-msg", "exit 1");
    fix("d.txt", &[]).exits(3).says("prepare-commit-msg hook rejected");
    fix("d.txt", &["--no-verify"]).exits(0).says("hook failed, and was passed over");
}

#[test]
fn a_rejected_message_halts_before_any_test_runs() {
    let repo = Repo::new(&[("a.txt", "old\n")]);
    repo.script(".git/hooks/commit-msg", "exit 1");
    let ran = repo.apply(list(&[finding("a.txt", json!({}))]), &["--test", "true"]).exits(3);
    assert_eq!(ran.says("fix.commitSubject").json()["test_runs"], 0);
}
