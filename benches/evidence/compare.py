#!/usr/bin/env python3
"""Compares the evidence of `git fix` with each language's own coverage tool, on real projects.

Usage: benches/evidence/compare.py DIR [PROJECT...]

Installs the projects and their tools in DIR, prints the table of docs/evidence.md, and exits 1 if a project misses
a target. It runs the `git fix` on PATH, and needs python3, npm, go, cargo, apt-get and micromamba.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from changes import changed_places
from projects import PROJECTS, Project

LEAST_SHARE_FOUND = 0.95


def shell(script, directory):
    subprocess.run(["sh", "-ec", script], cwd=directory, check=True, stdout=sys.stderr)


def land_fixes(project: Project, home: Path):
    """Returns the findings that landed, each in a commit of its own on top of the tag `start`."""
    repo = home / "repo"
    if not (repo / ".git").exists():
        shell(f"rm -rf repo; {project.install}", home)
        shell("git init -q; git config user.name Test; git config user.email test@example.com", repo)
        shell("printf 'node_modules\\ntarget\\n__pycache__\\n' >.git/info/exclude", repo)
        shell("git add -A; git commit -qm start; git tag start", repo)
    shell("git checkout -qf -B fixes start; git clean -qfd; rm -rf .git/fix ../report.json", repo)
    shell(f"({project.lint}) >../findings || test -s ../findings", repo)
    apply = ["git", "fix", "apply", "--yes", "--unsafe", "--keep-going", "--group", "finding"]
    apply += ["--report", "../report.json", "../findings"]
    tests = project.tests.format(home=home)
    if subprocess.run([*apply, "--test", tests], cwd=repo, stdout=sys.stderr, check=False).returncode > 1:
        sys.exit(f"git fix halted on {project.name}")
    return [finding for finding in json.loads((home / "report.json").read_text())["findings"] if finding["commit"]]


def shown_as_run(places, coverage):
    """Whether the tool shows all of a fix as run. None if it shows nothing of it."""
    states = set()
    for place in places:
        sides = {coverage.ran(place.path, position) for position in place.positions}
        # Of a deletion, the tool tells only if the code on both sides fared alike.
        states.add(sides.pop() if len(sides) == 1 else None)
    return all(states - {None}) if states - {None} else None


def compare(project: Project, home: Path):
    """Prints the project's row, and returns whether it meets the targets."""
    findings = land_fixes(project, home)
    repo = home / "repo"
    places = changed_places(repo, "start")
    shell(project.cover, repo)
    coverage = project.read(home / "coverage", repo)

    counts = Counter()
    for finding in findings:
        shown = shown_as_run(places[finding["commit"]], coverage)
        is_executed = finding["exercised"] == "executed"
        counts[shown, is_executed] += 1
        if shown is not None and shown != is_executed:
            where = f"{finding['file']}:{finding['line']} in {finding['commit'][:7]}"
            print(f"{where}: {finding['exercised']}, but shown as run: {shown}", file=sys.stderr)

    run, not_run, silent = (counts[shown, True] + counts[shown, False] for shown in (True, False, None))
    found, wrong = counts[True, True], counts[False, True]
    cells = [project.name, project.tool, len(findings), run, f"{found} ({found / run:.1%})", not_run, wrong, silent]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return wrong == 0 and found >= LEAST_SHARE_FOUND * run


def main():
    names = sys.argv[2:] or list(PROJECTS)
    if len(sys.argv) < 2 or not set(names) <= set(PROJECTS):
        sys.exit(f"{__doc__}\nThe projects are {', '.join(PROJECTS)}.")
    print("| Project | Tool | Fixes | Shown as run | Of those, `executed` ", end="")
    print("| Shown as not run | Of those, `executed` | Not shown |\n" + "|---" * 8 + "|", flush=True)
    are_met = []
    for name in names:
        home = Path(sys.argv[1]).resolve() / name
        home.mkdir(parents=True, exist_ok=True)
        are_met.append(compare(PROJECTS[name], home))
    sys.exit(0 if all(are_met) else 1)


if __name__ == "__main__":
    main()
