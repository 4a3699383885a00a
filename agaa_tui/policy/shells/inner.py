"""What a wrapper runs, and why it may not be readable."""

from collections.abc import Sequence

from msgspec import Struct

from agaa_tui.model import Shell
from agaa_tui.policy.parts import Word

OUT_OF_REACH = 1_000_000
MISQUOTED = 'here \\" does not escape a quote, so a path can turn into the root of the drive'


class Unreadable(Exception):
    def __init__(self, reason: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(reason)
        self.reason, self.span = reason, span


class ForeignSyntax(Unreadable):
    """This shell would refuse the whole line and run none of it."""


class Inner(Struct, frozen=True, kw_only=True):
    """Either the words of a command, or a command line to be read again."""

    words: tuple[Word, ...] = ()
    script: str | None = None
    shell: Shell | None = None  # None is the wrapper's own.
    reach: int = OUT_OF_REACH  # A prefix of this many of the wrapper's words names it too.
    folder: Word | None = None
    assignments: tuple[tuple[str, Word], ...] = ()
    elsewhere: bool = False
    more_arguments: bool = False
    fed_by_wrapper: bool = False
    passes_input: bool = True
    same_shell: bool = False  # Its `cd` outlasts it.
    later: bool = False  # It runs after the rest of the line, with the variables as they are then.
    misquoted: bool = False  # Its quotes reach Windows as `\"`, which escapes nothing there.
    package: bool = False  # The first word may carry a version: `prisma@5`.


def joined(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
