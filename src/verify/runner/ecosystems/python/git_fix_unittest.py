"""Runs a script, or `-m module`, as Python would, and reports each test that unittest's runner meets.

It runs only the tests in only.json if that lists any. Django's runner is built on unittest's.
"""

import json
import os
import runpy
import sys
import unittest

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "only.json"), encoding="utf-8") as file:
    ONLY = json.load(file)

plain_run = unittest.TextTestRunner.run
tests = []


def name_of(test):
    # A subtest counts for the test that it is part of.
    return getattr(test, "test_case", test).id()


def cases_in(suite):
    if not isinstance(suite, unittest.TestSuite):
        return [suite]
    return [case for child in suite for case in cases_in(child)]


def chosen_from(suite):
    cases = [case for case in cases_in(suite) if case.id() in ONLY]
    # A failure in setUpClass, for one, names no test. Then all must run.
    is_plain = type(suite) is unittest.TestSuite
    return unittest.TestSuite(cases) if is_plain and {case.id() for case in cases} == set(ONLY) else suite


def run(runner, suite):
    # A test may start a runner of its own, whose tests are not the project's.
    unittest.TextTestRunner.run = plain_run
    started = []
    make_result = runner._makeResult

    def make_watched_result():
        result = make_result()
        start_test = result.startTest

        def watch(test):
            started.append(test.id())
            start_test(test)

        result.startTest = watch
        return result

    runner._makeResult = make_watched_result
    try:
        result = plain_run(runner, suite if ONLY is None else chosen_from(suite))
    finally:
        unittest.TextTestRunner.run = run
    failed = [name_of(test) for test, _ in result.failures + result.errors]
    failed += [name_of(test) for test in result.unexpectedSuccesses]
    skipped = [test.id() for test, _ in result.skipped + result.expectedFailures if not hasattr(test, "test_case")]
    not_passed = set(failed + skipped)
    passed = [name for name in started if name not in not_passed]
    for status, names in (("failed", failed), ("skipped", skipped), ("passed", passed)):
        tests.extend({"name": name, "status": status} for name in names)
    with open(os.path.join(HERE, "report-unittest.json"), "w", encoding="utf-8") as report:
        json.dump({"tests": tests, "finished": not result.shouldStop}, report)
    return result


if __name__ == "__main__":
    unittest.TextTestRunner.run = run
    if sys.argv[1] == "-m":
        sys.path[0] = os.getcwd()
        sys.argv = sys.argv[2:]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = sys.argv[1:]
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")
