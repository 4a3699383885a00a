"""What a wrapper runs, and the reading of a wrapper's own options."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from agaa_tui.model import Shell
from agaa_tui.policy.parts import Word

OUT_OF_REACH = 1_000_000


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
    package: bool = False  # The first word may carry a version: `prisma@5`.


def skip_options(words: Sequence[Word], at: int, valued: Collection[str]) -> tuple[int, dict[str, Word]]:
    """The index of the first operand from `at` on, and the options before it. `valued` ones take a value."""
    found: dict[str, Word] = {}
    while at < len(words) and (text := words[at].text).startswith("-"):
        word = words[at]
        at += 1
        if text == "--":
            break
        name, equals, value = text.partition("=")
        if not text.startswith("--") and name not in valued:
            name, value = _cluster(text, valued, found)
            equals = ""
        if name in valued and not value and not equals and at < len(words):
            found[name] = words[at]
            at += 1
        else:
            found[name] = Word(value, word.computed)
    return at, found


def _cluster(text: str, valued: Collection[str], found: dict[str, Word]) -> tuple[str, str]:
    """In `-itu0`, notes `-i` and `-t`, and gives `-u` with its value."""
    for index, letter in enumerate(text[1:], 2):
        if f"-{letter}" in valued:
            return f"-{letter}", text[index:]
        found[f"-{letter}"] = Word("")
    return text, ""


def joined(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
