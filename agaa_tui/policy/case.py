"""A request as the policy reads it."""

import shlex
from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.cached import cached_property
from agaa_tui.model import Access, Finding, Request, Rule
from agaa_tui.model.facts import Facts
from agaa_tui.model.rule import listed
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.subjects import inspect_subject
from agaa_tui.policy.line_check import Line, check_line
from agaa_tui.policy.line_effects import placed
from agaa_tui.policy.looking.sight import Sight
from agaa_tui.policy.no_undo import Lasting, lasting_effects
from agaa_tui.policy.programs.effects import CHANGES, Effect
from agaa_tui.policy.programs.tools import paths_in
from agaa_tui.policy.rules.as_meant import as_meant
from agaa_tui.policy.rules.matching import (
    changes_path,
    has_access,
    has_label,
    has_subject,
    in_workspace,
    is_exact_text,
    subjects_of,
)
from agaa_tui.policy.rules.prefixes import Coverage, coverage
from agaa_tui.policy.rules.resemblance import programs_of, resembles, starts_a_statement
from agaa_tui.policy.rules.tool_names import may_write, words_in
from agaa_tui.policy.rules.wording import is_general
from agaa_tui.policy.rules.words import programs_named
from agaa_tui.policy.safe import only_reads, why_not_safe, why_step_not_safe
from agaa_tui.policy.scene import places_of
from agaa_tui.policy.shells.reading import Step

MAX_PARTS = 50  # A longer script is not proved to read part by part, and gets no rule for each part.


def _line_of(request: Request, context: Context) -> Line:
    if not request.is_python:
        return check_line(request, context)
    as_command = replace(request, subject=f"python -c {shlex.quote(request.subject)}")
    line = check_line(as_command, replace(context, shell="bash"))
    return replace(line, findings=tuple(replace(finding, span=None) for finding in line.findings))


class Case:
    """One request, read once, about which the guard, safe mode and any number of rules can be asked.

    A command that leaves the sandbox is a command here, though its card is of the kind `permission`.
    """

    def __init__(self, request: Request, context: Context, facts: Facts | None = None) -> None:
        self.leaves_sandbox = request.outside_sandbox and request.kind in ("permission", "command")
        self.request = replace(request, kind="command") if self.leaves_sandbox else request
        self.context = context
        self._card_kind = request.kind
        self.known_push: bool | None = None  # What an earlier verdict learnt from git about its pushes.
        self.line = _line_of(self.request, context) if self.request.kind == "command" else None
        places = self.line.places if self.line else places_of(request, context)
        self.sight = sight = Sight(self.request, context, places, facts or {})
        self.line = self.line and sight.look_at_line(self.line)
        self.behind_links = sight.look_at_files() if request.kind in ("edit", "path") else None
        if request.kind == "mcp" and {"write", "file"} <= set(words_in(request.subject)):
            writes = (Effect("writes", path, replaces=True) for path in paths_in(request.arguments))
            sight.look_at_effects([placed(effect, places) for effect in writes])
        self._causes = [sight.look_at_line(line) for line in self._read_causes()]
        sight.finish()

    def _read_causes(self) -> list[Line]:
        """A harmless path or site can be all that a destructive command still waits for."""
        causes = [
            text for text in self.request.causes if text and not (self.line and text == self.request.subject)
        ]
        return [
            check_line(replace(self.request, kind="command", subject=text), self.context) for text in causes
        ]

    @cached_property
    def _steps_with_causes(self) -> list[Step]:
        return [step for line in (self.line, *self._causes) if line for step in line.every_step]

    @cached_property
    def _programs(self) -> set[str]:
        """Each name that a rule could know its commands by, which spares most rules a closer look."""
        parts = [step.part for step in (*self._steps_with_causes, *self.sight.steps) if step.part.words]
        return {name for part in parts for name in (part.program, *programs_named(part.words[0].text))}

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        request, context = self.request, self.context
        if self.line:
            findings = list(self.line.findings)
        else:
            findings = list(inspect_subject(request, self.sight.places))
        findings += self.sight.findings
        named = {finding.reason for finding in findings}
        findings += (
            Finding(finding.check, f"it is asked for a held command: {finding.reason}")
            for line in self._causes
            for finding in line.findings
            # A command's cause is its card's shorter text, which may end in the middle of a quote.
            if finding.reason not in named and not (self.line and finding.check == "unreadable")
        )
        findings = [finding for finding in findings if finding.check not in context.disabled]
        # The page's doubt is about which text a click would approve, so no switch lifts it.
        if request.doubt:
            findings.append(Finding("unreadable", request.doubt))
        return tuple(dict.fromkeys(findings))

    @cached_property
    def why_not_safe(self) -> str:
        if reason := why_not_safe(self.request, self.line, self.context) or self.sight.why_not_safe:
            return reason
        # To allow a path may be to start the command that waits for it.
        if not self.line and any(why_not_safe(self.request, line, self.context) for line in self._causes):
            return "the command that it is asked for is not known to only read"
        return ""

    @cached_property
    def access(self) -> Access | None:
        """For rules, a command writes unless it provably only reads."""
        if self.line:
            return "write" if self.why_not_safe else "read"
        return "write" if self.request.kind == "edit" else self.request.access

    @cached_property
    def _lasting(self) -> list[Lasting]:
        return list(lasting_effects(self.request, self.line, self._causes, self.sight))

    def without_undo(self, rules: Sequence[Rule]) -> list[Lasting]:
        """What it does that cannot be undone, and that none of these allow rules' prefixes covers."""
        covered = self.coverage(rules).covered if self.line and self._lasting else frozenset()
        return [
            each for each in self._lasting if not (each.steps and covered.issuperset(map(id, each.steps)))
        ]

    @cached_property
    def lasting_pushes(self) -> set[int]:
        """The ids of the steps that may push to the default branch."""
        return {id(step) for each in self._lasting if each.is_push for step in each.steps}

    def pushes_for_good(self, step: Step) -> bool:
        return id(step) in self.lasting_pushes if self.known_push is None else self.known_push

    @cached_property
    def _changes(self) -> list[Effect]:
        """What commands and tools are seen to change."""
        request, places = self.request, self.sight.places
        effects = [each for line in (self.line, *self._causes) if line for each in line.effects]
        if request.kind == "mcp" and may_write(request.subject):
            effects += (placed(Effect("deletes", path), places) for path in paths_in(request.arguments))
        return [each for each in (*effects, *self.sight.effects) if each.verb in CHANGES]

    def only_reads(self, step: Step) -> bool:
        """Wherever it reads."""
        return self.line is not None and len(self.line.steps) <= MAX_PARTS and only_reads(step, self.line)

    def is_safe(self, step: Step) -> bool:
        line = None if self.sight.why_not_safe else self.line
        return line is not None and len(line.steps) <= MAX_PARTS and not why_step_not_safe(step, line)

    def coverage(self, rules: Sequence[Rule], *, reads_are_free: bool = False) -> Coverage:
        assert self.line
        return coverage(self.line, rules, self, reads_are_free=reads_are_free)

    def is_in_scope(self, rule: Rule) -> bool:
        """Whether the rule is for this kind of request, in this workspace and on this side of the sandbox."""
        kinds = listed(rule.kind)
        if rule.action == "allow":
            fits = rule.outside_sandbox or not self.leaves_sandbox or self.context.outside_sandbox
            fits = fits and (not kinds or self.request.kind in kinds)
        else:
            fits = self.leaves_sandbox or not rule.outside_sandbox
            fits = fits and (not kinds or self.request.kind in kinds or self._card_kind in kinds)
        return fits and in_workspace(rule, self.request, self.context)

    def has_access(self, rule: Rule) -> bool:
        return rule.access is None or has_access(rule, self.request, self.access)

    def is_exactly(self, rule: Rule) -> bool:
        if rule.exact is None or self.line is None:
            return False
        return any(is_exact_text(text, self.request.subject) for text in listed(rule.exact))

    def is_caught_by(self, rule: Rule) -> bool:
        """To hold or mute, a rule need only match one part or one file."""
        request, rule = self.request, as_meant(rule)
        if rule.action == "hold" and rule.path and rule.access != "read":
            changes_it = any(changes_path(rule, effect, request, self.context) for effect in self._changes)
            if changes_it and self.is_in_scope(replace(rule, kind=None)) and has_label(rule, request):
                return True
        if rule.command is not None:
            holds, wanted = rule.action == "hold", programs_of(listed(rule.command))
            if wanted and wanted.isdisjoint(self._programs) and (self.line is None or self.line.complete):
                return False
            steps = self._steps_with_causes if holds else self.line.every_step if self.line else ()
            text = self.line.text if self.line else ""
            matches = (holds and self.line is not None and not self.line.complete) or any(
                starts_a_statement(text, prefix)
                or any(resembles(step.part, prefix, if_unsure=holds) for step in steps)
                or (holds and any(resembles(step.part, prefix, if_unsure=False) for step in self.sight.steps))
                for prefix in listed(rule.command)
            )
        elif rule.exact is not None:
            matches = self.is_exactly(rule)
        else:
            matches = is_general(rule) or any(
                has_subject(rule, subject, request, self.context) for subject in subjects_of(request)
            )
        return matches and self.is_in_scope(rule) and has_label(rule, request) and self.has_access(rule)
