"""The copy of a run's session rules, which the next start offers back."""

import logging
from collections.abc import Sequence

import msgspec

from agaa_tui.model import Rule
from agaa_tui.store.paths import Paths, private_file

log = logging.getLogger(__name__)

FILE = "session-rules.json"


def read_kept_rules(paths: Paths) -> tuple[Rule, ...]:
    try:
        return msgspec.json.decode((paths.state / FILE).read_bytes(), type=tuple[Rule, ...])
    except FileNotFoundError:
        return ()
    except (OSError, ValueError, msgspec.DecodeError) as error:
        log.warning("The session rules of the last run cannot be read: %s", error)
        return ()


def keep_rules(paths: Paths, rules: Sequence[Rule]) -> str:
    """What went wrong, if anything did."""
    file = paths.state / FILE
    try:
        draft = private_file(file.with_suffix(".draft"))
        draft.write_bytes(msgspec.json.encode(rules))
        draft.replace(file)
    except OSError as error:
        return f"Session rules cannot be kept for the next start: {file}: {error.strerror}."
    return ""
