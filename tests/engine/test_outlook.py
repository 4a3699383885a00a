"""The sentence that says what will happen."""

import pytest

from agaa_tui.api import SetPaused
from agaa_tui.model import HookState, Rule
from agaa_tui.wording import outlook
from tests.support.memory import MemorySource

WORKS = HookState(installed=True, works=True, answered_here=True)
BROKEN = HookState(installed=True, answered_here=True)
AUTO = "Work in the project runs. What is dangerous, cannot be undone or leaves the sandbox waits here."
UNSEEN = "Calls without a prompt run unseen."


@pytest.mark.parametrize(
    ("options", "hook", "port", "words"),
    [
        ({}, WORKS, False, "Dangerous calls wait here. Antigravity decides the rest."),
        (
            {},
            WORKS,
            True,
            "Dangerous calls and Antigravity's prompts wait here. Antigravity decides the rest.",
        ),
        ({}, BROKEN, True, f"Every prompt waits here. {UNSEEN}"),
        ({}, BROKEN, False, "Nothing is connected, so Antigravity decides everything."),
        ({"ask_all": True}, WORKS, False, "Every command, edit and web or MCP call waits here."),
        (
            {"paused": True, "mode": "auto"},
            WORKS,
            True,
            "While paused, every command, edit and web or MCP call waits here.",
        ),
        ({"paused": True}, BROKEN, True, f"While paused, every prompt waits here. {UNSEEN}"),
        (
            {"mode": "safe"},
            WORKS,
            True,
            "Reads run in the sandbox. The rest waits here, unless a rule allows it.",
        ),
        ({"mode": "auto"}, WORKS, True, AUTO),
        ({"mode": "auto"}, BROKEN, True, f"{AUTO} {UNSEEN}"),
        (
            {"mode": "auto", "outside_sandbox": True},
            WORKS,
            True,
            "Work in the project runs, also outside the sandbox. "
            "What is dangerous or cannot be undone waits here.",
        ),
        (
            {"rules": (Rule("allow", command="ls"),)},
            WORKS,
            False,
            "What your rules allow runs. Dangerous calls wait here. Antigravity decides the rest.",
        ),
        (
            {"dry_run": True, "mode": "auto"},
            WORKS,
            True,
            "This is a dry run, which answers and holds nothing.",
        ),
    ],
)
async def test_it_follows_the_mode_pause_the_hook_the_port_and_the_sandbox(play, options, hook, port, words):
    flags = {name: value for name, value in options.items() if name != "paused"}
    scene = await play(page=MemorySource(connected=port), **flags)
    scene.hook.listener.hook_changed(hook)
    await scene.do(SetPaused("paused" in options))
    assert scene.status.outlook == words


async def test_it_tells_of_a_fault(play):
    scene = await play(mode="auto")
    scene.page.listener.problem("A selector is wrong.")
    assert (
        scene.status.outlook == "Until the fault is over, every command, edit and web or MCP call waits here."
    )


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        (HookState(), "Antigravity decides everything."),
        (HookState(installed=True, works=True, outdated=True), "Antigravity decides everything."),
        (HookState(installed=True, works=True, required=True), "The hook denies every call."),
        (WORKS, "The hook has Antigravity ask about dangerous calls. Antigravity decides the rest."),
    ],
)
def test_without_an_instance_it_follows_the_hook(hook, words):
    assert outlook(None, hook) == words
