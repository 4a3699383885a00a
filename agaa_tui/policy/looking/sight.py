"""Goes through a request's effects with the facts in hand, and gathers all that they add to its verdict."""

from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.cached import cached_property
from agaa_tui.model import Excerpt, Finding, Request
from agaa_tui.model.facts import Entry, Facts, File, Pushed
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
        self.effects: list[
            Effect
        ] = []  # Further ones: those of scripts, and on the places that links lead to.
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
        found = guard.findings(self._real(run.deeds.effects, in_script=True), self.places)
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
                self.excerpts.append(Excerpt(name, tuple(f"{line}: {text}" for line, text in recipes), at))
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
            place = effect.place
            root, _, pattern = place.absolute.partition("/**/")
            is_search = effect.by and effect.by.has("/s") and "." in root.rpartition("/")[2]
            if is_search and not any(entry.kind == "folder" for entry in real_paths.entries_of(self, effect)):
                root, _, pattern = root.rpartition("/")  # `del /s a.txt` deletes it in every folder.
            if is_rebuildable(place.below):
                rebuilt.append(effect.target.text)
            elif pattern and self.may_look_at(place):
                self._note_sizes(losses.tell_of_delete(self, [f"{root}/"], pattern))
            elif place.absolute and place.absolute == self.workspace:
                paths.append(place.absolute)
            else:
                through = effect.target.text.endswith(("/", "\\"))
                paths += (
                    entry.real if through and entry.is_link else entry.path
                    for entry in real_paths.entries_of(self, effect)
                    if effect.recursive or entry.kind != "folder"
                )
            if self.why_blind:
                self.tell_of_blindness()
        if paths:
            self._note_sizes(losses.tell_of_delete(self, list(dict.fromkeys(paths))))
        if rebuilt and not self.why_blind:
            self.tell(f"Deletes {first_few(list(dict.fromkeys(rebuilt)))}, which can be made again.")

    def _tell_of_git(self, effects: Sequence[Effect]) -> None:
        for at, effect in enumerate(effects):
            if effect.by and effect.tag in ("push", "discard"):
                place = self.places.locate(".", effect.by.folder, elsewhere=effect.by.part.elsewhere)
                can_ask = self.why_blind or self.may_look_at(place)
                if effect.tag == "push":
                    pushed = self._push(effect.by, place.absolute, effects[:at]) if can_ask else None
                    self.pushes.append((effect, pushed))
                elif can_ask and (discard := git_questions.discard_question(effect.by, place.absolute)):
                    losses.tell_of_discard(self, discard)

    def _push(self, call: Invocation, folder: str, before: Sequence[Effect]) -> Pushed | None:
        earlier = [each.by for each in before if each.by and each.verb == "starts"]
        # The order between the commands of different scripts is not kept, so any of them may come first.
        others = (group for group in self._groups if not any(each.by is call for each in group))
        if any(git_questions.switches_branch(each.by) for group in others for each in group if each.by):
            return None
        if (question := git_questions.push_question(call, folder, earlier)) is None:
            return None
        is_forced = any(each.check == "force-push" for each in call.effects)
        follows_commit = any(map(git_questions.commits, earlier))
        return losses.tell_of_push(self, question, is_forced=is_forced, follows_commit=follows_commit)
