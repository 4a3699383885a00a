"""The whole story through the engine, in a browser and without one."""

import asyncio
import contextlib
from pathlib import Path

import pytest
from msgspec.structs import replace

from agaa_tui.api import AnswerRequest, OpenConversation, Options
from agaa_tui.config.validate import read_config
from agaa_tui.demo.guide import guide
from agaa_tui.demo.prompts import CHAT, request_for
from agaa_tui.demo.stage import staged
from agaa_tui.demo.story import load_story
from agaa_tui.engine.core import Engine
from agaa_tui.ide.calls.artifacts import read_plan, read_progress
from agaa_tui.model import KINDS, Answer, Progress
from agaa_tui.store.paths import Paths
from agaa_tui.summary import Follower
from agaa_tui.workspace.restore.points import RestorePoints
from tests.support.product import write_config
from tests.support.waiting import until

STORY = load_story()
MAIN, DOCS, FLAKY = STORY.conversations


def hurried(*threads, hook_agents=()):
    def hurry(step):
        return replace(step, delay=min(step.delay, 30), lasts=min(step.lasts, 1500))

    conversations = [replace(each, steps=[*map(hurry, each.steps)]) for each in threads]
    return replace(STORY, conversations=conversations, hook_agents=hook_agents)


def prompts_of(thread):
    steps = (each for step in thread.steps for each in (step, step.step) if each and each.shape not in CHAT)
    return [request_for(step) for step in steps]


def is_done(thread):
    return read_progress(thread.id) == Progress(len(thread.tasks), len(thread.tasks), "")


def gist(request):
    fields = ("kind", "label", "heading", "subject", "folder", "doubt", "choices", "multi_select")
    return {name: getattr(request, name) for name in fields}


@pytest.fixture(params=[pytest.param(True, marks=pytest.mark.browser), False], ids=["browser", "no browser"])
async def play(request):
    async with contextlib.AsyncExitStack() as stack:

        async def start(story, **options):
            stage = stack.enter_context(staged(story, window=False, browser=request.param))
            assert (stage.sources[0].name == "pages") == request.param, stage.note
            write_config(stage.paths.config, shell="bash", timings={"retry_delay": 0.05})
            engine = Engine(
                stage.paths, read_config(stage.paths), Options(ask_all=True, **options), stage.sources
            )
            running = asyncio.create_task(engine.run())
            stack.push_async_callback(asyncio.wait, [running])
            stack.callback(running.cancel)
            return engine

        yield start


async def answer_by_hand(engine, pending):
    await engine.do(AnswerRequest(pending.id, Answer(pending.request.choices[:1]), confirmed=True))


async def next_request(engine, after=None):
    """The next one that is left to a person. One that is still being judged says "ask" too."""

    def waiting():
        left = (each for each in engine.snapshot().pending if each.verdict.action != "auto" and not each.busy)
        return [each for each in left if each.place == "in view" and (not after or each.id != after.id)]

    return (await until(waiting))[0]


def test_the_story_has_every_common_prompt():
    assert {request.kind for request in prompts_of(MAIN)} == set(KINDS) - {"permission", "unknown"}


async def test_by_hand_both_ways_show_the_same_prompts_with_plan_and_progress(play):
    engine = await play(hurried(MAIN, FLAKY))
    pending, held = None, []
    for thread in (MAIN, FLAKY):
        if thread is FLAKY:
            [target] = engine.snapshot().targets
            assert [each.title for each in target.waiting] == [FLAKY.title]
            await engine.do(OpenConversation(target.id, FLAKY.id))
        for expected in prompts_of(thread):
            pending = await next_request(engine, after=pending)
            request = pending.request
            assert gist(request) == gist(expected)
            assert (request.window, request.workspace) == (STORY.project, STORY.workspace)
            held += (
                [request.subject] if pending.verdict.action == "hold" and request.kind == "command" else []
            )
            if request.kind == "plan":
                await until(lambda: read_progress(MAIN.id) == Progress(3, 7, "Agree on a plan"))
                assert read_plan(request.conversation) == MAIN.plan
            if request.choices:
                await answer_by_hand(engine, pending)
        await until(lambda thread=thread: is_done(thread))
    assert held == ["rm -rf tmp/ coverage/ ~/", "git push --force origin main"]


async def test_walking_away_leaves_only_what_needs_a_person(play):
    engine = await play(hurried(MAIN, DOCS), mode="auto", background=True)
    await until(lambda: is_done(DOCS), timeout=90)
    await until(lambda: engine.snapshot().targets[0].conversation == MAIN.id)
    pending = None
    for kind, action in (("question", "ask"), ("plan", "ask"), ("command", "hold")):
        pending = await next_request(engine, after=pending)
        assert (pending.request.kind, pending.verdict.action) == (kind, action)
        await answer_by_hand(engine, pending)


async def test_the_first_three_requests_are_of_three_projects_with_a_diff_and_a_hold(play):
    engine = await play(hurried(MAIN, hook_agents=STORY.hook_agents))
    await until(lambda: len(engine.snapshot().pending) == 3)
    snapshot = engine.snapshot()
    first = {each.request.window: each for each in snapshot.pending}
    assert [first[name].request.source for name in ("shop", "billing", "blog")] == ["page", "hook", "hook"]
    assert "+    return round(" in first["billing"].request.diff and first["blog"].verdict.action == "hold"
    lines = [guide(replace(snapshot, pending=(first[name],))) for name in ("shop", "billing", "blog")]
    assert "approve" in lines[0] and "diff" in lines[1] and "held" in lines[2]


async def test_an_approved_script_loses_a_scratch_file_that_undo_brings_back(play):
    engine = await play(hurried(MAIN, hook_agents=STORY.hook_agents[:1]), mode="auto")
    folder = Path.home() / "billing"
    notes = (folder / "NOTES.md").read_bytes()
    await until(lambda: not (folder / "NOTES.md").exists())
    with RestorePoints(Paths.under(Path.home() / "agaa"), engine.snapshot().config.restore) as points:
        [loss] = await until(lambda: Follower(points).look(may_peek=True).losses)
        points.undo(points.plan_files(loss.workspace, {loss.path: loss.step}))
    assert (folder / "NOTES.md").read_bytes() == notes
    assert "round(sum(amounts), 2)" in (folder / "src" / "invoice.py").read_text()
