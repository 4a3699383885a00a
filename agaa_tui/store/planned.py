"""A change to a file of Antigravity's or the user's, which is planned and shown before it is made."""

import os
from pathlib import Path

from msgspec import Struct

from agaa_tui.files import PRIVATE, mode_of, write_atomically
from agaa_tui.model import Refused


class PlannedChange(Struct, frozen=True):
    """A file's text before and after. None stands for a file that is not there."""

    path: str
    before: str | None
    after: str | None
    copy_of: str = ""  # The text that a new file starts from.

    def check_unchanged(self, current: str | None) -> None:
        """The user may have edited the file while we waited for their yes."""
        if current != self.before:
            raise Refused(f"{self.path} has changed in the meantime. Run the command again.")


def read_text(path: str | Path) -> str | None:
    """Keeps every byte, also those that are not UTF-8. Raises Refused."""
    try:
        return Path(path).read_bytes().decode(errors="surrogateescape") if os.path.isfile(path) else None
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}") from None


def write_text(path: str | Path, text: str | None, mode: int | None = None) -> None:
    """None removes the file. By default a file keeps its mode, and a new one is private. Raises Refused."""
    file = Path(path)
    try:
        if text is None:
            file.unlink(missing_ok=True)
            return
        mode = mode or mode_of(file, if_missing=0o700 if text.startswith("#!") else PRIVATE)
        write_atomically(file, text.encode(errors="surrogateescape"), mode=mode)
    except OSError as error:
        raise Refused(f"{path} cannot be changed: {error.strerror}") from None
