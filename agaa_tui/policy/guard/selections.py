"""The files that `find`, `Get-ChildItem` and the like hand to another program, written as globs."""

import re
from itertools import pairwise, takewhile

from agaa_tui.policy.guard.call import Call
from agaa_tui.policy.guard.files import UNKNOWN_FILES
from agaa_tui.policy.guard.names import words
from agaa_tui.policy.parts import Word

HERE = Word(".")
_MOST_GLOBS = 64
_ACTIONS = words("-delete -exec -execdir -ok -okdir")
_NAME_TESTS = words("-name -iname -path -ipath -wholename")
# These pass on some of the lines or objects that they get, and add none.
_FILTERS = words("""
    grep egrep sort uniq head tail tee xargs where-object select-object sort-object foreach-object
""")
_PLACEHOLDER = re.compile(r"\{\}|\$(?:_|psitem)(?:\.(?:fullname|pspath|path))?|\$\w+\.fullname", re.I)
_SUBSTITUTION = re.compile(r"[$@]?\(.*\)(?:\.fullname)?|`.*`", re.I | re.S)


def _glob(root: Word, pattern: str) -> Word:
    return Word(f"{root.text}/{pattern}", root.computed, wildcard=True)


def _globs(roots: list[Word], patterns: list[str]) -> list[Word]:
    if len(roots) * len(patterns) > _MOST_GLOBS:
        return [UNKNOWN_FILES]
    return [_glob(root, "**/" + pattern) for root in roots or [HERE] for pattern in patterns]


def found_by_find(call: Call) -> list[Word]:
    arguments = [word for word in call.words if word.text not in ("-H", "-L", "-P", "-E", "-x")]
    roots = list(takewhile(lambda word: not word.text.startswith(("-", "(", "!", "\\(")), arguments))
    return _globs(roots, _find_names(call.texts))


def _find_names(texts: list[str]) -> list[str]:
    """One glob for each alternative of the expression. A test after the action narrows nothing."""
    branches: list[list[str]] = [[]]
    for text in texts:
        if text in ("-o", "-or", ","):
            branches.append([])
        else:
            branches[-1].append(text)
    negated_group = any(a in ("!", "-not") and b in ("(", "\\(") for a, b in pairwise(texts))
    globs = []
    for branch in branches:
        if "-prune" in branch and len(branches) > 1 and _ACTIONS.isdisjoint(branch):
            continue
        tests = ["", *takewhile(lambda text: text not in _ACTIONS, branch)]
        narrowing = [
            name
            for before, test, name in zip(tests, tests[1:], tests[2:], strict=False)
            if test in _NAME_TESTS and before not in ("!", "-not") and not negated_group
        ]
        globs.append(narrowing[0] if narrowing else "*")
    return globs or ["*"]


def cmdlet_paths(call: Call) -> list[Word]:
    return call.parameter("path literalpath lp pspath", slice(None))


def narrowed(call: Call, roots: list[Word]) -> list[Word] | None:
    """The roots under a cmdlet's -Filter or -Include, if it has one."""
    patterns = call.parameter("filter include")
    if not patterns:
        return None
    # The reader gives a list's further items as words of their own, so they arrive among the roots.
    extra = set(call.list_items("filter include"))
    names = sorted({word.text for word in (*patterns, *extra)})
    return _globs([root for root in roots if root not in extra], names)


def _found_by_child_item(call: Call, name: str | None) -> list[Word]:
    roots = cmdlet_paths(call)
    return narrowed(call, roots) or [
        root if root.wildcard or "*" in root.text else _glob(root, name or "*") for root in roots or [HERE]
    ]


def _name_kept(stages: list[Call]) -> str | None:
    """The name in `Where-Object Name -eq x`, when that is the whole condition."""
    for stage in stages:
        if stage.program == "where-object" and (
            found := re.fullmatch(
                r"""\{?\s*(?:\$_\.)?(name|extension) -(?:eq|like) ['"]?([\w.*-]+)['"]?\s*\}?""",
                " ".join(stage.texts),
                re.I,
            )
        ):
            return found[2] if found[1].lower() == "name" else "*" + found[2]
    return None


def _listed_by(stages: list[Call]) -> list[Word]:
    sources = [stage for index, stage in enumerate(stages) if index == 0 or stage.program not in _FILTERS]
    if len(sources) != 1:
        return [UNKNOWN_FILES]
    source = sources[0]
    match source.program:
        case "find":
            return found_by_find(source)
        case "get-childitem":
            return _found_by_child_item(source, _name_kept(stages))
        case "get-item" | "resolve-path":
            return cmdlet_paths(source) or [UNKNOWN_FILES]
        case "echo" | "write-output":
            return [Word(text, word.computed) for word in source.operands() for text in word.text.split()]
        case "ls":
            return [word if word.wildcard else _glob(word, "*") for word in source.operands() or [HERE]]
        case "grep" | "rg" | "ag" | "fd" | "fdfind":
            roots = source.operands("-g --glob -t --type --include --exclude --exclude-dir")[1:]
            return _globs(roots, ["*"])
        case "git" if source.texts[:1] in (["ls-files"], ["diff"], ["grep"]):
            return [_glob(HERE, "**/*")]
    return [UNKNOWN_FILES]


def with_input(call: Call, targets: list[Word], *, piped: bool = False) -> list[Word]:
    """The targets, with `{}`, `$_` and `$(find …)` replaced by what they stand for.

    `piped` says that the program takes its paths from the pipe.
    """
    part = call.part
    if len(targets) > _MOST_GLOBS and (part.more_arguments or part.substituted):
        return [*targets, UNKNOWN_FILES]
    resolved = []
    fed = piped or part.more_arguments
    for word in targets:
        if _PLACEHOLDER.fullmatch(word.text):
            fed = True
        elif "{}" in word.text and part.more_arguments:
            listed = _listed_by([call.about(stage) for stage in part.fed_by])
            resolved += [Word(word.text.replace("{}", item.text), item.computed, True) for item in listed]
        elif word.computed and part.substituted and _SUBSTITUTION.fullmatch(word.text):
            listed = _listed_by([call.about(stage) for stage in part.substituted])
            resolved += [word] if listed == [UNKNOWN_FILES] else listed
        else:
            resolved.append(word)
    if fed:
        stages = part.fed_by
        if call.program in ("set-content", "add-content", "out-file"):
            # In `… | % { (Get-Content $_) -replace … | Set-Content $_ }` these give the text, not the name.
            stages = tuple(stage for stage in stages if stage.program not in ("get-content", ".replace", ""))
        resolved += _listed_by([call.about(stage) for stage in stages])
    return resolved
