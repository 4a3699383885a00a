"""Prints from a thread, since a terminal on hold or a full pipe must not stop the engine."""

import contextlib
import errno
import os
import queue
import sys
import threading
from collections.abc import Callable

LONGEST_BACKLOG = 100_000  # Lines. Later ones are dropped; the history has every decision.
LAST_CALL = 2.0  # Seconds for the backlog when we end.
READER_GONE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second for a closed pipe.


class Printer:
    """`failure` says why printing stopped, unless the reader simply went away, as `head` does."""

    def __init__(self, on_failure: Callable[[], None]) -> None:
        self.failure = ""
        self._texts: queue.Queue[str | Callable[[], str] | None] = queue.Queue()
        self._thread = threading.Thread(target=self._print_all, args=(on_failure,), daemon=True)
        self._thread.start()

    def print(self, text: str | Callable[[], str]) -> None:
        """A text that takes long to make can come as a function. It brings its own line end."""
        if self._texts.qsize() < LONGEST_BACKLOG:
            self._texts.put(text)

    def close(self) -> None:
        self._texts.put(None)
        self._thread.join(LAST_CALL)

    def _print_all(self, on_failure: Callable[[], None]) -> None:
        try:
            # A stream of its own, which Python does not flush at exit while this thread is stuck in it.
            with open(
                os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="backslashreplace"
            ) as output:
                while (text := self._texts.get()) is not None:
                    print(text if isinstance(text, str) else text(), end="", file=output, flush=True)
        except OSError as error:
            self.failure = "" if error.errno in READER_GONE else error.strerror or str(error)
            with contextlib.suppress(RuntimeError):  # The loop may have ended first.
                on_failure()
