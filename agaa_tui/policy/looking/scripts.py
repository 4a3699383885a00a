"""Finds the scripts that a request runs, and follows one into another."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from agaa_tui.model.facts import Entry, Text, TextOf, Unseen, WhatIs
from agaa_tui.policy.guard.names import is_system
from agaa_tui.policy.line_check import Line
from agaa_tui.policy.line_effects import placed
from agaa_tui.policy.looking.inquiry import Inquiry
from agaa_tui.policy.looking.script_effects import Deeds, Script, deeds_of
from agaa_tui.policy.parts import Scope, Word
from agaa_tui.policy.paths import Place, Places
from agaa_tui.policy.programs.code_calls import INLINE
from agaa_tui.policy.programs.effects import INPUT, REDIRECT, Effect
from agaa_tui.policy.shells.programs import printed_by
from agaa_tui.policy.shells.recipes import member_folders

MAX_DEPTH = 5
MAX_SCRIPTS = 100
_NEARBY = 50  # How many effects before a command are searched for its input.

INSTALLED = re.compile(
    r"(?:^|/)(?:node_modules|(?:site|dist)-packages|\.?venv/(?:bin|scripts)|\.?pnpm[/-]store|nix/store)(?:/|$)"
)
_BY_ENDING = {
    ending: language
    for language, endings in {
        "bash": "sh bash zsh command",
        "powershell": "ps1 psm1",
        "cmd": "bat cmd",
        "python": "py pyw",
        "javascript": "js mjs cjs ts mts cts",
    }.items()
    for ending in endings.split()
}
# `coverage run -a tool.py` or `python -m pdb tool.py`
_RUNS_ITS_OPERAND = re.compile(
    r"(?:py\w* -m )?(?:zx|nodemon|vite-node|ipython|pdb|cProfile|(?:coverage|streamlit) run)"
    r"(?: \S+)*? (\S+\.(?:py|[cm]?[jt]s))(?: |$)"
)
# `pnpm --filter web test` or `yarn workspace web test`
_CHOOSES_A_PACKAGE = re.compile(r"(?:(?<!\S)(?:-w|--workspace|-F|--filter)[ =]|^workspace )(\S+)")
_BY_FIRST_LINE = {
    "python|uv": "python",
    "node|deno|bun|tsx": "javascript",
    "pwsh": "powershell",
    "perl|ruby|php": "other",
}
_OTHER_ENDINGS = {
    "python": (".py", "/__main__.py"),
    "javascript": (".js", ".ts", "/index.js"),
    "": (".ps1", ".bat", ".cmd"),
}


class Run(NamedTuple):
    deeds: Deeds
    span: tuple[int, int] | None  # Of the request's own command that leads to it.


class _Write(NamedTuple):
    text: str
    replaces: bool
    scope: Scope | None  # None if it may be skipped.


class Follower:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self.runs: dict[Script, Run] = {}
        # What the request itself has put into files so far, by their paths.
        self._writes: dict[str, list[_Write]] = {}
        self._copies: dict[str, Place] = {}
        self._edited: set[str] = set()  # Where it has put text that it does not show.

    def follow(self, line: Line) -> None:
        scopes = {step.part.span: step.scope for step in line.every_step}
        values = {f"${each.name}".lower(): each.values[0].text for each in line.bindings if each.values}
        for effects in line.by_shell:
            self._writes, self._copies, self._edited = {}, {}, set()
            self._follow(effects, scopes, values, None, 1)

    def _follow(
        self,
        effects: Sequence[Effect],
        scopes: Mapping[Any, Scope],
        values: Mapping[str, str],
        span: tuple[int, int] | None,
        depth: int,
    ) -> None:
        for index, effect in enumerate(effects):
            scope = scopes.get(effect.span)
            if effect.verb == "writes" and (texts := _written_by(effect)):
                text = "\n".join(values.get(text.strip().lower(), text) for text in texts)
                self._writes.setdefault(effect.place.path, []).append(_Write(text, effect.replaces, scope))
            elif effect.to and effect.verb in ("reads", "moves"):
                self._copies[effect.destination.path] = effect.place
            elif span is None and _adds_unseen_text(effect):
                self._edited.add(effect.place.path)
            for file in (
                each
                for named in _files_run_by(effects, index, self._inquiry.places)
                for each in self._meant_by(named)
            ):
                for script in self._scripts(file, scope or ()):
                    if script in self.runs:
                        continue
                    if depth > MAX_DEPTH or len(self.runs) >= MAX_SCRIPTS:
                        self._cannot_read(
                            script.path, f"only {MAX_SCRIPTS} scripts are read, {MAX_DEPTH} deep"
                        )
                        continue
                    self.runs[script] = run = Run(deeds_of(script, self._inquiry.scene), span or effect.span)
                    if not run.deeds.is_whole:
                        self._cannot_read(script.path, "it is too long")
                    is_alias = script.language in ("package.json", "make") and self._is_known(script)
                    self._follow(run.deeds.effects, {}, {}, run.span, depth + (not is_alias))

    def _is_known(self, script: Script) -> bool:
        """Whether another of its commands has been read. To go from one to the next is to go no deeper."""
        return any(each.path == script.path for each in self.runs if each is not script)

    def _meant_by(self, file: Effect) -> Iterator[Effect]:
        """The files behind a wildcard, or the packages of a monorepo that the command chooses."""
        inquiry, call = self._inquiry, file.by
        paths: list[str] | None = None
        if file.target.wildcard and not file.place.vague:
            paths = self._paths_of(
                inquiry.entries(file.place, file.target, call.folder if call else "."), file.place.absolute
            )
        elif file.language == "package.json" and call and inquiry.may_look_at(file.place):
            chosen = _CHOOSES_A_PACKAGE.findall(" ".join(call.texts).partition(" -- ")[0])
            chosen = [] if call.program == "pnpm" and call.has("-w") else chosen  # There it means the root.
            if chosen or call.has("-r --recursive --workspaces -ws"):
                paths = self._members(file.place.absolute.rpartition("/")[0], chosen)
        places = (inquiry.places.locate(path, expands=False) for path in paths or ())
        yield from (
            (replace(file, target=Word(place.absolute), place=place) for place in places) if paths else [file]
        )

    def _paths_of(self, entries: Sequence[Entry] | Unseen | None, pattern: str) -> list[str]:
        if isinstance(entries, Unseen):
            self._cannot_read(pattern, entries.why)
        return [entry.path for entry in entries] if isinstance(entries, tuple) else []

    def _members(self, root: str, chosen: Sequence[str]) -> list[str]:
        """The package.json of each that is chosen by its name or folder. If that is not plain, of all."""
        folders = member_folders(
            *(self._text(f"{root}/{name}") or "" for name in ("package.json", "pnpm-workspace.yaml"))
        )
        patterns = {
            f"{folder.replace('**', deep)}/package.json" for folder in folders for deep in ("*", "*/*")
        }
        found = (
            self._paths_of(self._inquiry.ask(WhatIs(f"{root}/", each)), f"{root}/{each}")
            for each in sorted(patterns)
        )
        members = [path.replace("\\", "/") for paths in found for path in paths]
        by_choice = [
            [
                path
                for path in members
                if path == f"{root}/{name.removeprefix('./').rstrip('/')}/package.json"
                or re.search(rf'"name"\s*:\s*"{re.escape(name)}"', self._text(path) or "")
            ]
            for name in chosen
        ]
        return [path for paths in by_choice for path in paths] if chosen and all(by_choice) else members

    def _text(self, path: str) -> str | None:
        answer = self._inquiry.ask(TextOf(path))
        if isinstance(answer, Unseen):
            self._cannot_read(path, answer.why)
        return answer.text if isinstance(answer, Text) else None

    def _cannot_read(self, path: str, why: str) -> None:
        self._inquiry.why_ask = f"{self._inquiry.shown(path)} could not be read: {why}"

    def _scripts(self, file: Effect, scope: Scope) -> Iterator[Script]:
        """Each text that the file may have by the time that it runs."""
        place, folder = file.place, file.by.folder if file.by else "."
        is_installed = INSTALLED.search(place.below or place.path) or (
            place.zone == "outside" and is_system(place.path)
        )
        if place.vague or place.zone in ("unknown", "null") or is_installed:
            return
        path, texts = place.absolute or place.path, list[str]()
        for source in filter(None, (place, self._copies.get(place.path))):
            if source.path in self._edited and not self._inquiry.why_blind:
                self._cannot_read(path, "the same line changes it first")
            writes = self._writes.get(source.path, [])
            is_new = any(each.replaces and each.scope == scope[: len(each.scope or ())] for each in writes)
            found, text = ("", None) if is_new else self._from_disk(source, file)
            path = found if found and source is place else path
            for write in writes:
                texts += [text] if write.replaces and text is not None else []
                text = write.text if write.replaces or text is None else f"{text.rstrip()}\n{write.text}"
            texts += [] if text is None else [text]
        for text in texts:
            language = _language(file, path, text)
            runs_in = path.rpartition("/")[0] or "." if language == "package.json" else folder
            yield Script(path, text.replace("\r\n", "\n"), language, runs_in, file.arguments)

    def _from_disk(self, place: Place, file: Effect) -> tuple[str, str | None]:
        if not (self._inquiry.why_blind or self._inquiry.may_look_at(place)):
            return "", None
        paths = _paths_to_try(place, file, self._inquiry.places.windows)
        texts = [(path, self._text(path)) for path in paths]  # All are asked for in one go.
        return next((pair for pair in texts if pair[1] is not None), ("", None))


def _paths_to_try(place: Place, file: Effect, windows: bool) -> list[str]:
    folder, _, name = place.absolute.rpartition("/")
    if file.language == "package.json":  # The nearest one counts.
        return [f"{folder.rsplit('/', up)[0]}/{name}" for up in range(place.below.count("/") + 1)]
    if file.language == "make" and name == "Makefile":
        return [f"{folder}/{name}" for name in ("GNUmakefile", "Makefile", "makefile")]
    if name.rpartition(".")[2] in _BY_ENDING or (file.verb == "starts" and not windows):
        return [place.absolute]
    return [place.absolute + ending for ending in ("", *_OTHER_ENDINGS.get(file.language, ()))]


def _language(file: Effect, path: str, text: str) -> str:
    first = re.match(r"#!.*", text[:200])
    by_first_line = (
        language for names, language in _BY_FIRST_LINE.items() if first and re.search(names, first[0])
    )
    by_ending = _BY_ENDING.get(path.rpartition(".")[2].lower())
    return file.language or next(by_first_line, None) or by_ending or "bash"


def _written_by(effect: Effect) -> list[str]:
    """The text that a command puts into a file, if the command shows it."""
    if effect.by is None:
        return []
    part = effect.by.part
    if effect.tag == REDIRECT:
        return [text] if (text := printed_by(part)) is not None else []
    given = [word.text for word in effect.by.values("-Value") or effect.by.role("prose")[:1]]
    return [] if effect.says else given or ([part.stdin] if part.stdin else [])


def _adds_unseen_text(effect: Effect) -> bool:
    """As `sed -i`, a redirect or inline code does. What a compiler writes is no script."""
    return effect.verb == "writes" and (effect.tag in (REDIRECT, INLINE) or effect.says == "edits")


def _files_run_by(effects: Sequence[Effect], index: int, places: Places) -> Iterator[Effect]:
    effect = effects[index]
    if effect.verb == "starts":
        # A bare name is looked up on the PATH, unless it is a script's: `uv run a.py`, or `a.bat` in cmd.
        name = effect.target.text.lower()
        if not name.endswith(".exe") and (
            re.search(r"[/\\]", name) or posixpath.splitext(name)[1][1:] in _BY_ENDING
        ):
            yield effect
        if effect.by and (runner := _RUNS_ITS_OPERAND.match(" ".join((effect.by.program, *effect.by.texts)))):
            yield placed(replace(effect, verb="runs", target=Word(runner[1])), places, effect.by.folder)
    elif effect.verb == "runs" and effect.target is not INPUT:
        yield effect
    elif effect.verb == "runs" and effect.by:  # As in `python < a.py` or `cat a.sql | psql`.
        part = effect.by.part
        for each in effects[max(0, index - _NEARBY) : index]:
            if each.verb == "reads" and each.by:
                is_piped = any(each.by.part is source for source in part.fed_by)
                if is_piped or (each.tag == REDIRECT and each.span == effect.span):
                    yield replace(each, language=effect.language)
