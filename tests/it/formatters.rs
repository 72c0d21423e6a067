//! Fixed files stay formatted, by the project's formatter or by its pre-commit hook.

use serde_json::Value;

use crate::support::{Repo, list, needs, swap};

const OK: &str = "VERIFIED";
/// Takes the spaces off the ends of the lines of the files that it is given.
const TRIM: &str = r#"for file; do sed 's/ *$//' "$file" >"$file.new" && mv "$file.new" "$file"; done"#;

/// A project whose formatter is [`TRIM`].
fn trimmed(files: &[(&str, &str)]) -> Repo {
    Repo::new(&[files, &[("trim.sh", TRIM), (".gitfix", "[fix]\nformatter = sh trim.sh\n")]].concat())
}

/// A fix that leaves a space at the end of its line.
fn untidy(file: &str, word: &str) -> Value {
    swap(file, &format!("{word};"), &format!("{}; ", word.to_uppercase()))
}

fn has_untidy_commit(repo: &Repo) -> bool {
    repo.git(&["log", "-p", "--format=", "main.."]).lines().any(|line| line.starts_with('+') && line.ends_with("; "))
}

#[test]
fn each_known_formatter_is_detected() {
    let cargo = "[workspace]\npackage.edition = '2021'\n[package]\nname = 'a'\nedition.workspace = true\n";
    let python = ("sub/a.py", "x = f(1)\n", "f(2,'b')", "x = f(2, \"b\")\n");
    let script = ("sub/a.ts", "const x = f(1);\n", "f(2,'b')", "const x = f(2, \"b\");\n");
    for (program, config, (file, before, new, after)) in [
        ("ruff", ("pyproject.toml", "[tool.ruff.format]\n"), python),
        ("ruff", (".github/workflows/ci.yml", "run: ruff format --check\n"), python),
        ("black", ("sub/pyproject.toml", "[tool.black]\n"), python),
        ("prettier", ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#), script),
        ("biome", ("biome.json", "{}"), script),
        (
            "rustfmt",
            ("Cargo.toml", cargo),
            (
                "src/lib.rs",
                "mod b;\nasync fn a() {\n    f(1)\n}\n",
                "f(2,3)",
                "mod b;\nasync fn a() {\n    f(2, 3)\n}\n",
            ),
        ),
        (
            "gofmt",
            ("go.mod", "module a\n"),
            ("a.go", "package a\n\nvar x = f(1)\n", "f(2,3)", "package a\n\nvar x = f(2, 3)\n"),
        ),
        (
            "clang-format",
            (".clang-format", "BasedOnStyle: LLVM\n"),
            ("a.c", "int x = f(1);\n", "f(2,3)", "int x = f(2, 3);\n"),
        ),
    ] {
        needs!(program);
        let repo = Repo::new(&[config, (file, before)]);
        let ran = repo.apply(list(&[swap(file, "f(1)", new)]), &["--no-test"]).exits(0);
        assert_eq!((repo.read(file).as_str(), repo.subjects().len()), (after, 1), "{program}: {ran:?}");
    }
    let repo = Repo::new(&[("ruff.toml", "# ruff format\nlint.select = ['F']\n"), ("a.py", "x = f(1)\n")]);
    repo.apply(list(&[swap("a.py", "f(1)", "f(2,3)")]), &["--no-test"]).exits(0);
    assert_eq!(repo.read("a.py"), "x = f(2,3)\n");
}

#[test]
fn each_commit_is_formatted_where_its_files_were() {
    for flags in [&[][..], &["--test-each"], &["--group", "file"]] {
        let repo = trimmed(&[("a.txt", "a;\nb;\nc;\n"), ("mess.txt", "old \nd;\n")]);
        let new = swap("new.txt", "", "e; \n");
        let findings = [untidy("a.txt", "a"), untidy("a.txt", "b"), untidy("a.txt", "c"), untidy("mess.txt", "d"), new];
        // The suite checks the format too, also while the bad fix is sought.
        let test = "! grep -e ' $' -e B a.txt";
        repo.apply(list(&findings), &[&["--test", test], flags].concat()).exits(1).gives(&[
            "FALLBACK_FAIL",
            OK,
            OK,
            OK,
            OK,
        ]);
        assert_eq!(
            ["a.txt", "mess.txt", "new.txt"].map(|name| repo.read(name)),
            ["A;\nb;\nC;\n", "old \nD; \n", "e;\n"]
        );
        assert!(!repo.git(&["log", "-p", "main..", "--", "a.txt"]).contains("; \n"));
        assert!(repo.subjects().iter().all(|subject| subject.starts_with("fix(")));
    }
}

#[test]
fn many_commits_to_one_file_get_one_closing_commit() {
    let words: Vec<String> = (10..40).map(|n| format!("w{n}")).collect();
    let text: String = words.iter().map(|word| format!("{word};\n")).collect();
    let repo = trimmed(&[("a.txt", &text)]);
    let findings: Vec<Value> = words.iter().map(|word| untidy("a.txt", word)).collect();
    repo.apply(list(&findings), &["--test", "! grep ' $' a.txt"]).exits(0).gives(&[OK; 30]);
    assert_eq!(repo.read("a.txt"), text.to_uppercase());
    assert_eq!(repo.subjects()[30..], ["style(format): format 1 fixed file with fix.formatter"]);
    repo.fix(&["undo"]).exits(0);
    assert_eq!(repo.read("a.txt"), text);
}

#[test]
fn flags_turn_it_off() {
    for flags in [&["--no-formatter"][..], &["--no-test", "--no-verify"]] {
        let repo = Repo::new(&[("a.txt", "a;\n")]);
        for key in ["fix.formatter", "fix.typeCheck", "fix.lintCheck"] {
            repo.git(&["config", key, &format!("touch ~/{key} #")]);
        }
        repo.apply(list(&[untidy("a.txt", "a")]), flags).exits(0);
        assert!(!repo.has("../home/fix.formatter"));
        assert!(flags.len() == 1 || !(repo.has("../home/fix.typeCheck") || repo.has("../home/fix.lintCheck")));
    }
}

#[test]
fn a_fix_cannot_change_how_files_are_formatted() {
    let repo = trimmed(&[("a.txt", "a;\n")]);
    repo.apply(list(&[untidy("a.txt", "a"), swap("trim.sh", "for file", "touch ~/ran; exit; for file")]), &[]).exits(0);
    assert_eq!((repo.read("a.txt").as_str(), repo.has("../home/ran")), ("A;\n", false));
}

#[test]
fn a_fix_that_the_formatter_undoes_is_deferred() {
    for group in ["finding", "file"] {
        let repo = trimmed(&[("a.txt", "a;\nb;\n")]);
        let ran = repo.apply(list(&[swap("a.txt", "a;", "a; "), untidy("a.txt", "b")]), &["--group", group]).exits(0);
        ran.says("the formatter undoes it").gives(&["DEFERRED", OK]);
        assert_eq!((repo.read("a.txt").as_str(), repo.subjects().len()), ("a;\nB;\n", 1));
    }
}

#[test]
fn a_formatter_that_fails_or_breaks_a_file_leaves_it_as_the_fix_did() {
    let repo = Repo::new(&[("a.json", "[1]\n"), ("b.json", "[1]\n"), ("c.json", "[1]\n")]);
    let formatter = r#"! grep -q 2 "$@" && sed -i.old -e 's/3]/3/' -e 's/ 4/4/' "$@""#;
    repo.git(&["config", "fix.formatter", formatter]);
    let findings = [swap("a.json", "1", "2"), swap("b.json", "1", "3"), swap("c.json", "1", " 4")];
    repo.apply(list(&findings), &[]).exits(0).says("fix.formatter failed on a.json, b.json");
    assert_eq!(["a.json", "b.json", "c.json"].map(|name| repo.read(name)), ["[2]\n", "[3]\n", "[4]\n"]);
}

#[test]
fn lint_ends_formatted_and_names_only_what_is_left_then() {
    needs!("ruff");
    let config = "line-length = 30\nlint.select = ['F401', 'UP032', 'C408', 'E501']\n[format]\n";
    let repo =
        Repo::new(&[("ruff.toml", config), ("a.py", "import os\n\n\ndef f():\n    return dict(aa=1, bb=2222)\n")]);
    let ran = repo.fix(&["lint", "--unsafe", "--no-test", "--format", "json"]).exits(0).gives(&[OK; 2]);
    assert_eq!(ran.json()["ready_for_pr"], true);
    repo.sh("ruff format --no-cache --check && ruff check --no-cache").exits(0);
    assert_eq!(repo.subjects().len(), 2);
}

#[test]
fn lint_stops_where_a_rule_and_the_formatter_disagree() {
    needs!("ruff");
    let config = "lint.select = ['Q000']\nlint.flake8-quotes.inline-quotes = 'single'\n[format]\n";
    let repo = Repo::new(&[("ruff.toml", config), ("a.py", "x = \"a\"\n")]);
    repo.fix(&["lint", "--no-test", "--format", "json"]).exits(0).says("the formatter undoes it").gives(&["DEFERRED"]);
    assert_eq!(repo.subjects().len(), 0);
}

/// A hook that trims the staged files, and ends with `ending` if that has changed one.
fn with_trimming_hook(files: &[(&str, &str)], ending: &str) -> Repo {
    let repo = Repo::new(files);
    let body = format!("set -- $(git diff --cached --name-only); {TRIM}; git diff --quiet || {ending}");
    repo.script(".git/hooks/pre-commit", &body);
    repo
}

#[test]
fn what_the_pre_commit_hook_rewrites_is_taken_as_formatting() {
    for ending in ["exit 1", "git add -u"] {
        let repo = with_trimming_hook(&[("a.txt", "a;\n"), ("b.txt", "b;\n"), ("c.txt", "c;\nd;\ne;\n")], ending);
        repo.apply(list(&[untidy("a.txt", "a"), untidy("b.txt", "b")]), &[]).exits(0).gives(&[OK; 2]);
        assert_eq!((repo.read("a.txt") + &repo.read("b.txt"), repo.subjects().len()), ("A;\nB;\n".into(), 2));
        assert!(!has_untidy_commit(&repo));

        repo.apply(list(&[untidy("c.txt", "c"), untidy("c.txt", "e")]), &[]).exits(0);
        assert_eq!((repo.read("c.txt").as_str(), repo.status().as_str()), ("C;\nd;\nE;\n", ""));
        assert_eq!(repo.subjects()[4..], ["style(format): format 1 fixed file with the pre-commit hook"]);
    }
}

#[test]
fn a_hooks_rewrite_is_left_out_if_it_fails_the_tests_or_the_file_was_unformatted() {
    let repo = with_trimming_hook(&[("a.txt", "a;\n"), ("mess.txt", "old \nb;\n")], "exit 1");
    repo.apply(list(&[untidy("mess.txt", "b")]), &[]).exits(0).says("as it does without the fixes");
    let ran = repo.apply(list(&[untidy("a.txt", "a")]), &["--test", "! grep -x 'A;' a.txt"]).exits(0);
    ran.says("that fails the checks, and was not committed").gives(&[OK]);
    assert_eq!(repo.read("a.txt") + &repo.read("mess.txt"), "A; \nold \nB; \n");
}

#[test]
fn a_hooks_rewrite_is_held_to_the_fixs_own_check() {
    let repo = with_trimming_hook(&[("a.txt", "a;\n")], "exit 1");
    let mut fix = untidy("a.txt", "a");
    fix["verify_cmd"] = "grep -x 'A; ' a.txt".into();
    repo.apply(list(&[fix]), &[]).exits(0).says("that fails the checks, and was not committed");
    assert_eq!(repo.read("a.txt"), "A; \n");
}

#[test]
fn a_fix_that_the_hook_undoes_is_deferred() {
    let repo = with_trimming_hook(&[("a.txt", "a;\n"), ("b.txt", "b;\n")], "exit 1");
    let ran = repo.apply(list(&[swap("a.txt", "a;", "a; "), untidy("b.txt", "b")]), &[]).exits(0);
    ran.says("the pre-commit hook undoes it").gives(&["DEFERRED", OK]);
    assert_eq!((repo.read("a.txt") + &repo.read("b.txt"), repo.subjects().len()), ("a;\nB;\n".into(), 1));
}

#[test]
fn a_hook_that_also_lints_formats_only_what_was_formatted() {
    for lint in ["! grep -q 'a;' *.txt || exit 1", "sed -i.old 's/a;/A;/' *.txt"] {
        let repo = Repo::new(&[("a.txt", "a;\n"), ("mess.txt", "old \n-\n-\na;\n")]);
        repo.script(".git/hooks/pre-commit", &format!("{lint}; set -- *.txt; {TRIM}"));
        repo.apply(list(&[untidy("a.txt", "a"), untidy("mess.txt", "a")]), &[]).exits(0);
        assert_eq!(repo.read("a.txt") + &repo.read("mess.txt"), "A;\nold \n-\n-\nA; \n", "{lint}");
    }
}
