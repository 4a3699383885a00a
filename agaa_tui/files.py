"""The one way to write a file, and to turn what a user's file holds into text."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path

PRIVATE = 0o600
REPLACE_PAUSES = (0.02, 0.05, 0.1, 0.2)  # Seconds between tries while another program has the file open.


class FileInUse(PermissionError):
    """Windows does not replace a file that another program has open."""


def write_atomically(
    path: Path,
    content: bytes,
    *,
    mode: int = PRIVATE,
    durable: bool = True,
    before_replacing: Callable[[], object] = lambda: None,
) -> None:
    """Leaves the file either as it was or whole. A link at `path` is replaced, never written through.

    Raises OSError. Without `durable` it is quicker, but a power cut may lose the new contents.
    `before_replacing` can raise, to stop at the last moment.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".agaa-draft-{os.urandom(6).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE)) as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if mode != PRIVATE:
            draft.chmod(mode)
        for pause in (0, *REPLACE_PAUSES):
            time.sleep(pause)
            before_replacing()
            try:
                return os.replace(draft, path)
            except PermissionError as error:
                refusal = FileInUse(error.errno, error.strerror, str(path))
        raise refusal
    finally:
        draft.unlink(missing_ok=True)


def mode_of(path: Path, if_missing: int = PRIVATE) -> int:
    """The permissions that a user's file must keep when we write it anew."""
    return path.stat().st_mode & 0o7777 if path.exists() else if_missing


def encoding_of(start: bytes) -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell save, going by a file's first four bytes."""
    return json.detect_encoding(start)


def text_of(content: bytes, errors: str = "strict") -> str:
    """Without its byte order mark."""
    return content.decode(encoding_of(content), errors)
