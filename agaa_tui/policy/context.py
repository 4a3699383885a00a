"""What a verdict needs to know besides the request and the rules."""

import sys

from msgspec import Struct

from agaa_tui.model import Shell


class Context(Struct, frozen=True):
    shell: Shell | None = None  # None leaves it to the system and the workspace.
    platform: str = sys.platform
    home: str = ""
    own_folders: tuple[str, ...] = ()  # Our config and state, which an agent must not change.
    disabled: frozenset[str] = frozenset()  # Names of guard checks that are switched off.
