"""The notation for a program's reading forms, and the matching of arguments against one.

Flags are written `-al` (the switches -a and -l), `--all`, `-#` (a number, as in `head -5`), `-n=` (takes
any text) and `-f=path` (takes a value of that role). `--arg=pair` takes two words.
`/s` is a switch of a Windows program. A flag that is
not listed is refused, and so is a shortened one. Operands are roles in order; `path*` is any number,
and `key!` must be given.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agaa_tui.policy.programs.scripts import awk_only_prints, query_only_prints, sed_only_prints
from agaa_tui.policy.safe.arguments import Argument, NotSafe, only_known_later
from agaa_tui.policy.secrets import is_plain_key
from agaa_tui.text import shorten

# Roles whose values must have a certain shape. `path`, `glob`, `revision`, `pattern` and `text` take any.
_SHAPES: dict[str, Callable[[str], object]] = {
    "sed": sed_only_prints,
    "awk": awk_only_prints,
    "query": query_only_prints,
    "name": re.compile(r"(?![a-z+]+://)[\w@*][\w@./:=,~^*+\[\]-]*|\.(?:/[\w./]*)?").fullmatch,
    "package": re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*(?:@[\w.^~*-]+)?").fullmatch,  # Not a repository to clone.
    "columns": re.compile(r"[auxwf]+|\d+").fullmatch,  # With `e`, ps prints each process's environment.
    "key": is_plain_key,
    "endpoint": re.compile(
        r"/?(?:repos|search|users|orgs)/[\w./{}?&=,+:%-]+|/?(?:user|rate_limit)"
    ).fullmatch,
    "get": re.compile("GET").fullmatch,
    "dotted": re.compile(r"(?i)(?!.*(?:token|secret|passw|header))\w+\.[\w./-]+").fullmatch,
    "format": re.compile(r"\+.*").fullmatch,
    "number": re.compile(r"[\d.]+[smh]?").fullmatch,
    "display": re.compile(r"(?i)(?:core\.quotepath|color\.\w+)=\w+").fullmatch,
    "output": re.compile(r"(?s)(?![\w-]*file\b).*").fullmatch,
}


class Form(NamedTuple):
    """One way to call a program that only reads."""

    flags: str = ""
    operands: str = ""
    needs: str = ""  # One of these flags must be given, as `--list` for `git branch NAME`.
    gentle: bool = False  # No flag of the program writes or runs anything, so a file named `-x` does no harm.
    flags_first: bool = False  # On macOS a flag after an operand is an operand, as in `uniq in -c`.


@cache
def _flags(notation: str) -> dict[str, str | None]:
    """The role of each flag's value; None for a switch."""
    table: dict[str, str | None] = {}
    for entry in notation.split():
        name, takes_value, role = entry.partition("=")
        names = [name] if name.startswith(("--", "/")) else [f"-{letter}" for letter in name[1:]]
        table |= dict.fromkeys(names, (role or "text") if takes_value else None)
    return table


def unknown_flag(program: str, flag: str) -> NotSafe:
    return NotSafe(f"{program} {shorten(flag, 40)} is not known to only read")


def paths_read(program: str, form: Form, arguments: Sequence[Argument]) -> Iterator[str]:
    """Raises NotSafe unless the arguments fit the form."""
    for argument in arguments:
        if not argument.texts or (not argument.fixed and any(t.startswith("-") for t in argument.texts)):
            raise only_known_later(program, argument)
    given, values, operands = _split(program, form, arguments)
    if form.needs and given.isdisjoint(form.needs.split()):
        raise NotSafe(f"this form of {program} is not known to only read")
    roles = form.operands.split()
    for operand in operands:
        if not roles or (operand.several and not roles[-1].endswith("*")):
            joiner = " " if operand is arguments[0] else " with "
            raise NotSafe(f"{program}{joiner}{shorten(operand.written, 40)} is not known to only read")
        values.append(((roles[0] if roles[0].endswith("*") else roles.pop(0)).rstrip("*!"), operand))
    if any(role.endswith("!") for role in roles):
        raise NotSafe(f"this form of {program} is not known to only read")
    for role, value in values:
        for text in value.texts:
            if role in _SHAPES and (value.several or not _SHAPES[role](text)):
                raise NotSafe(f"{program} with {shorten(value.written, 40)} is not known to only read")
            if role == "revision":
                yield re.sub(r"^(?:[^:]{2,})?:", "", text)
            elif role == "glob" and not value.several:
                yield "*" if text.startswith("!") else text.rpartition("/")[2]
            elif role == "path" or value.several:
                yield text


def _split(
    program: str, form: Form, arguments: Sequence[Argument]
) -> tuple[set[str], list[tuple[str, Argument]], list[Argument]]:
    """The flags that are given, their values with the role of each, and the operands."""
    table, windows = _flags(form.flags), form.flags.startswith("/")
    given: set[str] = set()
    values: list[tuple[str, Argument]] = []
    operands: list[Argument] = []
    remaining, ended = iter(arguments), False
    for argument in remaining:
        text = argument.written
        ended = ended or (form.flags_first and bool(operands))
        if ended or not argument.fixed or text == "-" or not text.startswith(("-", "/") if windows else "-"):
            if argument.may_be_flag and not (ended or form.gentle or (argument.fixed and text == "-")):
                raise NotSafe(f"{program} could take a name from {shorten(text, 40)} for a flag")
            operands.append(argument)
        elif text == "--" and not windows:
            ended = True
        else:
            for flag, attached in _windows_switches(text) if windows else _dashed(text, table):
                if flag not in table:
                    raise unknown_flag(program, flag)
                given.add(flag)
                if role := table[flag]:
                    value = Argument(attached, (attached,), True) if attached is not None else None
                    values.append((role, value or _next_value(program, flag, role, remaining)))
                    if role == "pair":
                        values.append((role, _next_value(program, flag, role, remaining)))
    return given, values, operands


def _next_value(program: str, flag: str, role: str, remaining: Iterator[Argument]) -> Argument:
    """In some version the value may be optional, so it must not look like a flag itself."""
    value = next(remaining, None)
    if value is None:
        return Argument("", ("",), True)
    if value.several and (value.may_be_flag or len(value.texts) > 1):
        raise only_known_later(program, value)
    if role != "pattern" and re.match(r"--|-[A-Za-z]", value.written):
        raise unknown_flag(program, f"{flag} {value.written}")
    return value


def _dashed(text: str, table: dict[str, str | None]) -> Iterator[tuple[str, str | None]]:
    if text.startswith("--"):
        name, equals, value = text.partition("=")
        yield name, value if equals else None
        return
    for piece in re.finditer(r"(?s)\d+|.", text[1:]):
        flag = f"-{piece[0]}"
        if table.get(flag):
            yield flag, text[piece.end() + 1 :] or None
            return
        yield "-#" if piece[0].isdigit() and flag not in table else flag, None


def _windows_switches(text: str) -> Iterator[tuple[str, str | None]]:
    name, colon, value = text[1:].partition(":")
    *others, last = name.lower().split("/")
    yield from ((f"/{other}", None) for other in others)
    yield f"/{last}", value if colon else None
