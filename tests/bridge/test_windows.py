import pytest

from agaa_tui.api import Pending
from agaa_tui.bridge.addresses import Address
from agaa_tui.bridge.windows import lone_unknown, match, objection
from agaa_tui.model import Conversation, Request, Target, Verdict


def bridge(name="shop", *folders):
    return Address(protocol=1, pid=1, port=1, token=f"{name}{folders}", proof="", name=name, folders=folders)


def panel(id="a", **fields):
    usual = {"window_id": id, "window": "shop", "surface": "side panel", "state": "watching"}
    return Target(id=id, endpoint="port-1", **usual | fields)


def waiting(kind="unknown", action="ask", target="a"):
    return Pending(
        Request(target=target, kind=kind, label="", subject="", unrecognised="new"),
        Verdict(action, ""),
        "waiting",
        0,
    )


@pytest.mark.parametrize(
    ("bridges", "targets"),
    [
        ([bridge(), bridge("blog")], [panel(), panel("b", window="blog")]),
        ([bridge()], [panel(), panel("a2", window_id="a")]),
        ([bridge()], [panel(), panel("b", surface="app")]),
        ([bridge("shop", "/x/shop"), bridge("shop", "/y/shop")], [panel(workspace="/x/shop/")]),
        ([bridge("shop", "c:\\Code\\shop")], [panel(workspace="C:\\code\\shop", window="other")]),
    ],
)
def test_a_bridge_is_matched_by_folder_or_else_by_name(bridges, targets):
    assert match("a", bridges, targets) == bridges[0]


@pytest.mark.parametrize(
    ("bridges", "targets"),
    [
        ([bridge("shop2")], [panel()]),
        ([bridge("")], [panel(window="Antigravity")]),
        ([bridge()], [panel(), panel("b")]),
        ([bridge()], [panel(surface="app")]),
        ([bridge("shop", "/x/shop"), bridge("shop", "/y/shop")], [panel()]),
        ([bridge("shop", "/x/shop")], [panel(workspace="/y/shop")]),
        ([bridge("shop", "/x/shop")], [panel(workspace="/x/Shop")]),
    ],
)
def test_any_doubt_is_no_match(bridges, targets):
    assert isinstance(match("a", bridges, targets), str)


@pytest.mark.parametrize(
    ("targets", "pending", "why"),
    [
        ([panel()], [waiting(), waiting("command")], "recognised"),
        ([panel()], [waiting("edit", "muted")], "recognised"),
        ([panel()], [waiting(action="hold")], "held"),
        ([panel(unlisted=1)], [waiting()], "recognised"),
        ([panel(), panel("a2", window_id="a")], [waiting(), waiting("command", "hold", "a2")], "held"),
        ([panel(), panel("m", surface="manager")], [waiting(), waiting("command", "hold", "m")], "held"),
        ([panel(state="not responding")], [waiting()], "does not respond"),
    ],
)
def test_nothing_is_sent_where_it_could_accept_something_else(targets, pending, why):
    assert why in objection("a", targets, pending)
    assert lone_unknown("a", targets, pending) is None


@pytest.mark.parametrize(
    ("targets", "pending"),
    [
        ([panel()], []),
        ([panel()], [waiting(), waiting()]),
        ([panel()], [waiting(action="muted")]),
        ([panel(waiting=(Conversation("c", "Other"),))], [waiting()]),
    ],
)
def test_a_person_may_send_where_blind_commands_do_not(targets, pending):
    assert objection("a", targets, pending) == ""
    assert lone_unknown("a", targets, pending) is None


def test_a_request_in_another_window_is_no_obstacle():
    pending = [waiting(), waiting("command", "hold", "b")]
    assert lone_unknown("a", [panel(), panel("b")], pending) == pending[0]
