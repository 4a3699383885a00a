"""The keys that only move: between rows, between panes and through the details."""

from functools import partial

from agaa_tui.ui.panes.history import Narrowing
from agaa_tui.ui.screen import MainScreen


def navigate(main: MainScreen, action: str) -> bool:
    """False if the action is not one of these."""
    pane, panes = main.active, list(main.panes.values())
    page = max(1, main.details.size.height if main.enlarged else pane.size.height)
    length = main.details.virtual_size.height if main.enlarged else len(pane.items)
    half = max(1, main.details.size.height // 2)
    steps = {"down": 1, "up": -1, "page_down": page, "page_up": -page, "last": length, "first": -length}
    if action in steps and main.enlarged:
        main.details.scroll_lines(steps[action])
    elif action in steps:
        pane.move_to(pane.cursor + steps[action])
        main.redraw()
    elif action in ("scroll_down", "scroll_up"):
        main.details.scroll_lines(half if action == "scroll_down" else -half)
    elif action in ("next_pane", "previous_pane"):
        main.activate(panes[(panes.index(pane) + (1 if action == "next_pane" else -1)) % len(panes)])
    elif action in main.panes:
        main.activate(main.panes[action])
    elif action == "mark" and pane is main.pending:
        main.typing.if_typed(partial(_set_marks, main, main.pending.marked))
        main.pending.toggle_mark()
        main.redraw()
    elif action == "back":
        _back(main)
    else:
        return False
    return True


def _set_marks(main: MainScreen, ids: frozenset[str]) -> None:
    main.pending.marked = ids
    main.redraw()


def _back(main: MainScreen) -> None:
    if main.enlarged:
        main.enlarge(False)
    elif main.active is main.pending and main.pending.marked:
        _set_marks(main, frozenset())
    elif main.active is main.history and main.history.narrowed:
        main.history.narrow(Narrowing())
        main.activate(main.history)
    else:
        main.activate(main.pending)
