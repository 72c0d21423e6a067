#!/usr/bin/env python3
"""Runs the README's example on toolz, and draws what it prints as toolz.svg beside this file.

Needs git-fix, ruff, pytest and pip on PATH.
"""

import html
import os
import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

SET_UP = """
python3 -m pip download --quiet --no-deps --no-binary toolz toolz==0.12.1
tar --no-same-owner --strip-components=1 -xzf toolz-*.tar.gz && rm toolz-*.tar.gz
git init -qb main && git config user.name Demo && git config user.email demo@example.com
git add . && git commit -qm 'Import toolz' && git switch -qc lint
"""
COMMAND = """\
ruff check --no-fix --isolated --no-cache --output-format json \\
    --select F,UP,SIM,C4,B,RET,PIE,I,E7,PLR,PLW,RUF,PERF . | git fix apply --unsafe --yes"""

COLUMNS, CHARACTER_WIDTH, LINE_HEIGHT, MARGIN = 124, 7.25, 15, 12
# By the number of the terminal's escape sequence.
STYLES = {
    "1": 'font-weight="bold"',
    "2": 'fill="#8b949e"',
    "31": 'fill="#ff7b72"',
    "32": 'fill="#7ee787"',
    "33": 'fill="#e3b341"',
}
ESCAPE = re.compile(r"\x1b\[([0-9;]*)m")


def run_example() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch) / "toolz"
        project.mkdir()
        env = os.environ | {"XDG_CACHE_HOME": scratch, "GIT_CONFIG_GLOBAL": os.devnull, "CLICOLOR_FORCE": "1"}
        subprocess.run(SET_UP, shell=True, cwd=project, env=env, check=True)
        ran = subprocess.run(COMMAND, shell=True, cwd=project, env=env, stdout=subprocess.PIPE, text=True, check=False)
    if ran.returncode != 1:
        raise SystemExit(f"git fix should have dropped a fix, and exited with {ran.returncode}")
    return ran.stdout


def without_details(screen: str) -> str:
    """Leaves out the lines below each verdict, but for the names of the failed tests."""
    is_detail = re.compile(r" {4}(?!failed:)").match
    return "\n".join(line for line in screen.splitlines() if not is_detail(ESCAPE.sub("", line)))


def as_spans(line: str) -> str:
    """A line with its colours, cut where the picture ends."""
    spans, room = [], COLUMNS
    parts = ["0", *ESCAPE.split(line)]
    for codes, text in zip(parts[::2], parts[1::2]):
        shown = text if len(text) <= room else text[: room - 1] + "…"
        if shown and room > 0:
            style = " ".join(STYLES[code] for code in codes.split(";") if code in STYLES)
            spans.append(f"<tspan {style}>{html.escape(shown)}</tspan>")
        room -= len(shown)
    return "".join(spans)


def draw(screen: str) -> str:
    lines = screen.splitlines()
    width, height = COLUMNS * CHARACTER_WIDTH + 2 * MARGIN, len(lines) * LINE_HEIGHT + 2 * MARGIN
    start = textwrap.dedent(f"""\
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" xml:space="preserve"
         font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="12" fill="#e6edf3">
        <rect width="100%" height="100%" rx="6" fill="#0d1117"/>
        """)
    rows = (
        f'<text x="{MARGIN}" y="{MARGIN + LINE_HEIGHT * number - 4}" style="white-space:pre">{as_spans(line)}</text>\n'
        for number, line in enumerate(lines, start=1)
    )
    return start + "".join(rows) + "</svg>\n"


if __name__ == "__main__":
    picture = draw(f"$ {COMMAND}\n{without_details(run_example())}")
    Path(__file__).with_name("toolz.svg").write_text(picture, encoding="utf-8")
