"""What happened while the user was away, and the rules that would have spared them some keys."""

import time
from typing import TYPE_CHECKING

from agaa_tui.model import Refused, Rule
from agaa_tui.store.history import History, HistoryError
from agaa_tui.summary import summarise
from agaa_tui.ui.dialogs.menu import ListDialog
from agaa_tui.ui.drawing import BAD, EMPTY, MUTED, facts, joined, lines, plain
from agaa_tui.ui.panes.rules import rule_text

if TYPE_CHECKING:
    from agaa_tui.api import Api
    from agaa_tui.summary import Suggestion


class SummaryDialog(ListDialog[tuple[Rule, ...]]):
    DEFAULT_CSS = """
    SummaryDialog.reading #reader { max-height: 55vh; }
    SummaryDialog.reading OptionList { max-height: 20vh; }
    """

    def __init__(self, engine: "Api", started: float) -> None:
        super().__init__("Summary", EMPTY)
        self.add_class("reading")
        self._engine = engine
        self._periods = [
            ("This session", started),
            ("The last 24 hours", time.time() - 86_400),
            ("The whole history", None),
        ]
        self._suggestions: tuple[Suggestion, ...] = ()

    def on_mount(self) -> None:
        self._show()

    def _show(self) -> None:
        name, since = self._periods[0]
        try:
            state = self._engine.snapshot()
            summary = summarise(
                History.read_only(self.agaa.paths.history),
                since,
                [each.rule for each in state.rules],
                state.context,
            )
        except (Refused, HistoryError) as error:
            self._suggestions, text = (), plain(str(error), BAD)
        else:
            now = state.status
            waiting = f"{now.waiting:,}" + (f", {now.held:,} held" if now.held else "")
            self._suggestions, text = summary.suggestions, facts(*summary.rows(), ("Still waiting", waiting))
        self.reader.show(name, "", lines(plain(name, "bold"), text))
        entries = [
            joined(" + ", map(rule_text, suggestion.rules)) + plain(f" ({suggestion.count}× by hand)", MUTED)
            for suggestion in self._suggestions
        ]
        self.fill(entries, 0)
        self.options.display = bool(entries)
        self.show_hints()

    def hints(self) -> list[tuple[str, str, str]]:
        adding = [("enter", "enter", "add this rule")] if self._suggestions else []
        return [*adding, ("tab", "tab", "period")]

    def pressed(self, key: str, action: str | None) -> bool:
        if key != "tab":
            return super().pressed(key, action)
        self._periods.append(self._periods.pop(0))
        self._show()
        return True

    def take(self, index: int) -> None:
        self.finish(self._suggestions[index].rules)
