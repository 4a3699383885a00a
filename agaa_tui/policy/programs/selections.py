"""The files that one command hands to another, as in `find … | xargs rm`, written as globs."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.programs.effects import HERE, UNKNOWN_FILES

if TYPE_CHECKING:
    from agaa_tui.policy.programs.invocation import Invocation

_MOST_GLOBS = 64
_PLACEHOLDER = re.compile(r"\{\}|\$(?:_|psitem)(?:\.(?:fullname|pspath|path))?|\$\w+\.fullname", re.I)
_SUBSTITUTION = re.compile(r"[$@]?\(.*\)(?:\.fullname)?|`.*`", re.I | re.S)


def inside(root: Word, pattern: str) -> Word:
    return Word(f"{root.text}/{pattern}", root.computed, wildcard=True)


def anywhere_below(roots: Sequence[Word], patterns: Sequence[str]) -> list[Word]:
    if len(roots) * len(patterns) > _MOST_GLOBS:
        return [UNKNOWN_FILES]
    return [inside(root, "**/" + pattern) for root in roots or [HERE] for pattern in patterns]


def at_any_depth(glob: Word) -> Word:
    """`src/*.py` as a program takes it that looks for that name in every folder below."""
    root, _, name = glob.text.replace("\\", "/").rpartition("/")
    return (
        glob if "**" in root else inside(Word(root or ".", glob.computed), f"**/{name}".replace("*.*", "*"))
    )


def listed_by(call: "Invocation", pipe: Sequence[Part]) -> list[Word]:
    """What a pipe prints, if its first command lists files and the others only filter them."""
    first, *others = map(call.about, pipe) if pipe else [None]
    if first is None or not first.row.lists or any(each.row.selects is None for each in others if each):
        return [UNKNOWN_FILES]
    listed = first.row.lists(first)
    for stage in others:
        if stage and stage.row.narrows and (name := stage.row.narrows(stage)):
            return [
                inside(Word(word.text[:-2], word.computed), name) if _is_all(word) else word
                for word in listed
            ]
    return listed


def _is_all(word: Word) -> bool:
    return word.text.endswith("/*") and not word.text.endswith("**/*")


def with_input(call: "Invocation", targets: Sequence[Word], pipe: Sequence[Part] | None = None) -> list[Word]:
    """The targets, with `{}`, `$_` and `$(find …)` replaced by what they stand for, and what is piped in."""
    part = call.part
    pipe = part.fed_by if pipe is None else pipe
    if len(targets) > _MOST_GLOBS and (part.more_arguments or part.substituted):
        return [*targets, UNKNOWN_FILES]
    resolved = []
    is_fed = part.more_arguments or (call.row.piped and not targets)
    for word in targets:
        if _PLACEHOLDER.fullmatch(word.text):
            is_fed = True
        elif "{}" in word.text and part.more_arguments:
            listed = listed_by(call, pipe)
            resolved += [Word(word.text.replace("{}", item.text), item.computed, True) for item in listed]
        elif word.computed and part.substituted and _SUBSTITUTION.fullmatch(word.text):
            listed = listed_by(call, part.substituted)
            resolved += [word] if listed == [UNKNOWN_FILES] else listed
        else:
            resolved.append(word)
    return resolved + (listed_by(call, pipe) if is_fed else [])
