"""The built-in profile with the user's additions, and the page script that reads it."""

import functools
import json
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from agaa_tui.cdp.places import Place
from agaa_tui.config.profile import Profile

HERE = Path(__file__).parent
# In the order in which their constants need each other.
WATCHER_FILES = (
    "vocabulary", "dom", "read/panes",
    "read/controls", "read/survey", "read/structure", "read/blocks", "read/headings", "read/subjects",
    "read/steps", "read/commands", "read/buttons", "read/options", "read/permissions", "read/evidence",
    "read/unknown", "read/taught", "read/sidebar",
    "watch/tracker", "watch/rereading", "watch/repeats", "watch/report",
    "answer/answer", "answer/menu",
    "watch/watcher",
)  # fmt: skip
CAUTIOUS_KINDS = ("quota", "permission")

# A frame can navigate between our check of its URL and the script's arrival, so the page checks again.
STILL_LOCAL = r"""[self.origin === "null" ? location.origin : self.origin, ...location.ancestorOrigins].every(
  (origin) => /^vscode-(file|webview):/.test(origin)
    || /^https?:\/\/(([\w.-]+\.)?localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/.test(origin))"""


@functools.cache
def _watcher_source() -> str:
    files = (HERE / "page" / f"{name}.js" for name in WATCHER_FILES)
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


def merged_profile(additions: Profile) -> dict[str, Any]:
    profile = tomllib.loads((HERE / "profile.toml").read_text(encoding="utf-8"))
    extras = msgspec.to_builtins(additions)
    for section in ("labels", "selectors"):
        for name, values in extras[section].items():
            profile[section][name] += [value for value in values if value.strip()]
    for name, patterns in extras["patterns"].items():
        profile["patterns"][name] = "|".join([profile["patterns"][name], *patterns])
    profile["roots"] = [{"not_titled": "", "beside": False, **root} for root in profile["roots"]]
    profile["cards"] = extras["cards"]

    # The first heading that matches wins, and none of the user's may hide a grant that no rule answers.
    taught = [
        {**heading, "buttons": profile["answered_by"][heading["kind"]], "options": True}
        for heading in extras["headings"]
    ]
    headings = sorted(taught + profile["headings"], key=lambda heading: heading["kind"] not in CAUTIOUS_KINDS)
    defaults = {"buttons": [], "options": False, "adjacent": False, "access": None, "free_form": False}
    profile["headings"] = [defaults | heading for heading in headings]
    return profile


def local_call(function: str, *arguments: object) -> str:
    """An expression that calls a function, or is null in a document where no script may run."""
    return f"{STILL_LOCAL} ? ({function}\n)(...{json.dumps(arguments)}) : null"


def watcher_expression(profile: dict[str, Any], place: Place, setup: dict[str, object]) -> str:
    roots = [
        root
        for root in profile["roots"]
        if root.get("file") in (None, place.path.rpartition("/")[2])
        and (place.in_webview or not root.get("webview"))
    ]
    function = f'function (profile, setup) {{"use strict";\n{_watcher_source()}\nreturn start();}}'
    return local_call(function, {**profile, "roots": roots}, setup)
