"""The real app and engine, over pages that a test holds in memory."""

from textual import events
from textual.keys import _character_to_key

from agaa_tui.ui import key_guard
from tests.support.waiting import until


class Stage:
    def __init__(self, app, pilot, source):
        self.app, self.pilot, self.source = app, pilot, source

    def rows(self):
        """The screen as the terminal would get it, without its colours."""
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def text(self):
        """The screen's words, so that a phrase is found across a wrapped line."""
        return " ".join(" ".join(self.rows()).replace("│", " ").split())

    def find(self, text):
        return next((row.index(text), y) for y, row in enumerate(self.rows()) if text in row)

    async def place_of(self, text):
        await self._until(lambda: any(text in row for row in self.rows()), text)
        return self.find(text)

    async def sees(self, *texts):
        await self._until(lambda: all(text in self.text() for text in texts), texts)

    async def loses(self, text):
        await self._until(lambda: text not in self.text(), f"no {text}")

    async def _until(self, condition, what):
        try:
            await until(condition, str(what), timeout=15)
        except AssertionError as error:
            raise AssertionError("\n".join((str(error), *self.rows()))) from None

    async def show(self, *arguments, **fields):
        """Adds a request, and waits until it is listed and takes keys."""
        request = self.source.add(*arguments, **fields)
        await until(lambda: any(item.request.id == request.id for item in self.app.main.pending.items))
        await self.settle()
        return request

    async def settle(self):
        await self.pilot._wait_for_screen()
        await until(lambda: key_guard.now() - self.app.main.changed_at > key_guard.SETTLE)

    async def press(self, *keys):
        """Waits until each key has been handled. Pilot's own `press` also waits for an idle processor."""
        for key in keys:
            # Textual lays the screen out on a timer, and a key such as Page Up goes by a pane's size.
            await self.pilot.pause(0)
            self.type_at_once([key])
            await self.pilot._wait_for_screen()

    def type_at_once(self, keys):
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else {"space": " "}.get(key)))

    def state(self):
        return self.app.engine.snapshot()

    def rules(self):
        return [active.rule for active in self.state().rules]

    def colour_of(self, text):
        return self.app.screen.get_style_at(*self.find(text)).color.triplet

    async def answered(self, *expected):
        await self._until(lambda: len(self.source.answers) >= len(expected), expected)
        assert self.source.pressed == list(expected)
