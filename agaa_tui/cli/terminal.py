"""Ends the process when its terminal closes or a signal asks, even if the interface is stuck in a write."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator

CHECK_INTERVAL = 0.5
GRACE = 2.0  # Seconds for the interface to end by itself, after the engine has.


@contextlib.contextmanager
def ending_with_the_terminal(
    ask_to_quit: Callable[[], None], stop_engine: Callable[[], None], clean_up: Callable[[], None]
) -> Iterator[None]:
    """The callbacks run in another thread. `clean_up` runs only if the process has to be ended by force."""
    woken, finished = threading.Event(), threading.Event()
    restore_terminal = _terminal_restorer()

    def watch() -> None:
        # A terminal that has hung up is no terminal any more, and does not always send a signal.
        while not woken.wait(CHECK_INTERVAL) and os.isatty(1):
            pass
        if finished.is_set():
            return
        ask_to_quit()
        stop_engine()
        if not finished.wait(GRACE):
            try:
                restore_terminal()
                clean_up()
            finally:
                os._exit(0)

    numbers = [signal.SIGTERM]
    if sys.platform != "win32":
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: woken.set()) for number in numbers}
    threading.Thread(target=watch, name="terminal", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        woken.set()
        for number, handler in before.items():
            signal.signal(number, handler)


def _terminal_restorer() -> Callable[[], None]:
    if sys.platform == "win32":
        return lambda: None
    import termios

    settings = termios.tcgetattr(0)

    def restore() -> None:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSANOW, settings)

    return restore
