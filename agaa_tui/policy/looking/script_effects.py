"""What the text of one script definitely does, line by line. What is only known when it runs is left out."""

import re
import shlex
from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from agaa_tui.masking.secret_files import is_project_secret
from agaa_tui.model import Shell
from agaa_tui.policy.line_effects import Walk, placed
from agaa_tui.policy.looking.inquiry import Scene
from agaa_tui.policy.looking.own_folder import with_own_folder
from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.programs.code_calls import INLINE, script_effects
from agaa_tui.policy.programs.databases import files_included_by, sql_effects
from agaa_tui.policy.programs.effects import INPUT, ON_PATHS, REDIRECT, Effect
from agaa_tui.policy.shells.code import UNKNOWN, Code
from agaa_tui.policy.shells.line import read
from agaa_tui.policy.shells.reading import Step
from agaa_tui.policy.shells.recipes import joined_lines, make_recipes, package_scripts

MAX_SHELL_TEXT = 100_000  # Characters.
MAX_EFFECTS = 10_000

_CONTINUES: dict[Shell, str] = {"bash": "\\", "powershell": "`", "cmd": "^"}
_OUTPUT = r"(?:coverage|dist|build)[-_]\w+|\*\.(?:tgz|vsix|map)"  # coverage-html, *.tgz
_OUTPUT_OF_A_PACKAGE = r"lib|(?:lib[-_]?)?(?:es|esm|cjs|umd)|es\d+|types|typings|compiled|generated|bundles?"
_SQL_STATEMENT = r"(?s)(?:\s|--[^\n]*|/\*.*?(?:\*/|\Z))*((?>(?:'[^']*'|--[^\n]*|[^;])*))"


class Script(NamedTuple):
    path: str
    text: str
    language: str
    folder: str | None  # Where it runs.
    arguments: tuple[str, ...] = ()  # For a package.json or a Makefile: which of its commands.


class Deeds:
    """The `span` of each effect holds the number of its line."""

    def __init__(self, script: Script, places: Places) -> None:
        self._script, self._places = script, places
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", script.text))]
        self._usual: Shell = "cmd" if places.windows else "bash"
        self.steps: list[Step] = []
        self.recipes: list[tuple[int, str]] = []  # The commands of a package.json or a Makefile.
        self.is_whole = True
        self.effects: list[Effect] = []
        for line, effect in self._read():
            if len(self.effects) >= MAX_EFFECTS:
                self.is_whole = False
                break
            is_routine = _loads_settings(effect, self.steps) or _deletes_output(effect, script.language)
            if _is_definite(effect) and not is_routine:
                self.effects.append(replace(effect, span=(line, line)))

    def _read(self) -> Iterator[tuple[int, Effect]]:
        path, text, language, folder, arguments = self._script
        if language == "package.json":
            for line, name, command in package_scripts(text, arguments[0]):
                command += f" {shlex.join(arguments[1:])}" if name == arguments[0] and arguments[1:] else ""
                self.recipes.append((line, f"{name}: {command}"))
                yield from self._command(line, command, self._usual, folder)
        elif language == "make":
            for line, command in make_recipes(text, arguments):
                self.recipes.append((line, command))
                yield from self._command(line, command, "bash", folder)
            for found in re.finditer(r"(?m)^-?include +([\w./-]+) *$", text) if arguments else ():
                yield self._includes(found.start(), found[1])
        elif language == "sql":
            yield from (self._includes(*each) for each in files_included_by(text))
            for found in re.finditer(_SQL_STATEMENT, text):
                yield from (
                    (bisect(self._line_starts, found.start(1)), each) for each in sql_effects(found[1])
                )
        elif shell := next((shell for shell in _CONTINUES if shell == language), None):
            yield from self._shell(with_own_folder(text, shell, path.rpartition("/")[0]), shell, folder)
        else:
            yield from ((bisect(self._line_starts, at), each) for at, each in self._code(self._script))

    def _includes(self, at: int, name: str) -> tuple[int, Effect]:
        script = self._script
        effect = Effect("runs", Word(name), language=script.language, arguments=script.arguments)
        return bisect(self._line_starts, at), placed(effect, self._places, script.folder)

    def _code(self, script: Script) -> Iterator[tuple[int, Effect]]:
        """With offsets, and not lines."""
        code = Code(script.text, script.language, script.path)
        for at, effect in script_effects(code, self._usual):
            if effect.verb == "evaluates":
                shell = self._usual if effect.language == self._usual else "bash"
                yield from self._command(at, effect.target.text, shell, script.folder)
            else:
                yield at, placed(effect, self._places, script.folder)
        self.is_whole = self.is_whole and not code.is_exhausted

    def _command(
        self, line: int, text: str, shell: Shell, folder: str | None
    ) -> Iterator[tuple[int, Effect]]:
        return ((line, effect) for _, effect in self._shell(text, shell, folder))

    def _shell(self, text: str, shell: Shell, folder: str | None) -> Iterator[tuple[int, Effect]]:
        self.is_whole = self.is_whole and len(text) <= MAX_SHELL_TEXT
        for line, effect in self._statements(text[:MAX_SHELL_TEXT], shell, folder):
            if effect.tag != INLINE:
                yield line, effect
            # Code within a script is read as a script, where a hint is not enough.
            if effect.verb == "evaluates" and effect.language not in ("", *_CONTINUES) and effect.by:
                inner = Script(UNKNOWN, effect.target.text, effect.language, effect.by.folder)
                yield from ((line, each) for _, each in self._code(inner))

    def _statements(self, text: str, shell: Shell, folder: str | None) -> Iterator[tuple[int, Effect]]:
        """Where the reader gives up, as at syntax that it does not know, the rest is read line by line."""
        walk, starts = Walk(self._places), [0, *(found.end() for found in re.finditer("\n", text))]
        reading = read(text, shell, folder)
        self.steps += reading.steps
        done = max((bisect(starts, step.part.span[1] - 1) for step in reading.steps), default=0)
        reading.steps = [step for step in reading.steps if not _only_talks(step.part)]  # For speed.
        yield from ((bisect(starts, (each.span or (0,))[0]), each) for each in walk.effects(reading))
        if "\n" in text and reading.is_cut_short:
            for line, command in joined_lines(text, _CONTINUES[shell]):
                if line > done and command.strip():
                    reading = read(command, shell, reading.where.folder)
                    self.steps += reading.steps
                    yield from ((line, each) for each in walk.effects(reading))


def _only_talks(part: Part) -> bool:
    is_plain = not (part.writes or part.reads or any(word.computed for word in part.words))
    return part.program in ("echo", "write-host") and is_plain


def _is_definite(effect: Effect) -> bool:
    if effect.check == "unreadable":
        return False
    if effect.verb not in ON_PATHS or effect.target is INPUT:
        return True
    return not effect.place.vague and effect.place.zone != "unknown"


def _deletes_output(effect: Effect, language: str) -> bool:
    """Typed by itself `rm -r lib` may take sources, but a package's own script clears what it builds."""
    pattern = rf"{_OUTPUT}|{_OUTPUT_OF_A_PACKAGE}" if language == "package.json" else _OUTPUT
    is_inside = effect.verb == "deletes" and effect.place.zone == "workspace"
    return (
        is_inside
        and re.fullmatch(rf"(?!src/)(?:.*/)?(?:{pattern})(?:/\*[*/.\w]*)?", effect.place.below) is not None
    )


def _loads_settings(effect: Effect, steps: Sequence[Step]) -> bool:
    """A script may take in the project's own `.env`, as long as it is not seen to print or send it."""
    place, call = effect.place, effect.by
    if effect.verb != "reads" or place.zone != "workspace" or not is_project_secret(place.path):
        return False
    if call is None or (effect.tag == REDIRECT and call.program in ("", "read")):
        return True
    takers = [
        invocation_of(step.part)
        for step in steps
        if any(source is call.part for source in step.part.substituted + step.part.fed_by)
    ]
    return bool(takers) and not any(
        each.verb in ("fetches", "sends") for one in takers for each in one.effects
    )


@lru_cache(maxsize=32)
def deeds_of(script: Script, scene: Scene) -> Deeds:
    """Kept, as a request is judged anew with each answer from the disk, and again before it is approved."""
    return Deeds(script, Places(*scene))
