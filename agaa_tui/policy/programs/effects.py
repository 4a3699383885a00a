"""What a command does, in the few words that the guard, safe mode, the rules and the summary share."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import NO_PLACE, Place

if TYPE_CHECKING:
    from agaa_tui.policy.programs.invocation import Invocation

Verb = Literal[
    # The target is a path.
    "names",  # Learns that it exists, or its size, and nothing of what is in it.
    "uses",  # Opens it without being known to print it, as `cmp` or `ssh -i` does.
    "reads",  # Prints or copies what is in it. A copy has `to`.
    "writes",
    "deletes",
    "moves",  # Takes it away, to `to` if that is known.
    "runs",  # Runs it as a script. The target INPUT is what is piped in.
    "handles",  # Is given this word, which may be a path, and nothing says what it does with it.
    "starts",  # Starts it as a program. Every command first has this effect on its own name, as written.
    # The target is other text, or nothing.
    "evaluates",  # Runs this text as code. A command line is read in turn, if `language` names its shell.
    "prints",  # The value of this environment variable, or of those that match this glob.
    "fetches",  # From this address, into `to` if it saves it.
    "sends",  # Something leaves the machine for good. For a push, the target is the branch.
    "acts",  # Anything else, which `check`, `tag` and `says` describe.
]
LOOKS = frozenset({"names", "uses", "reads"})
CHANGES = frozenset({"writes", "deletes", "moves"})
ON_PATHS = LOOKS | CHANGES | {"runs", "handles", "starts"}

# Tags that the guard treats apart.
CHECKED = "checked"  # The line has learnt whether the path exists, or has made it a folder.
UNSHOWN = "unshown"  # A handled path that is never printed, such as a key to log in with.
SEARCH = "search"  # A recursive read that prints only what matches, and does not ask for secrets.
WITHIN = "within"  # The file that a copy or move writes, if its destination is a folder.
ONTO_ONE_NAME = "onto one name"  # Many files are moved here, and overwrite each other if it is no folder.
ADDS_NO_TEXT = "adds no text"  # A write that only formats or removes a file, or changes its permissions.
REDIRECT = "redirect"  # The shell opens the file, for `<`, `>` or `>>`.
MOUNTED = "mounted"  # A folder that a container is given: as `uses` if read-only, else as `handles`.

NOTHING = Word("")
HERE = Word(".")
INPUT = Word("-")
EVERY_VARIABLE = Word("*")
UNKNOWN_FILES = Word("$(the files it is given)", computed=True)


class Effect(Struct, frozen=True):
    verb: Verb
    target: Word = NOTHING
    recursive: bool = False  # If the target is a folder, all that is in it.
    replaces: bool = False  # What the target held is discarded, or what `to` held.
    to: Word | None = None
    language: str = ""  # Of what it runs or evaluates: a shell, `python`, `javascript`, `sql` or unknown.
    arguments: tuple[str, ...] = ()  # What a script is given, such as the targets for a Makefile.
    tag: str = ""  # Its kind, for whoever treats that kind apart: `deploy`, `push`, `install`, `discard`.
    check: str = ""  # The guard's check that holds it, wherever it happens.
    says: str = ""  # With `check` or for `sends`, the whole reason. Else words for the verb: `unpacks into`.

    # The catalogue leaves these out. They are filled in, like the variables, when a whole line is read.
    place: Place = NO_PLACE
    destination: Place = NO_PLACE
    by: "Invocation | None" = None
    span: tuple[int, int] | None = None

    def when(self, text: str) -> "list[Pattern]":
        """Rows that give this effect to commands. rows.py explains the notation."""
        return [Pattern(names, patterns, self) for names, patterns in entries(text)]


class Pattern(NamedTuple):
    names: str
    patterns: str
    effect: Effect


def entries(text: str) -> Iterator[tuple[str, str]]:
    """The two sides of each `names: rest` in a table. Both may go on in the next line, names after a `|`."""
    _, *pieces = re.split(r"(?m)^ *(\S.*?):(?: |$)", re.sub(r"\|\n *", "|", text))
    return zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True)


def held(check: str, says: str, tag: str = "") -> Effect:
    """An act that is on the guard's list."""
    return Effect("acts", check=check, says=says, tag=tag)
