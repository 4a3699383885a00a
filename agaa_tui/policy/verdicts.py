"""The verdict on a request: the guard, then hold rules, mute rules, allow rules and the mode, else ask."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from agaa_tui.model import ALLOWABLE_KINDS, ROUTINE_KINDS, Choice, Finding, Mode, Request, Rule, Verdict
from agaa_tui.model.facts import Facts, Question
from agaa_tui.policy.case import Case
from agaa_tui.policy.changes import files_changed_by
from agaa_tui.policy.context import Context
from agaa_tui.policy.looking.likely_folder import at_the_root, is_half_known, likely_folder
from agaa_tui.policy.rules.matching import has_label, has_subject, names_label, subjects_of
from agaa_tui.policy.rules.prefixes import NO_RULE, Coverage
from agaa_tui.policy.rules.wording import describe, is_general, merged

MAX_NAMED_FINDINGS = 10
NO_RULE_TO_WRITE = "no rule covers making changes there"

_BY_STRICTNESS = ("auto", "muted", "ask", "hold")
_LEAVES_SANDBOX = (
    "it would run outside Antigravity's sandbox, where nothing is automatic"
    " unless you use --outside-sandbox or make a rule for it there"
)


def warm_up() -> None:
    """Loads the bash parser and compiles patterns, which the first command would otherwise wait for."""
    judge(Request(kind="command", label="Run", subject="git log | head -3"), (), Context(shell="bash"))


def judge(request: Request, rules: Iterable[Rule], context: Context, facts: Facts | None = None) -> Verdict:
    """Without facts it goes by the text alone, and sets `needs_facts` if the disk has something to say."""
    return inquire(request, tuple(rules), context, facts or {})[0]


def inquire(
    request: Request, rules: Sequence[Rule], context: Context, facts: Facts
) -> tuple[Verdict, list[Question[object]]]:
    """The verdict with these facts, and the questions that they leave open."""
    verdict, questions = _inquire(request, rules, context, facts)
    if not is_half_known(request):
        return verdict, questions
    # A folder that is only likely may make the verdict stricter, and nothing else rests on it.
    verdict = replace(verdict, changes_only=())
    if not (facts or _inquire(at_the_root(request), rules, context, {})[1]):
        return verdict, []
    likely = likely_folder(request, facts, context.home)
    if likely.request is None:
        return replace(verdict, needs_facts=bool(likely.questions)), list(likely.questions)
    there, questions = _inquire(likely.request, rules, context, facts)
    is_as_strict = _BY_STRICTNESS.index(there.action) >= _BY_STRICTNESS.index(verdict.action)
    return replace(
        there if is_as_strict and there.action != "auto" else verdict,
        is_safe=there.is_safe and verdict.is_safe,
        changes_only=(),
        needs_facts=there.needs_facts,
        effects=(*there.effects, likely.sentence) if there.effects and likely.sentence else there.effects,
        excerpts=there.excerpts,
        scripts_read=there.scripts_read,
    ), questions


def _inquire(
    request: Request, rules: Sequence[Rule], context: Context, facts: Facts
) -> tuple[Verdict, list[Question[object]]]:
    case = Case(request, context, facts)
    verdict, sight = decide(case, rules), case.sight
    if case.behind_links:
        real = decide(Case(case.behind_links, context), rules)
        real = replace(real, findings=tuple(replace(finding, span=None) for finding in real.findings))
        is_stricter = _BY_STRICTNESS.index(real.action) > _BY_STRICTNESS.index(verdict.action)
        verdict = replace(real if is_stricter else verdict, is_safe=real.is_safe and verdict.is_safe)
    if sight.why_ask and verdict.action in ("auto", "ask"):
        verdict = Verdict("ask", sight.why_ask, access=verdict.access)
    changed = files_changed_by(case)
    return replace(
        verdict,
        may_change_files=changed != () or bool(case.behind_links and request.kind == "edit"),
        changes_only=() if case.behind_links or sight.effects else changed or (),
        pushes_for_good=bool(case.lasting_pushes) if sight.pushes else None,
        needs_facts=bool(sight.questions),
        leads_outside=sight.leads_outside or bool(sight.why_ask and not case.line),
        effects=tuple(dict.fromkeys(sight.sentences)),
        excerpts=tuple(dict.fromkeys(sight.excerpts)),
        scripts_read=sight.digest,
    ), list(sight.questions)


def decide(case: Case, rules: Sequence[Rule]) -> Verdict:
    if case.findings:
        access = None if case.line else case.access
        holding = tuple(rule for rule in rules if rule.action == "hold" and case.is_caught_by(rule))
        return Verdict(
            "hold", _naming_each(case.findings), holding[:1], findings=case.findings, access=access
        )
    verdict = _by_rules(case, rules)
    if not case.why_not_safe:
        return replace(verdict, access="read", is_safe=True)
    return verdict if case.line else replace(verdict, access=case.access)


def _naming_each(findings: Sequence[Finding]) -> str:
    reasons = list(dict.fromkeys(finding.reason for finding in findings))
    if (more := len(reasons) - MAX_NAMED_FINDINGS) > 0:
        reasons[MAX_NAMED_FINDINGS:] = [f"and {more} more"]
    return "; ".join(reasons)


def _by_rules(case: Case, rules: Sequence[Rule]) -> Verdict:
    for action in ("hold", "mute"):
        if rule := next((rule for rule in rules if rule.action == action and case.is_caught_by(rule)), None):
            reason = f"your rule {action}s it ({describe(rule)})"
            return Verdict("hold" if action == "hold" else "muted", reason, (rule,))
    if case.request.kind == "quota":
        return Verdict("ask", "its buttons can spend money, so none is pressed; wait, or see it in the IDE")
    if case.request.kind not in ALLOWABLE_KINDS:
        return Verdict("ask", "only a person can answer this kind of prompt")
    verdict = _allowed(case, [rule for rule in rules if rule.action == "allow" and case.is_in_scope(rule)])
    if verdict.action == "ask" and case.leaves_sandbox and not case.context.outside_sandbox:
        return replace(verdict, reason=_LEAVES_SANDBOX, stopped_by="sandbox")
    return verdict


def _allowed(case: Case, rules: Sequence[Rule]) -> Verdict:
    request = case.request
    if request.unrecognised and request.kind == "mcp":
        verdict = _covered(case, [rule for rule in rules if rule.tool and has_label(rule, request)])
        if verdict.action == "ask":
            return Verdict("ask", "this tool is new to agaa-tui, so only a rule that names it can allow it")
        return _once(verdict, request.choice("once"))
    for choice in request.choices:
        if choice.role == "wider":
            verdict = _covered(case, [rule for rule in rules if names_label(rule, choice.text)])
            if verdict.action == "auto":
                return replace(verdict, choice=choice)
    rules = [rule for rule in rules if has_label(rule, request)]
    verdict = _covered(case, rules)
    if verdict.action == "ask":
        verdict = _by_mode(case, rules) or verdict
    return verdict if verdict.action == "ask" else _once(verdict, request.choice("once"))


def _once(verdict: Verdict, choice: Choice | None) -> Verdict:
    if choice is None:
        return Verdict("ask", "it offers no way to allow it just this once")
    return replace(verdict, choice=choice)


def _no_rule(case: Case) -> str:
    return (
        NO_RULE_TO_WRITE
        if case.request.access == "write" and case.request.kind in ("path", "url")
        else NO_RULE
    )


def _covered(case: Case, rules: Sequence[Rule]) -> Verdict:
    """The verdict of the allow rules alone. The narrowest that cover all of the request get the credit."""
    gap = _no_rule(case)
    if case.line:
        if exact := next((rule for rule in rules if case.is_exactly(rule) and case.has_access(rule)), None):
            return Verdict("auto", describe(exact), (exact,))
        if prefixes := [rule for rule in rules if rule.command is not None]:
            covered = case.coverage(prefixes)
            if not (gap := covered.gap):
                return _by_prefixes(covered)
    else:
        fitting = [rule for rule in rules if case.has_access(rule)]
        found = [
            next((rule for rule in fitting if has_subject(rule, subject, case.request, case.context)), None)
            for subject in subjects_of(case.request)
        ]
        if all(found):
            used = tuple(dict.fromkeys(filter(None, found)))
            return Verdict("auto", "; ".join(map(describe, used)), used)
    general = next((rule for rule in rules if is_general(rule) and case.has_access(rule)), None)
    return Verdict("auto", describe(general), (general,)) if general else Verdict("ask", gap)


def _by_prefixes(covered: Coverage) -> Verdict:
    """The reason names all that the rules allow, starting with the prefixes that were needed."""
    rules = tuple(dict.fromkeys(prefix.rule for prefix in covered.prefixes))
    needed = (replace(prefix.rule, command=prefix.text) for prefix in covered.prefixes)
    return Verdict("auto", "; ".join(map(describe, merged((*needed, *rules)))), rules)


def mode_for(case: Case) -> Mode:
    """The mode as far as it reaches: outside the sandbox, only as far as the user has said."""
    context = case.context
    if not case.leaves_sandbox or context.outside_sandbox or context.mode == "manual":
        return context.mode
    return "safe" if context.reads_outside_sandbox else "manual"


def _by_mode(case: Case, rules: Sequence[Rule]) -> Verdict | None:
    """The mode's verdict on what the rules alone do not cover, if it has one."""
    mode, kind, context = mode_for(case), case.request.kind, case.context
    if mode == "manual" or kind not in ROUTINE_KINDS:
        return None
    if case.request.housekeeping:
        reason = f"it only keeps the agent's own house, which {context.mode} mode allows"
        return Verdict("auto", reason, mode=context.mode)
    if mode == "auto":
        if lasting := list(dict.fromkeys(each.says for each in case.without_undo(rules))):
            reason = f"auto mode asks before what cannot be undone: {'; '.join(lasting[:MAX_NAMED_FINDINGS])}"
            return Verdict("ask", reason, stopped_by="no undo")
        if kind in ("retry", "continue") and not context.mode_retries:
            return Verdict("ask", "automatic Retry and Continue are switched off")
        if case.without_undo(()):
            verdict = _by_prefixes(case.coverage(rules))
            return replace(verdict, reason=f"{verdict.reason}; auto mode allows the rest", mode="auto")
        return Verdict("auto", "auto mode allows it", mode="auto")
    if not case.why_not_safe:
        return Verdict("auto", f"it only reads, which {context.mode} mode allows", mode=context.mode)
    if case.line and (prefixes := [rule for rule in rules if rule.command is not None]):
        covered = case.coverage(prefixes, reads_are_free=True)
        if not covered.gap:
            verdict = _by_prefixes(covered)
            return replace(verdict, reason=f"{verdict.reason}; the rest only reads", mode=context.mode)
        if covered.prefixes:
            return Verdict("ask", covered.gap)
    reason = f"{_no_rule(case)}, and safe mode asks because {case.why_not_safe}"
    return Verdict("ask", reason, stopped_by="safe mode", why_not_safe=case.why_not_safe)
