"""The notation of the catalogue. A family's file is a list of these rows.

A `Program` says how a command's arguments are read, and what each stands for:

    Program("cp", "-fv -r|-R|--recursive -t|--target-directory=writes", "reads* writes", recursive="-r")

    names      Commas divide them, and `|` gives alternatives for a word: `git stash list|show, git log`.
               A program's name may have a `*`, as in `create-*`.
    flags      `-fv` is two switches, `-#` a number as in `head -5`, and `|` joins the names of one flag.
               `-n=` takes a value, `-o=writes` a value with that role, and `--arg==` two values.
    operands   A role for each, in order. `reads*` is any number, `reads+` at least one, `reads!` just one.
               A cmdlet's operands name its parameters in place of roles: `-Path -Value*`.

A role that is a verb of effects.py gives that effect on the value: `names`, `uses`, `reads`, `writes`,
`deletes`, `moves`, `runs`, `prints` and `fetches`. The others are:

    replaces             It writes the file, and discards what that held.
    bash, powershell     A command line for that shell.
    folder               The folder that it works in.
    pattern, prose       No path. A flag takes such a value even if it starts with a dash.
    tool                 The program that a row with `launches` starts, as in `python -m pip`.
    private              A path that it may change, and never prints.
    command              This word and all after it are another command, which the row's `opens` finds.
                         For a flag, the words up to `;`, as after `find -exec`.
    any other word       A value for `does` to look at. With a shape of that name, it must have that shape.

`table` writes several programs as lines of `names: flags operands`, and `where` sets their other fields.

`Effect.when` gives an effect to the commands that fit a pattern, in lines of `programs: patterns`. The reason
is the words that fitted, followed by what the effect says. A rehearsal fits no pattern, and any other use
fits an empty one. Commas divide patterns, and in each:

    stack rm             These subcommands, first and in order. Flags and their values may stand between.
    a|b, delete-*        Alternatives and globs, in lower case.
    ...                  Any words before the next one.
    -f|--force, /s       The flag is present, in any place, cluster or abbreviation.
    !-n, !list           This flag or word is absent.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.policy.parts import Word, spelled_arguments
from agaa_tui.policy.programs.effects import Effect, Pattern, entries
from agaa_tui.policy.shells.inner import Inner

if TYPE_CHECKING:
    from agaa_tui.policy.programs.invocation import Invocation

Style = Literal[
    "dash",  # `-rf`, `--force`, `--output=x`
    "word",  # `-name x`: one dash before a whole word, and no clusters
    "slash",  # `/s/q`, `/c:x`. In PowerShell and cmd, such a row comes before a `dash` row of the same name.
    "cmdlet",  # `-Recurse`, in any case and however shortened
    "plain",  # No flags at all, as for a method
]
Effects = Iterator[Effect]
Shape = str | Callable[[str], object]  # A regular expression for the whole value, or a test.


class Program(Struct, frozen=True):
    names: str
    flags: str = ""
    operands: str = ""
    style: Style = "dash"
    aliases: str = ""  # Other names for the first one, with all its subcommands and patterns: `gsed`.
    options: str = ""  # Flags that stand before a subcommand, as in `git -C api log`.
    instead: str = ""  # Flags that take the place of the first operand, as in `grep -e x`.
    shapes: Mapping[str, Shape] = {}

    # What it does, besides what its roles say.
    does: "Callable[[Invocation], Iterable[Effect]] | None" = None  # Also asked about its subcommands.
    opens: "Callable[[Invocation], Iterable[Inner]] | None" = None  # The commands that it is a wrapper for.
    recursive: bool | str = False  # Always, or with these flags, its roles take in all that is in a folder.
    remote: bool = False  # What is piped into it goes to another machine.
    piped: bool = False  # Given no path, it takes its paths from the pipe.
    rehearses: bool = False  # With --dry-run or --help it changes nothing, as a cmdlet with -WhatIf.
    launches: bool | str = False  # Its first operand may be a program, except for these: `python -m pip`.

    # Whether it does nothing but its effects, if all its arguments are explained: always, if it fits one of
    # these patterns, or if this test says so. Only such a command can run in safe mode.
    complete: "bool | str | Callable[[Invocation], object]" = False
    gentle: bool = False  # None of its flags writes or runs anything, so a file named `-x` does no harm.

    # For a later command that takes its files from this one's output.
    lists: "Callable[[Invocation], list[Word]] | None" = None  # Globs for the files that it may print.
    only_names: tuple[str, str] | None = None  # Arguments with which it prints only names, and their look.
    selects: str | None = None  # It is a filter. With these arguments, it passes on names unchanged.
    narrows: "Callable[[Invocation], str | None] | None" = None  # The only name that such a filter lets pass.


class Table(list[Program]):
    def where(self, **traits: object) -> list[Program]:
        """The same rows, each with these fields."""
        return [replace(row, **traits) for row in self]


def table(text: str) -> Table:
    """Rows as lines of `names: flags operands`. A cmdlet's operands are written without their dash."""
    rows = Table()
    for names, usage in entries(text):
        flags = [word for word in usage.split() if not word[0].isalpha()]
        operands = [f"-{word}" if word[0].isupper() else word for word in usage.split() if word[0].isalpha()]
        rows.append(Program(names, " ".join(flags), " ".join(operands)))
    return rows


class Inquiry(NamedTuple):
    """With just one of these words, such as `--version`, these commands only tell about themselves.

    A `*` in a name stands for any subcommand.
    """

    names: str
    words: str


Trait = Literal[
    "subcommands",  # Its name says little without a subcommand, or without as many as `detail` says.
    "last subcommand",  # No subcommand follows this one, though one would in other programs.
    "interprets",  # It runs whatever code it is given.
    "only reads",  # Whatever its flags.
    "one job",  # It does the same kind of thing whatever its arguments, but for its stronger flags.
    "by argument",  # One more word makes it change things. A program with complete rows needs no such habit.
    "needs operand",  # Without one it installs what the project lists, and with one anything.
    "takes actions",  # Each further word is another target, package or change.
    "idle",  # Beside a command that has a rule, it needs none.
    "filters",  # In a pipe and given no file, it needs no rule.
    "mode",  # A flag of `detail` that comes first is part of its name.
    "restrained",  # The words of `detail` keep it from doing more.
    "stronger",  # The flags of `detail` make it do more. The name may be any word or two of a prefix.
    "diverts",  # A word that matches `detail` names another program to run, or another target.
]


class Habit(NamedTuple):
    """What decides how many words a rule's prefix needs, and which further words it covers."""

    trait: Trait
    names: str
    detail: str = "1"


Row = Program | Pattern | Inquiry | Habit


def spelled(pattern: str, shell: str = "") -> "Callable[[Invocation], bool]":
    """A test of all the arguments, joined by spaces, against a regular expression, in one shell or any."""
    return lambda call: (
        shell in ("", call.part.shell) and bool(re.fullmatch(pattern, spelled_arguments(call.part)))
    )


def is_wrapper(row: Program) -> bool:
    """Whether running other commands is all that it does."""
    return row.opens is not None and ("command" in row.operands or row.style == "cmdlet")


def names_in(names: str) -> Iterator[str]:
    for name in filter(str.strip, names.split(",")):
        yield from map(" ".join, product(*(word.split("|") for word in name.split())))


class Flag(NamedTuple):
    names: tuple[str, ...]
    role: str  # Of its value. Empty for a switch.
    values: int


@cache
def flags_in(notation: str, style: Style) -> dict[str, Flag]:
    """Each flag by each of its names, which are in lower case where the style ignores case."""
    table: dict[str, Flag] = {}
    for entry in notation.split():
        spelled, signs, role = re.split("(=+)", entry) if "=" in entry else (entry, "", "")
        spelled = spelled.lower() if style in ("slash", "cmdlet") else spelled
        is_cluster = style == "dash" and re.fullmatch(r"-[^-|]+", spelled)
        for names in [f"-{letter}" for letter in spelled[1:]] if is_cluster else [spelled]:
            flag = Flag(tuple(names.split("|")), (role or "text") if signs else "", len(signs))
            table |= dict.fromkeys(flag.names, flag)
    return table
