"""What the hook answered by itself, kept until the next instance has told the user."""

import contextlib
from pathlib import Path
from typing import Literal, get_args

from agaa_tui.masking import mask_secrets
from agaa_tui.store.paths import Paths, private_file
from agaa_tui.text import shorten

Got = Literal["allowed", "asked", "denied"]


def notes_file(paths: Paths) -> Path:
    return paths.state / "hook-meanwhile"


def note(paths: Paths, got: Got, subject: str) -> None:
    """One line for each call, in one write, since several hooks can run at once."""
    shown = shorten(" ".join(mask_secrets(subject[:10_000]).split()), 60) if got == "asked" else ""
    with contextlib.suppress(OSError), private_file(notes_file(paths)).open("ab") as file:
        file.write(f"{got} {shown}\n".encode())


def take_news(paths: Paths) -> str:
    """What happened since the last time that this was asked. Empty if nothing did."""
    try:
        # Moved first, so that a line that is added meanwhile waits for the next time.
        taken = notes_file(paths).replace(notes_file(paths).with_suffix(".told"))
        notes = [line.partition(" ") for line in taken.read_text("utf-8", "replace").splitlines()]
        taken.unlink()
    except OSError:
        return ""
    allowed, asked, denied = ([shown for got, _, shown in notes if got == each] for each in get_args(Got))
    parts = [
        asked and f"told Antigravity to ask you about {_calls(asked, 'held ')} (the last: {asked[-1]})",
        denied and f"denied {_calls(denied)}",
        allowed and f"let {_calls(allowed)} through that may have changed something",
    ]
    told = ", and ".join(part for part in parts if part)
    return told and f"While agaa-tui was not running, the hook {told}. The history has them."


def _calls(calls: list[str], kind: str = "") -> str:
    return f"{len(calls):,} {kind}call{'s' * (len(calls) != 1)}"
