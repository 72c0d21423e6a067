use serde_json::json;

use super::*;
use crate::support::{needs, with};

fn suites(ran: &Ran) -> Vec<String> {
    let line = |suite: &Value| ["name", "dir", "status"].map(|field| suite[field].as_str().unwrap()).join(" ");
    ran.json()["suites"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_named_suite_runs_in_its_directory() {
    let repo = Repo::new(&[("api/a.txt", "old\n"), ("web app/a.txt", "old\n"), ("web app/b.txt", "old\n")]);
    for (name, dir) in [("api", "api"), ("web", "web app")] {
        repo.git(&["config", &format!("fix.suite.{name}.command"), "test -f a.txt && ! grep -E 'bad|[^a-z]' *.txt"]);
        repo.git(&["config", &format!("fix.suite.{name}.dir"), dir]);
    }
    let fixes =
        [swap("api/a.txt", "old", "new"), swap("web app/a.txt", "old", "bad"), swap("web app/b.txt", "old", "new")];
    let ran = apply(&repo, &fixes, &[]).exits(1).gives(&[OK, FAIL, OK]);
    assert_eq!(suites(&ran), ["api api green", "web web app green"]);
    repo.sh(ran.json()["test_command"].as_str().unwrap()).exits(0);
}

#[test]
fn a_python_fault_is_found_beside_a_javascript_suite() {
    needs!("pytest", "npm");
    let repo = modules(1).with_env("npm_config_update_notifier", "false");
    let manifest = r#"{"scripts": {"test": "node check.js"}}"#;
    repo.commit(&[("package.json", manifest), ("a.js", "exports.a = 1;\n"), ("check.js", "require('./a');\n")]);
    let ran =
        apply(&repo, &[swap("a.js", "1", "2"), swap("m00.py", "'old'", "1 / 0")], &[]).exits(1).gives(&[OK, FAIL]);
    assert_eq!(suites(&ran).len(), 2);
}

#[test]
fn type_and_lint_checks_judge_every_fix_unless_they_are_red_without_it() {
    for setting in ["fix.typeCheck", "fix.lintCheck"] {
        let repo = texts(3, "true");
        repo.git(&["config", setting, NONE_BAD]);
        let ran = apply(&repo, &text_fixes(3, &[1]), &["-n"]).exits(1).gives(&[OK, FAIL, OK]);
        assert!(finding_in(&ran, "01.txt")["evidence"].as_str().unwrap().contains(NONE_BAD));
        assert_eq!(ran.json()["test_runs"], take_count(&repo, "runs"));

        repo.commit(&[("other.txt", "bad\n")]);
        let ran = apply(&repo, &text_fixes(3, &[1]), &[]).exits(0).says("is left out");
        assert!(suites(&ran)[1].ends_with("not_run"));
    }
}

#[test]
fn require_test_runs_the_suite_although_every_fix_has_its_own_check() {
    needs!("pytest");
    let own = |fix| with(fix, json!({"verify_cmd": "true"}));
    apply(&modules(2), &[own(harmless(0)), own(harmful(1))], &["--require-test"]).exits(1).gives(&[OK, FAIL]);
}

/// `npm test` lints first. The linter that `git fix lint` runs turns `var` into `let`.
fn linting_script(script: &str, source: &str) -> Repo {
    let config = "module.exports = [{files: ['a.js'], rules: {'no-var': 'error', 'no-eval': 'error'}}];\n";
    Repo::new(&[
        ("package.json", &json!({"scripts": {"test": script}}).to_string()),
        ("eslint.config.js", config),
        ("strict.config.js", &config.replace("'no-var': 'error', 'no-eval': 'error'", "'prefer-const': 'error'")),
        ("a.js", source),
        ("check.js", "require('./a').f();\n"),
    ])
    .with_env("npm_config_update_notifier", "false")
}

#[test]
fn a_test_script_that_lints_does_not_halt_lint() {
    needs!("npm", "eslint");
    let lint = |repo: &Repo| repo.fix(&["lint", "--format", "json"]);
    let repo = linting_script("eslint . && node check.js", "exports.f = () => { var a = 1; return a; };\n");
    let report = lint(&repo).exits(0).gives(&[OK]).json();
    assert_eq!((&report["tests_status"], &report["test_command"]), (&json!("green"), &json!("npm test")));
    repo.sh("npm test").exits(0);

    let repo = linting_script("eslint . && node check.js", "exports.f = () => { var a = eval('1'); return a; };\n");
    lint(&repo).exits(0).says("`npm test` is still red");
    assert!(repo.read("a.js").contains("let a"));
}

#[test]
fn a_fix_that_turns_the_scripts_own_linter_red_fails() {
    needs!("npm", "eslint");
    let source = "exports.f = () => { var a = 1; return a; };\nexports.g = () => { var b = 1; b += 1; return b; };\n";
    let repo = linting_script("eslint -c strict.config.js a.js && node check.js", source);
    repo.fix(&["lint"]).exits(1);
    assert_eq!(repo.read("a.js"), source.replace("var b", "let b"));
}

#[test]
fn a_sample_whose_tests_cannot_run_does_not_halt_the_project_around_it() {
    needs!("pytest", "npm");
    let repo = Repo::new(&[
        ("package.json", r#"{"scripts": {"test": "node a.js"}}"#),
        ("a.js", "exports.a = 1;\n"),
        ("scripts/test_demo.py", "import not_installed\n"),
    ]);
    repo.write("../findings", list(&[swap("a.js", "1", "2")]));
    let repo = repo.with_env("npm_config_update_notifier", "false");
    repo.fix(&["apply", "../findings"]).exits(0).says("some tests could not run");
}

#[test]
fn a_step_with_a_redirection_still_prepares_the_next_and_a_wrapped_program_keeps_its_arguments() {
    needs!("pytest");
    let repo = modules(1);
    repo.commit(&[("vars", "export READY=1\n"), ("launch.sh", "test \"$*\" = pytest\n")]);
    for command in [". ./vars >/dev/null && printenv READY && pytest", "env sh launch.sh pytest"] {
        apply(&repo, &[harmless(0)], &["-n", "--test", command]).exits(0);
    }
}

#[test]
fn a_runtests_script_that_forgets_its_exit_status_still_fails_a_fix() {
    needs!("python3");
    let test =
        "import unittest\nVALUE = 1\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert VALUE < 2\n";
    let script = "import unittest\nunittest.TextTestRunner().run(unittest.TestLoader().discover('tests'))\n";
    let repo = Repo::new(&[("tests/test_a.py", test), ("runtests.py", script)]);
    apply(&repo, &[swap("tests/test_a.py", "VALUE = 1", "VALUE = 2")], &[]).exits(1).gives(&[FAIL]);
}
