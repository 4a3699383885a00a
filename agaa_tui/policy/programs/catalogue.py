"""Finds the rows for a command."""

import re
from collections.abc import Iterable, Sequence

from agaa_tui.policy.parts import Part
from agaa_tui.policy.programs.arguments import read_arguments
from agaa_tui.policy.programs.effects import Pattern
from agaa_tui.policy.programs.invocation import NO_ROW, Invocation
from agaa_tui.policy.programs.rows import Habit, Inquiry, Program, Row, Trait, is_wrapper, names_in

# What a program's name can carry without being another program: `prisma@5`, `python3.12`, `[System.IO.File]`.
_DECORATION = re.compile(r"(?<=.)@.*|\.(?:cmd|com)$|(?<=^\[)system\.")
_VERSIONED = re.compile(r"(python|pypy|pip|ruby|perl|php|node|lua)(?:w|js|[\d.]+)")


class Catalogue:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.inquiries: set[str] = set()
        self._rows: dict[str, Program] = {}
        self._windows_rows: dict[str, Program] = {}
        self._aliases: dict[str, str] = {}
        self._patterns: dict[str, list[Pattern]] = {}
        self._habits: dict[tuple[Trait, str], str] = {}
        for row in rows:
            self._add(row)
        names = [*self._rows, *self._aliases]
        self._stems = {name.rsplit(" ", cut)[0] for name in names for cut in range(1, name.count(" ") + 1)}
        self._globs = [name for name in {*self._rows, *self._patterns} if "*" in name]
        self._any_glob = re.compile(
            "|".join(f"({re.escape(name)})$".replace(r"\*", ".*") for name in self._globs) or "(?!)"
        )

    def _add(self, row: Row) -> None:
        if isinstance(row, Inquiry):
            self.inquiries.update(
                f"{name} {word}" for name in names_in(row.names) for word in row.words.split()
            )
        elif isinstance(row, Habit):
            self._habits |= {(row.trait, name): row.detail for name in names_in(row.names)}
        elif isinstance(row, Pattern):
            for name in names_in(row.names):
                self._patterns.setdefault(name, []).append(row)
        else:
            table = self._windows_rows if row.style == "slash" else self._rows
            for name in names_in(row.names):
                if table.setdefault(name, row) is not row:
                    raise ValueError(f"the catalogue has two rows for {name}")
            self._aliases |= dict.fromkeys(names_in(row.aliases), next(names_in(row.names)))

    def _listed_as(self, program: str) -> str:
        """The name that its rows have, which may be a glob."""
        if program in self._rows or program in self._patterns or program in self._windows_rows:
            return program
        found = self._any_glob.match(program[:200])
        return self._globs[(found.lastindex or 0) - 1] if found else program

    def program_named(self, name: str) -> str:
        name = _DECORATION.sub("", name)
        name = versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name
        return self._aliases.get(name) or self._aliases.get(self._listed_as(name), name)

    def row(self, name: Sequence[str]) -> Program | None:
        return self._rows.get(" ".join(name) if len(name) > 1 else self._listed_as(name[0]))

    def patterns_of(self, program: str) -> Sequence[Pattern]:
        return self._patterns.get(self._listed_as(program), ())

    def habit(self, trait: Trait, name: str) -> str:
        """The detail of that habit, or nothing if the command lacks it."""
        return self._habits.get((trait, name), "")

    def has_subcommands(self, name: str) -> bool:
        return name in self._stems

    def subcommand(self, name: tuple[str, ...], words: Sequence[str]) -> tuple[str, ...] | None:
        """The longer name that these words make, if the catalogue has it."""
        longer = " ".join((*name, *words))
        is_whole = len(words) > 1 or not words[0].startswith("-")
        if is_whole and " " not in words[-1] and (longer in self._rows or longer in self._stems):
            return (*name, " ".join(words))
        return tuple(self._aliases[longer].split()) if longer in self._aliases else None

    def has(self, name: str) -> bool:
        """Whether any row is about this program."""
        program = self._listed_as(self.program_named(name))
        return any(
            program in table for table in (self._rows, self._windows_rows, self._patterns, self._stems)
        )

    def knows(self, name: str) -> bool:
        """Whether it has a row of its own or a pattern that is held, and so is no front for another."""
        program = self.program_named(name)
        is_held = any(pattern.effect.check for pattern in self.patterns_of(program))
        return is_held or program in self._windows_rows or self.row([program]) is not None

    def is_wrapper(self, name: str) -> bool:
        """Whether running other commands is all that this program does."""
        program = self.program_named(name)
        return any(row and is_wrapper(row) for row in (self.row([program]), self._windows_rows.get(program)))

    def has_reading_forms(self, name: str) -> bool:
        """Whether it is a program some of whose forms are complete, and not a word of a shell."""
        program = self.program_named(name)
        rows = [row for name, row in self._rows.items() if row.complete and name.partition(" ")[0] == program]
        rows += filter(None, [self._windows_rows.get(program)])
        return any(row.complete and row.style not in ("cmdlet", "plain") and not row.opens for row in rows)

    def invocation_of(self, part: Part) -> Invocation:
        """A part is read once, and keeps the result."""
        call: Invocation | None = part.__dict__.get("invocation")
        if call is None:
            call = part.__dict__["invocation"] = self._read(part)
        return call

    def _read(self, part: Part) -> Invocation:
        program = self.program_named(part.program)
        usual, windows = self.row([program]), self._windows_rows.get(program)
        if windows is None or (usual and part.shell == "bash"):
            return self._read_by(usual or NO_ROW, part, program)
        call = self._read_by(windows, part, program)
        if usual and any(call.unexplained):  # As for `find . -delete`, where Git's tools come first.
            other, call = call, self._read_by(usual, part, program)
            call.other_reading = other
            call.unexplained[:0] = other.unexplained
        return call

    def _read_by(self, row: Program, part: Part, program: str) -> Invocation:
        call = Invocation(part, program, self)
        call.rows = [row]
        read_arguments(call)
        return call
