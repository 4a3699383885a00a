"""The ways to narrow the history."""

from agaa_tui.model import KINDS
from agaa_tui.ui.dialogs.menu import Menu
from agaa_tui.ui.drawing import plain

FILTERS: list[tuple[str, tuple[str, str] | None]] = [
    ("Everything", None),
    ("Answered by you", ("by", "user")),
    ("Answered by a rule", ("by", "rule")),
    ("Answered in the IDE", ("by", "ide")),
    ("Clicked without effect", ("outcome", "unconfirmed")),
    ("Changed before the click", ("outcome", "stale")),
    *((f"Kind: {kind}", ("kind", kind)) for kind in KINDS),
]


def filter_menu(current: tuple[str, str] | None) -> Menu:
    values = [value for _, value in FILTERS]
    return Menu("Filter the history", [plain(name) for name, _ in FILTERS], values.index(current))
