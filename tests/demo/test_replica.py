"""The replica's own promises, which other tests lean on."""

import pytest

from agaa_tui.demo.server import SURFACE_PATHS

PRESS_RUN = "[...{}.querySelectorAll('button')].findLast((b) => b.textContent.startsWith('Run⌥')).click()"


@pytest.mark.parametrize("surface", SURFACE_PATHS)
async def test_each_answer_is_listed_and_brings_the_next_step(open_replica, surface):
    replica = await open_replica(surface)
    await replica.queue(
        {"shape": "run", "subject": "ls"},
        {"shape": "run", "subject": "pwd", "reuse": True},
        {"shape": "say", "subject": "Again."},
        {"shape": "run", "subject": "date", "ignore": True},
    )
    for _ in range(4):
        await replica.js(PRESS_RUN.format("(frames[0] ?? window).document"))
    answers = await replica.answers()
    assert [answer["subject"] for answer in answers] == ["ls", "pwd", "date", "date"]
    assert all(answer["button"] == "Run" and answer["shown"] <= answer["clicked"] for answer in answers)


async def test_only_the_open_conversation_is_mounted_and_drafts_are_kept(replica):
    await replica.js("replica.addConversation('b', 'Second'); replica.composer = 'draft'")
    await replica.show("radio", "npm test", conversation="b")
    state = """[replica.composer, ...['attention-dot', 'interaction-takeover-card']
        .map((id) => document.querySelectorAll(`[data-testid=${id}]`).length)]"""
    assert await replica.js(state) == ["draft", 1, 0]
    await replica.call("open", "b")
    assert await replica.js(state) == ["", 0, 1]
    await replica.call("open", "main")
    assert await replica.js(state) == ["draft", 1, 0]


async def test_a_transcript_is_filled_and_streamed_into(replica):
    await replica.call("fill", 7)
    await replica.call("stream", 3, 1)
    text = await replica.js("document.body.textContent")
    assert text.count("Ran command") == 7
    assert "token0 token1 token2" in text


async def test_a_bar_has_its_waiting_step_until_it_is_answered(replica):
    await replica.show("bar", "ls", whole="ls && pwd")
    assert "ls && pwdWaiting for user input" in await replica.js(
        "document.querySelector('.scroller').textContent"
    )
    await replica.js(PRESS_RUN.format("document"))
    assert "Waiting" not in await replica.js("document.querySelector('main').textContent")
