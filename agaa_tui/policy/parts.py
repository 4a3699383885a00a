"""What the shell readers give the guard: one simple command at a time, in any shell."""

import re
from collections.abc import Sequence

from msgspec import Struct

from agaa_tui.model import Shell

Scope = tuple[int, ...]  # The branches and subshells around a place in the line, outermost first.

_SET_BY_SHELLS = ("_", "REPLY")
_NOWHERE = {
    "bash": ("/dev/null", "/dev/stderr", "/dev/stdout"),
    "powershell": ("$null", "nul"),
    "cmd": ("nul", "nul:"),
}


class Word(Struct, frozen=True):
    """An argument without its quotes. Expansions stay as written: `$HOME/x`, `%TEMP%`, `$(pwd)`."""

    text: str
    computed: bool = False  # Holds a variable, substitution or expression that the shell would expand.
    wildcard: bool = False  # Holds a glob that would be expanded.
    appended: bool = False  # The target of `>>`.
    expression: bool = False  # PowerShell code, such as `'a' + $b`, rather than text with variables in it.
    continues_list: bool = False  # Follows a comma in a cmdlet's argument, as `b` in `-Path a, b`.


class Part(Struct, frozen=True, kw_only=True, dict=True):
    """A program and its arguments, with wrappers such as `env`, `xargs` and `sh -c` already opened."""

    shell: Shell
    program: str  # Base name in lower case, without .exe; a PowerShell alias is its cmdlet. May be empty.
    words: tuple[Word, ...]  # The program as written, then its arguments.
    span: tuple[int, int]  # Where it, or the wrapper that holds it, stands in the whole command.
    folder: str | None = "."  # Where it runs: relative to the workspace, absolute or `~/…`; None if unknown.
    assignments: tuple[tuple[str, Word], ...] = ()
    writes: tuple[Word, ...] = ()  # Targets of output redirects.
    reads: tuple[Word, ...] = ()  # Sources of input redirects.
    stdin: str | None = None  # A heredoc, here-string or piped `echo`.
    fed_by: tuple["Part", ...] = ()  # Earlier stages of its pipe, and the `find` that runs it with `{}`.
    substituted: tuple["Part", ...] = ()  # Commands whose output becomes part of its arguments.
    more_arguments: bool = False  # `xargs` or `find -exec` adds arguments from `fed_by`.
    elsewhere: bool = False  # Runs on another machine or in a container, where no path is the workspace.


def with_text(word: Word, text: str) -> Word:
    return Word(text, word.computed, word.wildcard)


class Binding(Struct, frozen=True):
    """The values that an assignment or a loop gives to a variable."""

    name: str  # Without its `$`; in lower case where the shell ignores case.
    values: tuple[Word, ...]
    sources: tuple[Part, ...]  # Commands whose output is among the values.
    items: tuple[Part, ...]  # The commands that PowerShell's `$_` comes from at this place.
    position: int  # How many commands of the line come before it.
    loop: bool = False
    scope: Scope = ()

    def is_sure_in(self, scope: Scope) -> bool:
        """Whether it was made in this scope or one around it, and so is not skipped or overwritten unseen."""
        return scope[: len(self.scope)] == self.scope and self.name not in _SET_BY_SHELLS


def spelled_arguments(part: Part) -> str:
    """For matching against a pattern: joined by spaces, with `_` for the white space within a word."""
    return " ".join(re.sub(r"\s", "_", word.text) for word in part.words[1:])


def stages(parts: Sequence[Part]) -> list[Part]:
    """The commands of a pipe, without those that stand in their arguments and script blocks."""
    nested = {id(inner) for part in parts for inner in part.substituted}
    return [part for part in parts if id(part) not in nested]


def is_nowhere(target: Word, shell: Shell) -> bool:
    """Whether a redirect to this target writes no file."""
    return (target.text if shell == "bash" else target.text.lower()) in _NOWHERE[shell]
