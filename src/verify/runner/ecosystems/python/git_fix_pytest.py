"""A pytest plugin that reports each test's result, and runs only the tests in only.json if that lists any."""

import json
import os

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))
START = os.getcwd()
with open(os.path.join(HERE, "only.json"), encoding="utf-8") as file:
    ONLY = json.load(file)

# Held from the start, since a test may leave these patched.
_open, _dump = open, json.dump
_failures = []
_others = {}


def _name(nodeid):
    # A parameter can hold the fork's own path.
    return nodeid.replace(START, ".")


def pytest_collectreport(report):
    if not report.passed:
        pytest_runtest_logreport(report)


def pytest_runtest_logreport(report):
    name = _name(report.nodeid)
    if report.failed:
        _failures.append(name)
    elif report.skipped:
        _others[name] = "skipped"
    elif report.passed and report.when == "call":
        _others[name] = "passed"


def pytest_sessionfinish(session, exitstatus):
    # Under xdist the main process hears of every test.
    if hasattr(session.config, "workerinput"):
        return
    failed = set(_failures)
    tests = [{"name": name, "status": "failed"} for name in _failures]
    tests += [{"name": name, "status": status} for name, status in _others.items() if name not in failed]
    has_stopped = session.shouldstop or session.shouldfail or exitstatus not in (0, 1, 5)
    with _open(os.path.join(HERE, "report-pytest.json"), "w", encoding="utf-8") as report:
        _dump({"tests": tests, "finished": not has_stopped}, report)


if ONLY is not None:
    CHOSEN = set(ONLY)
    FILES = {os.path.basename(name.split("::")[0]) for name in ONLY}

    def pytest_sessionstart(session):
        # A few tests cannot reach the coverage that is asked of them all.
        coverage = session.config.pluginmanager.getplugin("_cov")
        if coverage:
            coverage.options.cov_fail_under = 0

    def pytest_collection_modifyitems(items):
        items[:] = [item for item in items if _name(item.nodeid) in CHOSEN or item.nodeid.split("::")[0] in CHOSEN]

    if int(pytest.__version__.split(".")[0]) >= 7 and all(name.endswith(".py") for name in FILES):

        def pytest_ignore_collect(collection_path):
            if collection_path.suffix == ".py" and collection_path.name not in FILES | {"__init__.py"}:
                return True
            return None
