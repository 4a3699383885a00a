"""The lines around the panes: status, standing warnings, tabs and key hints."""

from collections.abc import Mapping, Sequence

from textual.content import Content

from agaa_tui.api import Status
from agaa_tui.ui.drawing import (
    BAD,
    GOOD,
    KEY,
    MUTED,
    WARN,
    badge,
    block,
    clickable,
    counted,
    fitted,
    hint,
    joined,
    key_line,
    lines,
    one_line,
    plain,
)
from agaa_tui.ui.keys import Keymap
from agaa_tui.ui.panes.rows import Hints
from agaa_tui.ui.panes.rules import time_left
from agaa_tui.ui.view import View
from agaa_tui.wording import clear_words

FROM_A_SHELL = "  Use agaa-tui pending, approve, reject."


def status_line(view: View, width: int) -> Content:
    """Drops what matters least until it fits. Connection, mode and count always stay."""
    for detail in (3, 2, 1, 0):
        left = joined(" ", (_connection(view, detail), *_modes(view, detail)))
        right = _count(view, detail)
        if left.cell_length + right.cell_length < width:
            break
    return fitted(left, width - right.cell_length) + right


def _connection(view: View, detail: int) -> Content:
    status = view.status
    if view.is_demo:
        return badge("demo", "$accent")
    if status.connection == "connecting":
        return plain("◌ connecting" if detail else "◌ wait", WARN)
    if status.connection == "disconnected":
        return plain("○ disconnected" if detail else "○ offline", f"bold {BAD}")
    if view.has_only_the_hook:
        return plain("● hook only" if detail else "● hook", GOOD)
    ports = ",".join(f" {port}" for port in status.ports)
    where = f"{ports} · {counted(status.panels, 'panel')}{' · hook' * status.hook} "
    return plain("● connected" if detail else "● on", GOOD) + plain(where if detail == 3 else "", MUTED)


def _modes(view: View, detail: int) -> list[Content]:
    status, mode = view.status, view.mode
    name = "manual" if status.mode == "rules" else status.mode
    words = f"{name} {time_left(mode.ends)}{' left' * (detail > 2)}" if mode.ends else name
    limits = (
        ("PAUSED", WARN, status.paused),
        ("STOPPED", BAD, status.stopped),
        ("READ-ONLY", WARN, status.read_only),
        ("DRY RUN", "$accent", status.dry_run),
    )
    if badges := [badge(text, colour) for text, colour, applies in limits if applies]:
        return [*badges, plain(words, MUTED)] if detail else badges
    extras = (
        ("+rules", status.mode == "rules"),
        ("+outside", status.outside_sandbox),
        (
            "+outside reads",
            view.context.reads_outside_sandbox and not status.outside_sandbox and name != "manual",
        ),
        ("+retry", status.auto_retry and name != "auto"),
        ("+background", status.background),
    )
    colour = {"manual": "$primary", "safe": GOOD, "auto": WARN}[name]
    shown = (plain(text, MUTED) for text, applies in extras if applies and detail > 1)
    return [clickable(badge(words, colour), "mode"), *shown]


def _count(view: View, detail: int) -> Content:
    status, words = (
        view.status,
        f"lost work in {counted(len(view.losses), 'file')}" if detail > 1 else "lost work",
    )
    lost = clickable(plain(words, f"bold {BAD}"), "put_back") if view.losses else None
    if not status.waiting:
        if not status.all_clear:
            return lost or plain("none seen waiting" if detail > 1 else "none seen", MUTED)
        return lost or plain(clear_words(status), GOOD if status.lost_work == "" else MUTED)
    held = plain(f"{status.held:,} held", f"bold {BAD}") if status.held and detail > 1 else None
    muted = plain(f"{status.muted:,} muted", MUTED) if status.muted and detail > 1 else None
    return joined(
        " · ", (plain(f"{status.waiting:,} waiting", f"bold {WARN}"), held, muted, lost if detail else None)
    )


class ConfigNotices:
    """The warnings about config.toml. They stop nothing, so the user may dismiss them for this run."""

    def __init__(self) -> None:
        self.all: Sequence[str] = ()
        self._dismissed: set[str] = set()

    def shown(self) -> list[str]:
        return [each for each in self.all if each not in self._dismissed]

    def dismiss(self) -> None:
        self._dismissed.update(self.all)


def banner(view: View, keymap: Keymap, notices: ConfigNotices, fold_to: int | None = None) -> Content:
    """What stands until its cause is over. The dismiss key is named on the one thing that it would take.

    With `fold_to`, a warning that cannot be dismissed takes one row of that width, and pause is left to the
    status line and the sentence below it.
    """
    status = view.status
    paused = f" PAUSED. {keymap['pause']} resumes. "
    told = (status.stopped, *status.failures, *notices.all)
    dismissable = [block(f"▲ {each}", BAD) for each in status.failures]
    dismissable = dismissable or [block(f"▲ {each}", WARN) for each in notices.shown()]
    if dismissable:
        dismissable[-1] += plain(" ") + clickable(hint(keymap["dismiss"], "dismisses"), "dismiss")
    standing = [f"▲ {each}" for each in status.warnings if each not in told]
    return lines(
        plain(paused, f"bold $background on {WARN}") if status.paused and not fold_to else None,
        block(f"Automatic answers have stopped. {status.stopped}", BAD) if status.stopped else None,
        *(fitted(one_line(each, WARN), fold_to) if fold_to else block(each, WARN) for each in standing),
        plain(FROM_A_SHELL, WARN) if status.read_only else None,
        *dismissable,
        _losses(view, keymap, can_dismiss=not dismissable, fold_to=fold_to),
        _kept_rules(view, keymap, can_forget=not (dismissable or view.losses), is_brief=bool(fold_to)),
    )


def _losses(view: View, keymap: Keymap, *, can_dismiss: bool, fold_to: int | None) -> Content | None:
    if not ((losses := view.losses) and view.status.lost_work):
        return None
    text = one_line(f"▲ {view.status.lost_work}. ", BAD)
    them = "it" if len(losses) == 1 else "them"
    offer = clickable(key_line(keymap["put_back"], f"puts {them} back"), "put_back")
    if fold_to:
        return text.truncate(fold_to - offer.cell_length - 1, ellipsis=True).rstrip() + " " + offer
    dismissing = clickable(hint(keymap["dismiss"], "dismisses"), "dismiss") if can_dismiss else None
    return lines(text, "  " + joined("  ", (offer, dismissing)))


def _kept_rules(view: View, keymap: Keymap, *, can_forget: bool, is_brief: bool) -> Content | None:
    # Beside another instance, these are the rules that it is using now.
    if not (count := len(view.kept_rules)) or view.status.read_only:
        return None
    if is_brief:
        brief = key_line(keymap["restore_rules"], f"brings back {counted(count, 'rule')} from last time")
        return clickable(brief, "restore_rules")
    them = "it" if count == 1 else "them"
    offer = plain(f"You made {counted(count, 'rule')} last time. ", "$accent")
    offer += clickable(key_line(keymap["restore_rules"], f"brings {them} back"), "restore_rules")
    return offer + (plain(", ") + key_line(keymap["dismiss"], f"forgets {them}.") if can_forget else ".")


def terminal_title(status: Status) -> str:
    count = f"({status.waiting}) " if status.waiting else ""
    state = "disconnected" if status.connection == "disconnected" else "paused" if status.paused else ""
    return f"{count}agaa-tui{f' - {state}' if state else ''}"


def tabs(names: Mapping[str, str], active: str, calling: set[str], keymap: Keymap) -> Content:
    """`calling` are the panes in which something waits."""

    def tab(id: str) -> Content:
        style = f"underline {KEY}" if id == active else f"bold {WARN}" if id in calling else MUTED
        key = plain(keymap.first(id), KEY if id == active else MUTED)
        return clickable(joined(" ", (key, plain(names[id], style))), id)

    return joined(" ", map(tab, names))


def hint_lines(hints: Hints, keymap: Keymap, width: int, height: int) -> Content:
    """As many hints as fit, in order. Help is always the last. An action that has no key is left out."""
    bound = [*((id, text) for id, text in hints if keymap.first(id)), ("help", "help")]
    *wanted, help_hint = (clickable(hint(keymap[id], text), id) for id, text in bound)
    rows: list[list[Content]] = [[]]
    for item in wanted:
        last_row = len(rows) == height
        if joined("  ", (*rows[-1], item, help_hint if last_row else None)).cell_length <= width:
            rows[-1].append(item)
        elif not last_row:
            fits = len(rows) + 1 < height or item.cell_length + 2 + help_hint.cell_length <= width
            rows.append([item] if fits else [])
    if len(rows) < height and joined("  ", (*rows[-1], help_hint)).cell_length > width:
        rows.append([])
    rows[-1].append(help_hint)
    return lines(*(joined("  ", row) for row in rows))
