"""Rules in the words that people use, and several rules as one."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from agaa_tui.masking import mask_secrets
from agaa_tui.model import Rule
from agaa_tui.model.rule import listed
from agaa_tui.text import shorten

SUBJECT_KEYS = ("command", "exact", "path", "host", "tool")
# Items of a rule's `unless` that stand for a kind of word.
ANOTHER_ACTION = "another action"
OUTSIDE = "outside the workspace"
DEFAULT_BRANCH = "the default branch"
KEEPS_NO_SECRET = "That holds a key or password, which a rule must not keep. Use only the words before it."

_KIND_NAMES = {"url": "site", "mcp": "tool"}


def is_general(rule: Rule) -> bool:
    """Whether it matches whatever the command, path, site or tool is."""
    return rule.command is rule.exact is rule.path is rule.host is rule.tool is None


def has_secret(rule: Rule) -> bool:
    """Rules are saved, shown and logged, so none that we make may have one."""
    return any(mask_secrets(text) != text for key in SUBJECT_KEYS for text in listed(getattr(rule, key)))


@lru_cache(maxsize=256)
def describe(rule: Rule) -> str:
    """For instance `allow git status …`, `hold every edit` or `allow reading docs/** in shop`."""
    words = [rule.action, _everything(rule) if is_general(rule) else _subjects(rule)]
    if flags := [item for item in listed(rule.unless) if item != OUTSIDE]:
        words.append(f"without {' or '.join(flags)}")
    if rule.label and not is_general(rule):
        words.append(f"when the button says {_labels(rule)}")
    if rule.outside_sandbox:
        words.append("even outside the sandbox" if rule.action == "allow" else "outside the sandbox")
    places = " or ".join(listed(rule.workspace))
    if OUTSIDE in listed(rule.unless):
        words.append(f"only within {places or 'the workspace'}")
    elif places:
        words.append(f"in {places}")
    return " ".join(words)


def _labels(rule: Rule) -> str:
    return " or ".join(f'"{label}"' for label in listed(rule.label))


def _only_if(rule: Rule, word: str) -> str:
    return {None: "", "read": f" {word} only reads", "write": f" {word} may write"}[rule.access]


def _everything(rule: Rule) -> str:
    kinds = ", ".join(_KIND_NAMES.get(kind, kind) for kind in listed(rule.kind))
    if rule.label:
        what = f"every {_labels(rule)}" + (f" ({kinds})" if kinds else "")
    else:
        what = f"every {kinds}" if kinds else "everything"
    return what + _only_if(rule, "that")


def _subjects(rule: Rule) -> str:
    if rule.command is not None:
        prefixes = ", ".join(f"{mask_secrets(prefix)} …" for prefix in listed(rule.command))
        if rule.host:
            does = "fetches from or sends to" if rule.access == "write" else "fetches from"
            return f"{prefixes} if it only {does} {', '.join(listed(rule.host))}"
        return prefixes + _only_if(rule, "if it")
    if rule.exact is not None:
        return "exactly " + ", ".join(map(_on_one_line, listed(rule.exact))) + _only_if(rule, "if it")
    if rule.tool is not None:
        return _named("tool", listed(rule.tool))
    if rule.host is not None:
        verb = {None: "", "read": "reading ", "write": "acting on "}[rule.access]
        return verb + _named("site", listed(rule.host))
    verb = {None: "access to", "read": "reading", "write": "writing"}[rule.access]
    is_all = rule.action == "allow" and rule.path == "**"
    paths = "any file in the workspace" if is_all else ", ".join(listed(rule.path))
    return f"{'edits to' if rule.kind == 'edit' else verb} {paths}"


def _named(noun: str, names: tuple[str, ...]) -> str:
    return f"the {noun}{'s' if len(names) > 1 else ''} {', '.join(names)}"


def _on_one_line(command: str) -> str:
    first, *others = mask_secrets(command).splitlines() or [""]
    return shorten(first, 100) + (f" ({len(others) + 1} lines)" if others else "")


def merge(one: Rule, other: Rule) -> Rule | None:
    """One rule that matches just what the two do, if they differ in no more than one list."""
    if one == other:
        return one
    for key in SUBJECT_KEYS if not is_general(one) else ("kind", "label"):
        ours, theirs = listed(getattr(one, key)), listed(getattr(other, key))
        if ours and theirs and replace(one, **{key: None}) == replace(other, **{key: None}):
            new = tuple(item for item in dict.fromkeys(theirs) if item not in ours)
            return replace(one, **{key: ours + new}) if new else one
    return None


def merged(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """The same rules, with lists in place of those that differ only in what they name."""
    result: list[Rule] = []
    for rule in rules:
        for at, earlier in enumerate(result):
            if both := merge(earlier, rule):
                result[at] = both
                break
        else:
            result.append(rule)
    return tuple(result)


def is_among(rule: Rule, rules: Iterable[Rule]) -> bool:
    """Whether one of the rules is this rule, or has all of its items in a list."""
    return any(merge(other, rule) == other for other in rules)


def without(rule: Rule, part: Rule) -> Rule | None:
    """What is left of a rule with a list once the items of `part` are taken out, if anything."""
    if not is_among(part, [rule]):
        return rule
    for key in (*SUBJECT_KEYS, "kind", "label"):
        if getattr(rule, key) != getattr(part, key):
            left = tuple(
                item for item in listed(getattr(rule, key)) if item not in listed(getattr(part, key))
            )
            return replace(rule, **{key: left}) if left else None
    return None
