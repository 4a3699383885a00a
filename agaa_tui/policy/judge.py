"""The verdict on a request: the guard, then hold rules, mute rules and allow rules, else ask."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from agaa_tui.model import ALLOWABLE_KINDS, Choice, Finding, Request, Rule, Verdict
from agaa_tui.policy.context import Context
from agaa_tui.policy.guard.places import Places
from agaa_tui.policy.guard.subjects import inspect_subject
from agaa_tui.policy.line_check import Line, check_line
from agaa_tui.policy.matching import has_label, has_subject, in_workspace, same_text, subjects_of
from agaa_tui.policy.prefixes import coverage, resembles, words_of
from agaa_tui.policy.rules import describe
from agaa_tui.policy.scene import on_windows

NO_RULE = "no rule covers it"


def warm_up() -> None:
    """Loads the bash parser and compiles patterns, which the first command would otherwise wait for."""
    judge(Request(kind="command", label="Run", subject="git log | head -3"), (), Context(shell="bash"))


def judge(request: Request, rules: Iterable[Rule], context: Context) -> Verdict:
    line = check_line(request, context) if request.kind == "command" else None
    if finding := _objection(request, line, context):
        return Verdict("hold", finding.reason, findings=(finding,))
    relevant = [
        rule for rule in rules if rule.kind in (None, request.kind) and in_workspace(rule, request, context)
    ]
    if rule := _first_match("hold", relevant, request, line, context):
        return Verdict("hold", f"your rule says: {describe(rule)}", (rule,))
    if rule := _first_match("mute", relevant, request, line, context):
        return Verdict("muted", f"your rule says: {describe(rule)}", (rule,))
    if request.kind == "quota":
        return Verdict("ask", "its buttons can spend money, so none is pressed; wait, or see it in the IDE")
    if request.kind not in ALLOWABLE_KINDS:
        return Verdict("ask", "only a person can answer this kind of prompt")
    return _allowed([rule for rule in relevant if rule.action == "allow"], request, line, context)


def _objection(request: Request, line: Line | None, context: Context) -> Finding | None:
    if line is None:
        places = Places(request.workspace, context, on_windows(request, context))
        findings = [*inspect_subject(request, places), *_inspect_cause(request, context)]
    else:
        findings = [line.finding] if line.finding else []
    enabled = next((finding for finding in findings if finding.check not in context.disabled), None)
    # The page's doubt is about which text a click would approve, so no switch lifts it.
    return enabled or (Finding("unreadable", request.doubt) if request.doubt else None)


def _inspect_cause(request: Request, context: Context) -> Iterator[Finding]:
    """A harmless path or site can be all that a destructive command still waits for."""
    for cause in filter(None, request.causes):
        if finding := check_line(replace(request, kind="command", subject=cause), context).finding:
            yield Finding(finding.check, f"it is asked for a held command: {finding.reason}")


def _is_general(rule: Rule) -> bool:
    return rule.command is None and rule.path is None and rule.host is None and rule.tool is None


def _first_match(
    action: str, rules: Sequence[Rule], request: Request, line: Line | None, context: Context
) -> Rule | None:
    """To hold or mute, a rule need only match one part or one file."""
    for rule in rules:
        if rule.action != action or not has_label(rule, request):
            continue
        if rule.command is not None:
            if line and any(resembles(step.part, words_of(rule.command)) for step in line.every_step):
                return rule
        elif _is_general(rule) or any(has_subject(rule, s, request, context) for s in subjects_of(request)):
            return rule
    return None


def _allowed(rules: Sequence[Rule], request: Request, line: Line | None, context: Context) -> Verdict:
    for choice in request.choices:
        if choice.role == "wider":
            naming = [rule for rule in rules if rule.label and same_text(rule.label, choice.text)]
            if naming and (covering := _covering(naming, request, line, context)[0]):
                return _auto(covering, choice)
    covering, gap = _covering([rule for rule in rules if has_label(rule, request)], request, line, context)
    if not covering:
        return Verdict("ask", gap)
    if once := request.choice("once"):
        return _auto(covering, once)
    return Verdict("ask", "it offers no way to allow it just this once")


def _auto(rules: tuple[Rule, ...], choice: Choice) -> Verdict:
    return Verdict("auto", "; ".join(map(describe, rules)), rules, choice)


def _covering(
    rules: Sequence[Rule], request: Request, line: Line | None, context: Context
) -> tuple[tuple[Rule, ...], str]:
    """The rules that together cover all of the request, or none and the reason."""
    gap = NO_RULE
    if line is not None:
        if prefixes := [rule for rule in rules if rule.command is not None]:
            covered = coverage(line, prefixes)
            if not (gap := covered.gap):
                return covered.rules, ""
    else:
        found = [
            next((rule for rule in rules if has_subject(rule, subject, request, context)), None)
            for subject in subjects_of(request)
        ]
        if all(found):
            return tuple(dict.fromkeys(filter(None, found))), ""
    general = next(filter(_is_general, rules), None)
    return ((general,), "") if general else ((), gap)
