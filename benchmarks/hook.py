"""What the hook adds to a tool call, and whether a large call delays a small one."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from agaa_tui.control.instances import call_all
from agaa_tui.control.messages import Call
from agaa_tui.hook import client
from agaa_tui.hook.status import hook_status
from agaa_tui.ide.calls.transcripts import last_calls, transcript_of
from agaa_tui.masking import mask_arguments
from agaa_tui.store.paths import Paths
from benchmarks.stage import report
from tests.hook.antigravity import HookRun, call, command, encoded, install
from tests.ide.test_transcripts import append, record
from tests.support.product import Watch
from tests.support.waiting import wait_until

CALLS, CALLS_ALONE = 100, 15
TARGET = 2.0  # Times a bare Python.
LONGEST_DELAY = 0.5  # Seconds for a small call while a large one is read and judged.
SLACK = 2  # Ten times the input may take twenty times as long.
AGENTS, PATIENCE = 10, 20
SMALL = "sh build.sh"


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


def many_edits(size):
    chunks = [{"TargetContent": "a", "AllowMultiple": True}] * (size // 50)
    return "multi_replace_file_content", {"TargetFile": "a", "ReplacementChunks": chunks}


def write(size):
    return "write_file", {"Path": "big.txt", "Content": "".join(f"{n:9}\n" for n in range(size // 11))}


def script(size):
    (shop() / f"{size}.sh").write_text("".join(f"ls -l d/{n:07}\n" for n in range(size // 16)))
    return "run_command", {"CommandLine": f"sh {size}.sh"}


def brackets(size):
    return "run_command", {"CommandLine": "cat " + "[" * size}


def workflow(size):
    return "run_workflow", {"Script": "print(len('a'))\n" * (size // 16)}


def globs_in_sql(size):
    return "mcp_db_query", {"sql": "select " + "'m1/*.ts'," * (size // 10)}


def unknown_tool(size):
    return "teleport", {"to": [f"ls -l /{n}" for n in range(size // 16)]}


# For each kind of call: how to make one of a size, ten times its usual size, and its limit, in bytes.
LARGE_CALLS = {
    "a write": (write, 100_000, 3_900_000),
    "a shuffling edit": (shuffled_edit, 100_000, 3_900_000),
    "many small edits": (many_edits, 100_000, 3_900_000),
    "a command": (brackets, 1_000, 9_900),
    "a shell script": (script, 20_000, 99_000),
    "a workflow": (workflow, 5_000, 9_900),
    "SQL": (globs_in_sql, 20_000, 199_000),
    "an unknown tool": (unknown_tool, 20_000, 199_000),
    "a call past the limit": (write, 4_100_000, 41_000_000),
}


def shop():
    return Path(os.environ["HOME"], "shop")


def in_shop(name, args, conversation):
    return call(name, args, cwd=str(shop()), workspacePaths=[str(shop())], conversationId=conversation)


def send(data):
    link = client.find_instance(str(Paths.for_user().runtime))
    link.sendall(b"%d\n%b" % (len(data), data))
    return contextlib.closing(link)


def small_call():
    """One that has its script read and a restore point taken."""
    with send(encoded(in_shop("run_command", {"CommandLine": SMALL}, "small"))) as link:
        lines = (client.read_line(link) for _ in range(PATIENCE))  # An empty one for each second.
        assert b"auto_approve" in next(filter(None, lines), b""), "The small call was not approved."


def status():
    ((_, reply),) = call_all(Paths.for_user().runtime, Call())
    assert reply


def beside_small_calls(watch, name, args, agents=1):
    """Seconds until the large calls are listed with verdicts, and the slowest small call and status."""

    def listed():
        events = (each for each in watch.events[seen:] if each["event"] == "pending")
        return {each["conversation"] for each in events} - {"small"}

    seen, delays = len(watch.events), []
    calls = [encoded(in_shop(name, args, f"large-{n}"))[: client.LARGEST_CALL + 1] for n in range(agents)]
    with contextlib.ExitStack() as links:
        start = time.perf_counter()
        for data in calls:
            links.enter_context(send(data))
        while not delays or len(listed()) < agents:
            delays.append((seconds(small_call), seconds(status)))
        took = time.perf_counter() - start
    wait_until(lambda: sum(each.get("outcome") == "stale" for each in watch.events[seen:]) == agents)
    return took, *map(max, zip(*delays, strict=True))


def large_calls(watch):
    def row(title, run, met):
        took, delay, status_delay = (f"{each * 1000:.0f} ms" for each in run)
        return report(f"hook: {title}", f"judged in {took}; another call {delay}, status {status_delay}", met)

    for title, (make, large, limit) in LARGE_CALLS.items():
        first, second = (beside_small_calls(watch, *make(size)) for size in (large, limit))
        is_linear = second[0] <= SLACK * limit / large * max(first[0], 0.05)
        yield row(f"{title}, {large:,} bytes", first, max(first[1:]) <= LONGEST_DELAY)
        yield row(f"{title}, {limit:,} bytes", second, max(second[1:]) <= LONGEST_DELAY and is_linear)
    # These share one processor with the small call, so it has no target but to be approved.
    for title, large in (("scripts", script(20_000)), ("edits", shuffled_edit(100_000))):
        yield row(f"{AGENTS} agents' {title} at once", beside_small_calls(watch, *large, AGENTS), None)


def large_transcript():
    def read(size):
        append(record(shuffled_edit(size)))
        file = transcript_of(call("", {})["conversationId"])
        assert last_calls(file)
        return seconds(lambda: last_calls(file))

    tenth, whole = read(190_000), read(1_900_000)
    figures = f"{whole * 1000:.0f} ms, a tenth {tenth * 1000:.0f} ms"
    return report("a transcript's last record, 1,900,000 bytes", figures, whole <= SLACK * 10 * tenth)


def large_masking():
    texts = (json.dumps({"to": ["a=b c"] * (size // 9)}) for size in (19_900, 199_000))
    tenth, whole = (seconds(partial(mask_arguments, text)) for text in texts)
    figures = f"{whole * 1000:.0f} ms, a tenth {tenth * 1000:.0f} ms"
    return report("masking a tool's arguments, 199,000 bytes", figures, whole <= SLACK * 10 * tenth)


def measure():
    install()
    shop().mkdir()
    (shop() / "build.sh").write_text("mkdir -p dist\n")
    here = {"cwd": str(shop()), "workspacePaths": [str(shop())]}
    met = [
        against_bare_python("hook without an instance: a read", command("ls", **here), "allow", CALLS_ALONE),
        against_bare_python(
            "hook without an instance: a change", command("make", **here), "allow", CALLS_ALONE
        ),
    ]
    watch = Watch(["--ask-all", "--allow-command", "git status", "--allow-command", SMALL])
    try:
        wait_until(lambda: hook_status(Paths.for_user()).instance_replies)
        answered = command("git status", **here)
        met.append(
            against_bare_python("hook call answered by a rule", answered, "auto_approve", CALLS, TARGET)
        )
        met += large_calls(watch)
    finally:
        watch.stop()
    return all([*met, large_transcript(), large_masking()])
