"""The effects of a whole line: those of each command, with its variables filled in and its paths placed."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from agaa_tui.model import Finding, Shell
from agaa_tui.policy.parts import Part, Word, is_nowhere
from agaa_tui.policy.paths import Place, Places
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.programs.effects import ON_PATHS, REDIRECT, Effect
from agaa_tui.policy.programs.fronts import guesses
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.selections import with_input
from agaa_tui.policy.shells.line import read, read_inner
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import MAX_DEPTH, TOO_DEEP, Reading, Step
from agaa_tui.policy.variables import Variables

_SHELLS: dict[str, Shell] = {"bash": "bash", "powershell": "powershell", "cmd": "cmd"}


def placed(effect: Effect, places: Places, folder: str | None = ".", *, elsewhere: bool = False) -> Effect:
    def locate(word: Word) -> Place:
        return places.locate(word.text, folder, expands=word.computed, elsewhere=elsewhere)

    if effect.to is not None:
        effect = replace(effect, destination=locate(effect.to))
    return replace(effect, place=locate(effect.target)) if effect.verb in ON_PATHS else effect


class Walk:
    """Goes through one reading of a line, and remembers its variables on the way."""

    def __init__(self, places: Places) -> None:
        self._places, self._variables = places, Variables()
        self.guessed: list[Step] = []  # Commands that an unknown program may run.

    def effects(self, reading: Reading, depth: int = 0) -> Iterator[Effect]:
        """Doubts come last: a download that is piped to a shell is better called that than unreadable."""
        loops = [binding for binding in reading.bindings if binding.loop]
        for step in reading.steps:
            while loops and loops[0].position <= step.position:
                loop = loops.pop(0)  # A loop's header is no command, so no part tells of its variable.
                header = Part(
                    shell=step.part.shell, program="", words=(), span=(0, 0), substituted=loop.sources
                )
                self._variables.note_loop(loop.name, with_input(invocation_of(header), loop.values))
            yield from self._of_part(step.part, depth)
            self._variables.note(step.part)
            yield from self._of_guesses(step, depth) if depth < MAX_DEPTH else ()
        yield from map(_as_effect, reading.doubts)

    def _of_guesses(self, step: Step, depth: int) -> Iterator[Effect]:
        for inner, likely in guesses(step.part):
            if likely:
                guess = read_inner(step, inner)
                self.guessed += guess.steps
                if inner.script is not None:
                    guess.doubts.clear()
                yield from self.effects(guess, depth + 1)
            else:
                name = program_name(inner.words[0].text)
                self.guessed.append(Step(replace(step.part, program=name, words=inner.words), step))

    def _of_part(self, part: Part, depth: int) -> Iterator[Effect]:
        seen = set()
        for call in map(invocation_of, self._variables.variants(part)):
            for written in _with_redirects(call):
                for effect in self._filled(written, written.by or call):
                    if (key := replace(effect, by=None)) not in seen:
                        seen.add(key)
                        yield replace(effect, span=part.span)
                        if effect.verb == "evaluates" and (shell := _SHELLS.get(effect.language)):
                            yield from self._nested(part, depth + 1, effect.target.text, shell)

    def _nested(self, part: Part, depth: int, text: str, shell: Shell) -> Iterator[Effect]:
        if depth > MAX_DEPTH:
            yield _as_effect(Finding("unreadable", TOO_DEEP, part.span))
            return
        for effect in self.effects(read(text, shell, part.folder, elsewhere=part.elsewhere), depth):
            yield replace(effect, span=part.span)

    def _filled(self, effect: Effect, call: Invocation) -> Iterator[Effect]:
        """The effect on each thing that its target may stand for."""
        part, target = call.part, effect.target
        if effect.verb == "deletes":
            targets = self._possible_targets(call, target, effect.recursive)
        else:
            targets = self._variables.meanings(target) if effect.verb in ON_PATHS else [target]
        folder = part.folder if effect.tag == REDIRECT or effect.verb == "starts" else call.folder
        for word in targets:
            for to in self._variables.meanings(effect.to) if effect.to else [None]:
                filled = replace(effect, target=word, to=to, by=call)
                yield placed(filled, self._places, folder, elsewhere=part.elsewhere)

    def _possible_targets(self, call: Invocation, word: Word, recursive: bool) -> list[Word]:
        """A variable may turn out empty, and then `rm -r "$dir/"*` starts at the root."""
        values = self._variables.meanings(word)
        if values == [word]:
            return values
        is_alone = re.fullmatch(r"\$\w+|\$\{\w+\}|%\w+%", word.text)
        zones = {self._places.locate(each.text, call.folder, expands=each.computed).zone for each in values}
        is_path = all(_is_one_path(call.part.shell, each) for each in values)
        if is_path and (is_alone or zones == {"temp"} or not (recursive or word.wildcard)):
            return values
        return list(dict.fromkeys([word, *values]))


def _with_redirects(call: Invocation) -> Iterator[Effect]:
    part = call.part
    yield from (Effect("starts", word) for word in part.words[:1])
    yield from (Effect("reads", word, tag=REDIRECT) for word in part.reads)
    yield from call.effects
    yield from call.loose_words()
    for word in part.writes:
        if not is_nowhere(word, part.shell):
            yield Effect("writes", word, replaces=not word.appended, tag=REDIRECT)


def _is_one_path(shell: Shell, value: Word) -> bool:
    if shell == "bash":  # Without quotes, a space splits it.
        return " " not in re.sub(r"\$\([^()]*\)|`[^`]*`", "", value.text)
    return not value.expression and not value.text.lower().startswith("$null")


def _as_effect(doubt: Finding) -> Effect:
    return Effect("acts", check=doubt.check, says=doubt.reason, span=doubt.span)
