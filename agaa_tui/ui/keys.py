"""Every action and its keys. The help, the hints and the palette are made from this table."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from textual.events import Key
from textual.keys import Keys
from textual.message import Message

from agaa_tui.config.errors import config_error, quoted


class Perform(Message):
    """Asks the app for an action, as if its key had been pressed at that time."""

    def __init__(self, action: str, at: float) -> None:
        super().__init__()
        self.action, self.at = action, at


class Action(NamedTuple):
    id: str
    keys: str
    description: str


GROUPS: dict[str, tuple[Action, ...]] = {
    "Answer": (
        Action("approve", "a", "Approve once, or answer a question"),
        Action("confirm", "y,ctrl+y", "Confirm, when a dialog asks"),
        Action("reject", "r", "Reject"),
        Action("reject_with_note", "R", "Reject with a note to the agent"),
        Action("mark", "space", "Mark a request, to answer several with one key"),
        Action("choices", "o", "Pick another of the prompt's choices"),
        Action("teach", "i", "Teach agaa-tui a prompt that it does not recognise"),
    ),
    "Modes and rules": (
        Action("mode", "c", "Change the mode: manual, safe or auto (recommended)"),
        Action("safe_mode", "S", "Turn on safe mode, in which reads run"),
        Action("outside_sandbox", "O", "Let the mode and rules answer outside the sandbox, or stop that"),
        Action("retry", "t", "Turn automatic Retry and Continue on or off"),
        Action("auto_approve", "A", "Always approve requests like this one, or make an exception"),
        Action("hold", "H", "Always hold requests like this one"),
        Action("mute", "m", "Mute or unmute requests like this one"),
        Action("mute_more", "M", "Mute more than that"),
        Action("edit_rule", "e", "Edit the selected rule"),
        Action(
            "remove_rule",
            "d,delete",
            "Remove a rule or an exception, or forget a request that is out of sight",
        ),
        Action("save_rule", "v", "Save the selected rule"),
        Action("save_rules", "V", "Save all the rules of this session"),
        Action("restore_rules", "u", "Bring back the rules from last time"),
    ),
    "Control": (
        Action("pause", "p", "Pause or resume automatic answers"),
        Action("dismiss", "x", "Dismiss a notice"),
        Action("raise_window", "w", "Bring the window to the front"),
        Action("bridge", "b", "Send the bridge's accept commands to a target"),
        Action("launch", "L", "Launch Antigravity with its debug port"),
    ),
    "Look back": (
        Action("search", "/", "Search the history"),
        Action("filter", "f", "Filter the history"),
        Action("summary", "s", "Summary by project, with suggested rules"),
        Action("put_back", "z", "Put back the files that were lost"),
        Action("undo", "Z", "Undo a step, or everything since"),
    ),
    "Move": (
        Action("down", "j,down", "Next row"),
        Action("up", "k,up", "Previous row"),
        Action("page_down", "pagedown,ctrl+f", "Next page of rows"),
        Action("page_up", "pageup,ctrl+b", "Previous page of rows"),
        Action("first", "g,home", "First row"),
        Action("last", "G,end", "Last row"),
        Action("scroll_down", "J,ctrl+d", "Scroll the details down"),
        Action("scroll_up", "K,ctrl+u", "Scroll the details up"),
        Action("next_pane", "l,tab,right", "Next pane"),
        Action("previous_pane", "h,shift+tab,left", "Previous pane"),
        Action("pending", "1", "Pending requests"),
        Action("targets", "2", "Targets"),
        Action("history", "3", "History"),
        Action("rules", "4", "Rules"),
        Action("open", "enter", "Enlarge the details, or open a conversation"),
        Action("back", "escape", "Go back, or clear the marks or the search"),
    ),
    "App": (
        Action("theme", "T", "Choose a theme"),
        Action("palette", ":", "Command palette"),
        Action("help", "?", "Help"),
        Action("quit", "q", "Quit"),
    ),
}
ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
# These work in every dialog and text box too, and cannot be changed.
FIXED = {"ctrl+c": "quit", "ctrl+q": "quit", "ctrl+p": "palette"}

_PUNCTUATION = {"comma": ",", "space": " "}
_NAMED = {key.value for key in Keys if key.value[0].isalpha()} - {"return"}
# A terminal sends these as the other key, so they would never arrive.
_SAME_AS = {"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+h": "backspace", "esc": "escape", "return": "enter"}
_SHORT = {"escape": "esc", " ": "space", "down": "↓", "up": "↑", "left": "←", "right": "→"}


class Keymap:
    """The default keys with the config's `[keys]` in their place. Raises ConfigError.

    The user's key wins over a default, so that a new default key breaks no config.
    """

    def __init__(self, changed: Mapping[str, str], config_file: Path) -> None:
        self._file = config_file
        self._actions = dict(FIXED)
        self._keys: dict[str, tuple[str, ...]] = {}
        self.warnings: list[str] = []
        for id, text in changed.items():
            self._bind_chosen(id, text)
        for action in ACTIONS.values():
            if action.id not in changed:
                self._bind_default(action)

    def _bind_chosen(self, id: str, text: str) -> None:
        if id not in ACTIONS:
            raise config_error(self._file, "keys", f"{quoted(id)} is not an action", given=id, known=ACTIONS)
        self._keys[id] = self._parse(id, text)
        for key in self._keys[id]:
            if (owner := self._actions.setdefault(key, id)) != id:
                problem = f"{quoted(key)} is already the key of {owner}. Choose another key"
                raise config_error(self._file, f"keys.{id}", problem)

    def _bind_default(self, action: Action) -> None:
        id, keys = action.id, self._parse(action.id, action.keys)
        self._keys[id] = tuple(key for key in keys if self._actions.setdefault(key, id) == id)
        if lost := [key for key in keys if key not in self._keys[id]]:
            left = f"now has only {' and '.join(self.keys(id))}" if self.keys(id) else "now has no key"
            self.warnings.append(
                f"Your config gives {quoted(lost[0])} to {self._actions[lost[0]]}, so {id} {left}."
                f" You can give {id} another key under [keys]."
            )

    def action(self, event: Key) -> str | None:
        modified = "+" in event.key and not event.key.startswith("shift+")
        typed = event.character if event.is_printable and not modified else None
        return self._actions.get(typed or event.key)

    def keys(self, id: str) -> list[str]:
        """As they are shown to the user."""
        fixed = [key for key, owner in FIXED.items() if owner == id]
        return [_SHORT.get(key, key) for key in dict.fromkeys((*self._keys[id], *fixed))]

    def first(self, id: str) -> str:
        """Empty if the action has no key."""
        return next(iter(self.keys(id)), "")

    def __getitem__(self, id: str) -> str:
        """The key to name in a sentence. An action that has no key is still in the palette."""
        return self.first(id) or "ctrl+p"

    def _parse(self, id: str, text: str) -> tuple[str, ...]:
        names = [text] if len(text) == 1 else [name.strip() for name in text.split(",")]
        return tuple(self._key(id, name) for name in names)

    def _key(self, id: str, name: str) -> str:
        if len(name) == 1 and name.isprintable():
            return name
        key = _SAME_AS.get(name.lower(), name.lower())
        modifier, _, letter = key.partition("+")
        if len(letter) == 1 and letter.isalpha() and modifier in ("shift", "alt"):
            return letter.upper() if modifier == "shift" else key
        if key in _PUNCTUATION or key in _NAMED:
            return _PUNCTUATION.get(key, key)
        problem = f'{quoted(name)} is not a key. Write one like "x", "ctrl+x" or "f2", or several as "x,f2"'
        raise config_error(self._file, f"keys.{id}", problem)
