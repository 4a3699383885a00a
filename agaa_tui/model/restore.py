"""What changed in a workspace between restore points, and how it is taken back.

A path is relative to its workspace, with `/`. It is untrusted text, and holds lone surrogates if the
file's name is not valid UTF-8.
"""

from typing import Literal

from msgspec import Struct

Change = Literal["added", "changed", "deleted"]


class FileChange(Struct, frozen=True):
    path: str
    change: Change
    lines_added: int = 0
    lines_removed: int = 0
    lines_lost: int = 0  # Removed lines that git does not have. Counted only on request.
    no_copy: str = ""  # Why it cannot be undone, such as "it is larger than 25 MB".
    is_back: bool = False  # At the latest point, the file was again as before the step.
    lines_reworked: int = 0  # Of the lost lines, those that one edit of the agent wrote and another replaced.
    in_git: bool = False  # Git has the file as it was. Like the lost lines, it is looked up only on request.
    before: bytes = b""  # Digests of the contents. Empty if there was no file, or there is no copy.
    after: bytes = b""
    sizes: tuple[int, int] | None = None  # Of an overwritten binary file: its bytes in use, before and after.


class Step(Struct, frozen=True, kw_only=True):
    """What changed from one restore point to the next."""

    id: int
    time: float  # Of its latest change, in seconds since the epoch.
    workspace: str
    subject: str = ""  # The request that was let through just before, with its secrets masked.
    row: int = 0  # That request's row in the history.
    is_undo: bool = False
    files: tuple[FileChange, ...] = ()


class Cover(Struct, frozen=True):
    """Whether a workspace has undo. With `failed`, rules approve no change there."""

    state: Literal["full", "partly", "none", "copying", "failed"]
    why: str = ""  # A sentence. If the state is `full`, it names the folders that are never copied.
    done: int = 0  # While copying, this many files of `total` have been read.
    total: int = 0
    has_worktrees: bool = False  # Other checkouts of its git repository, which its points do not hold.


class UndoFile(Struct, frozen=True):
    path: str
    action: Literal["put back", "bring back", "remove", "leave"]  # To bring back is for a deleted file.
    why: str = ""  # Why it is left alone.
    changed_again: bool = False  # What was changed after the step goes too.


class UndoPlan(Struct, frozen=True, kw_only=True):
    """What an undo will do, or has done. Files that are already as they were are not listed."""

    workspace: str
    steps: tuple[int, ...]  # Those that are taken back, oldest first.
    title: str  # Such as "undo 7". It becomes the subject of the undo's own step.
    note: str = ""  # What the preview must add, such as that the user's own edits go too.
    files: tuple[UndoFile, ...] = ()
    # For each path, folders included: what was there at the preview, and what is to be there.
    moves: tuple[tuple[str, bytes, bytes], ...] = ()
    step: int = 0  # Once it is done, the step that undoes it.

    @property
    def left_alone(self) -> tuple[UndoFile, ...]:
        return tuple(file for file in self.files if file.action == "leave")
