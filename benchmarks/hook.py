"""What the hook adds to a tool call that a rule answers, against starting a bare Python."""

import json
import subprocess
import sys
import time
from statistics import median

from agaa_tui.hook.status import hook_status
from agaa_tui.store.paths import Paths
from benchmarks.stage import report
from tests.hook.antigravity import HookRun, command, install
from tests.support.product import Watch
from tests.support.waiting import wait_until

CALLS = 100
TARGET = 3.0


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def answered_call():
    answer = HookRun(command("git status")).finish()
    assert answer == {"decision": "auto_approve"}, json.dumps(answer)


def bare_python():
    subprocess.run([sys.executable, "-c", "pass"], check=True)


def measure():
    install()
    watch = Watch(["--allow-command", "git status"])
    try:
        wait_until(lambda: hook_status(Paths.for_user()).instance_replies)
        # In turns, since a shared machine's speed drifts.
        times = [(seconds(answered_call), seconds(bare_python)) for _ in range(CALLS)]
    finally:
        watch.stop()
    ours, bare = map(median, zip(*times, strict=True))
    figures = f"{ours * 1000:.1f} ms, bare Python {bare * 1000:.1f} ms: {ours / bare:.2f} times"
    return report("hook call answered by a rule", figures, ours <= TARGET * bare)
