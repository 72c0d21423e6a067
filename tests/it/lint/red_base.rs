//! `--allow-red-base` with real test runners.

use crate::support::{Repo, list, needs, swap};

/// `files` have a test that always fails, one that needs `GOOD` in `source` to be 1, and one that ends the
/// process if `CRASH` is not 0. `NOTE` is of no account.
fn compares(files: &[(&str, &str)], source: &str, test: Option<&str>, junit: Option<&str>) {
    let repo = Repo::new(files);
    for (key, value) in [("fix.test", test), ("fix.junit", junit)] {
        value.into_iter().for_each(|value| drop(repo.git(&["config", key, value])));
    }
    let harmless = swap(source, "NOTE", "REMARK");
    repo.apply(list(std::slice::from_ref(&harmless)), &[]).exits(3).says("--allow-red-base");

    let findings = list(&[harmless, swap(source, "= 1", "= 2"), swap(source, "= 0", "= 7")]);
    let ran = repo.apply(findings, &["--allow-red-base"]).exits(1).says("new failures: ");
    assert_eq!(ran.json()["tests_status"], "no_new_failures", "{ran:?}");
    let fixed = repo.read(source);
    assert!(fixed.contains("REMARK") && fixed.contains("= 1") && fixed.contains("= 0"), "{fixed}");
}

const PYTHON: [(&str, &str); 2] = [
    ("m.py", "# NOTE\nGOOD = 1\nCRASH = 0\n"),
    (
        "test_m.py",
        "import os, m, pytest
@pytest.mark.parametrize('x', ['a - b'])
def test_red(x): assert False
def test_good(): assert m.GOOD == 1
def test_last():
    if m.CRASH: os._exit(1)
",
    ),
];

#[test]
fn with_pytest() {
    needs!("pytest");
    compares(&PYTHON, "m.py", None, None);
}

#[test]
fn with_junit_xml() {
    needs!("pytest");
    compares(&PYTHON, "m.py", Some("pytest --junit-xml=out/r.xml >/dev/null"), Some("out/r.xml"));
}

#[test]
fn with_cargo_test() {
    needs!("cargo");
    let library = "// NOTE\npub const GOOD: u8 = 1;\npub const CRASH: u8 = 0;\n#[test] fn red() { panic!() }\n";
    let tests = "#[test] fn good() { assert_eq!(m::GOOD, 1) }
                 #[test] fn last() { if m::CRASH > 0 { std::process::abort() } }";
    let manifest = "[package]\nname = 'm'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false\n";
    for test in [None, Some("cargo test -q")] {
        compares(&[("Cargo.toml", manifest), ("src/lib.rs", library), ("tests/t.rs", tests)], "src/lib.rs", test, None);
    }
}

#[test]
fn with_go_test() {
    needs!("go");
    let tests = "package m\nimport (\"os\"; \"testing\")
        func TestRed(t *testing.T) { t.Fail() }
        func TestGood(t *testing.T) { if Good != 1 { t.Fail() } }
        func TestLast(t *testing.T) { if Crash > 0 { os.Exit(1) } }";
    let source = "package m\n// NOTE\nvar Good = 1\nvar Crash = 0\n";
    compares(&[("go.mod", "module m\ngo 1.18\n"), ("m.go", source), ("m_test.go", tests)], "m.go", None, None);
}

#[test]
fn with_tap() {
    needs!("node");
    let tests = "const {test, describe} = require('node:test'), assert = require('assert'), m = require('./m');
        describe('suite', () => {
            test('red', () => assert(false));
            test('good', () => assert(m.good == 1));
        });
        test('last', () => { if (m.crash) process.exit(1) });";
    let files = [("m.js", "// NOTE\nexports.good = 1;\nexports.crash = 0;\n"), ("m.test.js", tests)];
    compares(&files, "m.js", Some("node --test --test-reporter=tap"), None);
}

#[test]
fn a_suite_that_does_not_show_its_failures_is_a_failure() {
    let tap = "echo 1..2; echo not ok 1 red; echo ok 2 good";
    for broken in
        ["echo 1..2; echo not ok 1 red", "echo garbled", &format!("{tap}; kill -9 $$"), &format!("{tap}; sleep 600")]
    {
        let repo = Repo::new(&[("a.txt", "old\n")]);
        repo.git(&["config", "fix.testTimeout", if broken.contains("sleep") { "3s" } else { "10m" }]);
        let apply =
            |test: &str| repo.apply(list(&[swap("a.txt", "old", "new")]), &["--allow-red-base", "--test", test]);
        apply(&format!("{broken}; exit 1")).exits(3).says("cannot tell which tests fail");
        apply(&format!("if grep -q old a.txt; then {tap}; else {broken}; fi; exit 1"))
            .exits(1)
            .gives(&["FALLBACK_FAIL"]);
    }
}

#[test]
fn a_run_that_stops_at_its_first_failure_cannot_be_compared() {
    needs!("pytest", "cargo");
    let manifest = "[package]\nname = 'm'\nversion = '0.1.0'\nedition = '2021'\n";
    let rust = [("Cargo.toml", manifest), ("src/lib.rs", "#[test] fn red() { panic!() }\n")];
    let repo = Repo::new(&[&PYTHON[..], &rust].concat());
    for test in ["pytest -x", "program=cargo; $program test"] {
        let flags = ["--allow-red-base", "--test", test];
        repo.apply(list(&[swap("m.py", "= 1", "= 2")]), &flags).exits(3).says("cannot tell which tests fail");
    }
}

#[test]
fn lint_compares_in_every_pass() {
    needs!("pytest", "ruff");
    let tests = "import m\ndef test_red(): assert False\ndef test_good(): assert m.os\n";
    let source = "import os\nfrom typing import List\nx: List[int] = []\n";
    let config = "target-version = 'py39'\nlint.select = ['F401', 'UP006']\n";
    let repo = Repo::new(&[("m.py", source), ("test_m.py", tests), ("ruff.toml", config)]);
    let ran = super::lint(&repo, &["--allow-red-base", "--unsafe"]).exits(1);
    assert_eq!(ran.json()["tests_status"], "no_new_failures");
    assert_eq!(super::verdicts(&ran), ["m.py:1 FALLBACK_FAIL", "m.py:2 VERIFIED", "m.py:3 VERIFIED"]);
}

#[test]
fn every_run_of_pytest_in_one_command_counts() {
    needs!("pytest");
    let other = ("test_other.py", "def test_red(): assert False\n");
    for first in ["pytest -q test_m.py", "pytest test_m.py -k 'not red'"] {
        let repo = Repo::new(&[&PYTHON[..], &[other]].concat());
        let findings = [swap("m.py", "NOTE", "REMARK"), swap("m.py", "= 1", "= 2"), swap("m.py", "= 0", "= 7")];
        let test = format!("{first}; pytest -q test_other.py");
        repo.apply(list(&findings), &["--allow-red-base", "--test", &test]).exits(1);
        assert_eq!(repo.read("m.py"), "# REMARK\nGOOD = 1\nCRASH = 0\n", "{test}");
    }
}
