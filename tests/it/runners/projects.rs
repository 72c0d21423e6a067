//! One suite or several, each in its directory.

use serde_json::json;

use super::{SOURCE, UNITTEST, assert_sorts_out, of_suites, project};
use crate::support::{list, needs, package, swap};

const PACKAGE: &str = r#"{"scripts": {"test": "node --test"}}"#;
const MODULE: &str = "exports.good = 1;\nexports.fatal = 1;\n";
const NODE_TEST: &str = "require('node:test')('fatal', () => require('assert').equal(require('./a').fatal, 1));\n";

#[test]
fn unittest_runs_where_pytest_is_not_installed() {
    needs!("python3");
    let repo = project(&[("a.py", SOURCE), ("tests/__init__.py", ""), ("tests/test_a.py", UNITTEST)]);
    repo.sh("python3 -m venv --without-pip .venv").exits(0);
    let ran = assert_sorts_out(&repo, "a.py");
    assert_eq!(of_suites(&ran, "command"), [".venv/bin/python -m unittest"]);
    assert!(ran.column("failed_tests").contains(&json!(["tests.test_a.Case.test_a"])), "{}", ran.stdout);
}

#[test]
fn a_backend_and_a_frontend_each_run_in_their_directory() {
    needs!("python3", "npm");
    let repo = project(&[
        ("backend/requirements.txt", ""),
        ("backend/a.py", SOURCE),
        ("backend/tests.py", &format!("import only_in_backend\n{UNITTEST}")),
        ("frontend/package.json", PACKAGE),
        ("frontend/a.js", MODULE),
        ("frontend/a.test.js", NODE_TEST),
    ]);
    let install = "python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; touch only_in_backend.py";
    repo.at("backend").sh(install).exits(0);
    let ran = assert_sorts_out(&repo, "backend/a.py");
    assert_eq!(of_suites(&ran, "dir"), ["frontend", "backend"]);
    assert_eq!(of_suites(&ran, "status"), ["not_run", "green"]);
    repo.apply(list(&[swap("frontend/a.js", "fatal = 1", "fatal = 2")]), &[]).exits(1).gives(&["FALLBACK_FAIL"]);
}

#[test]
fn a_makefile_that_needs_a_missing_tox_does_not_hide_the_tests() {
    needs!("python3");
    let repo = project(&[("Makefile", "test:\n\t@tox -q\n"), ("a.py", SOURCE), ("tests.py", UNITTEST)]);
    repo.sh("python3 -m venv --without-pip .venv; mkdir ../bin").exits(0);
    repo.sh("for name in git git-fix sh make; do ln -s \"$(command -v $name)\" ../bin; done").exits(0);
    let repo = repo.with_env("PATH", repo.outside("bin"));
    repo.fix(&["doctor"]).says("python -m unittest").says("found `make test`, but tox is not installed");
    repo.script(".venv/bin/tox", "true");
    assert_eq!(repo.fix(&["doctor", "--format", "json"]).json()["test"]["command"], "make test");
}

#[test]
fn a_red_base_is_read_with_its_subtests() {
    let Some(environment) = package("python-runners") else { return };
    let tests = "import a\ndef test_a(): assert a.fatal == 1\n\
                 def test_red(subtests):\n    with subtests.test(i=1): assert False\n";
    // Through a pipe only the output can tell; without one, the plugin does.
    for shell in ["", " >log; status=$?; cat log; exit $status"] {
        let repo = project(&[("a.py", SOURCE), ("test_a.py", tests)]);
        let command = format!("{}/bin/python -m pytest{shell}", environment.display());
        let fixes = list(&[swap("a.py", "good = 1", "good = 2"), swap("a.py", "fatal = 1", "fatal = 2")]);
        let ran = repo.apply(fixes, &["--allow-red-base", "--test", &command]).exits(1);
        assert_eq!(repo.read("a.py"), "good = 2\nfatal = 1\n", "{}", ran.stdout);
    }
}

#[test]
fn mypy_counts_where_it_is_configured() {
    let Some(environment) = package("python-runners") else { return };
    let source = format!("{SOURCE}def name() -> str:\n    return 'a'\n");
    let repo = project(&[("mypy.ini", "[mypy]\nfiles = a.py\n"), ("a.py", &source), ("tests.py", UNITTEST)]);
    let path = format!("{}/bin:{}", environment.display(), crate::support::PATH.display());
    let ran = repo.with_env("PATH", path).apply(list(&[swap("a.py", "return 'a'", "return 1")]), &[]);
    ran.exits(1).gives(&["FALLBACK_FAIL"]).says("Incompatible return value");
}
