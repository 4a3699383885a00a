"""The guard's entry point for commands: hands each part to the inspectors of its program."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from agaa_tui.model import Finding
from agaa_tui.policy.guard import (
    cloud,
    data,
    deletes,
    downloads,
    files,
    git,
    inline,
    own,
    publishing,
    secrets,
    system,
    writes,
)
from agaa_tui.policy.guard.call import Call, Findings, Inspector, Nested
from agaa_tui.policy.guard.names import words
from agaa_tui.policy.guard.selections import with_input
from agaa_tui.policy.parts import Binding, Part, Word
from agaa_tui.policy.paths import Places

# Where two families object, the user reads the reason of the earlier one.
_FAMILIES = (own, system, downloads, deletes, git, data, cloud, publishing, secrets, writes, inline)
_BY_PROGRAM: dict[str, list[Inspector]] = {}
for _family in _FAMILIES:
    for _program, _inspector in _family.INSPECTORS:
        _BY_PROGRAM.setdefault(_program, []).append(_inspector)
_ANY_PROGRAM = [family.any_program for family in (own, downloads, deletes, cloud, secrets)]

# Their first operand can be a tool that the tables know: `python -m twine`, `php artisan`, `yarn prisma`.
_LAUNCHERS = words("python py pypy php ruby node yarn pnpm bun shx busybox")
# Run by a package manager, these names are the project's own scripts and not the system's tools.
_SCRIPT_NAMES = words("format install init service console migrate copy move del rm find patch at route http")


def has_inspector(program: str) -> bool:
    return program in _BY_PROGRAM or program in _LAUNCHERS


def inspect(part: Part, places: Places, nested: Nested) -> Iterable[Finding]:
    """Give it the parts of a line in their order."""
    findings: list[Finding] = []
    for variant in _variants(part, places):
        call = Call(variant, places, nested)
        findings += _by_program(call)
        for inspector in _ANY_PROGRAM:
            findings += inspector(call)
        findings += files.writing(call, variant.writes)
        findings += files.replacing(call, [word for word in variant.writes if not word.appended])
    places.variables.note(part)
    files.note_what_exists(Call(part, places, nested))
    return [Finding(finding.check, finding.reason, part.span) for finding in findings]


def note_loop(loop: Binding, part: Part, places: Places) -> None:
    """A loop's header is no command, so no part tells of its variable. `part` is the first in its body."""
    header = Call(replace(part, substituted=loop.sources, more_arguments=False), places, lambda *_: ())
    places.variables.note_loop(loop.name, with_input(header, list(loop.values)))


def _variants(part: Part, places: Places) -> Iterator[Part]:
    """The part as written, then with its variables filled in, as `F=--force; git push $F` needs."""
    yield part
    meanings = [places.variables.meanings(word) for word in part.words]
    for choice in range(max(map(len, meanings), default=0)):
        filled: list[Word] = []
        for values in meanings:
            value = values[choice % len(values)]
            is_flags = value.text.startswith("-") and value not in part.words
            filled += map(Word, value.text.split()) if is_flags else [value]
        if tuple(filled) != part.words:
            yield replace(part, words=tuple(filled))


def _by_program(call: Call) -> Findings:
    for inspector in _BY_PROGRAM.get(call.program, ()):
        yield from inspector(call)
    if call.program in _LAUNCHERS and (launched := _launched(call)):
        for inspector in _BY_PROGRAM.get(launched.program, ()):
            yield from inspector(launched)


def _launched(call: Call) -> Call | None:
    operands = call.operands("-W -X --filter --cwd -C")
    if not operands:
        return None
    tool = operands[0]
    name = tool.text.replace("\\", "/").rpartition("/")[2].lower()
    if name.startswith("agaa_tui."):
        name = "agaa_tui"
    if name in _SCRIPT_NAMES and call.program in ("yarn", "pnpm", "bun", "node"):
        return None
    return call.about(replace(call.part, program=name, words=call.words[call.words.index(tool) :]))
