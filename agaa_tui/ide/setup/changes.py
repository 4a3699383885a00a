"""Plans the changes of `setup`, makes them, and remembers what was there for `--undo`."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from agaa_tui.ide.products import PRODUCTS, Installed, Product
from agaa_tui.ide.setup.linux import DesktopEntries
from agaa_tui.ide.setup.macos import Launchers
from agaa_tui.ide.setup.starter import Files, SetupError, Starter, System, port_in
from agaa_tui.ide.setup.windows import Shortcuts


class Change(Struct, frozen=True):
    """None stands for a file that is not there."""

    path: str
    before: str | None
    after: str | None
    copy_of: str = ""  # The text that a new file starts from.
    link: str = ""  # Where the file pointed, if it was a symbolic link.


def system_for(platform: str = sys.platform) -> System:
    return Shortcuts() if platform == "win32" else Launchers() if platform == "darwin" else DesktopEntries()


def choose_ports(
    starters: Sequence[Starter], asked: Sequence[int], usual: Sequence[int]
) -> dict[Product, int]:
    """A port for each product, since both can run at once. One set for another tool stays, unless asked."""
    products = [product for product in PRODUCTS if any(each.product == product for each in starters)]
    chosen = dict(zip(products, asked, strict=False))
    for each in starters:
        if (port := port_in(each.template)) and port not in chosen.values():
            chosen.setdefault(each.product, port)
    spare = (port for port in (*usual, 9333, 9334) if port not in chosen.values())
    for product in products:
        if product not in chosen:
            chosen[product] = next(spare)
    return chosen


class Setup:
    def __init__(self, system: System, record: Path) -> None:
        self._system, self._record = system, record
        try:
            # The json module, as a file that is not UTF-8 is kept in lone surrogates.
            saved = json.loads(Files().read(str(record)) or "[]")
            self._made = {change.path: change for change in msgspec.convert(saved, list[Change])}
        except (ValueError, msgspec.ValidationError):
            raise SetupError(f"{record}, the record of earlier changes, is damaged. Move it away") from None

    def plan(
        self, programs: Sequence[Installed], asked: Sequence[int], usual: Sequence[int]
    ) -> tuple[list[Change], dict[Product, int]]:
        starters = self._system.starters(programs)
        ports = choose_ports(starters, asked, usual)
        changes = [
            Change(each.path, each.current, after, each.template if each.current is None else "")
            for each in starters
            if (after := self._system.with_port(each.template, ports[each.product])) != each.current
        ]
        return changes, ports

    def plan_undo(self) -> list[Change]:
        changes = []
        for path in self._made:
            current = self._system.read(path)
            if (original := self._original(path, current)) != current:
                changes.append(Change(path, current, original))
        return changes

    def _original(self, path: str, current: str | None) -> str | None:
        made = self._made.get(path)
        if made is None or current is None:
            return current
        if current == made.after:
            return made.before
        # Edited since: the edits stay, and only a flag that is still ours goes.
        if port_in(current) != port_in(made.after or ""):
            return current
        return self._system.with_port(current, port_in(made.before or ""))

    def apply(self, change: Change) -> None:
        path, earlier = change.path, self._made.get(change.path)
        link = os.readlink(path) if os.path.islink(path) else earlier.link if earlier else ""
        # Recorded first, so that no change is ever made that cannot be undone.
        self._save(path, Change(path, self._original(path, change.before), change.after, link=link))
        try:
            self._system.write(path, change.after)
        except SetupError:
            self._save(path, earlier)
            raise

    def undo(self, change: Change) -> None:
        made = self._made[change.path]
        if made.link and change.after == made.before:
            self._system.write(change.path, None)
            os.symlink(made.link, change.path)
        else:
            self._system.write(change.path, change.after)
        self._save(change.path, None)

    def _save(self, path: str, change: Change | None) -> None:
        made = {key: each for key, each in (self._made | {path: change}).items() if each}
        text = json.dumps([msgspec.structs.asdict(each) for each in made.values()], indent=1)
        Files().write(str(self._record), text if made else None)
        self._made = made
