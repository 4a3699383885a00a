"""The commands that a package.json or a Makefile holds under a name, each with the number of its line."""

import json
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from agaa_tui.policy.shells.code import UNKNOWN

_ASSIGNMENT = re.compile(r"(?:(?:export|override) +)?([\w.-]+) *([:?+!]*)= *([^#]*)")  # OUT := build
_RULE = re.compile(r"([^\s:#][^:#]*)::?([^;#]*)(?:;(.*))?")  # all test: build ; echo done
_VARIABLE = re.compile(r"\$(?:\(([^()]*)\)|\{([^{}]*)\}|([@<^*?]))")  # $(OUT), ${OUT} or $@
_LONGEST_COMMAND = 20_000


def _field(package: str, name: str) -> object:
    try:
        return json.loads(package, strict=False)[name]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None  # The package manager cannot read it either.


def package_scripts(text: str, name: str) -> Iterator[tuple[int, str, str]]:
    """The line, name and command of a script and of its pre and post steps. The name may hold wildcards."""
    scripts = _field(text, "scripts")
    if not isinstance(scripts, dict):
        return
    start = text.find('"scripts"')
    for match in (each for each in scripts if fnmatchcase(each, name)) if "*" in name else [name]:
        for step in (f"pre{match}", match, f"post{match}"):
            if isinstance(command := scripts.get(step), str):
                key = re.compile(rf'"{re.escape(step)}"\s*:\s*"').search(text, start)
                yield text.count("\n", 0, key.start() if key else start) + 1, step, command


def member_folders(package: str, pnpm_workspace: str) -> list[str]:
    """The patterns for the folders of a monorepo's packages, given the two files that may list them."""
    listed = _field(package, "workspaces")
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    patterns = [*map(str, listed)] if isinstance(listed, list) else []
    patterns += re.findall(r"""(?m)^ *- +['"]?([^\s'"]+)""", pnpm_workspace)
    return [each.removeprefix("./").rstrip("/") for each in patterns if not each.startswith(("!", "/"))]


def make_recipes(text: str, arguments: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The commands of these targets, or of the first, and of all that they depend on."""
    variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": ".", "PWD": ".", "HOME": "~"}
    needs: dict[str, list[str]] = {}
    recipes: dict[str, list[tuple[int, str]]] = {}
    given = dict(argument.split("=", 1) for argument in arguments if "=" in argument)

    def filled(text: str, target: str = UNKNOWN) -> str:
        text, known = text.replace("$$", "\0"), variables | given | {"@": target}
        for _ in range(5):  # A value may hold further variables.
            text = _VARIABLE.sub(lambda use: known.get(use[use.lastindex or 0], "\1"), text)[
                :_LONGEST_COMMAND
            ]
        return text.replace("\0", "$").replace("\1", UNKNOWN)

    targets: list[str] = []
    for number, line in joined_lines(text, "\\"):
        if line.startswith("\t"):
            for target in targets:
                recipes.setdefault(target, []).append((number, line))
        elif line.startswith(("ifeq", "ifneq", "else ")):
            continue  # The recipe goes on.
        elif assigned := _ASSIGNMENT.match(line):
            name, how, value = assigned.groups()
            is_plain = name not in variables and how in ("", ":", "::", "?")
            variables[name] = value.strip() if is_plain else "\1"
        elif rule := _RULE.match(line):
            targets = filled(rule[1]).split()[:100]
            for target in targets:
                needs.setdefault(target, []).extend(filled(rule[2]).split())
                recipes.setdefault(target, []).extend([(number, rule[3])] if rule[3] else [])
    usual = variables.get(".DEFAULT_GOAL") or next((name for name in needs if name[0] != "."), "")
    wanted = [argument for argument in arguments if "=" not in argument] or [usual]
    seen = set(wanted)
    for target in wanted:  # It grows as it is read.
        wanted += (need for need in dict.fromkeys(needs.get(target, ())) if need not in seen)
        seen.update(needs.get(target, ()))
        yield from (
            (number, filled(line.lstrip("\t @+-"), target)) for number, line in recipes.get(target, ())
        )


def joined_lines(text: str, continues: str) -> Iterator[tuple[int, str]]:
    """Each line with its number. One that ends with the mark takes in the next."""
    pieces: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        pieces.append(line.removesuffix(continues))
        if not line.endswith(continues):
            yield number - len(pieces) + 1, " ".join(pieces)
            pieces = []
