from agaa_tui.model import Decision
from agaa_tui.store.history import Filter, History


def decision(subject="npm test", **fields):
    usual = {
        "time": 1_800_000_000.0,
        "window": "shop",
        "kind": "command",
        "label": "Run",
        "by": "user",
        "choice": "Run",
        "role": "once",
        "outcome": "confirmed",
    }
    return Decision(subject=subject, **usual | fields)


def stored_subjects(path):
    """Oldest first, as another process would read them."""
    history = History.read_only(path)
    try:
        return [row.subject for row in history.in_order(Filter())]
    finally:
        history.close()
