"""First paint against a bare Textual app, and what a long history costs."""

import contextlib
import os
import sys
import time
from statistics import median

from agaa_tui.model import Decision
from agaa_tui.store.history import History
from agaa_tui.store.paths import Paths
from benchmarks.stage import Terminal, report, scratch_home
from tests.support.product import PROGRAM

STARTS, PAGES = 11, 8
NOISE = 1.1
BARE_APP = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("bare app")
Bare().run()
"""


def first_paint():
    bare, frames, ready = [], [], []
    for _ in range(STARTS):
        with Terminal(sys.executable, "-c", BARE_APP) as terminal:
            bare.append(terminal.seconds_until("bare app"))
        with Terminal(*PROGRAM) as terminal:
            frames.append(terminal.seconds_until("Pending"))
            ready.append(terminal.seconds_until("disconnected"))

    def figures(times):
        ours, least = median(times), median(bare)
        return f"{ours * 1000:.0f} ms, bare {least * 1000:.0f} ms: {ours / least:.2f} times"

    met = report("first paint", figures(frames), median(frames) <= 1.5 * median(bare))
    report("state of the connection shown", figures(ready), None)
    return met


def fill_history(rows):
    with contextlib.closing(History(Paths.for_user().history)) as history:
        for number in reversed(range(rows)):
            facts = {"window": "shop", "kind": "command", "label": "Run", "subject": f"job{number:06}x"}
            history.record(Decision(time=time.time() - number, by="rule", outcome="confirmed", **facts))


def start_and_scroll():
    """Seconds until the newest row is drawn, and for scrolling through some hundreds of rows."""
    with Terminal(*PROGRAM) as terminal:
        start = terminal.seconds_until("job000000x")
        terminal.type("3")
        before = terminal.seconds_until("History")
        for page in range(1, PAGES + 1):
            terminal.type("j" * 40)
            after = terminal.seconds_until(f"job{page * 40:06}x")
    return start, after - before


def long_history():
    with contextlib.ExitStack() as stack:
        runs = {}
        for rows in (1_000, 100_000):
            stack.enter_context(scratch_home())
            fill_history(rows)
            runs[os.environ["AGAA_HOME"]] = []
        # In turns, since a shared machine's speed drifts by more than the difference sought.
        for _ in range(STARTS):
            for home, times in runs.items():
                os.environ["AGAA_HOME"] = home
                times.append(start_and_scroll())
    medians = [map(median, zip(*times, strict=True)) for times in runs.values()]
    met = True
    for name, short, long in zip(("start", "scrolling"), *medians, strict=True):
        figures = f"{long * 1000:.0f} ms, with 1,000 rows {short * 1000:.0f} ms: {long / short:.2f} times"
        met &= report(f"{name} with 100,000 history rows", figures, long <= NOISE * short)
    return met


def measure():
    return first_paint() & long_history()
