"""Finds the reading form that a program's arguments fit."""

import re
from collections.abc import Sequence

from agaa_tui.model import Shell
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.safe.arguments import Argument, NotSafe
from agaa_tui.policy.safe.forms import Form, paths_read, unknown_flag
from agaa_tui.policy.safe.tool_forms import TOOL_FORMS, TOOL_OPTIONS, VERSIONS
from agaa_tui.text import shorten


def _by_name(table: dict[str, list[Form]]) -> dict[str, list[Form]]:
    return {name.strip(): forms for names, forms in table.items() for name in names.split(",")}


_FORMS = _by_name(TOOL_FORMS)
_OPTIONS = TOOL_OPTIONS
_STEMS = frozenset(name.rsplit(" ", cut)[0] for name in _FORMS for cut in range(4))
_VERSIONS = frozenset((program, word) for word, programs in VERSIONS.items() for program in programs.split())


def has_reading_forms(program: str) -> bool:
    """Whether safe mode tells this program's reading forms from its others."""
    return program in _STEMS or CATALOGUE.has_reading_forms(program)


def paths_read_by(program: str, shell: Shell, arguments: Sequence[Argument]) -> list[str]:
    """Raises NotSafe unless the program only reads."""
    program = re.sub(r"(?<=^python3)\.\d+$", "", program)
    if len(arguments) == 1 and arguments[0].fixed and (program, arguments[0].written) in _VERSIONS:
        return []
    name = program
    paths: list[str] = []
    while True:
        at = _options_end(name, arguments)
        if at >= len(arguments) or not arguments[at].fixed or f"{name} {arguments[at].written}" not in _STEMS:
            break
        if sum(argument.written.startswith("-C") for argument in arguments[:at]) > 1:
            raise unknown_flag(name, "with more than one -C")  # Each starts where the one before ends.
        paths += paths_read(name, _OPTIONS.get(name, Form()), arguments[:at])
        name, arguments = f"{name} {arguments[at].written}", arguments[at + 1 :]
    if name not in _FORMS:
        following = arguments[at].written if name in _STEMS and at < len(arguments) else ""
        raise NotSafe(f"{shorten(f'{name} {following}'.strip(), 40)} is not known to only read")
    return paths + _first_fit(name, _FORMS[name], arguments)


def _options_end(name: str, arguments: Sequence[Argument]) -> int:
    """Where the next subcommand would stand."""
    if name not in _OPTIONS:
        return 0
    at = 0
    while at < len(arguments) and (flag := arguments[at].written).startswith("-"):
        at += 2 if f" {flag}=" in f" {_OPTIONS[name].flags}" else 1
    return at


def _first_fit(name: str, forms: Sequence[Form], arguments: Sequence[Argument]) -> list[str]:
    reasons = []
    for form in forms:
        try:
            return list(paths_read(name, form, arguments))
        except NotSafe as reason:
            reasons.append((bool(form.needs), str(reason)))
    raise NotSafe(min(reasons)[1])
