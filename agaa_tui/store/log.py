"""The log file: rotating, for its owner alone, with secrets masked and page text escaped."""

import contextlib
import logging
import os
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from agaa_tui.store.paths import Paths, private_file
from agaa_tui.text import mask_secrets, shorten, visible

MAX_BYTES = 1_000_000
OLD_FILES = 3
MAX_MESSAGE = 4_000


class _SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = shorten(mask_secrets(record.getMessage()[: 2 * MAX_MESSAGE]), MAX_MESSAGE)
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"]
        if record.exc_info:
            # Indented, so that no text in an exception can pass for an entry.
            trace = mask_secrets(self.formatException(record.exc_info))
            lines += (f"    {shorten(line, MAX_MESSAGE)}" for line in trace.split("\n"))
        return "\n".join(map(visible, lines))


class _LogFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        private_file(Path(self.baseFilename))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """A log that cannot be written must not print over the interface."""

    def close(self) -> None:
        with contextlib.suppress(OSError):
            super().close()


def start_logging(paths: Paths) -> None:
    """Sends our entries, and the warnings of libraries, to the log file in place of any earlier one."""
    root = logging.getLogger()
    for earlier in [handler for handler in root.handlers if isinstance(handler, _LogFile)]:
        root.removeHandler(earlier)
        earlier.close()
    handler = _LogFile(paths.log, maxBytes=MAX_BYTES, backupCount=OLD_FILES, encoding="utf-8", delay=True)
    handler.setFormatter(_SafeFormatter())
    root.addHandler(handler)
    logging.getLogger("agaa_tui").setLevel(logging.DEBUG if os.environ.get("AGAA_DEBUG") else logging.INFO)
