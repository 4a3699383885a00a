"""What the engine does with a source whose requests can be handed back to Antigravity."""

import contextlib
import sqlite3

import pytest
from msgspec.structs import replace

from agaa_tui.api import SetPaused
from agaa_tui.model import ClickResult, Refused, Rule
from tests.support.memory import MemorySource
from tests.support.observing import stored
from tests.support.product import write_config
from tests.workspace.restore.project import needs_links

HELD = "git push --force"


READ = {"kind": "path", "label": "Allow", "access": "read", "only_looks": True}
CALLS = {
    "held": (HELD, {}),
    "allowed": ("make test", {}),
    "change": ("rm NOTES.md", {}),
    "muted": ("touch a", {}),
    "reading command": ("ls", {}),
    "look": ("/home/me/shop/a.py", READ),
}
RULES = (Rule("allow", command="make test"), Rule("mute", command="touch"))
ROWS = {
    "approved": [("rule", "confirmed")],
    "handed back": [("ide", "external")],
    "handed back unrecorded": [],
    "waits": [],
}
# For each of CALLS, in their order.
TABLE = {
    "manual": "waits, approved, handed back, handed back, handed back unrecorded, handed back unrecorded",
    "ask all": "waits, approved, waits, waits, waits, handed back unrecorded",
    "safe": "waits, approved, waits, waits, approved, approved",
    "auto": "waits, approved, approved, waits, approved, approved",
    "manual paused": "waits, waits, waits, waits, waits, handed back unrecorded",
    "auto paused": "waits, waits, waits, waits, waits, approved",
    "manual faulty": "waits, waits, waits, waits, waits, handed back unrecorded",
    "auto faulty": "waits, waits, waits, waits, waits, handed back unrecorded",
}


@pytest.mark.parametrize("situation", TABLE)
@pytest.mark.parametrize("call", CALLS)
async def test_a_call_waits_is_approved_or_is_handed_back(play, situation, call):
    mode, *trouble = ("manual",) if situation == "ask all" else situation.split()
    scene = await play(mode=mode, rules=RULES, ask_all=situation == "ask all")
    await scene.do(SetPaused(trouble == ["paused"]))
    if trouble == ["faulty"]:
        write_config(mode=7)
    subject, fields = CALLS[call]
    await scene.show(subject, source=scene.hook, **fields)
    await scene.wait(2)
    ending = TABLE[situation].split(", ")[list(CALLS).index(call)]
    found = {"waits": scene.pending, "approved": scene.hook.pressed, "handed back": scene.hook.handed_back}
    assert [name for name in found if found[name]] == [ending.removesuffix(" unrecorded")]
    assert stored("by", "outcome") == ROWS[ending]
    if not trouble:
        assert bool(scene.told("alert")) == (ending == "waits" and call != "muted")
        assert bool(scene.told("pending")) == (not ending.startswith("handed back"))


@needs_links
@pytest.mark.parametrize(("mode", "paused"), [("safe", False), ("manual", True), ("auto", True)])
async def test_a_read_through_a_link_out_of_the_workspace_waits_like_any_other_call(
    play, tmp_path, mode, paused
):
    (shop := tmp_path.resolve() / "shop").mkdir()
    (tmp_path / "taxes.txt").write_text("mine", "utf-8")
    (shop / "notes.txt").symlink_to(tmp_path / "taxes.txt")
    scene = await play(mode=mode)
    scene.hook.set_target(workspace=str(shop))
    await scene.do(SetPaused(paused))
    await scene.show(str(shop / "notes.txt"), source=scene.hook, **READ)
    assert len(scene.pending) == 1 and not (scene.hook.pressed or scene.hook.handed_back)


async def test_a_call_that_pause_has_stopped_says_so_and_goes_on_after_it(play):
    scene = await play()
    await scene.do(SetPaused(True))
    await scene.show("rm NOTES.md", source=scene.hook)
    assert "paused" in scene.listed("rm NOTES.md").verdict.reason
    await scene.do(SetPaused(False))
    assert scene.hook.handed_back == ["rm NOTES.md"]


@pytest.mark.parametrize(("subject", "fields"), [CALLS["change"], CALLS["look"]])
async def test_a_hold_rule_that_was_saved_a_moment_ago_stops_a_hand_back(play, subject, fields):
    scene = await play()
    write_config(rules=[{"action": "hold", "kind": ["command", "path"]}])
    await scene.show(subject, source=scene.hook, **fields)
    await scene.wait(0.5)
    assert scene.hook.handed_back == [] and scene.listed(subject).verdict.action == "hold"


@pytest.mark.parametrize(
    ("why", "row"),
    [
        ("timeout", ("rule", "reject", "confirmed")),
        ("quit", ("rule", "reject", "confirmed")),
        ("hung up", ("ide", "", "stale")),
    ],
)
async def test_a_call_that_ends_without_our_answer_gets_a_row_that_says_what_the_agent_got(play, why, row):
    scene = await play()
    call = await scene.show(HELD, source=scene.hook)
    scene.hook.listener.withdrawn(call, why)
    scene.hook.withdraw(call)
    await scene.wait(1)
    assert (scene.pending, stored("by", "role", "outcome")) == ((), [row])
    assert stored()[0].reason.startswith(HELD) and ("denied" in stored()[0].reason) == (why != "hung up")


@pytest.mark.parametrize("mode", ["manual", "auto"])
async def test_a_caller_that_hangs_up_just_before_our_answer_has_one_row_and_it_is_stale(play, mode):
    scene = await play(mode=mode)
    scene.hook.result = ClickResult("stale", "nobody waits")
    call = await scene.show("rm NOTES.md", source=scene.hook)
    scene.hook.listener.withdrawn(call, "hung up")
    scene.hook.withdraw(call)
    await scene.wait(1)
    assert stored("outcome") == [("stale",)]


@pytest.mark.parametrize("fault_is_known", [False, True])
@pytest.mark.parametrize("origin", ["hook", "page"])
async def test_a_rejection_goes_through_a_locked_history_and_is_recorded_later(
    play, paths, origin, fault_is_known
):
    scene = await play()
    source = getattr(scene, origin)
    await scene.show(HELD, source=source)
    with contextlib.closing(sqlite3.connect(paths.history)) as other:
        other.execute("BEGIN EXCLUSIVE")
        if fault_is_known:
            with pytest.raises(Refused, match="locked"):
                await scene.press(HELD, confirmed=True)
        await scene.press(HELD, "reject")
        assert source.pressed == [(HELD, "Reject")] and "locked" in scene.status.stopped
    await scene.wait(2)
    assert stored("role", "outcome") == [("reject", "confirmed")] and not scene.status.stopped


async def test_a_question_that_only_antigravity_shows_is_alerted_once_and_is_not_all_clear(play):
    scene = await play()
    scene.hook.set_target(activity="waiting", activity_note="Which database?")
    await scene.wait(3600)
    assert scene.told("alert") == ["shop has a question: “Which database?”. Answer it in Antigravity."]
    assert not scene.status.all_clear
    scene.hook.set_target(activity="stopped", activity_note="")
    await scene.wait(60)
    assert len(scene.told("alert")) == 1 and scene.status.all_clear


@pytest.mark.parametrize(
    ("shown", "passes"),
    [
        ('{\n "limit": 1,\n "sql": "select 1"\n}', True),
        ('{"sql": "select 2", "limit": 1}', False),
        ("", False),
    ],
)
async def test_an_approved_tool_call_serves_only_a_card_with_its_arguments(play, shown, passes):
    scene = await play(ask_all=True)
    await scene.show(
        "db/query", "mcp", "Allow", source=scene.hook, arguments='{"sql": "select 1", "limit": 1}'
    )
    await scene.press("db/query")
    await scene.show("db/query", "mcp", "Allow", arguments=shown)
    assert bool(scene.page.pressed) == passes


async def test_the_card_of_a_call_that_the_user_has_just_approved_is_not_asked_about_again(play):
    scene = await play(ask_all=True)
    await scene.show(HELD, source=scene.hook)
    await scene.press(HELD, confirmed=True)
    await scene.show(HELD)
    assert stored("source", "by", "via") == [("hook", "user", "key"), ("page", "user", "hook")]
    await scene.show(HELD)
    assert scene.listed(HELD).verdict.action == "hold"


@pytest.mark.parametrize(
    ("subject", "fields", "later"),
    [
        ("make deploy", {}, 0),
        ("make", {"kind": "permission", "outside_sandbox": True}, 0),
        ("make", {"doubt": "a part is folded"}, 0),
        ("make", {"kind": "mcp"}, 0),
        ("make", {}, 60),
    ],
)
async def test_a_card_that_asks_for_more_or_comes_late_is_asked_about(play, subject, fields, later):
    scene = await play(ask_all=True)
    await scene.show("make", source=scene.hook)
    await scene.press("make")
    await scene.wait(later)
    await scene.show(subject, **fields)
    await scene.wait(1)
    assert scene.page.pressed == [] and scene.listed(subject)


async def test_approving_a_read_does_not_approve_the_write(play):
    scene = await play(ask_all=True)
    await scene.show("/home/me/shop/a.py", "path", "Allow", source=scene.hook, access="read")
    await scene.press("/home/me/shop/a.py")
    await scene.show("a.py", "path", "Allow", access="write")
    assert scene.page.pressed == []
    await scene.show("a.py", "path", "Allow", access="read")
    assert [request.access for request, _ in scene.page.answers] == ["read"]


async def test_with_the_hook_alone_nothing_nags_and_nothing_is_all_clear(play):
    page = MemorySource(connected=False)
    scene = await play(page=page)
    await scene.wait(60)
    assert (scene.status.connection, scene.status.hook, scene.status.all_clear) == ("connected", True, False)
    assert scene.told("disconnected") == scene.told("alert") == []


@pytest.mark.parametrize(
    ("folder", "passes"),
    [
        ("", True),
        ("/home/me/shop/web/", True),
        ("…\\shop\\web", True),
        ("~/shop/web", True),
        ("web", True),
        ("/srv", False),
        ("~", False),
        ("/", False),
        ("…", False),
        ("~/web", False),
        ("/shop/web", False),
    ],
)
async def test_an_approval_holds_only_in_the_folder_of_the_call(play, folder, passes):
    scene = await play(ask_all=True)
    await scene.show("make clean", source=scene.hook, folder="/home/me/shop/web")
    await scene.press("make clean")
    await scene.show("make clean", folder=folder)
    assert bool(scene.page.pressed) == passes


async def test_an_approval_does_not_serve_the_card_of_the_next_such_call(play):
    scene = await play(ask_all=True)
    await scene.show("make", source=scene.hook)
    await scene.press("make")
    await scene.show("make", source=scene.hook)
    await scene.show("make")
    assert scene.page.pressed == []


async def test_an_approval_ends_when_its_card_comes_to_ask_for_something_else(play):
    scene = await play(ask_all=True)
    await scene.show("db/query", "mcp", "Allow", source=scene.hook, arguments="select 1")
    await scene.press("db/query")
    await scene.do(SetPaused(True))
    card = await scene.show("db/query", "mcp", "Allow", arguments="select 1")
    scene.page.switch_to("c2")
    scene.page.requests = [replace(card, arguments="select 2")]
    scene.page.switch_to("c1")
    await scene.do(SetPaused(False))
    assert scene.page.pressed == []


async def test_calls_that_are_handed_back_do_not_let_retries_go_on_for_ever(play):
    scene = await play(rules=(Rule("allow", kind="retry"),))
    for _ in range(6):
        await scene.show("date", source=scene.hook)
        await scene.show("Agent terminated", "retry", "Retry")
        await scene.wait(40)
    await scene.wait(60)
    assert len(scene.page.pressed) == 5 and scene.listed("Agent terminated").verdict.action == "hold"
