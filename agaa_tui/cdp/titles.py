"""The workspace's name and remote, according to a window's title.

Antigravity writes `shop - Antigravity IDE - cart.js`, or `shop — cart.js` on macOS. VS Code puts the file
first, and the desktop app writes `<conversation> - <project> - Antigravity`.
"""

import functools
import re

from agaa_tui.cdp.workspace import Workspace

UNNAMED = "Antigravity"
LONGEST_TITLE = 1000
LONGEST_NAME = 200

_PRODUCT = re.compile(
    r"(?:(?:Google )?Antigravity(?: IDE)?|Visual Studio Code|VSCodium|code-server)(?: \[[^\]]*\])*"
)
# The mark of an unsaved file, a prefix such as [Extension Development Host], and the notes at the end.
_DECORATION = re.compile(
    r"● ?| ●|^(?:\[[^\]]* [^\]]*\]|\[[^\] -~]+\]) (?:- )?(?=[^-–— ])"
    r"|(?: \[(?:Administrator|Superuser|Unsupported)\])+$"
)
_REMOTE = re.compile(r" \[(?:(WSL|SSH|Dev Container|Container|Codespaces)\b|([^\W\d][\w -]*): )[^\]]*\]")
_REMOTE_KINDS = {"ssh": "ssh-remote", "container": "attached-container", "开发容器": "dev-container"}
_MULTI_ROOT = re.compile(
    r" \((?:Workspace|Arbeitsbereich|Espace de travail|[ÁA]rea de trabajo|Area di lavoro|Рабочая область"
    r"|工作区|工作區|ワークスペース|작업 영역)\)",
    re.IGNORECASE,
)
_URL = re.compile(r"://|^[^\s/]+(?::\d+|\.\d+|localhost)/")
_NAME_END = "\0"  # Stands in for a suffix, which shows where the name ends.
# What an editor's tab is called. A folder is often named after a site, so `shop.com` is no file.
_EDITOR = re.compile(
    r".*\.(?!(?:com|org|net|io|dev|app|ai|co)\b)[a-z][a-z\d]{0,14}(?: \(.*\))?|Untitled-\d+|Extension: .*"
    r"|Makefile|Dockerfile|LICENSE|README|Welcome|Settings|Keyboard Shortcuts"
    r"|Implementation Plan|Task|Walkthrough"
)


@functools.lru_cache(maxsize=256)
def workspace_in_title(title: str, surface: str, known_name: str = "") -> Workspace:
    """`known_name` comes from a better source, and settles which part of the title is the name."""
    title = _DECORATION.sub("", title[:LONGEST_TITLE].replace(_NAME_END, ""))
    remote = _REMOTE.search(title)
    label = (remote[1] or remote[2]).lower().replace(" ", "-") if remote else ""
    marked = _MULTI_ROOT.sub(_NAME_END, _REMOTE.sub(_NAME_END, title))
    name = _name_in(marked, surface, known_name)
    # A page without a title is given its URL as one.
    name = "" if _URL.search(name) else name.strip()
    multi_root = _MULTI_ROOT.search(title) is not None
    return Workspace((name or known_name)[:LONGEST_NAME], "", _REMOTE_KINDS.get(label, label), multi_root)


def _name_in(title: str, surface: str, known_name: str) -> str:
    # Where the parts are divided by long dashes, a short one belongs to a name.
    separator = next((dash for dash in (" — ", " – ") if dash in title), " - ")
    if surface == "app" and title.endswith(f" - {UNNAMED}"):
        separator = " - "
    plain = title.replace(_NAME_END, "")
    if known_name and f"{separator}{known_name}{separator}" in f"{separator}{plain}{separator}":
        return known_name
    parts = title.split(separator)
    products = [index for index, part in enumerate(parts) if _PRODUCT.fullmatch(part)]
    if not products and separator != " - " and _PRODUCT.search(title):
        # The long dash was part of a name after all.
        separator, parts = " - ", title.split(" - ")
        products = [index for index, part in enumerate(parts) if _PRODUCT.fullmatch(part)]
    if not products and len(parts) == 1 and known_name and surface != "manager":
        return known_name  # The user has a title format of their own.
    file_is_last = bool(products) and products[-1] < len(parts) - 1 and UNNAMED in parts[products[-1]]
    parts = parts[: products[-1]] if products else parts
    if surface == "app" and products:
        parts = parts[-1:]
    elif len(parts) > 1 and not file_is_last and _starts_with_editor(parts):
        parts = parts[1:]
    name, ends, _ = separator.join(parts).partition(_NAME_END)
    if separator != " - ":
        return name.rpartition(separator)[2] if ends else name.partition(separator)[0]
    if not products and not ends and len(parts) > 1 and _EDITOR.fullmatch(parts[-1]):
        return separator.join(parts[:-1])
    # `shop - Work` may be one name, or a name and a profile. It stays whole, and hold rules try each part.
    return name


def _starts_with_editor(parts: list[str]) -> bool:
    first, second = parts[:2]
    return _NAME_END not in first and bool(_EDITOR.fullmatch(first)) and not _EDITOR.fullmatch(second)
