"""Follows `cd` and its kin. A folder is relative to the workspace, absolute, `~/…`, or None if unknown."""

import posixpath
import re
from collections.abc import Sequence

from msgspec import Struct

from agaa_tui.model import Shell
from agaa_tui.policy.parts import Part, Word

ENTERING = frozenset({"cd", "chdir", "set-location", "pushd", "push-location"})
LEAVING = frozenset({"popd", "pop-location"})

_HOME = re.compile(r"(?:\$HOME|\$\{HOME\}|\$env:(?:USERPROFILE|HOME)|%USERPROFILE%)(?=$|[\\/])", re.I)
_HERE = re.compile(r"(?:\$PWD|\$\{PWD\}|\$\(pwd\)|%CD%)(?=$|[\\/])", re.I)
TOP_FOLDER = r"\$\(git rev-parse --show-toplevel\)"
_TOP = re.compile(rf"{TOP_FOLDER}(?=$|/)")
_TEMPORARY = re.compile(
    r"""\$\(mktemp -d(?: -t [\w.-]+| "?(?:/tmp|\$\{TMPDIR:-/tmp\})/[\w.-]+"?)?\)"""
    r"|\$TMPDIR|\$env:TE?MP|%TE?MP%",
    re.I,
)
_ROOT = re.compile(r"[A-Za-z]+:/?|//|/|~[^/]*/?")
_DRIVE = re.compile(r"[A-Za-z]:\\?")
_OPTION = re.compile(r"-[-A-Za-z]+")
_PLAIN_FOLDER = re.compile(r"[\w*][\w.*-]*(?:[/\\][\w*][\w.*-]*)*/?")
_VALUED = ("-erroraction", "-ea", "-stackname")


def is_rooted(folder: str) -> bool:
    return _ROOT.match(folder) is not None


def stays_below(folder: str | None) -> bool:
    return folder is not None and not is_rooted(folder) and not f"{folder}/".startswith("../")


def moved(folder: str | None, target: Word, shell: Shell) -> str | None:
    path = target.text
    if target.computed:
        if _TEMPORARY.fullmatch(path):
            return "/tmp/new" if "mktemp" in path else "/tmp"
        if _TOP.match(path) and stays_below(folder):
            folder, path = ".", _TOP.sub(".", path, count=1)
        elif known := _HOME.match(path) or _HERE.match(path):
            path = ("~" if known.re is _HOME else ".") + path[known.end() :]
        if path == target.text or re.search(r"[$%`!(]", path):
            return None
    if target.wildcard:
        return None
    if shell != "bash" or _DRIVE.match(path):
        path = path.replace("\\", "/")
    if not is_rooted(path):
        if folder is None:
            return None
        path = f"{folder.rstrip('/')}/{path}"
    root = match.group() if (match := _ROOT.match(path)) else ""
    rest = posixpath.normpath(path[len(root) :].lstrip("/"))
    if not root:
        return rest
    if root.endswith(":"):
        root += "/"
    if rest == ".":
        return root.rstrip("/") if root.startswith("~") else root
    return root + rest


def target_of(part: Part) -> Word | None:
    """Where a `cd` is told to go; None if it names no place."""
    words = part.words[1:]
    operands = [
        word
        for before, word in zip(part.words, words, strict=False)
        if not _OPTION.fullmatch(word.text)
        and before.text.lower() not in _VALUED
        and not (part.shell != "bash" and word.text.lower() == "/d")
    ]
    if len(operands) < 2:
        return operands[0] if operands else None
    if part.shell == "cmd":  # It needs no quotes around spaces.
        return Word(" ".join(word.text for word in operands), any(word.computed for word in operands))
    return Word("", computed=True)


def any_of(folders: Sequence[Word], *, may_fail: bool) -> Word | None:
    """One stand-in for the folders that a loop enters, if all are plain names below the present one.

    A glob that does not end in a slash can match a file, and then the `cd` fails.
    """
    for word in folders:
        if word.computed or not _PLAIN_FOLDER.fullmatch(word.text):
            return None
        if word.wildcard and not (may_fail or word.text.endswith("/")):
            return None
    depths = {len(re.findall(r"[^/\\]+", word.text)) for word in folders}
    return Word("/".join("*" * depths.pop())) if len(depths) == 1 else None


class Whereabouts(Struct, frozen=True):
    folder: str | None
    previous: str | None = None
    pushed: tuple[str | None, ...] = ()

    def after(self, part: Part) -> "Whereabouts":
        if part.program in LEAVING:
            return Whereabouts(self.pushed[-1] if self.pushed else None, self.folder, self.pushed[:-1])
        if part.shell != "bash" and len(part.words) == 1 and _DRIVE.fullmatch(part.words[0].text):
            return Whereabouts(moved(None, part.words[0], part.shell), self.folder, self.pushed)
        if part.program not in ENTERING:
            return self
        pushes = part.program.startswith("push")
        target = target_of(part)
        if target is None and part.shell == "cmd":
            return self
        if target is None:
            folder = None if pushes or part.fed_by else "~"
        elif target.text == "-":
            folder = self.previous
        elif re.fullmatch(r"[+-]\d*", target.text):
            folder = None
        else:
            folder = moved(self.folder, target, part.shell)
        return Whereabouts(folder, self.folder, (*self.pushed, self.folder) if pushes else self.pushed)

    def either(self, other: "Whereabouts") -> "Whereabouts":
        """One that is no safer than both: from the shallower folder, `..` leaves the workspace sooner."""
        if self.folder == other.folder:
            return other
        folders = [self.folder or "/", other.folder or "/"]
        if all(stays_below(folder) and ".git" not in folder.lower().split("/") for folder in folders):
            return Whereabouts(posixpath.commonpath(folders) or ".")
        return Whereabouts(None)
