//! What is read from a command that hides its runner, as `make test` does.

use crate::verify::runner::Results;
use crate::verify::runner::output::read_any;

fn read(output: &str) -> Results {
    read_any(output).finish().unwrap()
}

const SUMMARY: &str = "=== short test summary info ===\n";

#[test]
fn names_the_failures_and_counts_the_passes() {
    let rule = |mark: &str| mark.repeat(70);
    let unittest = format!(
        "{0}\nFAIL: test_a (m.Case.test_a) (i=1)\n{0}\nERROR: test_b (m.Case)\n{1}\nRan 5 tests in 0.1s\n\n\
         FAILED (failures=1, errors=1, skipped=1)\n",
        rule("="),
        rule("-")
    );
    let subtests = format!(
        "{SUMMARY}SUBFAILED(i=1) a.py::test_a - assert 0\nSUBFAILED[a (note)] (i=2) a.py::C::test_b - no\n\
         FAILED a.py::test_c[1 - 2] - assert 0\n=== 3 failed, 2 passed, 4 subtests passed in 0.1s ===\n"
    );
    let quiet_cargo = "running 3 tests\nm::a --- FAILED\n..\ntest result: FAILED. 2 passed; 1 failed; 0 ignored\n";
    let plain_go = "ok  \tm/a\t0.1s\nok  \tm/b\t0.1s\n--- FAIL: TestC (0.00s)\nFAIL\nFAIL\tm/c\t0.1s\nFAIL\n";
    for (output, failed) in [
        (unittest.as_str(), &["m.Case.test_a", "m.Case.test_b"][..]),
        (&subtests, &["a.py::C::test_b", "a.py::test_a", "a.py::test_c[1 - 2]"]),
        (quiet_cargo, &["m::a"]),
        (plain_go, &["m/c TestC"]),
    ] {
        let results = read(output);
        assert_eq!(Vec::from_iter(&results.failed), failed);
        assert_eq!((results.passed_count, results.is_complete), (Some(2), false), "{output}");
        assert!(results.is_no_worse_than(&results));
    }
}

#[test]
fn a_run_that_stopped_early_is_never_as_good_as_another() {
    for output in [
        &format!("{SUMMARY}FAILED a.py::test_a\n!!! stopping after 1 failures !!!\n1 failed in 0.1s\n"),
        &format!("{SUMMARY}FAILED a.py::test_a\n2 failed in 0.1s\n"),
        "running 2 tests\ntest a ... FAILED\n",
        "running 1 test\ntest a ... FAILED\ntest result: FAILED. 0 passed; 1 failed\nerror: test failed, to rerun pass",
        "--- FAIL: TestA (0.00s)\npanic: no\nFAIL\tm\t0.1s\n",
        "1..3\nnot ok 1 a\n",
        "1..1\nnot ok 1 a\nBail out!\n",
    ] {
        let results = read(output);
        assert!(!results.failed.is_empty() && !results.is_no_worse_than(&results), "{output}");
    }
}

#[test]
fn a_new_failure_or_a_lost_pass_is_worse() {
    let base = read("1..3\nok 1 a\nnot ok 2 b\nnot ok 3 c\n");
    assert!(read("1..3\nok 1 a\nok 2 b\nnot ok 3 c\n").is_no_worse_than(&base));
    assert!(!read("1..3\nnot ok 1 a\nok 2 b\nnot ok 3 c\n").is_no_worse_than(&base));
    assert!(!read("1..2\nnot ok 1 b\nnot ok 2 c\n").is_no_worse_than(&base));
}

#[test]
fn an_assertion_of_tape_goes_by_its_test() {
    let failed = |output: &str| Vec::from_iter(read(output).failed);
    let tape = "TAP version 13\n# parses\nnot ok 1 should be equal\n# prints\nnot ok 2 should be equal\n1..2\n";
    assert_eq!(failed(tape), ["parses: should be equal", "prints: should be equal"]);
    assert_eq!(failed("TAP version 13\n# Subtest: a\nnot ok 1 - a\n1..1\n"), ["a"]);
    assert_eq!(failed("1..2\nnot ok 1 a\n# (in test file x.bats, line 3)\nnot ok 2 b\n"), ["a", "b"]);
}
