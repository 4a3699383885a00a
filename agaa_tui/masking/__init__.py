"""Hides the secrets in a command before it is stored, logged or sent.

Four finders each give the spans that they take for secrets: values with a telling name, the password
arguments of known programs, text of a known shape, and the contents of a file of secrets. Each runs in
linear time, since masking precedes every click. Variables and further commands always stay in sight.
"""

from collections.abc import Iterable

from agaa_tui.masking import arguments, contents, named, shapes
from agaa_tui.masking.values import Span

MASK = "***"


def mask_secrets(text: str) -> str:
    return _masked(text, ())


def mask_diff(diff: str) -> str:
    """A unified diff with its `---` and `+++` lines, which say whose contents follow."""
    return _masked(diff, contents.values_in_diff(diff))


def mask_arguments(text: str) -> str:
    """A tool's arguments, as JSON."""
    return _masked(text, contents.values_in_arguments(text))


def mask_typed(text: str) -> str:
    """What the agent types to a running command."""
    return _masked(text, contents.typed_secrets(text))


def _masked(text: str, known: Iterable[Span]) -> str:
    found = (span for finder in (named, arguments, shapes, contents) for span in finder.secrets_in(text))
    pieces: list[str] = []
    done = 0
    for start, end in sorted([*known, *found]):
        if start > done or not pieces:
            pieces += (text[done:start], MASK)
        done = max(done, end)
    return "".join(pieces) + text[done:]
