"""Goes through a request's effects with the facts in hand, and gathers all that they add to its verdict."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.cached import cached_property
from agaa_tui.model import Excerpt, Finding, Request
from agaa_tui.model.facts import Discarded, Entry, Facts, File, Push, Pushed
from agaa_tui.policy import guard
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.names import is_rebuildable
from agaa_tui.policy.line_check import Line, findings_by_shell, span_in
from agaa_tui.policy.looking import losses, real_paths
from agaa_tui.policy.looking.inquiry import Inquiry, counted, first_few
from agaa_tui.policy.looking.script_effects import Script
from agaa_tui.policy.looking.scripts import Follower, Run
from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Places, from_file_url
from agaa_tui.policy.programs import git_questions
from agaa_tui.policy.programs.effects import Effect
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.secrets import is_env_file, is_secret
from agaa_tui.policy.shells.reading import Step


class Sight(Inquiry):
    def __init__(self, request: Request, context: Context, places: Places, facts: Facts) -> None:
        super().__init__(request, context, places, facts)
        self._request, self._largest = request, context.largest_restorable
        self._follower = Follower(self)
        self._groups: list[Sequence[Effect]] = []
        self.findings: list[Finding] = []  # Those of scripts, and of files that an edit replaces.
        self.effects: list[Effect] = []  # Those of scripts, and on the places that links lead to.
        self.leads_outside = False
        self.pushes: list[tuple[Effect, Pushed | None]] = []
        self.too_large: list[str] = []  # Files that it replaces or deletes, and that no restore point holds.

    @cached_property
    def steps(self) -> list[Step]:
        """The commands in its scripts."""
        return [step for run in self._follower.runs.values() for step in run.deeds.steps]

    @property
    def digest(self) -> str:
        if not self._follower.runs:
            return ""
        import hashlib  # It is slow to load.

        return hashlib.sha256(ascii([script[:2] for script in self._follower.runs]).encode()).hexdigest()

    def look_at_line(self, line: Line) -> Line:
        """Gives it back with the findings that it has now that its paths are known."""
        self._follower.follow(line)
        by_shell = [self._real(effects, in_script=False) for effects in line.by_shell]
        self._groups += [line.effects]
        if by_shell == [list(effects) for effects in line.by_shell]:
            return line
        found = (
            each
            for each in findings_by_shell(by_shell, self.places)
            if each.check not in self.places.disabled
        )
        return replace(line, findings=tuple(replace(each, span=self._span(each.span)) for each in found))

    def look_at_effects(self, effects: Sequence[Effect]) -> None:
        """For those of a tool."""
        self._real(effects, in_script=False)

    def _span(self, span: tuple[int, int] | None) -> tuple[int, int] | None:
        is_command = self._request.kind == "command" and not self._request.is_python
        return span_in(self._request.subject, span) if is_command else None

    def look_at_files(self) -> Request | None:
        """For an edit or a path. Gives the same request with the places that links lead to, if any do."""
        request, real = self._request, []
        for name in filter(None, map(str.strip, request.subject.splitlines())):
            place = self.places.locate(from_file_url(name), expands=False)
            only_reads = request.kind == "path" and request.access == "read"
            effect = Effect(
                "reads" if only_reads else "writes", Word(name), replaces=request.overwrites, place=place
            )
            for entry in real_paths.entries_of(self, effect):
                behind = self.leads_to(entry.path, entry.real)
                if behind and not (only_reads and real_paths.is_package(place, behind)):
                    real.append(behind.absolute)
                    self.leads_outside |= behind.zone != "workspace" and not behind.agents
                    self.tell(f"{self.shown(entry.path)} is a link to {self.shown(behind.absolute)}.")
                self._note_loss(effect, entry)
                if (
                    effect.replaces
                    and entry.size
                    and any(is_env_file(each.path) for each in (place, behind or place))
                ):
                    reason = (
                        f"replaces {self.shown(entry.path)}, whose keys and passwords git cannot bring back"
                    )
                    self.findings.append(Finding("secrets", reason, (0, len(request.subject))))
        return (
            replace(request, subject="\n".join(real), causes=(), only_looks=False, housekeeping=False)
            if real
            else None
        )

    def finish(self) -> None:
        """Once each line has been looked at."""
        marked = {script: self._judge(script, run) for script, run in self._follower.runs.items()}
        for effects in self._groups:
            self._tell_of_git(effects)
        self._tell_of_deletes()
        for script, run in sorted(self._follower.runs.items(), key=lambda pair: not marked[pair[0]]):
            self._tell_of_script(script, run, marked[script])

    def _real(self, effects: Sequence[Effect], *, in_script: bool) -> list[Effect]:
        real: list[Effect] = []
        for effect in effects:
            entries = real_paths.entries_of(self, effect)
            effect = real_paths.as_it_is(effect, entries, real)
            if in_script and effect.replaces and [entry.kind for entry in entries] == ["missing"]:
                effect = replace(effect, replaces=False)  # As when a script for setting up makes `.env`.
            behind = list(real_paths.behind_links(self, effect, entries))
            real += [effect, *behind]
            self.effects += [effect, *behind] if in_script else behind
            if not in_script:
                real_paths.check_search(self, effect)
            for entry in entries:
                self._note_loss(effect, entry)
        return real

    def _note_loss(self, effect: Effect, entry: Entry) -> None:
        if effect.place.zone == "temp" or is_rebuildable(effect.place.below):
            return
        if effect.replaces and effect.verb == "writes" and entry.size:
            self.tell(f"Replaces {self.shown(entry.path)}, which holds {counted(entry.size, 'byte')}.")
            self._note_sizes([File(entry.path, entry.size)])

    def _note_sizes(self, files: Sequence[File]) -> None:
        self.too_large += (self.shown(file.path) for file in files if 0 < self._largest < file.size)

    def _judge(self, script: Script, run: Run) -> list[int]:
        """Gives the lines that the guard objects to."""
        self._groups.append(run.deeds.effects)
        effects = self._real(run.deeds.effects, in_script=True)
        is_between_answers = self._facts and self.questions  # Then nobody sees this verdict.
        found = [] if is_between_answers else guard.findings(effects, self.places)
        lines = {each: (each.span or (1,))[0] for each in found if each.check not in self.places.disabled}
        for finding, line in lines.items():
            reason = f"{self.shown(script.path)} line {line}: {finding.reason}"
            self.findings.append(Finding(finding.check, reason, self._span(run.span)))
        return sorted(set(lines.values()))

    def _tell_of_script(self, script: Script, run: Run, marked: list[int]) -> None:
        name, recipes = self.shown(script.path), run.deeds.recipes
        if script.language in ("package.json", "make"):
            if recipes:
                self.tell(f"Runs {counted(len(recipes), 'command')} from {name}.")
                at = tuple(index for index, (line, _) in enumerate(recipes) if line in marked)
                commands = tuple(f"{line}: {text}" for line, text in recipes)
                self.excerpts.append(Excerpt(name, commands, at, are_commands=True))
            return
        lines = script.text.removesuffix("\n").split("\n")
        self.tell(f"Runs {name}, which has {counted(len(lines), 'line')}.")
        if not is_secret(script.path.lower()):
            self.excerpts.append(
                Excerpt(name, tuple(lines), tuple(line - 1 for line in marked), numbered=True)
            )

    def _tell_of_deletes(self) -> None:
        paths: list[str] = []
        rebuilt: list[str] = []
        for effect in (each for effects in self._groups for each in effects if each.verb == "deletes"):
            place, entries = effect.place, real_paths.entries_of(self, effect)
            if is_rebuildable(place.below) and not any(real_paths.behind_links(self, effect, entries)):
                rebuilt.append(effect.target.text)
            elif (search := _search_of(effect, entries)) and self.may_look_at(place):
                self._note_sizes(losses.tell_of_delete(self, [search[0]], search[1]))
            elif place.absolute and place.absolute == self.workspace:
                paths.append(place.absolute)
            else:
                paths += (
                    entry.real if entry.is_link and real_paths.goes_through(self, effect) else entry.path
                    for entry in entries
                    if effect.recursive or entry.kind != "folder"
                )
            if self.why_blind:
                self.tell_of_blindness()
        if paths:
            self._note_sizes(losses.tell_of_delete(self, list(dict.fromkeys(paths))))
        if rebuilt and not self.why_blind:
            self.tell(
                f"Deletes {first_few([*map(self.shown, dict.fromkeys(rebuilt))])}, which can be made again."
            )

    def _tell_of_git(self, effects: Sequence[Effect]) -> None:
        # A command is there as it is written, and again with the line's variables filled in.
        is_told: dict[tuple[object, str], bool] = {}
        for at, effect in enumerate(effects):
            if not (call := effect.by) or not (
                effect.tag == "push" or effect.check in ("git-work", "git-history")
            ):
                continue
            place = self.places.locate(".", call.folder, elsewhere=call.part.elsewhere)
            can_ask = bool(self.why_blind) or self.may_look_at(place)
            question: Push | Discarded | None
            if effect.tag == "push":
                # The order between the commands of different scripts is not kept, so any may come first.
                others = [each for group in self._groups if group is not effects for each in _calls(group)]
                can_ask = can_ask and not any(map(git_questions.switches_branch, others))
                earlier = [*others, *_calls(effects[:at])]
                question = git_questions.push_question(call, place.absolute, earlier) if can_ask else None
                pushed = losses.tell_of_push(self, question, call, earlier) if question else None
                self.pushes.append((effect, pushed))
            elif question := git_questions.discard_question(call, place.absolute) if can_ask else None:
                losses.tell_of_discard(self, question)
            is_told[effect.span, effect.tag] = bool(question) or is_told.get((effect.span, effect.tag), False)
        for verb in (tag for (_, tag), told in is_told.items() if tag and not told):
            self.tell(f"agaa-tui cannot tell beforehand what it would {verb}.")


def _calls(effects: Sequence[Effect]) -> list[Invocation]:
    return [each.by for each in effects if each.by and each.verb == "starts"]


def _search_of(delete: Effect, entries: Sequence[Entry]) -> tuple[str, str] | None:
    """For a delete that searches: a folder, and a pattern for names, that take in all that it may find."""
    path = delete.place.absolute
    folder, _, name = path.rpartition("/")
    if "/**/" in path:
        below = delete.target.text.replace("\\", "/")
        levels = below[re.split(r"[*?]", below)[0].rfind("/") + 1 :].count("/")
        return f"{folder.rsplit('/', levels)[0]}/", name
    # `del /s a.txt` deletes it in every folder.
    is_by_name = delete.by and delete.by.has("/s") and "." in name
    return (f"{folder}/", name) if is_by_name and all(each.kind != "folder" for each in entries) else None
