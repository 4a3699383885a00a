"""`capture`: the structure of the agent's panels as one HTML file, which `scan --file` replays."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from msgspec import Struct

from agaa_tui import __version__
from agaa_tui.cdp.profile import HERE
from agaa_tui.config.schema import Config
from agaa_tui.diagnose.layout import indented
from agaa_tui.diagnose.replay import DOCUMENT_MARK, MOST_DOCUMENTS, PLACES
from agaa_tui.diagnose.survey import Survey, surveying
from agaa_tui.files import text_of
from agaa_tui.model import Refused, Target

SCRIPT = HERE / "page" / "capture.js"
OPENING = "<!-- A capture by agaa-tui"
HEADER = """{opening} {version} on {platform}, from {programs}.

This is the structure of the agent's panels, saved for a bug report or for mending a selector.
Chat text, commands, paths and names are replaced by xxx, and ids by x1, x2 and so on.
The name of a well-known program may be replaced by cmd.
Scripts, styles, icons and the classes that only set sizes and colours are left out.

To see what agaa-tui recognises here, run: agaa-tui scan --file FILE
It ignores the line breaks and indentation. A line break of the page itself is written as &#10;.
-->"""
_KIND_OF_REMOTE = re.compile(r"wsl|ssh-remote|(?:dev|attached)-container|tunnel|codespaces")

Document = tuple[Target, str, Any]


class Capture(Struct, frozen=True):
    html: str
    surfaces: tuple[str, ...]  # One for each document; empty where no panel was recognised.


def is_capture(file: Path) -> bool:
    with file.open("rb") as content:
        start = text_of(content.read(4 * len(OPENING) + 4), "replace")
    return OPENING.startswith(start[: len(OPENING)])


async def take_capture(ports: tuple[int, ...], config: Config) -> Capture:
    """Raises Refused if there is nothing to capture."""
    function = SCRIPT.read_text(encoding="utf-8").rstrip().removesuffix(";")
    async with surveying(ports, config) as survey:
        documents = _worth_keeping(await survey.source.evaluate_in_documents(function), survey)
        names = sorted({endpoint.name for endpoint in survey.connected()})
        remotes = {each.target: each.remote for listed in survey.requests.values() for each in listed}
    if not names:
        raise Refused("Antigravity was not found. `agaa-tui doctor` says why.")
    if not documents and any(target.surface for target in survey.targets.values()):
        raise Refused("The agent panel was found, but could not be read. The log has the reason.")
    if not documents:
        raise Refused("No window shows anything like a panel. Open the agent panel and try again.")
    programs = ", ".join(names).replace(">", "")
    parts = [HEADER.format(opening=OPENING, version=__version__, platform=sys.platform, programs=programs)]
    for number, (target, path, page) in enumerate(documents, 1):
        # The kind of remote decides which shell a replay assumes. Any other word may be a host's name.
        remote = remotes.get(target.id, "")
        suffix = f" [{remote if _KIND_OF_REMOTE.fullmatch(remote) else 'remote'}: xxx]" if remote else ""
        parts += [
            "",
            DOCUMENT_MARK.format(place=_place(target, path, page["in_webview"])),
            f'<!doctype html><meta charset="utf-8"><title>capture {number}{suffix} - Antigravity</title>',
            indented(json.loads(page["body"])),
        ]
    return Capture("\n".join(parts) + "\n", tuple(target.surface for target, _, _ in documents))


def _worth_keeping(documents: list[Document], survey: Survey) -> list[Document]:
    """The panels, and all of a window where one is missing. The agent's dev servers are neither."""
    missing = {target.window_id for target in survey.targets.values() if not target.surface}
    kept = [
        (target, path, page)
        for target, path, page in documents
        if page
        and (target.surface or (page["has_controls"] and (target.window_id in missing or not survey.targets)))
    ]
    return sorted(kept, key=lambda document: not document[0].surface)[:MOST_DOCUMENTS]


def _place(target: Target, path: str, in_webview: bool) -> str:
    if in_webview or target.surface == "webview" or "/webview/" in path:
        return "webview"
    return next((place for place, file in PLACES.items() if path.endswith(file)), "page")
