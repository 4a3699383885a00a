"""Prints from a thread, since a terminal on hold or a full pipe must not stop the engine."""

import contextlib
import os
import queue
import sys
import threading
from collections.abc import Callable

LONGEST_BACKLOG = 100_000  # Lines. Later ones are dropped; the history has every decision.
LAST_CALL = 2.0  # Seconds for the backlog when we end.


class Printer:
    def __init__(self, on_reader_gone: Callable[[], None]) -> None:
        self._lines: queue.Queue[str | None] = queue.Queue()
        self._thread = threading.Thread(target=self._print_all, args=(on_reader_gone,), daemon=True)
        self._thread.start()

    def print(self, line: str) -> None:
        if self._lines.qsize() < LONGEST_BACKLOG:
            self._lines.put(line)

    def close(self) -> None:
        self._lines.put(None)
        self._thread.join(LAST_CALL)

    def _print_all(self, on_reader_gone: Callable[[], None]) -> None:
        try:
            # A stream of its own, which Python does not flush at exit while this thread is stuck in it.
            with open(
                os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="backslashreplace"
            ) as output:
                while (line := self._lines.get()) is not None:
                    print(line, file=output, flush=True)
        except OSError:
            with contextlib.suppress(RuntimeError):  # The loop may have ended first.
                on_reader_gone()
