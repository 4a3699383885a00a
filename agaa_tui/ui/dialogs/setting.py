"""A dialog's setting that one key steps through."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from textual.content import Content

from agaa_tui.ui.drawing import KEY, MUTED, clickable, joined, plain

Value = TypeVar("Value")


class Setting(Generic[Value]):
    """Shows all its values on one line, with the current one in brackets."""

    def __init__(self, key: str, names: Mapping[Value, str], value: Value, label: str = "") -> None:
        self.key, self.value = key, value
        self._names, self._label = names, label

    def step(self) -> None:
        values = list(self._names)
        self.value = values[(values.index(self.value) + 1) % len(values)]

    def line(self) -> Content:
        shown = (
            plain(f"[{name}]", "bold") if value == self.value else plain(f" {name} ", MUTED)
            for value, name in self._names.items()
        )
        return clickable(plain(f"{self.key} ", KEY) + plain(self._label) + joined("", shown), self.key)
