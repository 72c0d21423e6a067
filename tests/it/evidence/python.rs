//! Python, statement by statement.

use super::*;
use crate::support::{needs, package};

const SHAPES: &str = r#""""Shapes."""
from __future__ import annotations

import functools
import json
import os

LIMIT = 10


@functools.lru_cache(maxsize=11)
def classify(n):
    """Names a number."""
    if n < 0:
        print("negative")
        return "below"
    elif n == 12:
        return "twelve"
    elif n == 13:
        return "thirteen"
    if n > 99: return "huge"
    return "other"


def guarded(text):
    try:
        value = int(
            text,
            base=14,
        )
        print("parsed")
    except (ValueError,):
        return "bad"
    return value


class Box:
    size = 15

    def unused(self):
        return 16
"#;

const TEST: &str = "import shapes\n\n\ndef test_all():\n    assert shapes.classify(12)\n    \
    assert shapes.guarded('1') == 1\n    assert shapes.__doc__ and shapes.classify.__doc__\n";

#[test]
fn each_kind_of_statement_is_traced() {
    needs!("pytest");
    let repo = Repo::new(&[("shapes.py", SHAPES), ("test_shapes.py", TEST), ("README.md", "Old.\n")]);
    let cases = [
        ("import os\n", "", EXECUTED),
        ("LIMIT = 10", "LIMIT = 20", EXECUTED),
        ("maxsize=11", "maxsize=21", EXECUTED),
        ("Names a number.", "Names it.", NO_CODE),
        ("        print(\"negative\")\n", "", NOT_EXECUTED),
        ("n == 12", "12 == n", EXECUTED),
        ("n == 13", "13 == n", NOT_EXECUTED),
        ("\"huge\"", "\"vast\"", NOT_EXECUTED),
        ("base=14", "base=24", EXECUTED),
        ("        print(\"parsed\")\n", "", EXECUTED),
        ("(ValueError,)", "ValueError", NOT_EXECUTED),
        ("size = 15", "size = 25", EXECUTED),
        ("return 16", "return 26", NOT_EXECUTED),
    ];
    let mut cases = cases.map(|(old, new, expected)| ("shapes.py", old, new, expected)).to_vec();
    cases.push(("README.md", "Old.", "New.", NO_CODE));
    check(&repo, &[], &cases);
    check(&repo, &["--group", "all"], &cases);
}

#[test]
fn a_deletion_beside_a_changed_line_must_be_reached_too() {
    needs!("python3");
    let repo = calculator();
    let add = "def add(a, b):\n    if a < 0:\n        print(1)\n        print(2)\n        print(3)\n    return a + b\n";
    repo.commit(&[("calc.py", add)]);
    check(&repo, &[], &[("calc.py", "        print(3)\n    return a + b", "    return b + a", NOT_EXECUTED)]);
    check(&repo, &[], &[("calc.py", "a < 0:\n        print(1)", "0 > a:", NOT_EXECUTED)]);
}

#[test]
fn a_fix_is_executed_only_if_all_of_it_is() {
    needs!("python3");
    let old = "a + b\n\n\ndef times(a, b):\n    return a * b";
    check(&calculator(), &[], &[("calc.py", old, "b + a\n\n\ndef times(a, b):\n    return b * a", NOT_EXECUTED)]);
}

#[test]
fn a_file_that_no_test_imports_gets_the_same_verdict_alone_and_beside_a_tested_fix() {
    needs!("python3");
    let repo = calculator();
    assert_eq!(check(&repo, &[], &[UNLOADED]).json()["tests_status"], "not_exercised");
    assert_eq!(check(&repo, &[], &[UNLOADED, RUN]).json()["tests_status"], "green");
}

#[test]
fn subprocesses_workers_and_a_coverage_threshold_are_no_obstacle() {
    let Some(plugins) = package("python-plugins") else { return };
    let repo = calculator();
    let test = "import subprocess\nimport sys\n\nimport calc\n\n\ndef test_it():\n    assert calc.add(1, 2) == 3\n    \
        assert subprocess.run([sys.executable, '-I', 'script.py'], env={}).returncode == 0\n";
    repo.commit(&[("test_calc.py", test)]);
    let suite = format!("{}/bin/python -m pytest -n 2 --cov=calc --cov-fail-under=75", plugins.display());
    check(&repo, &["--test", &suite], &[RUN, NOT_RUN, ("script.py", "'old'", "'new'", EXECUTED)]);
}

#[test]
fn files_as_editors_save_them_are_traced_alike() {
    needs!("python3");
    let repo = calculator();
    let clean = repo.read("calc.py");
    for text in [clean.replace('\n', "\r\n"), format!("\u{feff}{}", clean.trim_end()), clean.replace("    ", "\t")] {
        repo.commit(&[("calc.py", &text)]);
        check(&repo, &[], &[RUN, NOT_RUN, COMMENT]);
    }
    repo.write("calc.py", [b"# coding: latin-1\nNAME = '\xe9'\n", clean.as_bytes()].concat());
    repo.commit(&[]);
    check(&repo, &[], &[RUN, NOT_RUN]);
}

#[test]
fn a_test_that_the_probes_break_takes_only_its_own_evidence_with_it() {
    needs!("pytest");
    let repo = calculator();
    let tests = "import inspect\n\nimport calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n\n\n\
        def test_source():\n    assert len(inspect.getsource(calc.times)) < 50\n    assert calc.times(2, 3) == 6\n";
    repo.commit(&[("test_calc.py", tests)]);
    check(&repo, &["--test", "python3 -m pytest"], &[RUN, (NOT_RUN.0, NOT_RUN.1, NOT_RUN.2, UNKNOWN)]);
}
