"""Refuses a rule that would match everything by accident, or whose keys contradict each other."""

from pathlib import Path

from agaa_tui import policy
from agaa_tui.config.errors import config_error
from agaa_tui.model import ALLOWABLE_KINDS, Rule
from agaa_tui.model.rule import listed

_MATCHERS = ("label", "kind", "command", "exact", "path", "host", "tool", "access")
_KINDS_WITH = {
    "command": ("command",),
    "exact": ("command",),
    "path": ("path", "edit"),
    "host": ("url",),
    "tool": ("mcp",),
}
_KINDS_WITH_ACCESS = ("command", "path", "edit", "url")


def check_rule(path: Path, key: str, rule: Rule) -> None:
    for name in rule.__struct_fields__:
        if getattr(rule, name) == ():
            raise config_error(path, f"{key}.{name}", "this list is empty; fill it in or remove the rule")
    matchers = [name for name in _MATCHERS if getattr(rule, name) is not None]
    if not matchers and (rule.action == "allow" or not (rule.workspace or rule.outside_sandbox)):
        raise config_error(path, key, f"say what to {rule.action}: add one of {', '.join(_MATCHERS)}")
    subjects = [name for name in matchers if name in _KINDS_WITH]
    if subjects == ["command", "host"] and rule.action == "allow" and rule.access != "read":
        if not all(map(policy.takes_host, listed(rule.command))):
            problem = (
                "in a rule with a command, host is only for curl, Invoke-WebRequest and Invoke-RestMethod"
            )
            raise config_error(path, f"{key}.host", problem)
        subjects = ["command"]
    if len(subjects) > 1:
        problem = f"no request has both a {subjects[0]} and a {subjects[1]}; write a rule for each"
        if subjects[1] == "exact":
            problem = "a rule has either command or exact; write a rule for each"
        elif "path" in subjects:
            problem += ", or use workspace to limit a rule to a folder"
        raise config_error(path, key, problem)
    for kind in listed(rule.kind):
        if problem := _kind_problem(rule, kind, subjects):
            raise config_error(path, f"{key}.kind", problem)
    kinds = set(listed(rule.kind) or (_KINDS_WITH[subjects[0]] if subjects else ()))
    if rule.access and kinds and kinds.isdisjoint(_KINDS_WITH_ACCESS):
        raise config_error(
            path, f"{key}.access", "this key only applies to a command, a path, an edit or a site"
        )
    if rule.outside_sandbox and kinds and kinds.isdisjoint(("command", "permission")):
        raise config_error(path, f"{key}.outside_sandbox", "only a command can leave the sandbox")
    if rule.unless and (rule.action != "allow" or rule.command is None):
        raise config_error(path, f"{key}.unless", "this key only narrows an allow rule that has a command")


def _kind_problem(rule: Rule, kind: str, subjects: list[str]) -> str:
    if rule.action == "allow" and kind not in ALLOWABLE_KINDS:
        problem = f'no rule can allow "{kind}", which always waits for a person'
        if kind == "permission":
            problem += '. For commands outside the sandbox, write kind = "command" and outside_sandbox = true'
        return f"{problem}. Rules can allow: {', '.join(ALLOWABLE_KINDS)}"
    if subjects and kind not in _KINDS_WITH[subjects[0]]:
        return f'a request of kind "{kind}" has no {subjects[0]}; remove one of the two keys'
    return ""
