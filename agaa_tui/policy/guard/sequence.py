"""What is harmless by itself and not after something else, such as running a file just downloaded."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from agaa_tui.model import Finding
from agaa_tui.policy.guard.files import Findings, named
from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs.effects import CHECKED, EVERY_VARIABLE, INPUT, REDIRECT, Effect
from agaa_tui.policy.programs.invocation import Invocation

_RUNS_DOWNLOAD = Finding("download-and-run", "runs code straight from the network, unread")
_PICKS_SECRETS = re.compile(r"(?i)secret|passw|token|key|aws|credential|(?<![a-z])api(?![a-z])")


class Sequel:
    """Remembers what a line has done so far. Its methods take the effects of one command."""

    def __init__(self) -> None:
        self.checked: set[str] = set()  # The line has tested whether these exist, or made them as folders.
        self._downloaded: set[str] = set()
        self._from_network: set[int] = set()  # The ids of the parts whose output comes from there.
        self._links: dict[str, Effect] = {}  # By the path of each link that it has made.

    def note(self, effects: Sequence[Effect]) -> None:
        self.checked.update(effect.place.path for effect in effects if effect.tag == CHECKED)
        for effect in effects:
            if effect.verb == "handles" and effect.to and not effect.destination.vague:
                path, name = effect.destination.path, effect.place.path.rpartition("/")[2]
                is_folder = effect.to.text.endswith((".", "/", "\\"))
                self._links[f"{path}/{name}" if is_folder else path] = effect
        call = effects[0].by
        if call and (self._takes_download(effects) or self._any_from_network(call.part.fed_by)):
            self._from_network.add(id(call.part))
            self._downloaded.update(
                each.place.path for each in effects if each.verb == "writes" and each.place.zone != "null"
            )
            self._downloaded.update(each.destination.path for each in effects if each.to)

    def through_links(self, effect: Effect, places: Places) -> Iterator[Effect]:
        """The same read or write, where a link leads that the disk cannot show yet."""
        path = effect.place.path if self._links and effect.verb in ("reads", "writes") else ""
        for end in (found.start() for found in re.finditer("/|$", path)):
            if (link := self._links.get(path[:end])) and link.by:
                text = link.target.text + path[end:]
                yield replace(effect, target=Word(text), place=places.locate(text, link.by.folder))

    def _takes_download(self, effects: Sequence[Effect]) -> bool:
        return any(
            each.verb == "fetches"
            or ((each.to or each.verb in ("reads", "moves")) and each.place.path in self._downloaded)
            for each in effects
        )

    def _any_from_network(self, parts: Iterable[Part]) -> bool:
        return any(id(part) in self._from_network for part in parts)

    def objections(self, effects: Sequence[Effect]) -> Findings:
        if call := effects[0].by:
            yield from self._running_downloads(call.part, effects)
            yield from _passing_on_environment(call)
            yield from _emptying_its_input(effects)

    def _running_downloads(self, part: Part, effects: Sequence[Effect]) -> Findings:
        runs_input = any(effect.verb == "runs" and effect.target is INPUT for effect in effects)
        if runs_input and self._any_from_network(part.fed_by + part.substituted):
            yield _RUNS_DOWNLOAD
        for effect in effects:
            is_code = effect.verb in ("runs", "evaluates") and effect.target is not INPUT
            is_fetched = effect.target.computed and self._any_from_network(part.substituted)
            if is_code and (is_fetched or re.match(r"https?://", effect.target.text)):
                yield _RUNS_DOWNLOAD
            runs_file = is_code or effect.verb == "starts" or (runs_input and effect.tag == REDIRECT)
            if runs_file and effect.verb != "writes" and effect.place.path in self._downloaded:
                reason = f"runs {named(effect.target)}, which it has just downloaded, unread"
                yield Finding("download-and-run", reason)


def _passing_on_environment(call: Invocation) -> Findings:
    def prints_all(parts: Iterable[Part]) -> bool:
        effects = (effect for part in parts for effect in call.about(part).effects)
        return any(effect.verb == "prints" and effect.target == EVERY_VARIABLE for effect in effects)

    part = call.part
    if not prints_all(part.fed_by + part.substituted):
        return
    if call.row.remote or any(effect.verb in ("fetches", "sends") for effect in call.effects):
        yield Finding("secrets", "sends every environment variable, tokens included, over the network")
    filters = (value.word.text for value in call.given if value.role in ("pattern", "script", "block"))
    if prints_all(part.fed_by) and any(map(_PICKS_SECRETS.search, filters)):
        yield Finding("secrets", "prints the environment variables that hold keys or passwords")


def _emptying_its_input(effects: Sequence[Effect]) -> Findings:
    """The shell empties the target of `>` before the command can read it."""
    call = effects[0].by
    is_filter = call is not None and call.row.selects is not None
    replaced = (each for each in effects if each.replaces and each.place.zone != "null")
    emptied = [each for each in replaced if each.tag == REDIRECT or is_filter]
    if not emptied or call is None:
        return
    read = {each.place.path for each in effects if each.verb == "reads" and not each.place.vague}
    piped = {
        each.target.text
        for part in call.part.fed_by
        for each in call.about(part).effects
        if each.verb == "reads"
    }
    for effect in emptied:
        if effect.place.path in read or (effect.target.text in piped and call.part.shell != "powershell"):
            yield Finding(
                "git-work", f"empties {named(effect.target)} before it reads it, so its contents are lost"
            )
