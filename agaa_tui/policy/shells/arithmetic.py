"""Bash's arithmetic, which runs the text of a variable as code unless that text is a number."""

import re
from collections.abc import Sequence

from agaa_tui.policy.parts import Binding, Part, Word, stages

EVALUATES = "it uses arithmetic or an expansion that can run the value of a variable as code"

# Sums and comparisons of names and numbers, without assignments, subscripts or substitutions.
_TERMS = r"(?>(?:\$?[A-Za-z_]\w*+|\d++|[<>=!]=|[\s*/%+<>-])*)"
ARITHMETIC = re.compile(rf"\$\(\({_TERMS}\)\)")
_OPERAND = r"""(?:"?\$[A-Za-z_]\w*"?|\d+|\$\?)"""
_PLAIN = re.compile(rf"\(\(({_TERMS})\)\)|^\[\[ ({_OPERAND}) -(?:eq|ne|[lg][te]) ({_OPERAND}) \]\]$")
_EVALUATING = re.compile(
    r"\$\{(?!#?\w+(?:\[(?:[@*]|\d+)\])?(?:\}|:?[-+]|[#%/^,]|:\d+(?::\d+)?\}))"  # Not a plain `${…}`.
    r"|\(\(|\$\["
    r"|^\[\[.*\s-(?:eq|ne|[lg][te]|v)\s",
    re.DOTALL,
)
_WHOLE_NUMBERS = re.compile(r"\d+|\{\d+\.\.\d+\}")
_ONE_PIPE = re.compile(r"\$\([^;&\n()`]*\)")
_COUNTS = re.compile(r"wc -[lcwm]|seq(?: \d+)+|grep -c[iEF]* [^-\s]\S*")


def evaluates_values(text: str) -> bool:
    """With `x='a[$(cmd)]'`, `${!x}` runs cmd. Plain arithmetic is left to `names_in_arithmetic`."""
    return _EVALUATING.search(_PLAIN.sub("0", text)) is not None


def names_in_arithmetic(text: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", " ".join(" ".join(found) for found in _PLAIN.findall(text)))


def is_number(value: Word, sources: Sequence[Part]) -> bool:
    """`sources` are the commands whose output the value holds."""
    if not value.computed:
        return _WHOLE_NUMBERS.fullmatch(value.text) is not None
    if ARITHMETIC.fullmatch(value.text):
        return True
    if not sources or not _ONE_PIPE.fullmatch(value.text) or "||" in value.text:
        return False
    last = stages(sources)[-1]
    is_fixed = not last.more_arguments and not any(word.computed or word.wildcard for word in last.words)
    return is_fixed and _COUNTS.fullmatch(" ".join(word.text for word in last.words)) is not None


def holds_numbers(binding: Binding) -> bool:
    return all(is_number(value, binding.sources) for value in binding.values)
