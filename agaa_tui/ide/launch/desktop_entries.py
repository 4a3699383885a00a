"""Reads the desktop entries with which a Linux menu starts Antigravity."""

import contextlib
import os
import re
from pathlib import Path

from msgspec import Struct

from agaa_tui.ide.launch.products import APP, IDE, Product, folder_from, product_of
from agaa_tui.programs import find_program

EXEC = re.compile(r"^([ \t]*Exec[ \t]*=[ \t]*)([^\r\n]*)", re.MULTILINE)
_WORD = r"""(?>(?:"(?>(?:\\.|[^"\\])*)"|'[^']*+'|\\.|[^\s"'\\])+)"""
# A word that ends the script of `sh -c` does not include the closing quote.
_LAST_WORD = rf"""(?P<program>[^\s"'\\]++(?=["'](?:\s|$))|{_WORD})"""
_SHELL = r"""(?:\S*sh -l?c ["'](?:exec )?)?"""
_WRAPPERS = "env|flatpak run|dbus-run-session|dbus-launch|prime-run|firejail|systemd-run|uwsm app|setsid|nice"
_WRAPPER = rf"""(?:\S*/)?(?:{_WRAPPERS}) +(?:-[un] \S+ +|-\S+ +)*(?:(?="?\w+=){_WORD} +)*"""
_FIRST_PROGRAM = re.compile(rf"""{_SHELL}(?:(?="?\w+=){_WORD} +)*(?:{_WRAPPER})*{_LAST_WORD}""")
_ANY_WORD = re.compile(rf"""\s(?!-|"?\w+=){_LAST_WORD}""")
_ONLY_OPTIONS = re.compile(r"""(?: +["']?[-%]\S*)*["']? *""")
_OWN_FILE = re.compile(r"(?:.+[._])?antigravity(?P<ide>[ -]?ide)?(?:-url-handler)?\.desktop", re.IGNORECASE)
_OWN_NAME = re.compile(r"^Name *= *antigravity(?P<ide> ide)?\s*$", re.IGNORECASE | re.MULTILINE)


class DesktopEntry(Struct, frozen=True):
    name: str
    text: str
    product: Product

    def program(self) -> Path | None:
        """The file that it starts. None where that may be a wrapper that we do not know."""
        line = EXEC.findall(self.text)[0][1]
        word = program_in(line)
        if word and (product_of(_unquoted(word)) or _ONLY_OPTIONS.fullmatch(line, word.end())):
            return find_program(os.path.expandvars(_unquoted(word)))
        return None


def own_folder() -> Path:
    return folder_from("XDG_DATA_HOME", ".local", "share") / "applications"


def system_folders() -> list[Path]:
    roots = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(os.pathsep)
    return [Path(root, "applications") for root in roots if root]


def antigravity_entries() -> list[DesktopEntry]:
    """The user's own entry hides the system's entry of the same name."""
    texts: dict[str, str] = {}
    for folder in (own_folder(), *system_folders()):
        for file in filter(os.path.isfile, sorted(folder.glob("*.desktop"))):
            with contextlib.suppress(OSError):
                texts.setdefault(file.name, file.read_bytes().decode(errors="surrogateescape"))
    products = {name: _product_of_entry(name, text) for name, text in texts.items()}
    return [DesktopEntry(name, texts[name], product) for name, product in products.items() if product]


def program_in(line: str) -> re.Match[str] | None:
    """The word that is Antigravity, in an Exec line that starts it. The match ends where the word ends."""
    first = _FIRST_PROGRAM.match(line)
    if first is None or product_of(_unquoted(first)):
        return first
    # After a wrapper. The last such word, as in `sh -c "cd /opt/antigravity && ./antigravity"`.
    named = [word for word in _ANY_WORD.finditer(line, first.end()) if product_of(_unquoted(word))]
    return next((word for word in reversed(named) if not os.path.isdir(_unquoted(word))), first)


def _unquoted(word: re.Match[str]) -> str:
    # A backslash is escaped once as a value of the file, and once more in an argument.
    argument = word["program"].replace("\\\\", "\\").replace("%%", "%")
    return re.sub(r"""\\(.)|^["']|["']$""", r"\1", argument)


def _product_of_entry(name: str, text: str) -> Product | None:
    # Not by a later word, which may be a folder that another editor opens.
    line = EXEC.search(text)
    first = line and _FIRST_PROGRAM.match(line[2])
    if not first:
        return None
    if product := product_of(_unquoted(first)):
        return product
    named = _OWN_FILE.fullmatch(name) or _OWN_NAME.search(text)
    return (IDE if named["ide"] else APP) if named else None
