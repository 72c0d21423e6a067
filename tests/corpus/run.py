#!/usr/bin/env python3
"""Runs `git fix`, with no settings, on the real projects in projects.toml, and prints a Markdown table.

Each project comes from its package registry and is installed as its developers would. It counts as good if fixes
land, its suite is found and run, and its own checks pass afterwards. Exits 1 unless every project is good.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMMITLINT = ["@commitlint/cli@19.8.1", "@commitlint/config-conventional@19.8.1"]
CHECK_MESSAGES = '"$WORK/commitlint/node_modules/.bin/commitlint" --config "$WORK/commitlint/rules.json" --from main'
# Registries leave .gitignore out of most packages.
IGNORED = [".venv", "node_modules", "/target", "/build", "__pycache__", "*.egg-info", ".*_cache", "/coverage"]
IGNORED += [".nyc_output", ".coverage"]
COLUMNS = ["Project", "From", "Suites found", "Landed", "Failed", "Own checks", "Formatter", "commitlint"]

# Each leaves the package's sources in the directory `project`.
DOWNLOADS = {
    "PyPI": """
        python3 -m pip download --quiet --no-deps --no-binary "$NAME" "$NAME==$VERSION"
        mkdir project && tar --no-same-owner --strip-components=1 -xzf ./*.tar.gz -C project""",
    "npm": """
        npm pack --silent "$NAME@$VERSION"
        mkdir project && tar --no-same-owner --strip-components=1 -xzf ./*.tgz -C project""",
    "crates.io": """
        cargo init --quiet --vcs none --name download && cargo add --quiet "$NAME@=$VERSION" && cargo vendor --quiet
        mv "vendor/$NAME" project && rm -f project/.cargo-checksum.json Cargo.*""",
    # apt keeps its lists of source packages in the work directory, so that the system's stay as they are.
    "Debian": """
        mkdir -p "$WORK/apt/lists/partial"
        sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$WORK/apt/debian.sources"
        set -- -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$WORK/apt" \
            -o "Dir::State::Lists=$WORK/apt/lists" -o "Dir::Cache=$WORK/apt"
        apt-get "$@" update && apt-get "$@" source --download-only "$NAME"
        dpkg-source --extract ./*_"$VERSION"*.dsc project && rm -rf project/debian project/.pc""",
}


class Shell:
    """Runs scripts for one project, and keeps their output in its log."""

    def __init__(self, directory, env):
        self.log = directory / "log"
        self.repository = directory / "project"
        self.env = env

    def run(self, script, cwd=None):
        with self.log.open("a") as log:
            print(f"$ {script.strip()}", file=log, flush=True)
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            return subprocess.call(["sh", "-ec", script], cwd=cwd or self.repository, env=self.env, **streams)

    def must(self, script, cwd=None):
        if self.run(script, cwd) != 0:
            raise RuntimeError(f"`{script.strip()}` failed; see {self.log}")


def prepare(project, directory, shell):
    """Leaves the project installed and committed, on a new branch."""
    ready = directory / "ready"
    if not ready.exists():
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        shell.must(DOWNLOADS[project["from"]], cwd=directory)
        with (shell.repository / ".gitignore").open("a") as file:
            print("", *IGNORED, sep="\n", file=file)
        shell.must("git init -q -b main")
        shell.must(project.get("install", ""))
        shell.must(project["check"])
        shell.must(project.get("more_rules", ""))
        shell.must("git add -A && git commit -q -m 'chore: import the package'")
        ready.touch()
    shell.must("git switch -q --discard-changes -C fixes main && git clean -fdq")


def verdict(has_passed):
    return "pass" if has_passed else "**fail**"


def try_project(project, work, env):
    """The project's row of the table, and whether it is good."""
    directory = work / f"{project['name'].replace('/', '-')}-{project['version']}"
    report_path = directory / "report.json"
    variables = {"NAME": project["name"], "VERSION": project["version"], "REPORT": str(report_path)}
    shell = Shell(directory, env | variables)
    prepare(project, directory, shell)
    formatter = project.get("formatter")
    was_formatted = formatter is not None and shell.run(formatter) == 0

    report_path.unlink(missing_ok=True)
    # Status 1 means that a fix was dropped.
    shell.must(f"{project['fix']} || [ $? = 1 ]")
    report = json.loads(report_path.read_text())
    statuses = [finding["status"] for finding in report["findings"]]
    landed = sum(status.startswith("VERIFIED") for status in statuses)
    failed = sum(status.endswith("_FAIL") for status in statuses)
    has_commits = shell.run("git diff --quiet main HEAD") == 1
    was_tested = report["tests_status"] in ("green", "not_exercised")
    passes = shell.run(project["check"]) == 0

    row = [
        f"{project['name']} {project['version']}",
        project["from"],
        ", ".join(f"`{suite['command']}`" for suite in report["suites"]) or "**none**",
        landed,
        failed,
        verdict(passes),
        verdict(shell.run(formatter) == 0) if was_formatted else "red before" if formatter else "none",
        verdict(shell.run(CHECK_MESSAGES) == 0),
    ]
    return row, has_commits and was_tested and passes


def environment(work, binary):
    """The user's variables, with the binary first on PATH and none of their git settings."""
    (work / "gitconfig").write_text("[user]\nname = Corpus\nemail = corpus@example.com\n")
    return os.environ | {
        "PATH": f"{binary.parent}{os.pathsep}{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": str(work / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "XDG_CACHE_HOME": str(work / "cache"),
        "WORK": str(work),
    }


def install_commitlint(work):
    directory = work / "commitlint"
    if not (directory / "rules.json").exists():
        subprocess.run(["npm", "install", "--silent", "--no-audit", "--prefix", directory, *COMMITLINT], check=True)
        (directory / "rules.json").write_text(json.dumps({"extends": ["@commitlint/config-conventional"]}))


def print_row(cells):
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="run only these projects")
    parser.add_argument("--binary", type=Path, help="the git-fix to run (default: a new debug build)")
    default_work = Path(tempfile.gettempdir()) / "git-fix-corpus"
    parser.add_argument("--work", type=Path, default=default_work, help="where projects are kept between runs")
    args = parser.parse_args()

    listed = tomllib.loads((HERE / "projects.toml").read_text())
    projects = [listed["defaults"].get(project["from"], {}) | project for project in listed["project"]]
    if unknown := set(args.names) - {project["name"] for project in projects}:
        parser.error(f"not in projects.toml: {', '.join(sorted(unknown))}")
    projects = [project for project in projects if not args.names or project["name"] in args.names]
    if args.binary is None:
        subprocess.run(["cargo", "build", "--quiet"], cwd=HERE, check=True)
        args.binary = HERE.parent.parent / "target/debug/git-fix"

    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    install_commitlint(work)
    env = environment(work, args.binary.resolve())
    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    good = 0
    for project in projects:
        try:
            row, is_good = try_project(project, work, env)
        except (RuntimeError, FileNotFoundError) as error:
            print(f"{project['name']}: {error}", file=sys.stderr)
            continue
        print_row(row)
        if not is_good:
            print(f"{project['name']}: not good; see its log under {work}", file=sys.stderr)
        good += is_good
    print(f"\n{good} of {len(projects)} are good.")
    return 0 if good == len(projects) else 1


if __name__ == "__main__":
    sys.exit(main())
