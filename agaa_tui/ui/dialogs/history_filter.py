"""The ways to narrow the history: by project, and by how a request ended or what it was."""

from pathlib import Path

from agaa_tui.model import KINDS, Refused
from agaa_tui.store.history import Filter, History
from agaa_tui.tasks import in_thread
from agaa_tui.ui.dialogs.base import Ask
from agaa_tui.ui.dialogs.menu import Menu
from agaa_tui.ui.drawing import MUTED, one_line, plain
from agaa_tui.ui.panes.history import Narrowing

_EVERYTHING, _PROJECT = "Everything", "One project…"
_ONLY: dict[str, tuple[str, str | bool]] = {
    "Held": ("held", True),
    "Rejected": ("rejected", True),
    "Answered by you": ("by", "user"),
    "Answered by a rule": ("by", "rule"),
    "Left to the IDE": ("by", "ide"),
    "Clicked without effect": ("outcome", "unconfirmed"),
    "Changed before the click": ("outcome", "stale"),
    **{f"Kind: {kind}": ("kind", kind) for kind in KINDS},
}


async def choose_filter(ask: Ask, history_file: Path, now: Narrowing) -> Narrowing | None:
    """A project and one other filter can apply together. None if the user cancels."""
    names = [_EVERYTHING, _PROJECT, *_ONLY]
    current = names.index(now.name) if now.name else 0
    if (index := await ask(Menu("Filter the history", list(map(plain, names)), current))) is None:
        return None
    if (name := names[index]) == _EVERYTHING:
        return Narrowing(now.search)
    if name != _PROJECT:
        return now._replace(name=name, only=_ONLY[name])
    menu = Menu("Project", [], 0)
    chosen = ask(menu)  # Open at once, so that no key meant for it reaches a request.
    try:
        counts = await in_thread(lambda: History.read_only(history_file).count_by_project(Filter()))
        if not (projects := [(project, count) for project, count in counts.most_common() if project]):
            raise Refused("The history has no project yet.")
    except Exception:
        menu.finish(None)
        raise
    menu.set_entries([one_line(project) + plain(f" {count:,}", MUTED) for project, count in projects])
    return None if (index := await chosen) is None else now._replace(project=projects[index][0])
