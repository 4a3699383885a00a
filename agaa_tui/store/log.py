"""The log file: rotating, for its owner alone, with secrets masked and page text escaped."""

import contextlib
import logging
import os
from pathlib import Path

from agaa_tui.store.paths import Paths, private_file
from agaa_tui.text import mask_secrets, shorten, visible

MAX_BYTES = 1_000_000
OLD_FILES = 3
MAX_MESSAGE = 4_000
LOCK_WAIT = 0.5


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = shorten(mask_secrets(record.getMessage()[: 2 * MAX_MESSAGE]), MAX_MESSAGE)
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"]
        if record.exc_info:
            # Indented, so that no text in an exception can pass for an entry.
            trace = mask_secrets(self.formatException(record.exc_info))
            lines += (f"    {shorten(line, MAX_MESSAGE)}" for line in trace.split("\n"))
        return "\n".join(map(visible, lines))


class _LogFile(logging.Handler):
    """Shared by all instances. It is open only during a write, since Windows cannot rename an open file."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file
        self.addFilter(lambda record: record.name != "filelock")  # It logs while we take the lock.

    def emit(self, record: logging.LogRecord) -> None:
        from filelock import FileLock, Timeout

        try:
            entry = f"{self.format(record)}\n".encode(errors="backslashreplace")
        except Exception as error:
            entry = f"An entry at {record.pathname}:{record.lineno} could not be made: {error!a}\n".encode()
        lock = FileLock(self._file.with_suffix(".lock"), mode=0o600)
        # A log that cannot be written must not print over the interface.
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            private_file(self._file)
            with contextlib.suppress(Timeout):
                held.enter_context(lock.acquire(LOCK_WAIT, poll_interval=0.002))
            # While an editor has the file open, it grows past the limit and nothing is lost.
            with contextlib.suppress(OSError):
                if lock.is_locked and self._file.stat().st_size + len(entry) > MAX_BYTES:
                    self._rotate()
            with private_file(self._file).open("ab") as file:
                file.write(entry)

    def _rotate(self) -> None:
        names = [f"{self._file}.{age}" for age in range(OLD_FILES + 1)]
        self._file.replace(names[0])  # First, so that the older files stay if this fails.
        for age in reversed(range(OLD_FILES)):
            with contextlib.suppress(FileNotFoundError):
                os.replace(names[age], names[age + 1])


def start_logging(paths: Paths) -> None:
    """Sends our entries, and the warnings of libraries, to the log file in place of any earlier one."""
    root = logging.getLogger()
    for earlier in [handler for handler in root.handlers if isinstance(handler, _LogFile)]:
        root.removeHandler(earlier)
        earlier.close()
    handler = _LogFile(paths.log)
    handler.setFormatter(_SafeFormatter())
    root.addHandler(handler)
    logging.getLogger("agaa_tui").setLevel(logging.DEBUG if os.environ.get("AGAA_DEBUG") else logging.INFO)
