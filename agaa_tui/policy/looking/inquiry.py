"""Puts one request's questions to the facts, and keeps what is learned and what is still to be asked."""

import re
from collections.abc import Sequence
from typing import cast

from agaa_tui.model import Excerpt, Request
from agaa_tui.model.facts import Answer, Entry, Facts, Question, Unseen, WhatIs
from agaa_tui.policy.context import Context
from agaa_tui.policy.looking.likely_folder import is_half_known
from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import Place, Places, tidy
from agaa_tui.text import mask_secrets, shorten

MAX_QUESTIONS = 500

Scene = tuple[str, Context, bool, tuple[str, ...]]  # All that `Places` is made from.

_WILDCARD = re.compile(r"[*?\[]")
_NAMED_IN_A_SENTENCE = 3


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def first_few(names: Sequence[str]) -> str:
    shown = ", ".join(shorten(name, 50) for name in names[:_NAMED_IN_A_SENTENCE])
    return f"{shown} and {more:,} more" if (more := len(names) - _NAMED_IN_A_SENTENCE) > 0 else shown


class Inquiry:
    def __init__(self, request: Request, context: Context, places: Places, facts: Facts) -> None:
        self.places, self._facts = places, facts
        self.scene: Scene = (request.workspace, context, places.windows, request.other_folders)
        self.questions: dict[Question[object], None] = {}  # Those that the facts do not answer yet.
        self.sentences: list[str] = []
        self.excerpts: list[Excerpt] = []
        self.why_ask = ""  # What could not be seen, though a verdict needs it.
        self.why_not_safe = ""
        self.workspace = places.locate(".").absolute
        self._roots = [root for root in (self.workspace, *map(self._tidy, request.other_folders)) if root]
        self._home = self._tidy(context.home) if context.home else ""
        root = facts.get(WhatIs(self.workspace))
        self.why_blind = ""
        if request.remote:
            self.why_blind = f"the workspace is on a remote ({request.remote})"
        elif not self.workspace:
            self.why_blind = "the folder of the workspace is not known"
        elif is_half_known(request):
            self.why_blind = "its card does not show enough of its folder"
        elif isinstance(root, tuple) and root[0].kind != "folder":
            self.why_blind = "the workspace is not a folder on this computer"

    def _tidy(self, path: str) -> str:
        return tidy(path, windows=self.places.windows)

    def ask(self, question: Question[Answer]) -> Answer | Unseen | None:
        """None if there is no answer yet, or no disk to ask."""
        if self.why_blind:
            if not isinstance(question, WhatIs):
                self.tell_of_blindness()
            return None
        if question not in self._facts and len(self._facts) + len(self.questions) > MAX_QUESTIONS:
            return Unseen(f"it names more than {MAX_QUESTIONS} files")
        for each in (WhatIs(self.workspace), question):
            if each not in self._facts:
                self.questions[each] = None
        return cast("Answer | Unseen | None", self._facts.get(question))

    def tell(self, sentence: str) -> None:
        self.sentences.append(mask_secrets(sentence))

    def tell_of_blindness(self) -> None:
        self.tell(f"agaa-tui could not look at the files, because {self.why_blind}.")

    def may_look_at(self, place: Place) -> bool:
        """To open another computer's share would use the network."""
        return bool(place.absolute) and (place.zone == "workspace" or not place.absolute.startswith("//"))

    def entries(self, place: Place, word: Word, folder: str | None) -> tuple[Entry, ...] | Unseen | None:
        if not self.may_look_at(place):
            return None
        path = place.absolute
        if climb := re.fullmatch(r"(.*[^/.])(/\.\.(?:/.*)?)", word.text):
            # After a link, `..` goes up from where that leads. The place has already dropped both.
            path = self.places.locate(climb[1], folder, expands=word.computed).absolute + climb[2]
        start = next((len(root) for root in self._roots if path.startswith(root)), 0)
        if not (first := word.wildcard and _WILDCARD.search(path, start)):
            return self.ask(WhatIs(path))
        folder = path[: path.rfind("/", 0, first.start()) + 1]
        return self.ask(WhatIs(folder, path[len(folder) :]))

    def leads_to(self, path: str, real: str) -> Place | None:
        """The real place, if a link takes the path elsewhere. The workspace may itself lie behind one."""
        path, real = self._tidy(path), self._tidy(real)
        for root in filter(None, (*self._roots, self._home)) if not self._is_same(path, real) else ():
            entries = self.ask(WhatIs(root))
            if not isinstance(entries, tuple):
                return None
            real_root = self._tidy(entries[0].real)
            if self._is_same(f"{real}/"[: len(real_root) + 1], f"{real_root}/"):
                real = root + real[len(real_root) :]
                break
        return None if self._is_same(path, real) else self.places.locate(real, expands=False)

    def _is_same(self, one: str, other: str) -> bool:
        return one.lower() == other.lower() if self.places.windows else one == other

    def shown(self, path: str) -> str:
        """As short as it can be said."""
        path = self._tidy(path)
        for root, name in ((self.workspace, ""), (self._home, "~/")):
            if root and path.startswith(f"{root}/"):
                return name + path[len(root) + 1 :]
        return "." if path == self.workspace else path
