"""Plans the changes of `setup`, makes them, and remembers what was there for `--undo`."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from agaa_tui.files import PRIVATE
from agaa_tui.ide.launch.installs import Installed
from agaa_tui.ide.launch.products import PRODUCTS, Product
from agaa_tui.ide.setup.argv import ArgvFiles
from agaa_tui.ide.setup.linux import DesktopEntries
from agaa_tui.ide.setup.macos import Launchers
from agaa_tui.ide.setup.starter import Starter, System
from agaa_tui.model import Refused
from agaa_tui.store.planned import PlannedChange, read_text, write_text


class Change(PlannedChange, frozen=True):
    """A change of one starter, as the record of `setup` keeps it."""

    link: str = ""  # Where the file pointed, if it was a symbolic link.
    is_argv: bool = False


class Plan(Struct):
    changes: list[Change] = []
    ports: dict[Product, int] = {}
    problems: list[str] = []  # Each names a file that is left as it is.


def system_for(platform: str = sys.platform) -> System:
    if sys.platform == "win32":
        from agaa_tui.ide.setup.windows import Shortcuts

        if platform == "win32":
            return Shortcuts()
    return Launchers() if platform == "darwin" else DesktopEntries()


def choose_ports(
    found: Sequence[tuple[Product, int | None]], asked: Sequence[int], usual: Sequence[int]
) -> dict[Product, int]:
    """A port for each product, since both can run at once. One set for another tool stays, unless asked."""
    products = list(dict.fromkeys(product for product, _ in found))
    chosen = dict(zip(products, asked, strict=False))
    for product, port in found:
        if port and port not in chosen.values():
            chosen.setdefault(product, port)
    spare = (port for port in (*usual, 9333, 9334) if port not in chosen.values())
    for product in products:
        if product not in chosen:
            chosen[product] = next(spare)
    return chosen


class Setup:
    """Changes argv.json and one system's starters, and keeps a record of what they held before."""

    def __init__(self, system: System, record: Path) -> None:
        self._system, self._record = system, record
        try:
            # The json module, as a file that is not UTF-8 is kept in lone surrogates.
            saved = json.loads(read_text(record) or "[]")
            self._made = {change.path: change for change in msgspec.convert(saved, list[Change])}
        except (ValueError, msgspec.ValidationError):
            raise Refused(f"{record}, the record of earlier changes, is damaged. Move it away") from None

    def _system_of(self, file: Starter | Change) -> System:
        return ArgvFiles() if file.is_argv else self._system

    def plan(self, programs: Sequence[Installed], asked: Sequence[int], usual: Sequence[int]) -> Plan:
        plan, present = Plan(), {}
        shortcuts = self._system.starters(programs)
        for each in (*ArgvFiles().starters(programs), *shortcuts):
            try:
                self._system_of(each).with_port(each.template, None)
                present[each] = self._system_of(each).port_in(each.template)
            except ValueError as error:
                plan.problems.append(_not_valid(each.path, error))
        # An argv.json may be left from a product that is gone, so the installed ones get the first ports.
        order = [*(each.product for each in programs), *(each.product for each in shortcuts), *PRODUCTS]
        found = [(each.product, port) for each, port in present.items()]
        plan.ports = choose_ports(sorted(found, key=lambda pair: order.index(pair[0])), asked, usual)
        for each in present:
            after = self._system_of(each).with_port(each.template, plan.ports[each.product])
            if after != each.current:
                copy_of = each.template if each.current is None else ""
                plan.changes.append(Change(each.path, each.current, after, copy_of, is_argv=each.is_argv))
        return plan

    def plan_undo(self) -> Plan:
        plan = Plan()
        for path, made in self._made.items():
            current = self._system_of(made).read(path)
            try:
                if (original := self._original(path, current)) != current:
                    plan.changes.append(Change(path, current, original, is_argv=made.is_argv))
            except ValueError as error:
                plan.problems.append(_not_valid(path, error))
        return plan

    def _original(self, path: str, current: str | None) -> str | None:
        made = self._made.get(path)
        if made is None or current is None:
            return current
        if current == made.after:
            return made.before
        # Edited since: the edits stay, and only a port that is still ours goes.
        system = self._system_of(made)
        if system.port_in(current) != system.port_in(made.after or ""):
            return current
        return system.with_port(current, system.port_in(made.before or ""))

    def apply(self, change: Change) -> None:
        path, earlier = change.path, self._made.get(change.path)
        change.check_unchanged(self._system_of(change).read(path))
        link = os.readlink(path) if os.path.islink(path) else earlier.link if earlier else ""
        # Recorded first, so that no change is ever made that cannot be undone.
        original = self._original(path, change.before)
        self._save(path, Change(path, original, change.after, link=link, is_argv=change.is_argv))
        try:
            self._system_of(change).write(path, change.after)
        except Refused:
            self._save(path, earlier)
            raise

    def undo(self, change: Change) -> None:
        made = self._made[change.path]
        change.check_unchanged(self._system_of(made).read(change.path))
        if made.link and change.after == made.before:
            self._system.write(change.path, None)
            os.symlink(made.link, change.path)
        else:
            self._system_of(made).write(change.path, change.after)
        self._save(change.path, None)

    def _save(self, path: str, change: Change | None) -> None:
        made = {key: each for key, each in (self._made | {path: change}).items() if each}
        text = json.dumps([msgspec.structs.asdict(each) for each in made.values()], indent=1)
        write_text(self._record, text if made else None, PRIVATE)
        self._made = made


def _not_valid(path: str, error: ValueError) -> str:
    return f"{path} is left as it is, because it is not valid: {error}. Correct it and run this again."
