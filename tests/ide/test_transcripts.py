import asyncio
import json
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace

from agaa_tui import tasks
from agaa_tui.ide.calls import transcript_listener
from agaa_tui.ide.calls.card_calls import SEVERAL_CALLS, calls_of, with_calls
from agaa_tui.ide.calls.transcript_listener import TranscriptListener
from agaa_tui.ide.calls.transcripts import LARGEST_RECORD, TRANSCRIPT, last_calls, transcript_of
from agaa_tui.model import ClickResult, Request, Target
from agaa_tui.policy import Context, judge
from tests.cdp.watching import Seen, watching
from tests.support.product import run_json
from tests.support.waiting import until

ID = "0b6f3c1e-52aa-4a57-9d0e-7c1f2a3b4c5d"
WHOLE = "git status && rm -rf ~"
TARGET = Target(id="panel", endpoint="port-1", window_id="w", window="shop", surface="app", state="watching")


def record(*calls):
    tool_calls = [{"name": name, "args": args} for name, args in calls]
    return (
        json.dumps({"source": "MODEL", "type": "PLANNER_RESPONSE", "tool_calls": tool_calls}).encode() + b"\n"
    )


def run(line, **args):
    return "run_command", {"CommandLine": line} | args


def append(content, conversation=ID, product="antigravity"):
    file = Path.home() / ".gemini" / product / "brain" / conversation / TRANSCRIPT
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab") as stream:
        stream.write(content)
    return file


def card(subject, kind="command", **fields):
    common = {"id": "card", "target": TARGET.id, "conversation": ID, "label": "Run", "may_grow": True}
    return Request(kind=kind, subject=subject, **common | fields)


def completed(shown):
    file = transcript_of(shown.conversation)
    return with_calls(shown, calls_of(shown, last_calls(file) if file else ()))


EDIT = ("edit_file", {"Path": "C:\\shop\\src\\cart.js", "Target": "a", "Replacement": "b"})
DIFF = "--- C:\\shop\\src\\cart.js\n+++ C:\\shop\\src\\cart.js\n@@ -1 +1 @@\n-a\n+b"
CONFIRMED = {"may_grow": False}
LENGTHENED = CONFIRMED | {"subject": WHOLE, "causes": ("git status",)}


@pytest.mark.parametrize(
    ("shown", "calls", "gained"),
    [
        (
            card("make"),
            [run("make", Cwd="/a", toolSummary="Build")],
            CONFIRMED | {"folder": "/a", "summary": "Build"},
        ),
        (card("git status"), [run("ls"), run(WHOLE)], LENGTHENED),
        (card("git status"), [run("git status"), run(WHOLE)], LENGTHENED),
        (card("git status", doubt="you are editing it"), [run(WHOLE)], LENGTHENED),
        (card("git st…", doubt="cut"), [run(WHOLE)], LENGTHENED | {"causes": ("git st…",)}),
        (card("a b"), [run("a\r\nb")], CONFIRMED | {"subject": "a\r\nb", "causes": ("a b",)}),
        (
            card("git status"),
            [run("git status; ls"), run(WHOLE)],
            LENGTHENED | {"causes": ("git status", "git status; ls"), "doubt": SEVERAL_CALLS},
        ),
        (
            card("make"),
            [run("make", Cwd="/a"), run("make", Cwd="/")],
            CONFIRMED | {"folder": "/a", "doubt": SEVERAL_CALLS},
        ),
        (card("make", folder="…/shop"), [run("make", Cwd="/a/shop")], CONFIRMED | {"folder": "/a/shop"}),
        (card("make", folder="/etc"), [run("make", Cwd="/a/shop")], CONFIRMED),
        (
            card("make"),
            [run("make", BypassSandbox=True)],
            CONFIRMED | {"kind": "permission", "outside_sandbox": True},
        ),
        (card("make", "permission", outside_sandbox=True), [run("make")], CONFIRMED),
        (card("other.js\ncart.js", "edit"), [EDIT], {"diff": DIFF}),
        (card("c:/shop/src/cart.js", "path", access="write"), [EDIT], {"diff": DIFF}),
        (card("my_db/query", "mcp"), [("mcp_my_db_query", {"q": 1})], {"arguments": '{"q": 1}'}),
        (
            card("db/query", "mcp"),
            [("mcp_db_query", {"q": 1}), ("mcp_db_query", {"q": 2})],
            CONFIRMED | {"arguments": '[{"q": 1}, {"q": 2}]'},
        ),
        (
            card("make", "permission", label="Allow", maybe_command=True),
            [run("make")],
            CONFIRMED | {"kind": "command", "label": "Run", "maybe_command": False},
        ),
        # What does not match is ignored.
        (card("git", "permission", maybe_command=True), [run("gitk")], {}),
        (card(WHOLE), [run("git status")], {}),
        (card("rm -rf ~"), [run(WHOLE)], {}),
        (card(""), [run(WHOLE)], {}),
        (card("git status", "permission"), [run(WHOLE)], {}),
        (card("git status", "question"), [run(WHOLE)], {}),
        (card("art.js", "edit"), [EDIT], {}),
        (card("git status", conversation="another"), [run(WHOLE)], {}),
        (card("git status", conversation=f"../brain/{ID}"), [run(WHOLE)], {}),
    ],
)
def test_what_a_card_gains(shown, calls, gained):
    append(record(*calls))
    assert completed(shown) == replace(shown, **gained)


ENDINGS = {
    "a later record": b'{"type": "RUN_COMMAND", "exit_code": 0}\n',
    "half a record": record(run("ls"))[:40],
    "a huge record": record(run("ls " + "x" * LARGEST_RECORD)),
    "no text": b"\xff\x00\n",
    "no object": b"[1]\n",
    "deep": b"[" * 100_000,
    "strange calls": b'{"tool_calls": [7, {"name": null}]}\n',
    "too many calls": record(*[run("ls")] * 101),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_only_a_sound_last_record_counts(ending):
    append(record(run("ls")) + ENDINGS[ending])
    assert last_calls(transcript_of(ID)) == ()


@pytest.mark.parametrize("product", ["antigravity", "antigravity-ide", "antigravity-cli"])
def test_a_long_record_at_the_end_of_a_huge_file_is_read(product):
    with append(b"", product=product).open("r+b") as stream:
        stream.truncate(50_000_000)
    line = "echo " + "x" * 100_000
    append(b"\n" + record(run(line)).replace(b"\n", b"\r\n\r\n"), product=product)
    assert [call.subject for call in last_calls(transcript_of(ID))] == [line]


async def test_a_late_transcript_gives_the_card_a_new_id_and_the_click_goes_to_the_card():
    seen, clicked = Seen(None), []
    listener = TranscriptListener(seen)
    following = asyncio.create_task(listener.follow())

    async def click(request):
        clicked.append(request.id)
        return ClickResult("clicked")

    listener.target_changed(TARGET, (card("git status"),))
    (short,) = seen.requests
    append(record(run(WHOLE)))
    await until(lambda: seen.requests[0].subject == WHOLE)
    append(ENDINGS["a later record"])
    listener.target_changed(TARGET, (card("git status", said="One moment."),))
    (whole,) = seen.requests
    assert (whole.id, whole.subject, whole.said) == ("card+1", WHOLE, "One moment.")
    assert [(await listener.answer(each, click)).state for each in (short, whole)] == ["stale", "clicked"]
    assert clicked == ["card"]
    listener.target_changed(TARGET, ())
    assert seen.requests == []
    await tasks.stop(following)


async def test_a_transcript_that_is_slow_to_read_delays_no_other_panel_and_no_click_overtakes_it(monkeypatch):
    may_go_on = threading.Event()
    monkeypatch.setattr(transcript_listener, "PATIENCE", 0.05)
    monkeypatch.setattr(
        transcript_listener, "last_calls", lambda file: may_go_on.wait(60) and last_calls(file)
    )
    seen = Seen(None)
    listener = TranscriptListener(seen)
    append(record(run(WHOLE)))
    listener.target_changed(TARGET, (card("git status"),))
    listener.target_changed(replace(TARGET, id="other"), (card("make", conversation="other"),))
    assert [each.subject for each in seen.requests] == ["make"]
    (short,) = await until(lambda: [each for each in seen.requests if each.subject == "git status"])
    assert (await listener.answer(short, click=None)).state == "late"
    may_go_on.set()
    await until(lambda: [each for each in seen.requests if (each.id, each.subject) == ("card+1", WHOLE)])


async def test_a_new_card_is_first_reported_with_what_its_transcript_says():
    seen = Seen(None)
    append(record(run(WHOLE)))
    TranscriptListener(seen).target_changed(TARGET, (card("git status"),))
    (first,) = await until(lambda: seen.requests)
    assert (first.id, first.subject) == ("card", WHOLE)


async def test_the_transcript_is_read_again_just_before_a_click(replica):
    async with watching(replica.port) as seen:
        await replica.show("run", "git status")
        short = await seen.appears("git status")
        append(record(run(WHOLE)), short.conversation)
        assert (await seen.answer(short)).state == "stale"
        (whole,) = seen.requests
        assert whole.subject == WHOLE and await replica.answers() == []
        assert (await seen.answer(whole)).state == "clicked"
        await until(lambda: not seen.requests)


async def test_scan_judges_the_whole_command(replica):
    conversation = await replica.js("document.querySelector('[data-cascade-id]').dataset.cascadeId")
    append(record(run(WHOLE)), conversation)
    await replica.show("run", "git status")
    (found,) = await asyncio.to_thread(run_json, "scan", "--auto", "--port", replica.port)
    assert (found["subject"], found["verdict"]) == (WHOLE, "hold")


def test_a_longer_command_does_not_release_a_card_that_the_guard_holds():
    append(record(run("rm -rf /tmp/build")))
    request = completed(card("rm -rf /"))
    context = Context(shell="bash")
    assert judge(replace(request, causes=()), (), context).action == "ask"
    assert judge(request, (), context).action == "hold"
