"""Finds where each commit's change is in the last commit's files. It shares no code with `git fix`."""

import difflib
import itertools
import os
import re
import subprocess
from dataclasses import dataclass


@dataclass
class Place:
    path: str
    # Lines from 1 and columns from 0. One for changed code; for deleted lines, one on either side.
    positions: list


def git(repo, *args):
    return subprocess.run(["git", *args], cwd=repo, check=True, capture_output=True, text=True).stdout


def changed_parts(old, new):
    """Yields each difference as its start and end in `old`, then in `new`, and whether it is of whole lines."""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_at, new_at = ([0, *itertools.accumulate(map(len, lines))] for lines in (old_lines, new_lines))
    for kind, old_first, old_last, new_first, new_last in difflib.SequenceMatcher(
        None, old_lines, new_lines, autojunk=False
    ).get_opcodes():
        if kind == "equal":
            continue
        if old_last - old_first != new_last - new_first:
            yield old_at[old_first], old_at[old_last], new_at[new_first], new_at[new_last], True
            continue
        for was, now in zip(range(old_first, old_last), range(new_first, new_last)):
            before, after = old_lines[was], new_lines[now]
            head = len(os.path.commonprefix([before, after]))
            tail = len(os.path.commonprefix([before[head:][::-1], after[head:][::-1]]))
            if before != after:
                yield old_at[was] + head, old_at[was + 1] - tail, new_at[now] + head, new_at[now + 1] - tail, False


def carried(offset, parts):
    shift = 0
    for old_start, old_end, new_start, new_end, _ in parts:
        if offset < old_start:
            break
        if offset < old_end:
            return new_start
        shift = new_end - old_end
    return offset + shift


def marks(text, start, end, is_of_lines):
    """The offsets that stand for `text[start:end]`: the start of each of its tokens, or else its neighbours."""
    previous, following = len(text[:start].rstrip()) - 1, len(text) - len(text[end:].lstrip())
    found = [[start + token.start()] for token in re.finditer(r"\w+|\S", text[start:end])]
    if found:
        return found
    if is_of_lines:
        return [[previous, following]]
    return [[previous if text[end:].startswith("\n") else following]]


def changed_places(repo, start):
    """The places of each commit since `start`."""
    commits = git(repo, "rev-list", "--reverse", f"{start}..").split()
    offsets, texts = {}, {}
    for commit in commits:
        for path in git(repo, "diff-tree", "-r", "--name-only", f"{commit}^", commit).splitlines():
            text = git(repo, "show", f"{commit}:{path}")
            old = texts.get(path) or git(repo, "show", f"{start}:{path}")
            parts = list(changed_parts(old, text))
            texts[path] = text
            earlier = [(owner, [carried(at, parts) for at in mark]) for owner, mark in offsets.get(path, [])]
            offsets[path] = earlier
            for old_start, old_end, new_start, new_end, is_of_lines in parts:
                # A blank line neither runs nor fails to.
                if not is_of_lines or (old[old_start:old_end] + text[new_start:new_end]).strip():
                    offsets[path] += [(commit, mark) for mark in marks(text, new_start, new_end, is_of_lines)]

    places = {commit: [] for commit in commits}
    for path, text in texts.items():
        for commit, mark in offsets[path]:
            inside = [at for at in mark if 0 <= at < len(text)]
            positions = [(text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at) - 1) for at in inside]
            places[commit].append(Place(path, positions))
    return places
