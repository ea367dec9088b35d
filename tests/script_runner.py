"""A program that runs one script after another, each with names of its own, and so imports the libraries once.

Each line that it reads is JSON: a folder and a script. Each line that it writes is JSON: what the script printed, and
its traceback if it failed.
"""

import io
import json
import os
import sys
import traceback
from contextlib import chdir, redirect_stdout


def outcome(folder, script):
    printed = io.StringIO()
    try:
        with chdir(folder), redirect_stdout(printed):
            exec(script, {"__name__": "__main__"})
    except Exception:
        return printed.getvalue(), traceback.format_exc()
    return printed.getvalue(), ""


if __name__ == "__main__":
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that what native libraries print cannot spoil a reply
    for line in sys.stdin:
        print(json.dumps(outcome(*json.loads(line))), file=replies, flush=True)
