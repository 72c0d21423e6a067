"""Checks Python. The protocol is described in worker.rs."""

import os
import sys
import warnings


def answer(text):
    sys.stdout.write("git-fix-answer " + text + "\n")
    sys.stdout.flush()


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
for header in iter(sys.stdin.buffer.readline, b""):
    answer(check(sys.stdin.buffer.read(int(header.split()[1]))))
# The caller waits for the exit, and there is nothing to tear down.
os._exit(0)
