"""What the hook adds to a tool call, and whether a large call delays a small one."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from agaa_tui.hook import client
from agaa_tui.hook.status import hook_status
from agaa_tui.ide.calls.transcripts import last_calls, transcript_of
from agaa_tui.store.paths import Paths
from benchmarks.stage import report
from tests.hook.antigravity import HookRun, call, command, encoded, install
from tests.ide.test_transcripts import append, record
from tests.support.product import Watch
from tests.support.waiting import wait_until

CALLS, CALLS_ALONE = 100, 15
TARGET = 2.0  # Times a bare Python.
LONGEST_DELAY = 0.5  # Seconds for a small call while a large one is read and judged.
LINEAR = 20  # Ten times the input may take this many times as long.


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bare_python():
    subprocess.run([sys.executable, "-c", "pass"], check=True)


def against_bare_python(title, payload, decision, calls, target=None):
    def hook():
        answer = HookRun(payload).finish()
        assert answer["decision"] == decision, json.dumps(answer)

    # In turns, since a shared machine's speed drifts.
    times = [(seconds(hook), seconds(bare_python)) for _ in range(calls)]
    ours, bare = map(median, zip(*times, strict=True))
    figures = f"{ours * 1000:.1f} ms, bare Python {bare * 1000:.1f} ms: {ours / bare:.2f} times"
    return report(title, figures, target and ours <= target * bare)


def shuffled_edit(size):
    """Short lines in another order, which is the worst case for comparing them."""
    lines = [f"{number % 5000}\n" for number in range(size // 12)]
    texts = {"Target": "".join(lines), "Replacement": "".join(random.Random(1).sample(lines, len(lines)))}
    return "edit_file", {"Path": "big.txt"} | texts


# For each kind of call, the size of its limit, and how to make one of a size.
LARGE_CALLS = {
    "an edit": (3_900_000, shuffled_edit),
    "many small edits": (
        3_900_000,
        lambda size: (
            "multi_replace_file_content",
            {
                "TargetFile": "a",
                "ReplacementChunks": [{"TargetContent": "a", "AllowMultiple": True}] * (size // 50),
            },
        ),
    ),
    "a command": (9_900, lambda size: ("run_command", {"CommandLine": "cat " + "[" * size})),
    "a workflow": (199_000, lambda size: ("run_workflow", {"Script": "print(len('a'))\n" * (size // 16)})),
    "SQL": (199_000, lambda size: ("mcp_db_query", {"sql": "select " + "'m1/*.ts'," * (size // 10)})),
    "an unknown tool": (
        199_000,
        lambda size: ("teleport", {"to": [f"ls -l /{n}" for n in range(size // 16)]}),
    ),
    "a call past the limit": (40_000_000, lambda size: ("write_file", {"Path": "a", "Content": "a" * size})),
}


def send(payload):
    link = client.find_instance(str(Paths.for_user().runtime))
    data = encoded(payload)[: client.LARGEST_CALL + 1]
    link.sendall(b"%d\n%b" % (len(data), data))
    return contextlib.closing(link)


def small_call():
    with send(command("git status", conversationId="small")) as link:
        assert b"auto_approve" in client.read_line(link)


def beside_small_calls(watch, name, args):
    """Seconds until the large call is listed with its verdict, and the slowest small call meanwhile."""

    def is_listed():
        return any(
            each["event"] == "pending" and each["subject"] != "git status" for each in watch.events[seen:]
        )

    seen, delays = len(watch.events), []
    with send(call(name, args)):
        start = time.perf_counter()
        while not delays or not is_listed():
            delays.append(seconds(small_call))
        return time.perf_counter() - start, max(delays)


def large_calls(watch):
    for title, (limit, make) in LARGE_CALLS.items():
        (tenth, _), (whole, delay) = (beside_small_calls(watch, *make(size)) for size in (limit // 10, limit))
        figures = f"{whole * 1000:.0f} ms, a tenth {tenth * 1000:.0f} ms; another call {delay * 1000:.0f} ms"
        met = delay <= LONGEST_DELAY and whole <= LINEAR * max(tenth, 0.02)
        yield report(f"hook: {title}, {limit:,} bytes", figures, met)


def large_transcript():
    def read(size):
        append(record(shuffled_edit(size)))
        file = transcript_of(call("", {})["conversationId"])
        assert last_calls(file)
        return seconds(lambda: last_calls(file))

    tenth, whole = read(190_000), read(1_900_000)
    figures = f"{whole * 1000:.0f} ms, a tenth {tenth * 1000:.0f} ms"
    return report("a transcript's last record, 1,900,000 bytes", figures, whole <= LINEAR * tenth)


def measure():
    install()
    shop = Path(os.environ["HOME"], "shop")
    shop.mkdir()
    here = {"cwd": str(shop), "workspacePaths": [str(shop)]}
    met = [
        against_bare_python("hook without an instance: a read", command("ls", **here), "allow", CALLS_ALONE),
        against_bare_python(
            "hook without an instance: a change", command("make", **here), "allow", CALLS_ALONE
        ),
    ]
    watch = Watch(["--ask-all", "--allow-command", "git status"])
    try:
        wait_until(lambda: hook_status(Paths.for_user()).instance_replies)
        answered = command("git status", **here)
        met.append(
            against_bare_python("hook call answered by a rule", answered, "auto_approve", CALLS, TARGET)
        )
        met += large_calls(watch)
    finally:
        watch.stop()
    return all([*met, large_transcript()])
