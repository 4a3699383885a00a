"""The rules to choose from for a request, from "exactly this" to every prompt with its button."""

import glob
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.masking import MASK, mask_secrets
from agaa_tui.model import Access, Choice, Decision, Refused, Request, Rule, Verdict
from agaa_tui.model.rule import listed
from agaa_tui.policy.case import MAX_PARTS, Case
from agaa_tui.policy.context import Context
from agaa_tui.policy.no_undo import TO_UNTOLD_BRANCH, TOO_LARGE
from agaa_tui.policy.paths import from_file_url
from agaa_tui.policy.rules.matching import exact_text, has_label, host_pattern, project_of, subjects_of
from agaa_tui.policy.rules.naming import habit, naming_length, runs_anything
from agaa_tui.policy.rules.tool_names import may_write
from agaa_tui.policy.rules.useful_prefix import allows_a_routine, useful_rule, with_its_routines
from agaa_tui.policy.rules.warnings import rule_warnings
from agaa_tui.policy.rules.wording import KEEPS_NO_SECRET, describe, has_secret, is_general, merged
from agaa_tui.policy.rules.words import as_prefix, texts_of
from agaa_tui.policy.shells.reading import Step
from agaa_tui.policy.verdicts import NO_RULE_TO_WRITE, decide, mode_for

Action = Literal["allow", "hold", "mute"]
Rules = tuple[Rule, ...]

# The folder in which Antigravity keeps one conversation's plans and scratch files.
_AGENTS_NOTES = re.compile(r".*/\.gemini/antigravity[\w-]*/brain/[\w-]+/")
# Folders whose files have nothing to do with each other.
_HOLDS_ALL_SORTS = re.compile(
    r"(?i)documents|desktop|downloads|pictures|local|roaming|share|application support"
)


class Offer(Struct, frozen=True):
    """One rung of a ladder. Its words hold text from the page, so they are untrusted."""

    words: str
    rules: Rules
    reach: Literal["exact", "like", "every"]  # This command alone, those like it, or a whole kind.


class Ladder(Struct, frozen=True):
    """Offers from the narrowest to the widest, each of which decides the request. If none, it says why."""

    offers: tuple[Offer, ...] = ()
    default: int = 0
    objection: str = ""


def _ladder(rungs: Iterable[Rules], preferred: Rules) -> Ladder:
    """Starts on the narrowest rung where the preferred one is not among them."""
    distinct = [rung for rung in dict.fromkeys(rungs) if not any(map(_rests_on_a_secret, rung))]
    return Ladder(tuple(map(_offer, distinct)), distinct.index(preferred) if preferred in distinct else 0)


def _rests_on_a_secret(rule: Rule) -> bool:
    """Only an exact rule can do without the secret, and a history row has `***` in its place."""
    return (rule.exact is None and has_secret(rule)) or any(MASK in prefix for prefix in listed(rule.command))


def _exactly(action: Action, request: Request) -> Rules:
    return (Rule(action, exact=exact_text(mask_secrets(request.subject))),)


def _for_this_project(rules: Rules, case: Case) -> Rules:
    """A rule that only reads or fetches is for every project, and one that may change or send is not."""
    project = project_of(case.request, case.context)
    return tuple(rule if _only_reads(rule) else replace(rule, workspace=project) for rule in rules)


def _only_reads(rule: Rule) -> bool:
    if rule.tool is not None:
        return not any(map(may_write, listed(rule.tool)))
    return rule.access == "read" or (rule.command is not None and rule.unless is rule.access is None)


def _offer(rules: Rules) -> Offer:
    words = " + ".join(map(describe, merged(rules)))
    return Offer(words, rules, "exact" if rules[0].exact else "every" if is_general(rules[0]) else "like")


def _button(action: Action, request: Request) -> Rules:
    return (Rule(action, label=request.label or None, kind=request.kind),)


def offers(
    action: Action, request: Request, rules: Sequence[Rule], context: Context, verdict: Verdict | None = None
) -> Ladder:
    """The rules that would allow, hold or mute the request. Its verdict tells which branch a push goes to."""
    if action == "allow":
        return allow_ladder(request, rules, context, verdict)
    return (hold_ladder if action == "hold" else mute_ladder)(request, rules, context)


def request_of(row: Decision) -> Request:
    """The request that a history row tells of. A path or site counts as read unless the row says more."""
    access: Access = "write" if row.reason.startswith(NO_RULE_TO_WRITE) else "read"
    return Request(
        kind=row.kind,
        label=row.label,
        subject=row.subject,
        window=row.window,
        workspace=row.workspace,
        access=access if row.kind in ("path", "url") else None,
        outside_sandbox=row.kind == "permission" and "outside" in row.reason and "sandbox" in row.reason,
        choices=(Choice(row.label, "once"),),
    )


def allow_ladder(
    request: Request, rules: Sequence[Rule], context: Context, verdict: Verdict | None = None
) -> Ladder:
    """With the rules in force and the mode, each offer makes the request's verdict `auto`."""
    case, rules = _unanswered(request, rules, context)
    case.known_push = _pushes_for_good(case, verdict) if verdict else None
    if objection := _why_no_rule_allows(case, rules):
        return Ladder(objection=objection)
    rungs, preferred = _for_command(case, rules) if case.line else _for_subject(case)
    rungs = [_marked(rung, case) for rung in (*rungs, _button("allow", case.request)) if rung]
    covering = [rung for rung in rungs if decide(case, (*rules, *rung)).action == "auto"]
    # A rule for those like it would let every other large file be lost too.
    is_for_one_file = verdict is not None and verdict.stopped_by == "no undo" and TOO_LARGE in verdict.reason
    return _ladder(covering, () if is_for_one_file else _marked(preferred, case))


def _pushes_for_good(case: Case, verdict: Verdict) -> bool | None:
    """A history row has only its reason. If that names no branch, its rule must spare the default one."""
    if verdict.pushes_for_good is not None or "it pushes to" in verdict.reason:
        return verdict.pushes_for_good
    return False if any(TO_UNTOLD_BRANCH in each.says for each in case.without_undo(())) else None


def _unanswered(request: Request, rules: Sequence[Rule], context: Context) -> tuple[Case, Sequence[Rule]]:
    """A request that is allowed already, as while paused, gets the same offers as one that is not."""
    case = Case(request, context)
    if decide(case, rules).action != "auto":
        return case, rules
    return Case(request, replace(context, mode="manual")), [rule for rule in rules if rule.action != "allow"]


def _marked(rules: Rules, case: Case) -> Rules:
    return tuple(replace(rule, outside_sandbox=case.leaves_sandbox) for rule in rules)


def _why_no_rule_allows(case: Case, rules: Sequence[Rule]) -> str:
    widest = (*_button("allow", case.request), Rule("allow", tool="*"))
    verdict = decide(case, (*rules, *_marked(widest, case)))
    if verdict.findings:
        return f"No rule can allow this request, because the guard holds it: {verdict.reason}."
    if verdict.action in ("hold", "muted"):
        return (
            f"Your rule “{describe(verdict.rules[0])}” comes before any allow rule. Edit or delete it first."
        )
    return "" if verdict.action == "auto" else f"No rule can allow this request: {verdict.reason}."


def _prefix_rules(case: Case, rules: Sequence[Rule]) -> list[Rule]:
    allowing = (rule for rule in rules if rule.action == "allow" and rule.command)
    return [rule for rule in allowing if case.is_in_scope(rule) and has_label(rule, case.request)]


def _for_command(case: Case, rules: Sequence[Rule]) -> tuple[list[Rules], Rules]:
    present = _prefix_rules(case, rules)
    useful = _rule_for_each_part(case, present, wider=False)
    wider = _rule_for_each_part(case, present, wider=True)
    reads = (Rule("allow", kind="command", access="read"),)
    exact = _exactly("allow", case.request)
    routines = tuple(dict.fromkeys(map(with_its_routines, useful)))
    exact, useful, routines = (_for_this_project(each, case) for each in (exact, useful, routines))
    # Whoever allows a second test or check would go on to allow the others one by one.
    preferred = routines if any(map(allows_a_routine, present)) else useful
    return [exact, useful, routines, wider, reads], preferred


def _open_steps(case: Case, rules: Sequence[Rule]) -> tuple[Step, ...]:
    """Those that the request waits for."""
    if mode_for(case) == "auto":
        return tuple(step for each in case.without_undo(rules) for step in each.steps)
    return case.coverage(rules, reads_are_free=mode_for(case) == "safe").uncovered


def _rule_for_each_part(case: Case, present: Sequence[Rule], *, wider: bool) -> Rules:
    """A prefix for each part that lacks one; nothing if some part can have none."""
    if case.line is None or len(case.line.steps) > MAX_PARTS:
        return ()
    new: list[Rule] = []
    for step in _open_steps(case, present) or case.line.steps:
        if new and not any(step is other for other in _open_steps(case, (*present, *new))):
            continue
        rule = (_widest_rule(step, case.line.steps) if wider else None) or useful_rule(step, case)
        if rule is None:
            return ()
        new.append(rule)
    return tuple(dict.fromkeys(new))


def _widest_rule(step: Step, steps: Sequence[Step]) -> Rule | None:
    """Every form of a command, unless that would be a shell, an interpreter or `git` alone."""
    texts = texts_of(step.part)[: naming_length(step, steps)]
    last = texts[-1].lower() if texts else ""
    if not texts or runs_anything(last) or (runs_anything(step.part.program) and len(texts) == 1):
        return None
    if runs_anything(step.part.program) and last.startswith(("-", "/")):
        return None
    return Rule("allow", command=as_prefix(texts))


def _for_subject(case: Case) -> tuple[list[Rules], Rules]:
    request = case.request
    access: Access | None = "read" if request.access == "read" else None
    rungs = [
        tuple(replace(rule, access=access) for rule in rung) for rung in _subject_rungs("allow", request)
    ]
    preferred = rungs[0] if rungs else ()
    if request.kind == "edit":
        preferred = (
            _button("allow", request)
            if project_of(request, case.context)
            else (Rule("allow", kind="edit", path="**"),)
        )
        rungs.append(preferred)
    elif request.kind == "path" and (
        notes := _AGENTS_NOTES.match(request.subject.strip().replace("\\", "/"))
    ):
        preferred = (Rule("allow", kind="path", path=f"{glob.escape(notes[0])}**", access=access),)
        rungs.append(preferred)
    elif request.kind == "path" and access and case.sight.places.knows_workspace and not case.why_not_safe:
        preferred = (Rule("allow", kind="path", path="**", access=access),)
        rungs.append(preferred)
    elif request.kind == "path" and access and len(rungs) > 1 and _is_in_a_project(request.subject):
        preferred = rungs[1]
    rungs = [_for_this_project(rung, case) for rung in rungs]
    reads = (Rule("allow", kind=request.kind, access=access),) if access else ()
    return [*rungs, reads], _for_this_project(preferred, case)


def _is_in_a_project(path: str) -> bool:
    """Whether it is a file so deep down that its folder is not one such as ~/Documents."""
    names = from_file_url(path.strip()).replace("\\", "/").split("/")
    home = next((at + 2 for at, name in enumerate(names[:4]) if name.lower() in ("home", "users")), 1)
    if len(names) - home <= 2 or ".." in names or _HOLDS_ALL_SORTS.fullmatch(names[-2]):
        return False
    return "." in names[-1][1:]


def _subject_rungs(action: Action, request: Request) -> Iterator[Rules]:
    subjects = subjects_of(request)
    if not subjects[0] or len(subjects) > MAX_PARTS:
        return
    if request.kind in ("path", "edit"):
        paths = [path.replace("\\", "/").rstrip("/") for path in subjects]
        folders = list(dict.fromkeys(posixpath.dirname(path) for path in paths))
        yield tuple(Rule(action, kind=request.kind, path=glob.escape(path)) for path in subjects)
        if all(folder.strip("/~.") and not folder.endswith(":") for folder in folders):
            yield tuple(Rule(action, kind=request.kind, path=f"{glob.escape(each)}/**") for each in folders)
    elif request.kind == "mcp":
        yield (Rule(action, tool=glob.escape(subjects[0])),)
        if "/" in subjects[0]:
            yield (Rule(action, tool=f"{glob.escape(subjects[0].partition('/')[0])}/*"),)
    elif request.kind == "url":
        hosts = (host_pattern(subjects[0], with_port=with_port) for with_port in (True, False))
        yield from ((Rule(action, host=host),) for host in hosts if host)


def hold_ladder(request: Request, rules: Sequence[Rule], context: Context) -> Ladder:
    """Each offer holds the request, and the default holds those like it."""
    return _catching("hold", Case(request, context), rules)


def mute_ladder(request: Request, rules: Sequence[Rule], context: Context) -> Ladder:
    """The default mutes those like the request. The last offer is every prompt with its button."""
    case = Case(request, context)
    if (verdict := decide(case, rules)).action == "hold":
        return Ladder(objection=f"A held request cannot be muted. This one is held because {verdict.reason}.")
    return _catching("mute", case, rules)


def _catching(action: Literal["hold", "mute"], case: Case, rules: Sequence[Rule]) -> Ladder:
    if case.line:
        like = _like(action, case, rules)
        rungs = [_exactly(action, case.request), like]
        if case.leaves_sandbox:
            rungs.append((Rule(action, kind="command", outside_sandbox=True),))
    else:
        rungs = list(_subject_rungs(action, case.request))
        like = rungs[0] if rungs else ()
    rungs.append(_button(action, case.request))
    catching = [rung for rung in rungs if all(rule.exact != "" for rule in rung)]
    return _ladder((rung for rung in catching if any(map(case.is_caught_by, rung))), like)


def _like(action: Literal["hold", "mute"], case: Case, rules: Sequence[Rule]) -> Rules:
    """Names the parts that matter: those that no rule allows, and of these the ones that may write."""
    if case.line is None or len(case.line.steps) > MAX_PARTS:
        return ()
    every = case.line.steps
    steps = case.coverage(_prefix_rules(case, rules)).uncovered or case.coverage(()).uncovered or every
    steps = tuple(step for step in steps if step.part.program and not any(o.wrapper is step for o in every))
    writing = tuple(step for step in steps if not case.only_reads(step))
    steps = writing or steps
    # Muting `cat > notes.md` must not silence every `cat`, which a rule or safe mode may be answering.
    spares_reads = action == "mute" and any(habit("only reads", step.part.program) for step in writing)
    access: Access | None = "write" if spares_reads else None
    prefixes = (as_prefix(texts_of(step.part)[: naming_length(step, every)]) for step in steps)
    return tuple(Rule(action, command=prefix, access=access) for prefix in dict.fromkeys(prefixes))


def typed_rules(
    action: Action,
    text: str,
    request: Request,
    rules: Sequence[Rule],
    context: Context,
) -> Rules:
    """The rules for a prefix, path, host or tool that the user typed. Raises Refused unless they apply."""
    case, rules = _unanswered(request, rules, context)
    key = {"command": "command", "path": "path", "edit": "path", "url": "host", "mcp": "tool"}.get(
        case.request.kind
    )
    if key is None:
        raise Refused("This request has no command, path, site or tool that a rule could name.")
    if not (text := text.strip().removesuffix("…").strip()):
        raise Refused("Type the first words of the command." if case.line else f"Type a {key}.")
    if not text.isprintable():
        raise Refused("The text has a line break or an invisible character. Type it again.")
    rule = replace(Rule(action, kind=case.request.kind if key == "path" else None), **{key: text})
    if has_secret(rule):
        raise Refused(KEEPS_NO_SECRET)
    if action != "allow":
        if not case.is_caught_by(rule):
            raise Refused(f"“{describe(rule)}” does not match this request.")
        return (rule,)
    if objection := _why_no_rule_allows(case, rules):
        raise Refused(objection)
    typed = _marked((replace(rule, access="read") if request.access == "read" else rule,), case)
    verdict = decide(case, (*rules, *typed))
    if verdict.action == "auto":
        return typed
    if case.line and case.coverage(typed).prefixes:
        gap = case.coverage(
            (*_prefix_rules(case, rules), *typed), reads_are_free=mode_for(case) == "safe"
        ).gap
        raise Refused(f"That would leave this request waiting, because {gap}.")
    raise Refused(" ".join([f"“{describe(rule)}” does not match this request.", *rule_warnings(typed)]))
