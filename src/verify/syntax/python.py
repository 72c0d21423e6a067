"""Checks Python. The protocol is described in worker.rs."""

import io
import os
import sys
import warnings


class Requests(io.FileIO):
    def readinto(self, buffer):
        # Answers go out together, before each wait for more input. One by one, they cost more than the checks.
        sys.stdout.flush()
        return super().readinto(buffer)


def answer(text):
    sys.stdout.write("git-fix-answer " + text + "\n")


def problem(line, column, message):
    import json

    # A lone surrogate would make the answer unreadable.
    message = message.encode("utf-8", "backslashreplace").decode("utf-8")
    return json.dumps({"problems": [{"line": max(line or 0, 0), "column": max(column or 0, 0), "message": message}]})


def check(source):
    if b"\0" in source:
        # Python refuses these without saying where.
        line = source.count(b"\n", 0, source.index(b"\0")) + 1
        return problem(line, 0, "SyntaxError: source code cannot contain null bytes")
    try:
        # ast.parse would accept a top-level `return`. Bytes make the BOM and a coding line count.
        compile(source, "<state>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return problem(error.lineno, error.offset, "%s: %s" % (type(error).__name__, error.msg))
    except (ValueError, LookupError) as error:
        return problem(0, 0, "%s: %s" % (type(error).__name__, error))
    except (RecursionError, MemoryError, OverflowError):
        return '{"skipped": "nested too deeply"}'
    return '{"problems": []}'


warnings.simplefilter("ignore")
answer('"ready"')
requests = io.BufferedReader(Requests(sys.stdin.fileno()))
for header in iter(requests.readline, b""):
    answer(check(requests.read(int(header.split()[1]))))
# The caller waits for the exit, and the last read has flushed every answer.
os._exit(0)
