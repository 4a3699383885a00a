"""What auto mode asks about, because no restore point could take it back."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agaa_tui.model import Request
from agaa_tui.model.facts import Pushed
from agaa_tui.policy.line_check import Line
from agaa_tui.policy.looking.sight import Sight
from agaa_tui.policy.programs.effects import EVERY_VARIABLE, Effect
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.network import is_loopback
from agaa_tui.policy.rules.tool_names import how_it_leaves
from agaa_tui.policy.shells.reading import Step
from agaa_tui.policy.tags import with_shipping_scripts
from agaa_tui.text import shorten

TOO_LARGE = "is too large for a restore point"
TO_UNTOLD_BRANCH = "to a branch that could not be told, which may be the default one"

# One tool for many jobs names the job in an argument: `"action": "send"`.
_ACTION = re.compile(r'(?i)"(?:action|operation|method)"\s*:\s*"([\w -]{1,40})"')
_USUAL_DEFAULTS = ("main", "master", "trunk", "default", "develop", "production")
_TAG = re.compile(r"refs/.*|tag|v?\d+(?:\.\d+)+.*")  # `v1.2.0`
_ADDRESS = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")  # `https://h/a` or `git@h:a`, in place of a remote's name.


class Lasting(NamedTuple):
    says: str
    steps: tuple[Step, ...] = ()  # A rule for these covers it. Without any, only one for the whole request.
    is_push: bool = False


def lasting_effects(
    request: Request, line: Line | None, causes: Sequence[Line], sight: Sight
) -> Iterator[Lasting]:
    if request.kind == "mcp":
        for name in (request.subject.strip(), *_ACTION.findall(request.arguments)[:1]):
            if says := how_it_leaves(name):
                yield Lasting(f"the tool {shorten(request.subject, 80)} {says}")
    if line:
        for effect, says in _lasting(line.effects, sight):
            yield Lasting(says, _steps_behind(effect, line), effect.tag == "push")
    yield from (Lasting(says) for cause in causes for _, says in _lasting(cause.effects, sight))
    for _, says in _lasting(sight.effects, sight):
        yield Lasting(f"in a script, {says}", _steps_with_scripts(line) if line else ())
    yield from (Lasting(f"{name} {TOO_LARGE}") for name in sight.too_large)


def _lasting(effects: Sequence[Effect], sight: Sight) -> Iterator[tuple[Effect, str]]:
    # If the guard did not hold a deploy, the user has switched that check off.
    let_pass = {id(each.by) for each in effects if each.check in ("deploy", "publish")}
    sends = [
        each
        for each in with_shipping_scripts(effects)
        if each.verb == "sends" and id(each.by) not in let_pass
    ]
    # A command is read as it is written, and again with the line's variables filled in.
    filled_in = {(each.span, each.tag) for each in sends if not re.match(r"[$%(]", each.target.text)}
    answers = {id(push.by): answer for push, answer in sight.pushes}
    for effect in sends:
        if re.match(r"[$%(]", effect.target.text) and (effect.span, effect.tag) in filled_in:
            continue
        if effect.by and effect.by.part.shell == "cmd" and effect.by.row.style == "cmdlet":
            continue  # The line is read as PowerShell too, and only that has cmdlets.
        if effect.tag == "push":
            if where := _lasting_push(effect, answers.get(id(effect.by))):
                yield effect, f"it pushes {where}"
        elif not (effect.tag == "upload" and is_loopback(effect.target.text)):
            yield effect, effect.says
    dumps = [each for each in effects if each.verb == "prints" and each.target == EVERY_VARIABLE]
    filters = (each.by for each in effects if dumps and each.verb == "starts" and each.by and _picks(each.by))
    filtered = {id(part) for call in filters for part in call.part.fed_by}
    for effect in dumps:
        if not (effect.by and id(effect.by.part) in filtered):
            yield effect, "it prints every environment variable, keys and passwords included"


def _lasting_push(effect: Effect, pushed: Pushed | None) -> str:
    """Where it pushes, unless that is only another branch than the default one."""
    call, written = effect.by, effect.target
    if call and any(_ADDRESS.match(word.text) for word in call.operands[:1]):
        return "to an address that is no remote of the project"
    if call and call.has("--tags --follow-tags --all --branches"):
        return "every tag or branch"
    is_unknown = written.computed or written.text in ("", "HEAD", "@") or "*" in written.text
    if pushed and pushed.updates:
        names = [update.name for update in pushed.updates]
    elif is_unknown:
        return TO_UNTOLD_BRANCH
    else:
        names = [written.text]
    for name in names:
        if _TAG.fullmatch(name):
            return f"the tag {shorten(name.removeprefix('refs/tags/'), 60)}"
        if pushed and pushed.default and name == pushed.default:
            return f"to {shorten(name, 60)}, the default branch"
        if not (pushed and pushed.default) and name in _USUAL_DEFAULTS:
            return f"to {name}, which may be the default branch"
    return ""


def _picks(call: Invocation) -> bool:
    """Whether it lets only some lines of a pipe pass. The guard holds a search for secrets."""
    conditions = call.role("pattern") + (call.role("block") if call.row.narrows else [])
    return any(re.search(r"\w\w", word.text) for word in conditions) and not call.has("-v -NotMatch -NotLike")


def _steps_behind(effect: Effect, line: Line) -> tuple[Step, ...]:
    """A wrapper and its commands share one place in the line."""
    start, end = effect.span or (0, 0)
    there = [step for step in line.steps if step.part.span[0] < end and start < step.part.span[1]]
    own = [step for step in there if effect.by and step.part.words[:2] == effect.by.part.words[:2]]
    return tuple(own or there)


def _steps_with_scripts(line: Line) -> tuple[Step, ...]:
    def runs_script(effect: Effect) -> bool:
        return effect.verb == "runs" or (
            effect.verb == "starts" and bool(re.search(r"[./\\]", effect.target.text))
        )

    return tuple(step for effect in filter(runs_script, line.effects) for step in _steps_behind(effect, line))
