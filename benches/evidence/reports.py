"""Reads each coverage tool's report."""

import ast
import json
import math
import re
from collections import defaultdict
from pathlib import Path


class Coverage:
    def __init__(self, lists_every_loaded_file):
        self.lists_every_loaded_file = lists_every_loaded_file
        self.regions = defaultdict(dict)

    def add(self, path, start, end, has_run):
        regions = self.regions[str(path)]
        regions[start, end] = regions.get((start, end), False) or has_run

    def ran(self, path, position):
        """Whether the innermost region around the position ran. None if there is no such region."""
        if path not in self.regions:
            return False if self.lists_every_loaded_file else None
        around = [(start, end) for start, end in self.regions[path] if start <= position < end]
        if not around:
            return None
        innermost = max(start for start, _ in around)
        return self.regions[path][min(region for region in around if region[0] == innermost)]


def coverage_py(report: Path, repo: Path):
    coverage = Coverage(lists_every_loaded_file=True)
    for path, lines in json.loads(report.read_text())["files"].items():
        states = dict.fromkeys(lines["missing_lines"], False) | dict.fromkeys(lines["executed_lines"], True)
        # The report has only the first line of each statement.
        for node in ast.walk(ast.parse((repo / path).read_bytes())):
            if isinstance(node, (ast.stmt, ast.ExceptHandler)) and node.lineno in states:
                start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
                coverage.add(path, start, end, states[node.lineno])
    return coverage


def istanbul(report: Path, repo: Path):
    def position(point):
        return point["line"], math.inf if point["column"] is None else point["column"]

    coverage = Coverage(lists_every_loaded_file=False)
    for name, file in json.loads((report / "coverage-final.json").read_text()).items():
        path = Path(name).relative_to(repo)
        for key, statement in file["statementMap"].items():
            coverage.add(path, position(statement["start"]), position(statement["end"]), file["s"][key] > 0)
        for key, function in file["fnMap"].items():
            coverage.add(path, position(function["decl"]["end"]), position(function["loc"]["end"]), file["f"][key] > 0)
    return coverage


def go_cover(report: Path, repo: Path):
    module = re.search(r"^module (\S+)", (repo / "go.mod").read_text(), re.MULTILINE)[1]
    coverage = Coverage(lists_every_loaded_file=False)
    for name, *numbers in re.findall(r"(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)", report.read_text()):
        line, column, end_line, end_column, count = map(int, numbers)
        coverage.add(Path(name).relative_to(module), (line, column - 1), (end_line, end_column - 1), count > 0)
    return coverage


def lcov(report: Path, repo: Path):
    coverage = Coverage(lists_every_loaded_file=False)
    for record in report.read_text().split("end_of_record")[:-1]:
        path = Path(re.search(r"^SF:(.*)", record, re.MULTILINE)[1])
        if path.is_relative_to(repo):
            for line, count in re.findall(r"^DA:(\d+),(\d+)", record, re.MULTILINE):
                coverage.add(path.relative_to(repo), (int(line), 0), (int(line) + 1, 0), int(count) > 0)
    return coverage
