"""Locks between processes. The system frees a lock when its holder dies."""

import os
from pathlib import Path

from filelock import FileLock, Timeout


class Lock:
    """A lock that notices when its file is deleted, as cleaners of temporary folders do."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = FileLock(path, mode=0o600, thread_local=False)
        self._inode: int | None = None

    def hold(self) -> bool:
        """Takes the lock, or checks that it is still ours. False if another has it. Raises OSError."""
        if self._lock.is_locked and self._inode == self._inode_now():
            return True
        self.release()
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        self._inode = self._inode_now()
        return self._inode is not None

    def release(self) -> None:
        self._lock.release(force=True)

    def _inode_now(self) -> int | None:
        try:
            return os.stat(self._path).st_ino
        except FileNotFoundError:
            return None
