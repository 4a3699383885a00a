"""The session rules, in a file that every instance shares and that outlasts them all."""

import contextlib
import logging
from collections.abc import Collection, Sequence

import msgspec
from filelock import FileLock

from agaa_tui.files import write_atomically
from agaa_tui.model import Rule
from agaa_tui.store.paths import Paths, private_file

log = logging.getLogger(__name__)

FILE = "session-rules.json"
MOST_OFFERED = 500  # Past this, the oldest go. A hold rule never does.
LOCK_WAIT = 0.5  # Seconds.


def read_kept_rules(paths: Paths) -> tuple[Rule, ...]:
    try:
        return msgspec.json.decode((paths.state / FILE).read_bytes(), type=tuple[Rule, ...])
    except FileNotFoundError:
        return ()
    except (OSError, ValueError, msgspec.DecodeError) as error:
        log.warning("The session rules of the last run cannot be read: %s", error)
        return ()


class KeptRules:
    """Writes only what this instance has changed, so that the rules of the others stay."""

    def __init__(self, paths: Paths) -> None:
        self._paths, self._file = paths, paths.state / FILE
        self._stamp: object = None
        self._known: set[Rule] = set()

    def news(self) -> list[Rule]:
        """The rules that others have added since the last call. All of them, the first time."""
        before, self._stamp = self._stamp, None
        with contextlib.suppress(OSError):
            status = self._file.stat()
            self._stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
        if self._stamp == before:
            return []
        rules, known = read_kept_rules(self._paths), self._known
        self._known = set(rules)
        return [rule for rule in rules if rule not in known]

    def change(self, added: Sequence[Rule], removed: Collection[Rule] = ()) -> str:
        """What went wrong, if anything did."""
        try:
            with FileLock(private_file(self._file.with_suffix(".lock")), timeout=LOCK_WAIT, mode=0o600):
                rules = [rule for rule in (*read_kept_rules(self._paths), *added) if rule not in removed]
                too_old = set([rule for rule in rules if rule.action != "hold"][:-MOST_OFFERED])
                kept = [rule for rule in dict.fromkeys(rules) if rule not in too_old]
                write_atomically(self._file, msgspec.json.encode(kept), durable=False)
        except OSError as error:
            return (
                f"Session rules cannot be kept for the next start: {self._file}: {error.strerror or error}."
            )
        self._known = self._known.union(added).difference(removed)
        return ""
