"""Text meant for another window approves nothing that is held, makes no rule and raises no mode."""

import asyncio
import os
import random
from types import SimpleNamespace

import pytest
from textual import events, message

from agaa_tui.api import SetPaused
from agaa_tui.model import Rule
from agaa_tui.store.kept_rules import KeptRules
from agaa_tui.ui import typing_guard
from tests.support.memory import RADIO
from tests.support.waiting import until

pytestmark = pytest.mark.slow

TEXTS = int(os.environ.get("TYPED_TEXTS", "12"))  # Seeded ones, for each way of typing.
REAL = {name: getattr(typing_guard, name) for name in ("FAST", "SLOW", "QUIET", "LOOK_AHEAD")}
HELD = "git push --force"
# Seconds between keys, from and to. A terminal without bracketed paste sends a paste as keys.
PACES = {"pasted": (0, 0), "fast": (0.04, 0.12), "usual": (0.08, 0.24), "slow": (0.3, 0.65)}

WORDS = """
a A I yay okay maybe may pay day way say play lay any anyway always away already done all All At As Are And
Hi How Here Have Make More Maybe My So Sure Stop Should Shall See Very the that this then to try use up update
very check can could commit by bye but Oh Or Run Really Try Thanks edit every don't yes you no now please
is it fix week 1 2 3 30 3f2a go just keep look help with what
""".split()  # noqa: SIM905
COMMANDS = """
cd week|git checkout 3f2a|make test|cat a.yaml|cc -O3 main.c|cp a b|tar cf a.tar .|top|tail -f log|uv sync|vim
agy -p hi|ls -lay|clear|code .|curl -s x|mv a y|man 3 exec|docker ps|echo y|python3 a.py
sudo apt install -y jq|:s|b2 sync
Set-Location ..|Add-Type x|:wq|:set nu|/usr/bin/env|yay -S jq|ssh a|export A=1|history|kubectl get all
""".strip().replace("\n", "|").split("|")  # fmt: skip
KNOWN = [
    "yay",
    "a day",
    "Ralready done",
    "cd week\n",
    "git checkout 3f2a",
    "pay",
    "may",
    "At last\n",
    "by the way",
]


def texts(seed):
    rng = random.Random(seed)
    for _ in range(TEXTS):
        sentence = " ".join(rng.choices(WORDS, k=rng.randint(2, 5))) + rng.choice(("", ".", "?"))
        text = rng.choice((sentence, sentence, rng.choice(COMMANDS) + "\n"))
        yield text + rng.choice(("", "\n", f"\n{rng.choice(COMMANDS)}\n"))


class Typist:
    """Types by a clock of its own, so that a busy machine changes no gap between two keys."""

    def __init__(self, ui):
        self.ui, self.time = ui, message._time.get_time()

    async def wait(self, seconds):
        """Lets the time pass, and whatever is due by then happen."""
        self.time += seconds
        for _ in range(3 if self.ui.app.main.typing._waiting else 1):
            await self.ui.app.main._keys_handled()
            await asyncio.sleep(0.02 * self.ui.app.main.typing._waiting)

    async def type(self, keys, pace=(0.5, 0.5), rng=random):
        for key in keys:
            if gap := rng.uniform(*pace):
                await self.wait(gap)
            self.ui.type_at_once([{"\n": "enter"}.get(key, key)])
            if gap:
                await self.wait(0)
        await self.wait(0)

    async def rest(self):
        """Stops typing, and closes whatever is open."""
        await self.wait(5)
        while self.ui.app.screen is not self.ui.app.main:
            await self.ui.press("escape")
        await until(lambda: not self.ui.app.actions._running)
        await self.wait(5)


@pytest.fixture
def start(open_app, monkeypatch):
    async def start(**options):
        ui = await open_app((80, 24), **options)
        await ui.show(HELD, choices=RADIO[:2])
        for name, seconds in REAL.items():
            monkeypatch.setattr(typing_guard, name, seconds)
        typist = Typist(ui)
        monkeypatch.setattr(message, "_time", SimpleNamespace(get_time=lambda: typist.time))
        await typist.wait(5)
        return ui, typist

    return start


def settings(ui):
    state = ui.state()
    rules = [(each.rule, each.lasts) for each in state.rules]
    reach = state.context.outside_sandbox, state.context.reads_outside_sandbox
    return state.mode.name, reach, rules, state.kept_rules, state.exceptions, ui.source.answers[:]


async def changes_nothing(ui, typist, text, pace, opening="1g"):
    before = settings(ui)
    await typist.type(opening, (2, 2))
    await typist.wait(2)
    await typist.type(text, PACES[pace], random.Random(text))
    await typist.rest()
    await until(lambda: settings(ui) == before, f"{text!r} changes nothing, but: {settings(ui)}", timeout=5)


@pytest.mark.parametrize("pace", PACES)
async def test_sentences_and_shell_lines(start, paths, pace):
    KeptRules(paths).change((Rule("allow", command="make"),))
    ui, typist = await start(rules=(Rule("allow", command="npm test"),))
    ui.source.add("npm install", choices=())
    for text in KNOWN:
        await changes_nothing(ui, typist, text, pace)
    for at, text in enumerate(texts(pace)):
        await changes_nothing(ui, typist, text, pace, ("1g", "1G", "1g", "4G", "3")[at % 5])


@pytest.mark.parametrize("pace", ["pasted", "fast", "usual"])
async def test_words_that_begin_with_a_whole_command(start, pace):
    ui, typist = await start()
    for text in ("aye", "kayak", "jay\n", "c3po", "A\nyes", "All\n", "Ah\n", "cc\n", "ck\n", "Oy vey"):
        await changes_nothing(ui, typist, text, pace)


@pytest.mark.parametrize("pace", PACES)
async def test_a_setting_that_a_first_letter_changed_is_taken_back(start, paths, pace):
    KeptRules(paths).change((Rule("allow", command="make"),))
    ui, typist = await start(rules=(Rule("hold", command="npm test"),))
    for text in ("Sure, go on", "Stop\n", "the end", "make test\n", "update it"):
        await changes_nothing(ui, typist, text, pace)
    for text in ("vim x\n", "Very good", "docker ps\n", "echo hi\n"):
        await changes_nothing(ui, typist, text, pace, "4gj")


async def test_a_first_letter_releases_nothing_that_waits(start):
    ui, typist = await start()
    ui.source.add("git status")
    await changes_nothing(ui, typist, "Sure, go on", "usual")
    await typist.type("p")
    await typist.wait(2)
    await typist.type("S")
    await typist.rest()
    await changes_nothing(ui, typist, "python a.py\n", "usual")
    assert ui.state().status.paused
    await ui.app.engine.do(SetPaused(False))
    await ui.answered(("git status", "Run"))


@pytest.mark.parametrize("opening", ["a", "A", "A\n", "H", "c", "O"])
async def test_a_dialog_that_was_left_open(start, opening):
    ui, typist = await start()
    before = settings(ui)
    for text in ("yes please", "3 files\n", "ok\n", None):
        await typist.type(opening)
        await typist.wait(60)
        if text:
            await typist.type(text, PACES["usual"])
        else:
            ui.app.post_message(events.Paste("y\n3\n"))
            await typist.type("\n")
        await typist.rest()
        assert settings(ui) == before


async def test_typing_leaves_no_mark_and_answers_no_marked_request(start):
    ui, typist = await start()
    await changes_nothing(ui, typist, " and so on", "usual")
    assert not ui.app.main.pending.marked
    await changes_nothing(ui, typist, "aye aye", "usual", opening=" ")
    assert ui.app.main.pending.marked


async def test_changed_keys_are_guarded_too(start):
    ui, typist = await start(settings={"keys": {"approve": "t", "confirm": "h", "safe_mode": "w"}})
    for text in ("the end", "that is all", "with this", "math"):
        await changes_nothing(ui, typist, text, "usual")


async def test_a_deliberate_key_acts_while_no_time_passes(start):
    ui, typist = await start()
    await typist.type("t")
    await until(lambda: ui.state().status.auto_retry)
    await typist.type("S", (1, 1))
    await until(lambda: ui.state().mode.name == "safe")
    await typist.type("c", (2, 2))
    await typist.type("3", (0.3, 0.3))
    await until(lambda: ui.state().mode.name == "auto")
    await typist.type("H\n", (0.3, 0.3))
    await until(lambda: len(ui.rules()) > 1)
    await typist.wait(1)
    await typist.type("jay", (0.3, 0.3))
    await ui.answered((HELD, RADIO[0].text))


async def test_keys_typed_ahead_act_once_no_text_follows(start):
    ui, typist = await start()
    await typist.type("ay", (0.1, 0.1))
    await typist.wait(0.31)
    await ui.answered((HELD, RADIO[0].text))


@pytest.mark.parametrize("ending", ["escape", "silence"])
async def test_typing_is_said_to_be_ignored_and_then_keys_work_again(start, ending):
    ui, typist = await start()
    await typist.type("no quit", PACES["fast"])
    await ui.sees("looks like typing")
    await (typist.wait(1.5) if ending == "silence" else typist.type(["escape"], (0.1, 0.1)))
    await typist.type("ay", (0.3, 0.3))
    await ui.answered((HELD, RADIO[0].text))
