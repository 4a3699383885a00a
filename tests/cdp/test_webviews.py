"""A webview's frames are told of by two processes, in any order. Its panel must be watched all the same."""

import asyncio
import itertools
import json
import os

import pytest

from agaa_tui.cdp.document import Watching
from agaa_tui.cdp.link import Link
from tests.cdp.markup import run_card
from tests.cdp.watching import Seen, settings
from tests.support.waiting import until

WINDOWS = int(os.environ.get("WEBVIEW_WINDOWS", "3"))
WORKBENCH = "vscode-file://vscode-app/workbench/workbench.html"
WEBVIEW = "vscode-webview://abc/index.html"


def frame(name, url, parent=""):
    return {"id": name, "url": url} | ({"parentId": parent} if parent else {})


def navigated(*described):
    return "Page.frameNavigated", {"frame": frame(*described)}


def opened(*described):
    return "Page.documentOpened", {"frame": frame(*described)}


def detached(name, reason):
    return "Page.frameDetached", {"frameId": name, "reason": reason}


def tree(top, *children):
    return "tree", {"frame": top, "childFrames": [{"frame": child} for child in children]}


class Replay:
    """A link that hears only what the test tells it, from the sessions `window` and `webview`."""

    def __init__(self):
        self.trees = {name: asyncio.get_running_loop().create_future() for name in ("window", "webview")}
        self.link = Link(self, "port-1", Watching(settings()), Seen(None))

    async def read_to_end(self, on_event):
        self.tell = on_event
        await asyncio.Event().wait()

    async def call(self, method, params=None, session=""):
        if method == "Page.getFrameTree":
            return {"frameTree": await self.trees[session]}
        if method == "Page.createIsolatedWorld":
            await asyncio.Event().wait()
        return {}

    def abandon_calls(self, session):
        pass

    async def places_after(self, messages):
        """Gives each watched frame's session, and whether it is taken to be in a webview."""
        running = asyncio.create_task(self.link.run(lambda: None))
        await self._turns()
        for session, parent, target, kind in (
            ("window", "", "top", "page"),
            ("webview", "window", "outer", "iframe"),
        ):
            info = {"targetId": target, "type": kind, "url": "", "title": ""}
            self.tell("Target.attachedToTarget", {"sessionId": session, "targetInfo": info}, parent)
        await self._turns()
        for session, (method, params) in messages:
            if method == "tree":
                self.trees[session].set_result(params)
            else:
                self.tell(method, params, session)
            await self._turns()
        documents = self.link.windows["top"].documents
        places = {name: (each._session, each.place.in_webview) for name, each in documents.items()}
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
        return places

    async def _turns(self):
        for _ in range(4):
            await asyncio.sleep(0)


def every_order(window, webview):
    """Each session keeps the order of its own messages."""
    count = len(window) + len(webview)
    for places in itertools.combinations(range(count), len(window)):
        left = {"window": iter(window), "webview": iter(webview)}
        sessions = ["window" if index in places else "webview" for index in range(count)]
        yield [(session, next(left[session])) for session in sessions]


TOP, BLANK, OUTER = frame("top", WORKBENCH), frame("outer", "", "top"), frame("outer", WEBVIEW, "top")
INNER = ("inner", "about:blank", "outer")
FROM_THE_WINDOW = {
    "blank, then moved": [tree(TOP, BLANK), detached("outer", "swap")],
    "moved before its tree is read": [detached("outer", "swap"), tree(TOP)],
    "never said to move": [tree(TOP, BLANK)],
    "by events": [
        tree(frame("top", "about:blank")),
        navigated("top", WORKBENCH),
        navigated("outer", "about:blank", "top"),
        detached("outer", "swap"),
    ],
}
FROM_THE_WEBVIEW = {
    "inner frame first": [opened(*INNER), tree(OUTER, frame(*INNER))],
    "tree first": [tree(OUTER), navigated(*INNER), opened(*INNER)],
    "still blank": [tree(BLANK), navigated("outer", WEBVIEW, "top"), opened(*INNER)],
    "replaced": [
        tree(OUTER, frame("old", "about:blank", "outer")),
        detached("old", "remove"),
        opened(*INNER),
    ],
}


@pytest.mark.parametrize("webview", FROM_THE_WEBVIEW)
@pytest.mark.parametrize("window", FROM_THE_WINDOW)
async def test_the_inner_frame_is_in_its_webview_whatever_the_order(window, webview):
    right = {"top": ("window", False), "outer": ("webview", True), "inner": ("webview", True)}
    for order in every_order(FROM_THE_WINDOW[window], FROM_THE_WEBVIEW[webview]):
        assert await Replay().places_after(order) == right, order


async def test_a_frame_that_moves_back_to_its_parents_process_is_watched_there():
    before = [("window", tree(TOP)), ("webview", tree(OUTER, frame(*INNER)))]
    ends = "Target.detachedFromTarget", {"sessionId": "webview"}
    for order in every_order([navigated("outer", WORKBENCH, "top")], [ends]):
        places = await Replay().places_after(before + order)
        assert places == {"top": ("window", False), "outer": ("window", False)}, order


async def test_the_frames_of_a_window_that_goes_to_the_web_are_left_at_once():
    leaves = [tree(TOP), navigated("top", "https://web.test/")]
    for order in every_order(leaves, FROM_THE_WEBVIEW["tree first"]):
        assert await Replay().places_after(order) == {}, order


@pytest.mark.timeout(60 + 15 * WINDOWS)
async def test_every_window_that_opens_with_a_webview_is_watched(browser, site, start_watching, monkeypatch):
    """Set WEBVIEW_WINDOWS=100 for the long form."""
    read_frames, on_event = Link._read_frames, Link._on_page_event

    # A busy machine is late with the webview's tree, and with the window's word that the frame has moved.
    async def read_late(link, session):
        await asyncio.sleep(0.5 if session.parent else 0)
        await read_frames(link, session)

    def hear_late(link, session, method, params):
        if params.get("reason") == "swap":
            asyncio.get_running_loop().call_later(0.5, on_event, link, session, method, params)
        else:
            on_event(link, session, method, params)

    monkeypatch.setattr(Link, "_read_frames", read_late)
    monkeypatch.setattr(Link, "_on_page_event", hear_late)
    # The inner frame has no address of its own, so only its parent shows that it is in a webview.
    panel = json.dumps(f'<div class="react-app-container">{run_card()}</div>')
    site.pages["/webview/index.html"] = f"""<body><script>
        const inner = Object.assign(document.createElement("iframe"), {{ srcdoc: {panel} }});
        setTimeout(() => document.body.append(inner), 100)</script>"""
    # As in VS Code, the frame is blank at first, and moves to a process of its own when it loads.
    site.pages["/workbench.html"] = f"""<title>shop - Antigravity</title><body><script>
        const webview = document.body.appendChild(document.createElement("iframe"));
        const address = "http://view.localhost:{site.port}/webview/index.html";
        setTimeout(() => (webview.src = address), 200)</script>"""
    seen, missed = await start_watching(), 0
    for _ in range(WINDOWS):
        url = site.url("/workbench.html")
        window = await browser.call("Target.createTarget", url=url, newWindow=True)
        try:
            await until(lambda: seen.requests, timeout=10)
        except AssertionError:
            missed += 1
        await browser.call("Target.closeTarget", **window)
        await until(lambda: not seen.targets)
    assert not missed, f"{missed} of {WINDOWS} windows were never watched"
