"""Which commands print nothing but names, so that a later command may take its files from them."""

import re

from agaa_tui.policy.parts import Part, spelled_arguments

# Matched against a command's words, joined by spaces. The value is what each name looks like.
_LISTS_NAMES = {
    re.compile(pattern, re.DOTALL): shape
    for pattern, shape in {
        r"find(?! .*-(?:printf|ls|exec)\b)(?: .*)?": "./*",
        r"(?:get-childitem|get-item|resolve-path)(?: .*)?": "*",
        r"ls(?: -[1dtrS]+)*(?: [^-\s]\S*)*|fd(?: .*)?": "*",
        r"(?:[ef]?grep|rg|git grep)(?: -[rRiIwEF]+)* (?:-[rRiIwEF]*l[rRiIwEFZ]*|--files)(?: .*)?": "*",
        r"git (?:ls-files|diff(?: \S+)* --name-only)(?: .*)?": "*",
        r"git (?:merge-base.*|describe.*|rev-parse(?: --[\w-]+)? HEAD[~^\d]*|branch --show-current)": "HEAD",
    }.items()
}
# These pass on some of the names that they get, unchanged.
_SELECTS = re.compile(
    r"(?:head|tail)(?: -n)?(?: -?\d+)?|sort(?: -[ruV]+)*|uniq|[ef]?grep(?: -[viEF]+)* [^-\s]\S*"
    r"|(?:where|sort)-object(?: .*)?"
    r"|(?i:select-object(?: -(?:first|last|skip) \d+| -unique| -expand\w* (?:full)?name)*)",
    re.DOTALL,
)


def _spelled(part: Part) -> str:
    return f"{part.program} {spelled_arguments(part)}".rstrip()


def shape_of_names(part: Part) -> str:
    """Empty if it may print something else."""
    spelled = _spelled(part)
    return next((shape for pattern, shape in _LISTS_NAMES.items() if pattern.fullmatch(spelled)), "")


def only_selects(part: Part) -> bool:
    return bool(part.fed_by) and _SELECTS.fullmatch(_spelled(part)) is not None
