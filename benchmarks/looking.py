"""What looking at the disk adds to a verdict: python -m benchmarks looking"""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from agaa_tui.model import Choice, Request
from agaa_tui.policy import Context, judge, warm_up
from agaa_tui.workspace.facts import examine

ROUNDS = 50
SCRIPT_LIMIT_MS = 5.0
NO_FACTS_LIMIT_MS = 0.05  # The noise of the clock.
SHELL = 'if [ -d "$OUT" ]; then\n  echo "Building step {n}"\n  npm run lint -- --quiet\nfi\n\n'
PYTHON = 'def step{n}(rows):\n    print(open("data/{n}.csv").read(), sum(rows))\n\nstep{n}([1])\n'
# The command, the file that it reads, and that file's text. A script has 30 to 40 lines.
CASES = {
    "needs no facts": ("git status", "", ""),
    "a path that may be a link": ("cat notes.md", "notes.md", "Text\n"),
    "a package.json script": ("npm test", "package.json", '{"scripts": {"pretest": "tsc", "test": "jest"}}'),
    "a shell script": ("bash a.sh", "a.sh", "".join(SHELL.format(n=n) for n in range(8))),
    "a Python script": ("python a.py", "a.py", "".join(PYTHON.format(n=n) for n in range(8))),
}


def milliseconds(call):
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1000


def measure():
    warm_up()
    met, context = True, Context(shell="bash", mode="auto")
    with tempfile.TemporaryDirectory() as folder:
        for title, (command, name, text) in CASES.items():
            choices = (Choice("Run", "once"),)
            request = Request(kind="command", label="Run", subject=command, workspace=folder, choices=choices)
            alone, looking, again = [], [], []
            for turn in range(ROUNDS):
                if name:  # A new text each time, so that no earlier reading is used again.
                    Path(folder, name).write_text(text + " " * turn, "utf-8")
                alone.append(milliseconds(partial(judge, request, (), context)))
                looking.append(milliseconds(partial(examine, request, (), context)))
                again.append(milliseconds(partial(examine, request, (), context)))
            more = statistics.median(looking) - statistics.median(alone)
            limit = SCRIPT_LIMIT_MS if name else NO_FACTS_LIMIT_MS
            unchanged = statistics.median(again) - statistics.median(alone)
            figures = f"{more:+.2f} ms (limit {limit:g}), for the same text again {unchanged:+.2f} ms"
            print(f"{title:<26} text alone {statistics.median(alone):.2f} ms, {figures}")
            met &= more < limit
    return met
